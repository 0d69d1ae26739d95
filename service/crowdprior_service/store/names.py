"""Names that fits are published under. A version, once there, never points anywhere else."""

from typing import TypedDict

import orjson

from crowdprior.errors import Conflict, NotFound, Refused
from crowdprior.fitting.request import now
from crowdprior_service.logs import log
from crowdprior_service.store import keys
from crowdprior_service.store.fits import Fits
from crowdprior_service.store.keys import Connection


class Version(TypedDict):
    """Versions count from 1. `published` is the time in UTC, and a `withdrawn` one's fit was deleted by force."""

    name: str
    version: int
    withdrawn: bool
    fit: str
    dataset: str
    model: str
    published: str


def missing(name: str) -> NotFound:
    return NotFound(f"Nothing is published as {name!r}. GET /v1/priors lists the names.")


def _version(name: str, number: int, stored: bytes) -> Version:
    return {"name": name, "version": number, "withdrawn": False} | orjson.loads(stored)


class Names:
    def __init__(self, redis: Connection, fits: Fits) -> None:
        self.redis, self.fits = redis, fits

    def publish(self, name: str, fit_id: str) -> tuple[Version, bool]:
        """Give the name's latest version, and whether this call made it."""

        def append(pipe: Connection) -> tuple[Version, bool]:
            count, fit = pipe.llen(keys.name(name)), self.fits.get(fit_id)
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

        version, is_new = self.redis.transaction(append, keys.name(name), keys.fit(fit_id), value_from_callable=True)
        if is_new:
            log.info("fit published", fit=fit_id, name=f"{name}@{version['version']}")
        return version, is_new

    def resolve(self, name: str, number: int | None = None) -> Version:
        """Give that version, or the latest."""
        stored = self._stored(name)
        if (number := number or len(stored)) > len(stored):
            raise NotFound(f"{name!r} has no version {number}. Its latest is {len(stored)}.")
        # Never an older version in its place: that would be another prior, served without a word.
        if (version := _version(name, number, stored[number - 1]))["withdrawn"]:
            cause = f"{name}@{version['version']} was withdrawn: its fit was deleted."
            raise Refused(f"{cause} GET /v1/versions/{name} lists the others.", status=410)
        return version

    def versions(self, name: str) -> list[Version]:
        return [_version(name, number, version) for number, version in enumerate(self._stored(name), 1)]

    def latest(self, offset: int, limit: int) -> tuple[list[Version], int]:
        """Give the latest version of a page of names, and how many names there are in all."""
        names = sorted(name.decode() for name in self.redis.smembers(keys.NAMES))
        return [self.versions(name)[-1] for name in names[offset : offset + limit]], len(names)

    def _stored(self, name: str) -> list[bytes]:
        if not (stored := self.redis.lrange(keys.name(name), 0, -1)):
            raise missing(name)
        return stored
