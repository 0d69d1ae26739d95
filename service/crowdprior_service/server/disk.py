"""Keep Redis from filling its disk, since it exits when it cannot write its log.

As room runs out its memory limit is lowered, so that it refuses writes but goes on serving and deleting. A deletion
rewrites the log, and a start writes a few small files, so room for both is held in a reserve file, where no other
program can take it. It is always held, since a disk can fill while the service is stopped.
"""

import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from crowdprior.errors import Unavailable
from crowdprior_service.store.upkeep import Upkeep

MB = 2**20
MARGIN_BYTES = 4 * MB
RESERVE_NAME = "reserve"


def make_room_to_start(folder: Path) -> None:
    """Let a megabyte of the reserve go if the disk is full. The rest is kept for deleting."""
    reserve = folder / RESERVE_NAME
    if reserve.exists() and shutil.disk_usage(folder).free < MB // 2:
        os.truncate(reserve, max(0, reserve.stat().st_size - MB))


class DiskGuard:
    """Watches the disk that `folder` and Redis are on. The API's processes take turns by a lock on the folder."""

    def __init__(self, upkeep: Upkeep, folder: Path, memory: str) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.upkeep, self.folder, self.reserve = upkeep, folder, folder / RESERVE_NAME
        self.memory_limit = upkeep.allow_memory(memory)
        self.check()

    def check(self) -> None:
        """Fit the memory limit and the reserve to the room that there is, unless that is being done already."""
        with suppress(BlockingIOError), self._turn(fcntl.LOCK_NB):
            self._adjust()

    @contextmanager
    def room_to_delete(self) -> Iterator[None]:
        """Let the reserve go if a deletion needs its room, and make it again afterwards."""
        with self._turn():
            if self._free() < self.upkeep.memory().data + MARGIN_BYTES:
                self.reserve.unlink(missing_ok=True)
            if self._free() < MB // 4:
                raise Unavailable("The disk is so full that even a deletion cannot be written. Free a little space.")
            try:
                yield
            finally:
                self._adjust()

    def _adjust(self) -> None:
        memory, held = self.upkeep.memory(), self.reserve.stat().st_size if self.reserve.exists() else 0
        # The data need room twice more, in the reserve and for the rewrites that Redis starts by itself.
        room = self._free() + held - 2 * memory.data - MARGIN_BYTES
        allowed = memory.stored + room // 3
        limit = min(self.memory_limit or allowed, allowed) if room > 0 else 1
        if limit != memory.limit:
            self.upkeep.limit_memory(limit)
        # A megabyte is let go once the disk is full, for the writes that were on their way.
        self._hold(memory.data // MB + (3 if room > 0 else 2), held)

    def _hold(self, megabytes: int, held: int) -> None:
        if held > megabytes * MB:
            os.truncate(self.reserve, megabytes * MB)
        elif (missing := min(megabytes - held // MB, self._free() // MB - 1)) > 0:
            # Random, since a disk that compresses would keep no room for zeros.
            with suppress(OSError), self.reserve.open("ab") as file:
                file.writelines([os.urandom(MB)] * missing)

    def _free(self) -> int:
        return shutil.disk_usage(self.folder).free

    @contextmanager
    def _turn(self, flags: int = 0) -> Iterator[None]:
        lock = os.open(self.folder, os.O_RDONLY)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | flags)
            yield
        finally:
            os.close(lock)
