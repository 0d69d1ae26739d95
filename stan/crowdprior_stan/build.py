"""Compile each program once, into a cache folder named for its source, flags and CmdStan."""

import hashlib
import os
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from crowdprior_stan.sources import source
from crowdprior_stan.toolchain import SetUpFailed, cache_folder, cmdstan_folder, lock, once, say, with_compiler

# No -march: an image runs on other processors than the one that built it, and wider vectors make sums depend on
# where the memory happens to lie, so that one seed would no longer give one result.
# The range checks go by a define, since the make variable of that name would have CmdStan itself compiled again.
MAKE_FLAGS = ("STANCFLAGS=--O1", "CXXFLAGS_OPTIM=-DNDEBUG -DSTAN_NO_RANGE_CHECKS")


def executable(program: str) -> Path:
    """Give a program's executable, which the first call compiles."""
    target = _target(program)
    once(target.with_suffix(".complete"), lambda: _compile(program, target))
    return target


def is_built(program: str) -> bool:
    return _target(program).with_suffix(".complete").exists()


def build(*programs: str) -> None:
    """Compile those of these programs that are not compiled yet."""
    for program in programs:
        executable(program)


def _target(program: str) -> Path:
    source_hash = hashlib.sha256(source(program).encode()).hexdigest()
    key = hashlib.sha256(repr((source_hash, MAKE_FLAGS, str(cmdstan_folder()))).encode()).hexdigest()[:16]
    return cache_folder() / "models" / key / program


def _compile(program: str, target: Path) -> None:
    # CmdStanPy's own compile step would need the compiler activated in this very process.
    make = with_compiler(["make", "-C", str(cmdstan_folder()), *MAKE_FLAGS, str(target)])
    # One at a time, since each takes about 2 GB.
    with lock(cache_folder() / "compiling"), ThreadPoolExecutor() as pool:
        say(f"Compiling the {program} model (once, about a minute)")
        target.with_suffix(".stan").write_text(source(program), "utf-8")
        began = time.monotonic()
        compiling = pool.submit(subprocess.run, make, capture_output=True, errors="replace")
        while wait([compiling], timeout=15).not_done:
            say(f"  still compiling {program} ({time.monotonic() - began:.0f} s)")
    try:
        result = compiling.result()
    except OSError as error:
        raise SetUpFailed(f"{make[0]} could not be run: {error.strerror}. {_advice()}") from error
    if result.returncode:
        raise SetUpFailed(f"The {program} model did not compile. {_advice()}\n{result.stderr[-3000:]}")


def _advice() -> str:
    if os.environ.get("CMDSTAN"):
        return "Check the CmdStan that CMDSTAN names, or unset it, and one will be fetched."
    return f"It needs 2 GB of memory. To fetch the tools afresh, delete {cache_folder()}."
