"""The real programs that read our exports. Each is fetched or compiled once, into the cache folder."""

import hashlib
import os
import re
import subprocess
import sys
from functools import cache
from pathlib import Path

from crowdprior_stan.build import MAKE_FLAGS
from crowdprior_stan.toolchain import cache_folder, cmdstan_folder, conda_prefix, once, with_compiler
from harness.r import r_library, r_programs

ROOT = Path(__file__).parents[1]
WEBPPL = "webppl@0.9.15"
RUNNERS = {"sh": ["bash", "-euo", "pipefail", "-c"], "python": ["python", "-c"], "r": ["Rscript", "-e"]}
ON_JAX = ("memo-lang==1.3.3", "numpyro==0.23.0", "jax==0.12.2")


def run(command, folder, environment=None):
    """What it printed, having succeeded."""
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def own_environment(**more):
    """Without whichever service and token the developer has set."""
    return {
        name: value for name, value in os.environ.items() if not re.fullmatch("CROWDPRIOR_(URL|TOKEN)", name)
    } | more


def _cached(name, make):
    folder = cache_folder() / "consumers" / name
    once(folder / ".complete", lambda: make(folder))
    return folder


@cache
def tools():
    """An environment with this Python, Rscript, webppl, curl and jq on its PATH."""
    folders = [Path(sys.executable).parent, conda_prefix(("nodejs=26", "curl", "jq")) / "bin", r_programs()]
    environment = own_environment(PATH=os.pathsep.join([*map(str, folders), os.environ["PATH"]]), LC_ALL="C.UTF-8")
    install = ["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix", ".", WEBPPL]
    webppl = _cached(WEBPPL, lambda folder: run(install, folder, environment)) / "node_modules" / ".bin"
    return environment | {"PATH": f"{webppl}{os.pathsep}{environment['PATH']}"}


def with_r_package():
    """`tools`, with this checkout's R package installed."""
    return tools() | {"R_LIBS": r_library()}


def npm_package(name, version):
    """The folder of a package as npm has it."""
    install = ["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix", ".", f"{name}@{version}"]
    return _cached(f"{name}@{version}", lambda folder: run(install, folder, tools())) / "node_modules" / name


def jax_python():
    """A Python with memo and NumPyro, which we do not depend on."""

    def install(folder):
        run([sys.executable, "-m", "venv", folder], folder)
        run([folder / "bin" / "pip", "install", "--no-compile", *ON_JAX], folder)

    return _cached("-".join(ON_JAX).replace("==", "-"), install) / "bin" / "python"


def stan_program(source):
    def compile_in(folder):
        (folder / "model.stan").write_text(source)
        run(with_compiler(["make", "-C", str(cmdstan_folder()), *MAKE_FLAGS, str(folder / "model")]), folder)

    key = hashlib.sha256(repr((source, MAKE_FLAGS, str(cmdstan_folder()))).encode()).hexdigest()[:16]
    return _cached(f"stan-{key}", compile_in) / "model"


def blocks(page, heading):
    """The (language, code) under one heading of a page in docs/."""
    section = (ROOT / "docs" / page).read_text("utf-8").split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return re.findall(r"^```(\w+)\n(.*?)^```$", section, re.DOTALL | re.MULTILINE)
