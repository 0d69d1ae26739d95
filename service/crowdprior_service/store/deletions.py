"""Deleting fits and studies, each in one step."""

import secrets
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import orjson

from crowdprior.errors import Conflict
from crowdprior_service.logs import log
from crowdprior_service.store import datasets, fits, keys
from crowdprior_service.store.erasing import erase
from crowdprior_service.store.keys import Connection
from crowdprior_service.store.tickets import Tickets

# A script, because Redis refuses transactions once its memory is full, which is when deleting matters most.
# It deletes one fit, or a dataset with its fits, and answers with what happened and to which.
DELETE = """
local all_fits, all_datasets, tickets, unerased = unpack(KEYS)
local order, prefix = cjson.decode(ARGV[1]), cjson.decode(ARGV[2])
if redis.call('EXISTS', prefix[order.kind] .. order.id) == 0 then return {'missing', {}} end
local fits = {order.id}
if order.kind == 'dataset' then
    fits = redis.call('SMEMBERS', prefix.dataset_fits .. order.id)
    if #fits > 0 and not order.with_fits then return {'needed', fits} end
end
local published, voided = {}, {}
for _, id in ipairs(fits) do
    for _, pinned in ipairs(redis.call('SMEMBERS', prefix.fit_versions .. id)) do table.insert(published, pinned) end
end
if #published > 0 and not order.force then return {'published', published} end

for _, id in ipairs(fits) do
    local dataset, ticket = unpack(redis.call('HMGET', prefix.fit .. id, 'dataset', 'ticket'))
    redis.call('DEL', prefix.fit .. id, prefix.results .. id, prefix.lease .. id, prefix.fit_versions .. id)
    redis.call('DEL', prefix.arriving .. id)
    redis.call('ZREM', all_fits, id)
    redis.call('SREM', prefix.dataset_fits .. dataset, id)
    if ticket then
        redis.call('SREM', tickets, ticket)
        table.insert(voided, ticket)
    end
    redis.call('PUBLISH', prefix.changes .. id, '')
end
if order.kind == 'dataset' then
    redis.call('DEL', prefix.dataset .. order.id)
    redis.call('ZREM', all_datasets, order.id)
end
for _, pinned in ipairs(published) do
    local name, number = string.match(pinned, '(.*)@(%d+)')
    local version = cjson.decode(redis.call('LINDEX', prefix.name .. name, number - 1))
    version.withdrawn = true
    -- They may name the items, which go with the fit.
    version.notes = nil
    redis.call('LSET', prefix.name .. name, number - 1, cjson.encode(version))
end
redis.call('SADD', unerased, order.mark)
return {'deleted', voided}
"""
KINDS_OF_KEY = ("dataset", "dataset_fits", "fit", "arriving", "results", "fit_versions", "lease", "changes", "name")
PREFIXES = orjson.dumps({kind: getattr(keys, kind)("") for kind in KINDS_OF_KEY})


class Published(Conflict):
    """Deleting it would withdraw published versions."""


class Deletions:
    """Deletes and erases. `room` is entered around each deletion, to make room on a full disk."""

    def __init__(self, redis: Connection, tickets: Tickets) -> None:
        self.redis, self.tickets = redis, tickets
        self.room: Callable[[], AbstractContextManager[None]] = nullcontext

    def delete_fit(self, fit_id: str, force: bool = False) -> None:
        """Delete a fit. A worker that has it finds its ticket void, and stops."""
        if not self._delete(kind="fit", id=fit_id, force=force):
            raise fits.missing(fit_id)
        log.info("fit deleted", fit=fit_id)

    def delete_dataset(self, dataset_id: str, with_fits: bool = False, force: bool = False) -> None:
        """Delete a study, and if asked all its fits: everything or nothing."""
        if not self._delete(kind="dataset", id=dataset_id, with_fits=with_fits, force=force):
            raise datasets.missing(dataset_id)
        log.info("dataset deleted", dataset=dataset_id)

    def finish_erasing(self) -> None:
        """Erase what a deletion that was cut short left in Redis's files."""
        if self.redis.exists(keys.UNERASED):
            with self.room():
                erase(self.redis)

    def _delete(self, **order: Any) -> bool:
        own = keys.FITS, keys.DATASETS, keys.TICKETS, keys.UNERASED
        order["mark"] = secrets.token_hex(8)
        with self.room():
            outcome, named = self.redis.eval(DELETE, len(own), *own, orjson.dumps(order), PREFIXES)
            listed = b", ".join(sorted(named)[:10]).decode()
            if outcome == b"needed":
                raise Conflict(f"This dataset is needed to repeat its fits: {listed}. Delete them too with fits=true.")
            if outcome == b"published":
                raise Published(
                    f"This {order['kind']} is published as {listed}, and others may cite it. "
                    "To withdraw those versions for good, delete it with force=true."
                )
            for ticket in named:
                self.tickets.discard(ticket.decode())
            # Even if it was missing, since this may be the second try of a call that got no answer.
            erase(self.redis)
        return outcome == b"deleted"
