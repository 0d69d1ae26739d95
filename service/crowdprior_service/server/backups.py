"""Backing up and restoring the private Redis."""

import shutil
import subprocess
from pathlib import Path

from crowdprior.errors import CannotStart
from crowdprior.saving import replacing
from crowdprior_service.server.private_redis import locked_folder, redis_folder, too_new
from crowdprior_stan.toolchain import redis_server


def _redis_tool(name: str, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run([Path(redis_server()).with_name(name), *arguments], capture_output=True, errors="replace")


def back_up(data_dir: Path, snapshot: Path) -> None:
    """Ask the running Redis for a snapshot. An earlier one is replaced only by a whole new one."""
    if not snapshot.parent.is_dir():
        raise CannotStart(f"There is no folder {snapshot.parent} to write the backup in. Make it first.")
    with replacing(snapshot, private=True) as partial:
        asked = _redis_tool("redis-cli", "-s", (redis_folder(data_dir) / "redis.sock").resolve(), "--rdb", partial)
        if "Could not connect" in asked.stderr:
            raise CannotStart(f"No service is running on {data_dir}. When none is, copying that folder is a backup.")
        if asked.returncode:
            raise CannotStart(f"The backup was not written. Redis's client said: {asked.stderr.strip()[-300:]}")


def restore(snapshot: Path, data_dir: Path) -> None:
    """Make a new data folder from a snapshot."""
    if (checked := _redis_tool("redis-check-rdb", snapshot)).returncode:
        raise CannotStart(too_new(checked.stdout, snapshot) or f"{snapshot} is not a whole Redis snapshot.")
    with locked_folder(data_dir):
        if any(redis_folder(data_dir).glob("appendonly*")):
            raise CannotStart(f"{data_dir} holds data already. Restore into a new folder.")
        # With its log on, Redis ignores dump.rdb and would start empty. It does take a snapshot as the log's start.
        with replacing(redis_folder(data_dir) / "appendonly.aof", private=True) as partial:
            shutil.copyfile(snapshot, partial)
