"""Who is working, and how Redis is doing."""

from typing import TypedDict

from crowdprior_service.store import keys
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


class Upkeep:
    def __init__(self, redis: Connection, tickets: Tickets) -> None:
        self.redis, self.tickets = redis, tickets

    def check_in(self, worker: str) -> None:
        now = self._now()
        self.redis.zremrangebyscore(keys.WORKERS, 0, now - LEASE_SECONDS)
        self.redis.zadd(keys.WORKERS, {worker: now})

    def check_out(self, worker: str) -> None:
        self.redis.zrem(keys.WORKERS, worker)

    def workers(self) -> list[str]:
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

    def _now(self) -> int:
        # Redis's clock, because workers on other machines have their own.
        return self.redis.time()[0]
