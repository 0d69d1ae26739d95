"""Bring what an earlier release stored up to today's format. A step may be cut short, and is then run again."""

import orjson
from rq.job import Job

from crowdprior.errors import CannotStart
from crowdprior_service.store import keys
from crowdprior_service.store.datasets import default_title
from crowdprior_service.store.keys import Connection
from crowdprior_service.store.tickets import Tickets, fit_of

# What the two models said of themselves when format 1 was written. These never change.
FORMAT_1_MODELS = {
    "crowd": {
        "model": "The mean of people's beliefs, borrowing from nearby bins and similar items.",
        "predictions": "This model is built on each item's sliders, or failing those its numbers, so it seldom misses "
        "them. The other tasks are the harder test.",
    },
    "franke2016": {"model": "The model of Franke et al. (2016).", "predictions": ""},
}
# By the first word of their names.
FORMAT_1_PARAMETERS = {
    "w": "How closely individual beliefs follow Q.",
    "kappa": "How much sliders sharpen (above 1) or flatten a belief.",
    "sigma": "Slider noise, on the logit scale.",
    "a": "How strongly a number favours the likeliest bin.",
    "b": "How reliably a comparison follows the belief.",
    "blend": "The weight of this estimate in Q.",
    "best": "The weight of this estimate in Q, for items without sliders.",
    "naming": "The share of numbers given by this strategy.",
    "choosing": "The share of comparisons made by this strategy.",
}


def _from_format_1(redis: Connection) -> None:
    notes = _title_datasets(redis)
    _describe_fits(redis, notes)
    _move_queue(redis)
    # That release left what it deleted in Redis's files.
    redis.sadd(keys.UNERASED, "format 1")


def _title_datasets(redis: Connection) -> dict[str, list[str]]:
    """Give each dataset its title, and answer with their notes."""
    notes = {}
    for dataset_id in (dataset_id.decode() for dataset_id in redis.zrange(keys.DATASETS, 0, -1)):
        summary = orjson.loads(redis.hget(keys.dataset(dataset_id), "summary"))
        redis.hsetnx(keys.dataset(dataset_id), "title", default_title(summary))
        notes[dataset_id] = summary["notes"]
    return notes


def _describe_fits(redis: Connection, notes: dict[str, list[str]]) -> None:
    """Give each fit its model's version and descriptions, and the notes on reading its study."""
    for key in (keys.fit(fit_id.decode()) for fit_id in redis.zrange(keys.FITS, 0, -1)):
        request, outcome = (orjson.loads(value or "{}") for value in redis.hmget(key, "request", "outcome"))
        changed = {"request": {"model_version": 1, "reading_notes": notes[request["dataset"]]} | request}
        if outcome.get("parameters") is not None and "descriptions" not in outcome:
            parameters = {name: FORMAT_1_PARAMETERS[name.partition("_")[0]] for name in outcome["parameters"]}
            changed["outcome"] = outcome | {
                "descriptions": {**FORMAT_1_MODELS[request["model"]], "parameters": parameters}
            }
        redis.hset(key, mapping={field: orjson.dumps(value) for field, value in changed.items()})


def _move_queue(redis: Connection) -> None:
    """Queue unfinished fits under new tickets, which voids those that a worker of that release may hold."""
    tickets, queue = "crowdprior:tickets", "rq:queue:crowdprior"
    for ticket in sorted(redis.smembers(tickets), key=lambda each: redis.zscore(keys.FITS, fit_of(each.decode()))):
        with redis.pipeline() as pipe:
            pipe.multi()
            pipe.srem(tickets, ticket)
            pipe.delete(Job.key_for(ticket.decode()))
            Tickets(redis).issue(fit_of(ticket.decode()), pipe)
            pipe.execute()
    redis.delete(queue, f"{queue}:intermediate", "crowdprior:workers")


STEPS = {1: _from_format_1}


def migrate(redis: Connection) -> None:
    """Mark an empty store as ours, upgrade an earlier one, and refuse, before any write, that of a later release."""
    if redis.get(keys.FORMAT) is None:
        redis.set(keys.FORMAT, keys.FORMAT_VERSION, nx=True)
    while (found := int(redis.get(keys.FORMAT))) < keys.FORMAT_VERSION:
        STEPS[found](redis)
        redis.set(keys.FORMAT, found + 1)
    if found > keys.FORMAT_VERSION:
        raise CannotStart(
            f"The stored data are in format {found}, and this release reads format {keys.FORMAT_VERSION}. "
            "Nothing was changed. Upgrade crowdprior."
        )
