"""Erasing what was deleted from where Redis still has it: its files, and its backlog of recent writes."""

import time
from collections.abc import Callable
from typing import Any

from redis.exceptions import NoPermissionError, ResponseError

from crowdprior.errors import Unavailable
from crowdprior_service.logs import log
from crowdprior_service.store import keys
from crowdprior_service.store.keys import Connection

NOT_ERASED = (
    "It is deleted, but Redis could not rewrite its files, which still hold it. Its disk may be full. "
    "The service keeps trying, and so does the same call made again."
)
# Redis looks once a second for a backlog that has been idle for over a second.
BACKLOG_SECONDS = 5


def erase(redis: Connection) -> None:
    """Have Redis write its files anew from its memory, if they may keep what was deleted."""
    if not (marks := redis.smembers(keys.UNERASED)):
        return
    try:
        if redis.info("persistence")["aof_enabled"]:
            _rewrite(redis, redis.bgrewriteaof, "aof_last_bgrewrite_status")
        if redis.config_get("save")["save"]:
            _rewrite(redis, redis.bgsave, "rdb_last_bgsave_status")
        _await_end_of_backlog(redis)
    except ResponseError:
        log.warning("Redis does not let us rewrite its files, so deleted data stay there until it does so itself")
    redis.srem(keys.UNERASED, *marks)


def _await_end_of_backlog(redis: Connection) -> None:
    """Wait until Redis drops the copy of recent writes that a backup makes it keep, as if for a replica."""
    deadline = time.monotonic() + BACKLOG_SECONDS
    while redis.info("replication").get("repl_backlog_active"):
        if time.monotonic() > deadline or redis.config_get("repl-backlog-ttl")["repl-backlog-ttl"] != "1":
            log.warning("deleted data may stay in Redis's replication backlog, until repl-backlog-ttl ends it")
            return
        time.sleep(0.05)


def _rewrite(redis: Connection, start: Callable[[], object], status: str) -> None:
    # A rewrite that is under way may have begun before the deletion.
    before = _await_idle(redis)
    while not _began(start):
        _await_idle(redis)
    after = _await_idle(redis)
    if after[status] != "ok" or after["run_id"] != before["run_id"]:
        raise Unavailable(NOT_ERASED)


def _await_idle(redis: Connection) -> dict[str, Any]:
    busy = ("aof_rewrite_in_progress", "aof_rewrite_scheduled", "rdb_bgsave_in_progress")
    while any(map((info := redis.info("persistence", "server")).get, busy)):
        time.sleep(0.01)
    return info


def _began(start: Callable[[], object]) -> bool:
    try:
        start()
    except ResponseError as error:
        if "already in progress" in str(error):
            return False
        if isinstance(error, NoPermissionError) or "unknown command" in str(error):
            raise
        raise Unavailable(NOT_ERASED) from error
    return True
