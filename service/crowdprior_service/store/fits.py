"""Fits, as callers submit, read, wait for and stop them."""

import time
from collections.abc import Callable
from typing import Any

import orjson

from crowdprior import limits
from crowdprior.errors import NotFound, QueueFull
from crowdprior.fitting import request as requests
from crowdprior.fitting.shapes import Fit, Outcome, Request
from crowdprior.readers.summary import Reading
from crowdprior_service.logs import log
from crowdprior_service.store import datasets, keys
from crowdprior_service.store.keys import Connection
from crowdprior_service.store.tickets import Tickets

STOPPED = "It was stopped on request. Submit it again to start afresh."


class TitledFit(Fit):
    """A fit, with its study's `title`."""

    title: str


def missing(fit_id: str) -> NotFound:
    return NotFound(f"There is no fit {fit_id!r}. It may have been deleted.")


def has_ended(fit: Fit) -> bool:
    return fit["state"] in ("succeeded", "failed")


def is_checked(fit: Fit) -> bool:
    """Tell whether a fit has ended, and its checks too."""
    return has_ended(fit) and fit["checks"] != "pending"


class Fits:
    def __init__(self, redis: Connection, tickets: Tickets, studies: datasets.Datasets) -> None:
        self.redis, self.tickets, self.studies = redis, tickets, studies

    def submit(self, request: Request, reading: Reading | None = None) -> tuple[Fit, bool]:
        """Give the fit, and whether this call queued it. Equal requests share a fit.

        A study that was just read is stored in the same step, so that no deletion comes between the two, and a
        refusal leaves nothing behind.
        """
        fit_id, dataset_id = request["id"], request["dataset"]
        watched = keys.fit(fit_id), keys.dataset(dataset_id)

        def queue_unless_there(pipe: Connection) -> tuple[Fit, bool]:
            pipe.multi()
            if reading:
                self.studies.add_to(pipe, reading)
            elif not self.redis.exists(keys.dataset(dataset_id)):
                raise datasets.missing(dataset_id)
            standing = [fit for fit in self._read([fit_id]) if fit["state"] != "failed"]
            if standing:
                return standing[0], False
            return self._queue(pipe, request), True

        fit, queued = self.redis.transaction(queue_unless_there, *watched, value_from_callable=True)
        if fit["checks"] == "failed" and self.check_again(fit_id):
            fit |= {"checks": "pending", "error": None, "attempts": 0}
            queued = True
        if queued:
            log.info("fit queued", fit=fit_id, model=request["model"])
        return fit, queued

    def _queue(self, transaction: Connection, request: Request) -> Fit:
        """Have a transaction store and queue a fit, and give the fit as it then is."""
        if self.tickets.queue.count >= limits.QUEUE_LENGTH:
            raise QueueFull(f"{limits.QUEUE_LENGTH:,} fits are waiting already. Submit this one when some have ended.")
        fit_id, dataset_id = request["id"], request["dataset"]
        stored = orjson.dumps({**request, "created": requests.now()})
        record = {b"dataset": dataset_id.encode(), b"request": stored, b"state": b"queued", b"attempts": b"0"}
        transaction.delete(keys.fit(fit_id))
        transaction.hset(keys.fit(fit_id), mapping=record)
        transaction.zadd(keys.FITS, {fit_id: time.time()})
        transaction.sadd(keys.dataset_fits(dataset_id), fit_id)
        self.tickets.issue(fit_id, transaction)
        return _describe(fit_id, None, record, set())

    def check_again(self, fit_id: str) -> bool:
        """Queue a fit's checks if they failed, and tell whether they had."""
        key = keys.fit(fit_id)

        def queue_if_failed(pipe: Connection) -> bool:
            if not pipe.hexists(key, "checks_error"):
                return False
            pipe.multi()
            pipe.hdel(key, "checks_error")
            pipe.hset(key, "attempts", 0)
            self.tickets.issue(fit_id, pipe)
            return True

        return self.redis.transaction(queue_if_failed, key, value_from_callable=True)

    def stop(self, fit_id: str) -> Fit:
        """End a fit as failed, or its checks if the priors are there. One that has ended stays as it is."""
        # A fit that is queued again meanwhile has a new ticket.
        while ticket := self.redis.hget(keys.fit(fit_id), "ticket"):
            self.tickets.fail(ticket.decode(), STOPPED)
            self.tickets.discard(ticket.decode())
        return self.get(fit_id)

    def get(self, fit_id: str) -> Fit:
        found = self._read([fit_id])
        if not found:
            raise missing(fit_id)
        return found[0]

    def newest(self, offset: int, limit: int) -> tuple[list[TitledFit], int]:
        """Give a page of fits, and how many there are in all."""
        ids = self.redis.zrange(keys.FITS, offset, offset + limit - 1, desc=True)
        fits = self._read([fit_id.decode() for fit_id in ids])
        with self.redis.pipeline(transaction=False) as pipe:
            for fit in fits:
                pipe.hget(keys.dataset(fit["dataset"]), "title")
            titled = zip(fits, pipe.execute(), strict=True)
        return [{**fit, "title": title.decode()} for fit, title in titled if title], self.redis.zcard(keys.FITS)

    def of_dataset(self, dataset_id: str) -> list[Fit]:
        """Give a study's fits, the oldest first."""
        ids = [fit_id.decode() for fit_id in self.redis.smembers(keys.dataset_fits(dataset_id))]
        # `created` is in whole seconds, so it cannot order fits that were sent one after another.
        with self.redis.pipeline(transaction=False) as pipe:
            for fit_id in ids:
                pipe.zscore(keys.FITS, fit_id)
            sent_at = dict(zip(ids, pipe.execute(), strict=True))
        return self._read(sorted(ids, key=lambda fit_id: sent_at[fit_id] or 0))

    def wait(self, fit_id: str, seconds: float, until: Callable[[Fit], bool] = has_ended) -> Fit:
        """Give a fit once `until` holds or the time is up."""
        deadline = time.monotonic() + seconds
        with self.redis.pubsub() as changes:
            # The subscription's own confirmation is the first message, so no change can slip by before it.
            changes.subscribe(keys.changes(fit_id))
            while not until(fit := self.get(fit_id)) and (left := deadline - time.monotonic()) > 0:
                changes.get_message(timeout=left)
        return fit

    def _read(self, fit_ids: list[str]) -> list[Fit]:
        with self.redis.pipeline(transaction=False) as pipe:
            for fit_id in fit_ids:
                pipe.get(keys.lease(fit_id)).hgetall(keys.fit(fit_id)).smembers(keys.fit_versions(fit_id))
            replies = pipe.execute()
        rows = zip(fit_ids, replies[0::3], replies[1::3], replies[2::3], strict=True)
        return [_describe(fit_id, lease, record, versions) for fit_id, lease, record, versions in rows if record]


def _describe(fit_id: str, lease: bytes | None, stored: dict[bytes, bytes], versions: set[bytes]) -> Fit:
    record = {field.decode(): value.decode() for field, value in stored.items()}
    # Without a lease its worker is gone, and it waits for another.
    state = "queued" if record["state"] == "running" and lease is None else record["state"]
    checks = "failed" if "checks_error" in record else "pending" if "ticket" in record else "ready"
    fit: Any = {
        "id": fit_id,
        **orjson.loads(record["request"]),
        "state": state,
        "progress": {"succeeded": 1.0, "running": float(lease or 0)}.get(state, 0.0),
        "attempts": int(record["attempts"]),
        **dict.fromkeys(Outcome.__annotations__),
        "notes": [],
        **orjson.loads(record.get("outcome", "{}")),
        "checks": checks if state == "succeeded" else None,
        "published": sorted(version.decode() for version in versions),
        "error": record.get("error") or record.get("checks_error"),
    }
    if record.get("error") == STOPPED:
        fit["stopped"] = True
    return fit
