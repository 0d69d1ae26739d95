"""A program that installs conda-forge packages, or prints why it could not. Its arguments are FOLDER PACKAGE..."""

import asyncio
import os
import shutil
import sys
from pathlib import Path

import rattler


async def install(prefix: str, packages: list[str]) -> None:
    # Not in rattler's usual place, the home folder, which may be read-only. They stay until a try succeeds.
    downloads = Path(f"{prefix}.downloads")
    gateway = rattler.Gateway(cache_dir=downloads / "index")
    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], packages, gateway=gateway, virtual_packages=machine)
    await rattler.install(records, prefix, cache_dir=downloads / "packages", show_progress=sys.stderr.isatty())
    shutil.rmtree(downloads, ignore_errors=True)


if __name__ == "__main__":
    status = 1
    try:
        asyncio.run(install(sys.argv[1], sys.argv[2:]))
        status = 0
    except Exception as error:
        # rattler gives a chain of causes, the root last.
        print(str(error).rpartition("Caused by: ")[2], flush=True)
    finally:
        # rattler's threads can crash an interpreter that is shutting down.
        os._exit(status)
