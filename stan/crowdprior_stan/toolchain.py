"""CmdStan, a C++ compiler and Redis: the user's own where named, else fetched once into the cache folder."""

import asyncio
import hashlib
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

STAN_PACKAGES = ("cmdstan=2.39", "make")
# The same as in docker-compose.yml, since an older Redis cannot read a newer one's backup.
REDIS_PACKAGES = ("redis-server=8.8",)


class SetUpFailed(Exception):
    """A tool could not be fetched, or a program compiled. The library turns this into an error of its own."""


def cache_folder() -> Path:
    folder = Path(os.environ.get("CROWDPRIOR_CACHE") or user_cache_path("crowdprior"))
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        cause = f"The folder for Stan and Redis, {folder}, could not be made: {error.strerror}."
        raise SetUpFailed(f"{cause} Name another in CROWDPRIOR_CACHE.") from error
    return folder


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def once(marker: Path, fill: Callable[[], object]) -> None:
    """Fill the marker's folder, unless that was finished before. Others who need it wait."""
    if marker.exists():
        return
    marker.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{marker.parent}.lock"):
        if not marker.exists():
            fill()
            marker.touch()


def conda_prefix(packages: tuple[str, ...]) -> Path:
    """Give a folder with these conda-forge packages in it, which the first call fetches."""
    prefix = cache_folder() / f"tools-{hashlib.sha256(repr(packages).encode()).hexdigest()[:8]}"
    once(prefix / ".complete", lambda: _install(packages, prefix))
    return prefix


def _install(packages: tuple[str, ...], prefix: Path) -> None:
    say(f"Fetching {', '.join(packages)} from conda-forge into {prefix} (once)")
    # In a process of its own: rattler leaves threads behind, and the worker forks.
    if subprocess.run([sys.executable, "-P", "-m", __name__, str(prefix), *packages]).returncode:
        raise SetUpFailed(
            f"Could not fetch {', '.join(packages)} from conda-forge. Check the network, or name your own tools in "
            "CMDSTAN and CROWDPRIOR_REDIS_SERVER."
        )


async def _solve_and_install(packages: list[str], prefix: str) -> None:
    import rattler

    records = await rattler.solve(["conda-forge"], packages, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, prefix, show_progress=sys.stderr.isatty())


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
    activate = """
        export CONDA_PREFIX="$0" PATH="$0/bin:$PATH"
        for script in "$0"/etc/conda/activate.d/*.sh; do . "$script"; done
        exec "$@"
    """
    return ["bash", "-c", activate, str(conda_prefix(STAN_PACKAGES)), *command]


if __name__ == "__main__":
    sys.tracebacklimit = 0
    asyncio.run(_solve_and_install(sys.argv[2:], sys.argv[1]))
    # rattler's threads can crash an interpreter that is shutting down.
    os._exit(0)
