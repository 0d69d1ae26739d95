"""CmdStan, a C++ compiler and Redis: the user's own where named, else fetched once into the cache folder."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path

from platformdirs import user_cache_path

STAN_PACKAGES = ("cmdstan=2.39", "make")
# The same as in docker-compose.yml, since an older Redis cannot read a newer one's backup.
REDIS_PACKAGES = ("redis-server=8.8",)
# Where a Mac has Apple's compiler, linker and make.
APPLE_PATH = "/usr/bin:/bin"
# CmdStan's makefile and conda's scripts don't quote paths, so make or the shell would act on these.
UNQUOTED = r"""[\s"#$%&'()*,:;<=>?[\\\]`{|}]"""
ANOTHER_FOLDER = "Name another in CROWDPRIOR_CACHE."


class SetUpFailed(Exception):
    """A tool could not be fetched, or a program compiled. The library turns this into an error of its own."""


def cache_folder() -> Path:
    """Give the folder for the tools and the compiled programs. It is absolute, since make runs in another."""
    named = os.environ.get("CROWDPRIOR_CACHE") or user_cache_path("crowdprior")
    folder = Path(named).expanduser().absolute()
    found = re.search(UNQUOTED, str(folder))
    if found:
        character = "a space" if found[0] == " " else repr(found[0])
        raise SetUpFailed(f"Stan cannot compile in {folder}, as that path has {character} in it. {ANOTHER_FOLDER}")
    return folder


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def lock(name: Path) -> AbstractContextManager[object]:
    """Wait for other processes that hold the lock of this name."""
    # Here, since only a first use needs it.
    from filelock import FileLock

    return FileLock(f"{name}.lock")


def once(marker: Path, fill: Callable[[], object]) -> None:
    """Fill the marker's folder in the cache, unless that was finished before. Others who need it wait."""
    folder = marker.parent
    try:
        if marker.exists():
            return
        folder.parent.mkdir(parents=True, exist_ok=True)
        with lock(folder):
            if not marker.exists():
                # A try that was cut short can leave half a file, which make would take for a whole one.
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir(exist_ok=True)
                fill()
                marker.touch()
    except OSError as error:
        cause = f"The folder for Stan and Redis, {cache_folder()}, cannot be written to: {error.strerror}."
        raise SetUpFailed(f"{cause} {ANOTHER_FOLDER}") from error


def conda_prefix(packages: tuple[str, ...]) -> Path:
    """Give a folder with these conda-forge packages in it, which the first call fetches."""
    prefix = cache_folder() / f"tools-{hashlib.sha256(repr(packages).encode()).hexdigest()[:8]}"
    once(prefix / ".complete", lambda: _install(packages, prefix))
    return prefix


def _install(packages: tuple[str, ...], prefix: Path) -> None:
    if packages == STAN_PACKAGES and sys.platform == "darwin":
        _check_apples_compiler()
    say(f"Fetching {', '.join(packages)} from conda-forge into {prefix} (once)")
    # In a process of its own: rattler leaves threads behind, and the worker forks.
    command = [sys.executable, "-P", "-m", "crowdprior_stan.fetch", str(prefix), *packages]
    fetched = subprocess.run(command, stdout=subprocess.PIPE, errors="replace")
    if fetched.returncode:
        raise SetUpFailed(
            f"Could not fetch {', '.join(packages)} from conda-forge ({fetched.stdout.strip() or 'it was stopped'}). "
            f"The first use needs the internet, and 2 GB of room in {cache_folder()} or in a folder that you name in "
            "CROWDPRIOR_CACHE. Or name your own tools in CMDSTAN and CROWDPRIOR_REDIS_SERVER."
        )


def redis_server() -> str:
    """Give the path of the user's own Redis, or else of ours, which the first call fetches."""
    return os.environ.get("CROWDPRIOR_REDIS_SERVER") or str(conda_prefix(REDIS_PACKAGES) / "bin" / "redis-server")


def cmdstan_folder() -> Path:
    """Give the user's own CmdStan, or else ours, which the first call fetches."""
    return Path(os.environ.get("CMDSTAN") or conda_prefix(STAN_PACKAGES) / "bin" / "cmdstan")


def with_compiler(command: list[str]) -> list[str]:
    """Wrap a command to run where CmdStan finds its compiler and libraries."""
    if os.environ.get("CMDSTAN"):
        return command
    if sys.platform == "darwin":
        _check_apples_compiler()
        # CmdStan comes partly compiled, against conda-forge's C++ library, which may be newer than the system's.
        libraries = conda_prefix(STAN_PACKAGES) / "lib"
        return _with_apples_compiler(["env", f"LDFLAGS=-L{libraries}", *command])
    activate = """
        export CONDA_PREFIX="$0" PATH="$0/bin:$PATH"
        for script in "$0"/etc/conda/activate.d/*.sh; do . "$script"; done
        exec "$@"
    """
    return ["bash", "-c", activate, str(conda_prefix(STAN_PACKAGES)), *command]


def _with_apples_compiler(command: list[str]) -> list[str]:
    """conda-forge's linker cannot read the system libraries of Xcode 27, and Apple's always reads its own.

    The environment is emptied, since an active conda environment would name its own compiler and flags there.
    """
    kept = [f"{name}={os.environ[name]}" for name in ("HOME", "TMPDIR", "DEVELOPER_DIR") if name in os.environ]
    return ["env", "-i", f"PATH={APPLE_PATH}", *kept, *command]


def _check_apples_compiler() -> None:
    asked = subprocess.run(_with_apples_compiler(["clang++", "--version"]), capture_output=True, errors="replace")
    if asked.returncode:
        raise SetUpFailed(
            "Stan needs Apple's Command Line Tools. Install them by running `xcode-select --install` in Terminal, "
            f"then try again. The Mac said: {asked.stderr.strip()}"
        )
