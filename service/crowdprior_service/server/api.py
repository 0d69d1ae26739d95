"""Running the API, with the chores that it does in the background."""

import resource
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from flask import request
from redis.exceptions import RedisError, ResponseError

from crowdprior.errors import CannotStart, Unavailable
from crowdprior_service.api.access import Tokens
from crowdprior_service.app import create_app
from crowdprior_service.server.disk import DiskGuard, make_room_to_start
from crowdprior_service.server.wsgi import Server
from crowdprior_service.store.connection import await_store
from crowdprior_service.store.store import Store

# The most that a Mac grants. A waiting client takes three, and a Mac starts a process with 256.
OPEN_FILES = 10_240
DISK_SECONDS, ERASING_SECONDS = 0.25, 30


def run_api(store: Store, tokens: Tokens, bind: str, data_dir: Path, redis_memory: str | None) -> None:
    """Serve until stopped. With `redis_memory`, Redis is ours to limit, and keeps its files on `data_dir`'s disk."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(OPEN_FILES, hard)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))

    make_room_to_start(data_dir)
    await_store(store.redis)
    app = create_app(store, tokens)
    chores: dict[Callable[[], None], float] = {store.deletions.finish_erasing: ERASING_SECONDS}
    if redis_memory:
        try:
            disk = DiskGuard(store.upkeep, data_dir, redis_memory)
        except ResponseError as error:
            raise CannotStart(f"Redis did not take {redis_memory!r} as its memory limit. Try 4gb.") from error
        store.deletions.room, chores[disk.check] = disk.room_to_delete, DISK_SECONDS

        @app.before_request
        def check_disk_before_writing() -> None:
            if request.method != "GET":
                with suppress(RedisError):
                    disk.check()

    def start_chores() -> None:
        for chore, seconds in chores.items():
            threading.Thread(target=_repeat, args=(chore, seconds), daemon=True).start()

    Server(app, bind, start_chores).run()


def _repeat(chore: Callable[[], None], seconds: float) -> None:
    while True:
        # Callers are told of these, and the next round tries again.
        with suppress(RedisError, Unavailable, OSError):
            chore()
        time.sleep(seconds)
