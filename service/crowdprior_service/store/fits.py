"""Fits, as callers submit, read, wait for and delete them."""

import time
from collections.abc import Callable
from typing import Any

import orjson

from crowdprior import limits
from crowdprior.errors import Conflict, NotFound, QueueFull
from crowdprior_core.fitting import request as requests
from crowdprior_core.fitting.shapes import Fit, Outcome, Request
from crowdprior_service.store import datasets, keys
from crowdprior_service.store.keys import Connection
from crowdprior_service.store.tickets import Tickets

# A script, because Redis refuses transactions once its memory is full, which is when deleting matters most.
DELETE = """
local fit, results, lease, versions, all, tickets, dataset_fits = unpack(KEYS)
local id, force, channel, name_prefix = unpack(ARGV)
local published = redis.call('SMEMBERS', versions)
if #published > 0 and force == '0' then return {'', published} end
local ticket = redis.call('HGET', fit, 'ticket') or ''
redis.call('DEL', fit, results, lease, versions)
redis.call('ZREM', all, id)
redis.call('SREM', tickets, ticket)
redis.call('SREM', dataset_fits, id)
for _, pinned in ipairs(published) do
    local name, number = string.match(pinned, '(.*)@(%d+)')
    local version = cjson.decode(redis.call('LINDEX', name_prefix .. name, number - 1))
    version.withdrawn = true
    redis.call('LSET', name_prefix .. name, number - 1, cjson.encode(version))
end
redis.call('PUBLISH', channel, '')
return {ticket, {}}
"""


def missing(fit_id: str) -> NotFound:
    return NotFound(f"There is no fit {fit_id!r}. GET /v1/fits lists them.")


def has_ended(fit: Fit) -> bool:
    return fit["state"] in ("succeeded", "failed")


def is_checked(fit: Fit) -> bool:
    return has_ended(fit) and fit["checks"] != "pending"


class Fits:
    def __init__(self, redis: Connection, tickets: Tickets) -> None:
        self.redis, self.tickets = redis, tickets

    def check_room(self) -> None:
        if self.tickets.queue.count >= limits.QUEUE_LENGTH:
            raise QueueFull(f"{limits.QUEUE_LENGTH:,} fits are waiting already. Submit this one when some have ended.")

    def submit(self, request: Request) -> tuple[str, bool]:
        """Give the fit's id, and whether this call queued it. Equal requests share a fit."""
        fit_id = requests.fit_id(request)
        key, dataset_id = keys.fit(fit_id), request["dataset"]

        def queue_unless_there(pipe: Connection) -> bool:
            if pipe.hget(key, "state") not in (None, b"failed"):
                return False
            if not pipe.exists(keys.dataset(dataset_id)):
                raise datasets.missing(dataset_id)
            self.check_room()
            pipe.multi()
            pipe.delete(key)
            stored = orjson.dumps({**request, "created": requests.now()})
            pipe.hset(key, mapping={"dataset": dataset_id, "request": stored, "state": "queued", "attempts": 0})
            pipe.zadd(keys.FITS, {fit_id: time.time()})
            pipe.sadd(keys.dataset_fits(dataset_id), fit_id)
            self.tickets.issue(fit_id, pipe)
            return True

        return fit_id, self.redis.transaction(
            queue_unless_there, key, keys.dataset(dataset_id), value_from_callable=True
        )

    def get(self, fit_id: str) -> Fit:
        found = self._read([fit_id])
        if not found:
            raise missing(fit_id)
        return found[0]

    def newest(self, offset: int, limit: int) -> tuple[list[Fit], int]:
        """Give a page of fits, and how many there are in all."""
        ids = self.redis.zrange(keys.FITS, offset, offset + limit - 1, desc=True)
        return self._read([fit_id.decode() for fit_id in ids]), self.redis.zcard(keys.FITS)

    def wait(self, fit_id: str, seconds: float, until: Callable[[Fit], bool] = has_ended) -> Fit:
        deadline = time.monotonic() + seconds
        with self.redis.pubsub() as changes:
            # The subscription's own confirmation is the first message, so no change can slip by before it.
            changes.subscribe(keys.changes(fit_id))
            while not until(fit := self.get(fit_id)) and (left := deadline - time.monotonic()) > 0:
                changes.get_message(timeout=left)
        return fit

    def delete(self, fit_id: str, force: bool = False) -> None:
        """Delete a fit. A worker that has it finds its ticket void, and stops."""
        dataset_id = self.redis.hget(keys.fit(fit_id), "dataset")
        if dataset_id is None:
            raise missing(fit_id)
        own = [key(fit_id) for key in (keys.fit, keys.results, keys.lease, keys.fit_versions)]
        own += [keys.FITS, keys.TICKETS, keys.dataset_fits(dataset_id.decode())]
        arguments = [fit_id, int(force), keys.changes(fit_id), keys.name("")]
        ticket, published = self.redis.eval(DELETE, len(own), *own, *arguments)
        if published:
            raise Conflict(
                f"This fit is published as {b', '.join(sorted(published)).decode()}, and others may cite it. "
                "To withdraw those versions for good, delete it with force=true."
            )
        if ticket:
            self.tickets.discard(ticket.decode())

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
    return fit
