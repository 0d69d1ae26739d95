"""The queue, as workers use it.

A ticket is the right to work on a fit, and the id of its RQ job. A fit has one valid ticket at a time, and every write
checks it. So a worker that was given up for dead, or whose fit was deleted, can change nothing.
"""

import secrets
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import orjson
from redis.exceptions import RedisError
from rq import Queue
from rq.job import Job
from rq.serializers import JSONSerializer

from crowdprior import limits
from crowdprior.fitting.shapes import Request
from crowdprior_service.store import keys
from crowdprior_service.store.keys import Connection

LEASE_SECONDS = 8
# After that a fit waits its turn: it may be what kills the workers, and must not hold up the rest.
ATTEMPTS_AT_FRONT = 3
# Results are sent in batches of about this size, since each side holds several copies of what is on its way.
BATCH_BYTES = 4 * 2**20

RENEW = """
if redis.call('HGET', KEYS[1], 'ticket') ~= ARGV[1] then return false end
return redis.call('SET', KEYS[2], ARGV[2], 'EX', ARGV[3])
"""

# Once a script has begun by deleting, Redis lets it write even with its memory full.
FAIL = """
local fit, lease, tickets, arriving = unpack(KEYS)
local ticket, reason, outcome, channel = unpack(ARGV)
if redis.call('HGET', fit, 'ticket') ~= ticket then return false end
redis.call('HDEL', fit, 'ticket')
redis.call('DEL', lease, arriving)
redis.call('SREM', tickets, ticket)
if redis.call('HGET', fit, 'state') == 'succeeded' then
    redis.call('HSET', fit, 'checks_error', 'The priors stand, but their checks failed. ' .. reason)
else
    redis.call('HSET', fit, 'state', 'failed', 'error', reason, 'outcome', outcome)
end
return redis.call('PUBLISH', channel, '')
"""


def fit_of(ticket: str) -> str:
    return ticket.partition("-")[0]


def _batches(fields: Mapping[str, bytes]) -> Iterator[dict[str, bytes]]:
    batch, size = {}, 0
    for field, value in fields.items():
        batch[field] = value
        size += len(value)
        if size >= BATCH_BYTES:
            yield batch
            batch, size = {}, 0
    if batch:
        yield batch


class Tickets:
    def __init__(self, redis: Connection) -> None:
        self.redis = redis
        self.queue = Queue(keys.QUEUE_NAME, connection=redis, serializer=JSONSerializer)

    def issue(self, fit_id: str, pipe: Connection, at_front: bool = False) -> None:
        """Queue a fit under a new ticket, as part of the caller's transaction."""
        ticket = f"{fit_id}-{secrets.token_hex(6)}"
        pipe.hset(keys.fit(fit_id), "ticket", ticket)
        pipe.sadd(keys.TICKETS, ticket)
        # RQ wants a function's name. Workers go by the ticket alone, and never call it.
        self.queue.enqueue_call("crowdprior.fit", job_id=ticket, at_front=at_front, pipeline=pipe)

    def claim(self, ticket: str) -> bool:
        """Begin an attempt and take the lease, if the ticket is still valid."""

        def start(pipe: Connection, key: str, record: dict[bytes, bytes]) -> None:
            pipe.hincrby(key, "attempts")
            pipe.set(keys.lease(fit_of(ticket)), 0, ex=LEASE_SECONDS)
            if record[b"state"] != b"succeeded":
                pipe.hset(key, "state", "running")

        return self._if_valid(ticket, start)

    def renew(self, ticket: str, progress: float) -> bool:
        """Renew the lease, and tell whether the ticket is still valid."""
        own = keys.fit(fit_of(ticket)), keys.lease(fit_of(ticket))
        return bool(self.redis.eval(RENEW, len(own), *own, ticket, round(progress, 3), LEASE_SECONDS))

    def succeed(self, ticket: str, outcome: Mapping[str, Any], results: Mapping[str, bytes]) -> bool:
        """Publish the priors all at once. They never change, even if the job runs again for its checks."""

        arriving = keys.arriving(fit_of(ticket))

        def send(batch: dict[str, bytes], pipe: Connection, key: str, record: dict[bytes, bytes]) -> None:
            if record[b"state"] != b"succeeded":
                pipe.hset(arriving, mapping=batch)

        def publish(pipe: Connection, key: str, record: dict[bytes, bytes]) -> None:
            if record[b"state"] != b"succeeded":
                if self.redis.hlen(arriving) < len(results):
                    # A Redis that is not durable can forget its last writes when it restarts.
                    raise RedisError("some results were lost on the way")
                pipe.rename(arriving, keys.results(fit_of(ticket)))
                pipe.hset(key, mapping={"state": "succeeded", "outcome": orjson.dumps(outcome)})

        sent = all(self._if_valid(ticket, partial(send, batch)) for batch in _batches(results))
        return sent and self._if_valid(ticket, publish)

    def finish(self, ticket: str, results: Mapping[str, bytes]) -> bool:
        """Add the checks' results, and hand in the ticket."""

        def send(batch: dict[str, bytes], pipe: Connection, key: str, record: dict[bytes, bytes]) -> None:
            pipe.hset(keys.results(fit_of(ticket)), mapping=batch)

        def close(pipe: Connection, key: str, record: dict[bytes, bytes]) -> None:
            self._void(ticket, pipe)

        sent = all(self._if_valid(ticket, partial(send, batch)) for batch in _batches(results))
        return sent and self._if_valid(ticket, close)

    def fail(self, ticket: str, reason: str, outcome: dict[str, Any] | None = None) -> None:
        """End a fit as failed, or only its checks if the priors are there."""
        fit_id = fit_of(ticket)
        own = keys.fit(fit_id), keys.lease(fit_id), keys.TICKETS, keys.arriving(fit_id)
        self.redis.eval(FAIL, len(own), *own, ticket, reason, orjson.dumps(outcome or {}), keys.changes(fit_id))

    def hand_back(self, ticket: str, cause: str | None) -> bool:
        """Queue an unfinished fit again, or fail it if it has been cut short too often. No cause, no count."""

        def requeue(pipe: Connection, key: str, record: dict[bytes, bytes]) -> None:
            self._void(ticket, pipe)
            self.issue(fit_of(ticket), pipe, at_front=attempts < ATTEMPTS_AT_FRONT)
            if cause is None:
                pipe.hincrby(key, "attempts", -1)

        attempts = int(self.redis.hget(keys.fit(fit_of(ticket)), "attempts") or 0)
        if cause and attempts >= limits.FIT_ATTEMPTS:
            advice = "That often means too little memory: give the worker more, or fit fewer items at a time."
            self.fail(ticket, f"The fit was cut short {attempts} times, last because {cause}. {advice}")
        return self._if_valid(ticket, requeue)

    def pass_on(self, ticket: str) -> None:
        """Put a fit that was not claimed at the back of the queue, for another worker."""

        def requeue(pipe: Connection, key: str, record: dict[bytes, bytes]) -> None:
            self._void(ticket, pipe)
            self.issue(fit_of(ticket), pipe)

        self._if_valid(ticket, requeue)

    def request(self, ticket: str) -> Request | None:
        """Give the request of a ticket's fit, unless that was deleted."""
        stored = self.redis.hget(keys.fit(fit_of(ticket)), "request")
        return stored and orjson.loads(stored)

    def unattended(self) -> set[str]:
        """Find the tickets that are neither waiting nor leased. One that a worker has only just taken looks so too."""
        taken = {ticket.decode() for ticket in self.redis.smembers(keys.TICKETS)} - set(self.queue.get_job_ids())
        return {ticket for ticket in taken if not self.redis.exists(keys.lease(fit_of(ticket)))}

    def discard(self, ticket: str) -> None:
        """Remove what RQ keeps for a ticket."""
        self.queue.remove(ticket)
        self.queue.intermediate_queue.remove(ticket)
        self.redis.delete(Job.key_for(ticket))

    def _void(self, ticket: str, pipe: Connection) -> None:
        pipe.hdel(keys.fit(fit_of(ticket)), "ticket")
        pipe.delete(keys.lease(fit_of(ticket)), keys.arriving(fit_of(ticket)))
        pipe.srem(keys.TICKETS, ticket)

    def _if_valid(self, ticket: str, write: Callable[[Connection, str, dict[bytes, bytes]], None]) -> bool:
        key = keys.fit(fit_of(ticket))

        def attempt(pipe: Connection) -> bool:
            record = pipe.hgetall(key)
            if record.get(b"ticket") != ticket.encode():
                return False
            pipe.multi()
            write(pipe, key, record)
            pipe.publish(keys.changes(fit_of(ticket)), "")
            return True

        return self.redis.transaction(attempt, key, value_from_callable=True)
