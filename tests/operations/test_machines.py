"""Starting on other people's machines. A Mac and Windows are imitated."""

import io
import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest

from crowdprior_stan import build, toolchain
from crowdprior_stan.toolchain import STAN_PACKAGES, SetUpFailed
from harness.running import COMMAND, Service, small_study, study_files
from tests.consumers import own_environment

BUNDLE = Path(__file__).with_name("format2") / "bundle.zip"
# As CmdStan's does, it takes the compiler that the environment names, and else the one on the path.
MAKEFILE = "ifeq (default,$(origin CXX))\nCXX = clang++\nendif\n%: %.stan\n\t$(CXX) -o $@ $(LDFLAGS)\n"
WINDOWS = """
import os, signal, sys
sys.modules.update(dict.fromkeys(["fcntl", "resource", "termios", "grp"]))
for name in ["fork", "killpg", "setpgid", "nice", "geteuid", "sched_getaffinity", "O_NOFOLLOW"]:
    delattr(os, name)
del signal.SIGHUP, signal.SIGKILL
"""


def command(*words, folder, **environment):
    environment = own_environment(**{name: str(value) for name, value in environment.items()})
    return subprocess.run([*COMMAND, *words], cwd=folder, env=environment, capture_output=True, errors="replace")


def script(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(f"#!/bin/sh\n{text}\n")
    file.chmod(0o755)


@pytest.fixture
def fetches(tmp_path, monkeypatch):
    """An empty cache, in which a fetch makes a small stand-in for CmdStan. Gives the list of fetches."""
    made, usual = [], subprocess.run

    def run(words, **options):
        if "crowdprior_stan.fetch" not in words:
            return usual(words, **options)
        prefix = Path(words[-1 - len(STAN_PACKAGES)])
        made.append(prefix)
        script(prefix / "bin" / "clang++", 'echo conda > "$2"')
        script(prefix / "etc" / "conda" / "activate.d" / "compiler.sh", 'export CXX="$CONDA_PREFIX/bin/clang++"')
        (prefix / "bin" / "cmdstan").mkdir()
        (prefix / "bin" / "cmdstan" / "makefile").write_text(MAKEFILE)
        return subprocess.CompletedProcess(words, 0)

    monkeypatch.setattr(subprocess, "run", run)
    monkeypatch.setenv("CROWDPRIOR_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("CMDSTAN", raising=False)
    return made


@pytest.fixture
def apples_compiler(tmp_path, monkeypatch):
    """Make this a Mac, and give the path of its own compiler, which is not there yet."""
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(toolchain, "APPLE_PATH", f"{tmp_path / 'apple'}:{toolchain.APPLE_PATH}")
    return tmp_path / "apple" / "clang++"


def test_a_mac_compiles_with_apples_tools_even_inside_a_conda_environment(fetches, apples_compiler, monkeypatch):
    script(apples_compiler, '[ "$1" = --version ] || echo apple "$3" > "$2"')
    unreadable = toolchain.conda_prefix(STAN_PACKAGES) / "bin" / "clang++"
    script(unreadable, "echo 'libSystem.tbd: error: unknown architecture arm64e.x1-macos' >&2; exit 1")
    monkeypatch.setenv("PATH", f"{unreadable.parent}:{os.environ['PATH']}")
    monkeypatch.setenv("CXX", str(unreadable))
    monkeypatch.setenv("LDFLAGS", "-Lconda")
    assert build.executable("crowd").read_text() == f"apple -L{unreadable.parents[1]}/lib\n"


def test_a_mac_with_no_compiler_is_told_what_to_install_before_the_fetch(fetches, apples_compiler):
    script(apples_compiler, "echo 'No developer tools were found' >&2; exit 1")
    with pytest.raises(SetUpFailed, match=r"xcode-select --install.*No developer tools"):
        build.executable("crowd")
    assert not fetches
    script(apples_compiler, '[ "$1" = --version ] || echo apple > "$2"')
    assert build.executable("crowd").read_text() == "apple\n"


@pytest.mark.parametrize("name", ["cache", "./a/../cache", "~/cache", "zoë@lab.edu/cache"])
def test_a_relative_cache_compiles(fetches, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("CROWDPRIOR_CACHE", name)
    program = build.executable("crowd")
    assert (program.is_relative_to(tmp_path), "~" in str(program), program.exists()) == (True, False, True)


@pytest.mark.parametrize("name", ["My Cache", "O'Neil", "a,b", "cache(2)", "50%", "a:b", "$cache"])
def test_a_cache_in_which_stan_cannot_compile_is_refused_before_any_fetch(fetches, tmp_path, monkeypatch, name):
    monkeypatch.setenv("CROWDPRIOR_CACHE", str(tmp_path / name))
    for start in (toolchain.redis_server, lambda: build.executable("crowd")):
        with pytest.raises(SetUpFailed, match=r"Stan cannot compile in .* CROWDPRIOR_CACHE"):
            start()
    assert (fetches, list(tmp_path.iterdir())) == ([], [])


def test_half_a_program_from_a_compilation_that_was_killed_is_not_kept(fetches):
    program = build.executable("crowd")
    whole = program.read_text()
    program.with_suffix(".complete").unlink()
    program.write_text("half")
    os.utime(program, (2**32, 2**32))
    assert build.executable("crowd").read_text() == whole


@pytest.fixture
def unwritable(tmp_path):
    """A folder that not even root can make."""
    (tmp_path / "file").touch()
    return tmp_path / "file" / "home"


def test_a_first_use_with_no_network_gets_one_message(tmp_path):
    # A proxy on a port that we hold and that takes no calls.
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        proxy = f"http://127.0.0.1:{closed.getsockname()[1]}"
        offline = {"HTTPS_PROXY": proxy, "https_proxy": proxy, "NO_PROXY": "", "no_proxy": ""}
        done = command("install", folder=tmp_path, CROWDPRIOR_CACHE="cache", CROWDPRIOR_REDIS_SERVER="", **offline)
    fetching, error = done.stderr.splitlines()
    assert (done.returncode, fetching.startswith("Fetching")) == (1, True)
    assert all(part in error for part in ("Connection refused", "internet", "CROWDPRIOR_CACHE"))


@pytest.mark.parametrize("words", [["install"], ["serve", "--port", "0"]])
def test_a_read_only_home_gets_one_message(tmp_path, unwritable, words):
    unset = dict.fromkeys(["CROWDPRIOR_CACHE", "XDG_CACHE_HOME", "XDG_DATA_HOME"], "")
    done = command(*words, folder=tmp_path, HOME=unwritable, **unset)
    (error,) = done.stderr.splitlines()
    assert (done.returncode, "CROWDPRIOR_CACHE" in error) == (1, True)


@pytest.mark.install
def test_with_a_cache_named_the_fetch_needs_no_home(tmp_path, unwritable, monkeypatch):
    monkeypatch.setenv("HOME", str(unwritable))
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    monkeypatch.setenv("CROWDPRIOR_CACHE", str(tmp_path / "cache"))
    prefix = toolchain.conda_prefix(("make",))
    assert "GNU Make" in subprocess.check_output([prefix / "bin" / "make", "--version"], text=True)
    assert [folder for folder in prefix.parent.iterdir() if folder.is_dir()] == [prefix]


def test_it_starts_and_fits_under_a_locale_that_is_not_installed(tmp_path):
    with Service(tmp_path, environment=dict.fromkeys(["LANG", "LC_ALL"], "xx_XX.UTF-8")) as service:
        service.fit(small_study())


@pytest.fixture
def windows(tmp_path):
    """Run a command without what Windows lacks, and with its usual encoding for output. A study is at hand."""
    (tmp_path / "sitecustomize.py").write_text(WINDOWS)
    for name, content in study_files(small_study()).values():
        (tmp_path / name).write_bytes(content.replace(b"item 0001", "≥ 雨".encode()))
    return lambda *words: command(*words, folder=tmp_path, PYTHONPATH=tmp_path, PYTHONIOENCODING="cp1252")


@pytest.mark.parametrize("words", [["fit", "responses.csv", "--bins", "bins.csv"], ["serve"], ["install"]])
def test_windows_is_told_of_wsl_and_of_a_service_elsewhere(windows, words):
    done = windows(*words)
    (error,) = done.stderr.splitlines()
    assert (done.returncode, "WSL" in error, "--url" in error) == (1, True, True)


def test_windows_has_dry_runs_bundles_and_the_client(windows, service, tmp_path):
    book = openpyxl.Workbook()
    for line in io.StringIO((tmp_path / "responses.csv").read_text("utf-8")):
        book.active.append(line.strip().split(","))
    book.save(tmp_path / "responses.xlsx")
    tried = windows("fit", "responses.xlsx", "--bins", "bins.csv", "--dry-run")
    assert "nothing was stored" in tried.stdout, tried.stderr

    fitted = windows("fit", "responses.csv", "--bins", "bins.csv", "--url", service.url, "--out", "results")
    assert fitted.returncode == 0, fitted.stderr
    assert "≥ 雨" in json.loads(windows("get", "results/bundle.zip", "--json").stdout)["items"]
    assert windows("export", BUNDLE, "posterior.nc").returncode == 0
