"""Names that fits are published under. A version, once there, never points anywhere else."""

from typing import Any

import orjson

from crowdprior.errors import Conflict, Gone, NotFound
from crowdprior.store import keys
from crowdprior.store.connection import Connection
from crowdprior.store.fits import Fits, now

Version = dict[str, Any]


def missing(name: str) -> NotFound:
    return NotFound(f"Nothing is published as {name!r}. GET /v1/priors lists the names.")


def _version(name: str, number: int, stored: bytes) -> Version:
    return {"name": name, "version": number, "withdrawn": False} | orjson.loads(stored)


class Names:
    def __init__(self, redis: Connection, fits: Fits) -> None:
        self.redis, self.fits = redis, fits

    def publish(self, name: str, fit_id: str) -> tuple[Version, bool]:
        """The name's latest version, and whether this call made it."""

        def append(pipe: Connection) -> tuple[Version, bool]:
            fit, count = self.fits.get(fit_id), pipe.llen(keys.name(name))
            if fit["state"] != "succeeded":
                raise Conflict(f"Only a fit that has succeeded can be published, and this one is {fit['state']}.")
            if f"{name}@{count}" in fit["published"]:
                return self.resolve(name, count), False
            stored = orjson.dumps({"fit": fit_id, "dataset": fit["dataset"], "model": fit["model"], "published": now()})
            pipe.multi()
            pipe.rpush(keys.name(name), stored)
            pipe.sadd(keys.NAMES, name)
            pipe.sadd(keys.fit_versions(fit_id), f"{name}@{count + 1}")
            return _version(name, count + 1, stored), True

        return self.redis.transaction(append, keys.name(name), keys.fit(fit_id), value_from_callable=True)

    def resolve(self, name: str, number: int | None = None) -> Version:
        """That version, or the latest."""
        number = self.redis.llen(keys.name(name)) if number is None else number
        stored = self.redis.lindex(keys.name(name), number - 1) if number > 0 else None
        if stored is None:
            raise NotFound(f"{name!r} has no version {number}. Its latest is {len(self.versions(name))}.")
        version = _version(name, number, stored)
        if version["withdrawn"]:
            raise Gone(f"{name}@{number} was withdrawn: its fit was deleted. GET /v1/priors/{name} lists the versions.")
        return version

    def versions(self, name: str) -> list[Version]:
        stored = self.redis.lrange(keys.name(name), 0, -1)
        if not stored:
            raise missing(name)
        return [_version(name, number, version) for number, version in enumerate(stored, 1)]

    def latest(self) -> list[Version]:
        """The latest version of every name."""
        return [self.versions(name.decode())[-1] for name in sorted(self.redis.smembers(keys.NAMES))]
