"""Names that fits are published under. A version, once there, never points anywhere else."""

from typing import Any

import orjson

from crowdprior.errors import Conflict, Gone, NotFound
from crowdprior.store import keys
from crowdprior.store.connection import Connection
from crowdprior.store.fits import Fits, now

Version = dict[str, Any]

# A script, so that a named prior takes one round trip, as a fit's own does.
READ = """
local number, results_prefix, field = tonumber(ARGV[1]), ARGV[2], ARGV[3]
local stored = redis.call('LINDEX', KEYS[1], number - 1)
if not stored then return false end
if number == 0 then number = redis.call('LLEN', KEYS[1]) end
return {number, stored, redis.call('HGET', results_prefix .. cjson.decode(stored).fit, field)}
"""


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

        return self.redis.transaction(append, keys.name(name), keys.fit(fit_id), value_from_callable=True)

    def resolve(self, name: str, number: int | None = None) -> Version:
        """That version, or the latest."""
        return self.read(name, number, "")[0]

    def read(self, name: str, number: int | None, field: str) -> tuple[Version, bytes | None]:
        """A version, and that field of its fit's results."""
        found = self.redis.eval(READ, 1, keys.name(name), number or 0, keys.results(""), field)
        if found is None:
            raise NotFound(f"{name!r} has no version {number}. Its latest is {len(self.versions(name))}.")
        number, stored, value = found
        version = _version(name, number, stored)
        # Never an older version in its place: that would be another prior, served without a word.
        if version["withdrawn"]:
            raise Gone(f"{name}@{number} was withdrawn: its fit was deleted. GET /v1/versions/{name} lists the others.")
        return version, value

    def versions(self, name: str) -> list[Version]:
        stored = self.redis.lrange(keys.name(name), 0, -1)
        if not stored:
            raise missing(name)
        return [_version(name, number, version) for number, version in enumerate(stored, 1)]

    def latest(self, offset: int, limit: int) -> tuple[list[Version], int]:
        """The latest version of a page of names, and how many names there are in all."""
        names = sorted(name.decode() for name in self.redis.smembers(keys.NAMES))
        return [self.versions(name)[-1] for name in names[offset : offset + limit]], len(names)
