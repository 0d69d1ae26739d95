"""The Redis that `crowdprior serve` runs for itself, in a data folder that only its owner can enter."""

import fcntl
import os
import re
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from crowdprior.errors import CannotStart
from crowdprior.saving import PARTIAL
from crowdprior_service.logs import log
from crowdprior_service.server.disk import make_room_to_start
from crowdprior_stan.toolchain import redis_server

LONGEST_SOCKET_PATH = 100
LOG_NAME = "redis.log"
BLOCK_BYTES = 2**20
# Redis exits if the user's locale is not installed, as often happens over SSH.
ENVIRONMENT = {"LC_ALL": "C"}


@dataclass(frozen=True)
class PrivateRedis:
    command: list[str]
    url: str
    # Redis holds this too, so the folder counts as in use for as long as either of us lives.
    lock: int
    data_dir: Path
    memory: str

    @property
    def folder(self) -> Path:
        return redis_folder(self.data_dir)

    def repair(self) -> None:
        """Undo what a kill, a power cut or a full disk leaves. Call it while Redis is not running."""
        # Copies of the data from rewrites or a restore that were cut short, which no later deletion would reach.
        for unfinished in [*self.folder.glob("temp-*"), *self.folder.glob(f"{PARTIAL}*")]:
            unfinished.unlink()
        for file in self.folder.glob("appendonlydir/*.incr.aof"):
            if cut := _cut_trailing_zeros(file):
                log.warning("cut zeros from the end of Redis's log, as a power cut leaves", file=file.name, bytes=cut)
        make_room_to_start(self.data_dir)

    def why_not_started(self) -> str:
        """Give the cause from the end of Redis's log."""
        log_file = self.folder / LOG_NAME
        lines = log_file.read_text(errors="replace").splitlines() if log_file.exists() else []
        if shutil.disk_usage(self.folder).free < BLOCK_BYTES // 4:
            return f"The disk that holds {self.data_dir} is full. Free a few megabytes, and start again."
        last = lines[-1] if lines else "nothing; check --redis-memory"
        return too_new("\n".join(lines[-10:]), self.folder) or f"{log_file} ends with: {last}"


def _cut_trailing_zeros(file: Path) -> int:
    """Give the number of bytes cut. A whole command ends with a line break, so no acknowledged write is touched."""
    size = end = file.stat().st_size
    with file.open("r+b") as content:
        while end:
            start = content.seek(max(0, end - BLOCK_BYTES))
            end = start + len(content.read(end - start).rstrip(b"\0"))
            if end > start:
                break
        content.truncate(end)
    return size - end


def too_new(said: str, written: Path) -> str | None:
    """Explain it, if Redis said that it cannot read a later format."""
    if not (found := re.search(r"Can't handle RDB format version (\d+)", said)):
        return None
    return (
        f"{written} was written by a newer Redis, in format {found[1]}, and {redis_server()} is too old to read it. "
        "It is not damaged. Upgrade crowdprior, or name a newer Redis in CROWDPRIOR_REDIS_SERVER."
    )


def redis_folder(data_dir: Path) -> Path:
    return data_dir.resolve() / "redis"


def unusable(data_dir: Path, error: OSError) -> CannotStart:
    """Explain why a data folder could not be made or written to."""
    cause = error.strerror or str(error).removesuffix(".")
    return CannotStart(
        f"The data folder {data_dir} cannot be used: {cause}. Name another with --data-dir. If your home "
        "folder is read-only, also name one for Stan and Redis in CROWDPRIOR_CACHE."
    )


@contextmanager
def locked_folder(data_dir: Path) -> Iterator[int]:
    """Make Redis's folder and hold its lock, whose descriptor this gives."""
    folder = redis_folder(data_dir)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.chmod(0o700)
        lock = os.open(folder, os.O_RDONLY)
    except OSError as error:
        raise unusable(data_dir, error) from error
    try:
        # The parts of a service that was just killed need a moment to go.
        for _ in range(30):
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                time.sleep(0.1)
        else:
            raise CannotStart(f"The data folder {data_dir} is in use. Stop that service, or choose another --data-dir.")
        yield lock
    finally:
        os.close(lock)


@contextmanager
def private_redis(data_dir: Path, memory: str | None = None) -> Iterator[PrivateRedis]:
    """Hold a data folder, and say how to start Redis on it."""
    folder = redis_folder(data_dir)
    with ExitStack() as stack:
        lock = stack.enter_context(locked_folder(data_dir))
        socket = link = folder / "redis.sock"
        make_room_to_start(data_dir)
        link.unlink(missing_ok=True)
        if len(os.fsencode(socket)) > LONGEST_SOCKET_PATH:
            # Not TMPDIR, which can be as long.
            short = stack.enter_context(tempfile.TemporaryDirectory(prefix="crowdprior-", dir="/tmp"))
            socket = Path(short, link.name)
            link.symlink_to(socket)
            stack.callback(link.unlink)
        memory = memory or str(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") // 2)
        settings = {
            "dir": folder,
            "port": 0,
            "unixsocket": socket,
            "unixsocketperm": 700,
            # A write is on disk before it is acknowledged, and nothing is ever dropped to make room.
            "appendonly": "yes",
            "appendfsync": "always",
            "save": "",
            "maxmemory": memory,
            "maxmemory-policy": "noeviction",
            "auto-aof-rewrite-min-size": "4mb",
            # A deletion waits for Redis to notice that its rewrite has ended.
            "hz": 50,
            "repl-diskless-sync-delay": 0,
            # After a backup Redis would keep the latest writes in memory for an hour, deleted or not.
            "repl-backlog-ttl": 1,
            "loglevel": "warning",
            "logfile": folder / LOG_NAME,
        }
        flags = [word for name, value in settings.items() for word in (f"--{name}", str(value))]
        yield PrivateRedis([redis_server(), *flags], f"unix://{quote(str(socket))}", lock, data_dir, memory)
