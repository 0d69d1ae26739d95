"""Names that fits are published under. A version, once there, never points anywhere else."""

from collections.abc import Callable
from typing import NotRequired, TypedDict

import orjson

from crowdprior.errors import Conflict, NotFound, Refused
from crowdprior.fitting.request import now
from crowdprior.priors.disclosure import disclosures
from crowdprior_service.logs import log
from crowdprior_service.store import keys
from crowdprior_service.store.fits import Fits
from crowdprior_service.store.keys import Connection
from crowdprior_service.store.results import Results


class Version(TypedDict):
    """Versions count from 1. `published` is the time in UTC, and a `withdrawn` one's fit was deleted by force.

    `notes` say if it took the name from another study, and what its priors show of single participants.
    """

    name: str
    version: int
    withdrawn: bool
    fit: str
    dataset: str
    model: str
    published: str
    notes: NotRequired[list[str]]


class NameTaken(Conflict):
    """Another study has the name."""


def missing(name: str) -> NotFound:
    return NotFound(f"Nothing is published as {name!r}.")


def holder(versions: list[Version]) -> Version:
    """Give the version whose study has a name: the last that stands, or else the last."""
    standing = [version for version in versions if not version["withdrawn"]]
    return (standing or versions)[-1]


class Names:
    def __init__(self, redis: Connection, fits: Fits, results: Results) -> None:
        self.redis, self.fits, self.results = redis, fits, results

    def publish(
        self, name: str, fit_id: str, may_replace: Callable[[Version], bool] | None = None
    ) -> tuple[Version, bool]:
        """Give the name's latest version, and whether this call made it.

        Where another study has the name, `may_replace` is asked about its version.
        """

        def append(pipe: Connection) -> tuple[Version, bool]:
            versions, fit = self._versions(name), self.fits.get(fit_id)
            if fit["state"] != "succeeded":
                raise Conflict(f"Only a fit that has succeeded can be published, and this one is {fit['state']}.")
            if f"{name}@{len(versions)}" in fit["published"]:
                return versions[-1], False
            notes = disclosures(self.results.served(fit_id).values())
            if versions and holder(versions)["dataset"] != fit["dataset"]:
                if may_replace and not may_replace(holder(versions)):
                    raise NameTaken(f"Another study has the name {name!r}.")
                notes.insert(0, _taking_over(holder(versions)))
            record = {"fit": fit_id, "dataset": fit["dataset"], "model": fit["model"], "published": now()}
            stored = orjson.dumps({**record, "notes": notes} if notes else record)
            pipe.multi()
            pipe.rpush(keys.name(name), stored)
            pipe.sadd(keys.NAMES, name)
            pipe.sadd(keys.fit_versions(fit_id), f"{name}@{len(versions) + 1}")
            return _version(name, len(versions) + 1, stored), True

        version, is_new = self.redis.transaction(append, keys.name(name), keys.fit(fit_id), value_from_callable=True)
        if is_new:
            log.info("fit published", fit=fit_id, name=f"{name}@{version['version']}")
        return version, is_new

    def resolve(self, name: str, number: int | None = None) -> Version:
        """Give that version, or the latest."""
        versions = self.versions(name)
        if number and number > len(versions):
            raise NotFound(f"{name!r} has no version {number}. Its latest is {len(versions)}.")
        version = versions[(number or len(versions)) - 1]
        # Never an older version in its place: that would be another prior, served without a word.
        if version["withdrawn"]:
            raise _withdrawn(version, holder(versions))
        return version

    def versions(self, name: str) -> list[Version]:
        versions = self._versions(name)
        if not versions:
            raise missing(name)
        return versions

    def latest(self, offset: int, limit: int) -> tuple[list[Version], int]:
        """Give the latest version of a page of names, and how many names there are in all."""
        names = sorted(name.decode() for name in self.redis.smembers(keys.NAMES))
        return [self.versions(name)[-1] for name in names[offset : offset + limit]], len(names)

    def _versions(self, name: str) -> list[Version]:
        stored = self.redis.lrange(keys.name(name), 0, -1)
        return [_version(name, number, version) for number, version in enumerate(stored, 1)]


def _version(name: str, number: int, stored: bytes) -> Version:
    return {"name": name, "version": number, "withdrawn": False} | orjson.loads(stored)


def _taking_over(held: Version) -> str:
    name = held["name"]
    pinned = f"{name}@{held['version']}"
    note = f"{pinned} is of another study, and programs that ask for {name} now get this one."
    return note if held["withdrawn"] else f"{note} To go back, publish {pinned} as {name} again."


def _withdrawn(version: Version, held: Version) -> Refused:
    name = version["name"]
    cause = f"{name}@{version['version']} was withdrawn: its fit was deleted."
    if held["withdrawn"]:
        return Refused(cause, status=410)
    advice = f"{name}@{held['version']} stands."
    if held["version"] < version["version"]:
        advice += f" Ask for it by that number, or publish it as {name} again."
    return Refused(f"{cause} {advice}", status=410)
