"""Who is working, and how Redis is doing."""

from contextlib import suppress
from typing import NamedTuple, TypedDict

from redis.exceptions import RedisError

from crowdprior_service.store import keys
from crowdprior_service.store.connection import DISK_FULL, FULL, MEMORY_FULL
from crowdprior_service.store.keys import Connection
from crowdprior_service.store.tickets import LEASE_SECONDS, Tickets


class RedisHealth(TypedDict):
    """It is `durable` if it logs its writes and evicts nothing."""

    used_bytes: int
    max_bytes: int | None
    durable: bool


class Health(TypedDict):
    """`queue` counts the fits that are `waiting` and `running`."""

    workers: int
    queue: dict[str, int]
    redis: RedisHealth


class Memory(NamedTuple):
    """In bytes. `stored` is all that Redis uses but its callers' buffers, and a `limit` of 0 is none."""

    data: int
    stored: int
    limit: int


class Upkeep:
    def __init__(self, redis: Connection, tickets: Tickets) -> None:
        self.redis, self.tickets = redis, tickets
        self.allowed_memory: int | None = None

    def check_in(self, worker: str) -> None:
        """Note that a worker is alive, and forget those that have gone quiet."""
        now = self._now()
        self.redis.zremrangebyscore(keys.WORKERS, 0, now - LEASE_SECONDS)
        self.redis.zadd(keys.WORKERS, {worker: now})

    def check_out(self, worker: str) -> None:
        self.redis.zrem(keys.WORKERS, worker)

    def workers(self) -> list[str]:
        """List the workers that were heard from lately."""
        return [name.decode() for name in self.redis.zrangebyscore(keys.WORKERS, self._now() - LEASE_SECONDS, "+inf")]

    def status(self) -> Health:
        info, waiting = self.redis.info(), self.tickets.queue.count
        return {
            "workers": len(self.workers()),
            "queue": {"waiting": waiting, "running": max(0, self.redis.scard(keys.TICKETS) - waiting)},
            "redis": {
                "used_bytes": info["used_memory"],
                "max_bytes": info["maxmemory"] or None,
                "durable": bool(info["aof_enabled"]) and info["maxmemory_policy"] == "noeviction",
            },
        }

    def memory(self) -> Memory:
        info = self.redis.info("memory")
        return Memory(info["used_memory_dataset"], info["used_memory"] - info["mem_clients_normal"], info["maxmemory"])

    def allow_memory(self, size: str) -> int:
        """Set the limit that holds while the disk has room, such as "4gb", and give it in bytes."""
        self.limit_memory(size)
        self.allowed_memory = self.memory().limit
        return self.allowed_memory

    def limit_memory(self, size: int | str) -> None:
        self.redis.config_set("maxmemory", size)

    def why_full(self) -> str:
        """Say why Redis refuses writes. Only the process that watches the disk can tell."""
        with suppress(RedisError):
            if self.allowed_memory is not None:
                return MEMORY_FULL if self.memory().limit == self.allowed_memory else DISK_FULL
        return FULL

    def _now(self) -> int:
        # Redis's clock, because workers on other machines have their own.
        return self.redis.time()[0]
