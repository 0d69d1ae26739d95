"""Compile each program once, into a cache folder named for its source, flags and CmdStan."""

import hashlib
import subprocess
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from crowdprior_stan.sources import source, source_hash
from crowdprior_stan.toolchain import SetUpFailed, cache_folder, cmdstan_folder, once, say, with_compiler

# No -march: an image runs on other processors than the one that built it, and wider vectors make sums depend on
# where the memory happens to lie, so that one seed would no longer give one result.
# The range checks go by a define, since the make variable of that name would have CmdStan itself compiled again.
MAKE_FLAGS = ("STANCFLAGS=--O1", "CXXFLAGS_OPTIM=-DNDEBUG -DSTAN_NO_RANGE_CHECKS")


def executable(program: str) -> Path:
    key = hashlib.sha256(repr((source_hash(program), MAKE_FLAGS, str(cmdstan_folder()))).encode()).hexdigest()[:16]
    target = cache_folder() / "models" / key / program
    once(target.with_suffix(".complete"), lambda: _compile(program, target))
    return target


def build_all(programs: Iterable[str]) -> None:
    """Compile side by side, with a sign of life for whoever is watching."""
    cmdstan_folder()
    began = time.monotonic()
    with ThreadPoolExecutor() as pool:
        builds = [pool.submit(executable, program) for program in programs]
        while wait(builds, timeout=15).not_done:
            say(f"  still compiling ({time.monotonic() - began:.0f} s)")
    for build in builds:
        build.result()


def _compile(program: str, target: Path) -> None:
    # CmdStanPy's own compile step would need the compiler activated in this very process.
    say(f"Compiling the {program} model (once, a minute or two)")
    target.with_suffix(".stan").write_text(source(program), "utf-8")
    make = with_compiler(["make", "-C", str(cmdstan_folder()), *MAKE_FLAGS, str(target)])
    result = subprocess.run(make, capture_output=True, text=True)
    if result.returncode:
        raise SetUpFailed(f"The {program} model did not compile:\n{result.stderr[-3000:]}")
