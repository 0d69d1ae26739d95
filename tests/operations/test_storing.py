"""Results reach Redis in batches, yet appear whole or not at all."""

from itertools import count

import pytest
from redis.exceptions import RedisError

from crowdprior_service.store import keys, tickets
from crowdprior_service.store.store import Store
from harness.running import Service, small_study

FIELDS = {f"draws:{number}": bytes([number]) * 60 for number in range(5)}
SEEDS = count()


@pytest.fixture(scope="module")
def idle_service(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("idle"), workers=0) as service:
        yield service


@pytest.fixture
def claimed(idle_service, monkeypatch):
    """A store, and the id and ticket of a fit whose results go in three batches."""
    monkeypatch.setattr(tickets, "BATCH_BYTES", 100)
    store = Store(idle_service.redis_url)
    fit_id = idle_service.submit(small_study(), seed=next(SEEDS)).rpartition("/")[2]
    ticket = store.redis.hget(keys.fit(fit_id), "ticket").decode()
    assert store.tickets.claim(ticket)
    return store, fit_id, ticket


def stored(store, fit_id):
    return {field.decode(): value for field, value in store.redis.hgetall(keys.results(fit_id)).items()}


def after_each_batch(monkeypatch, act):
    batches = tickets._batches

    def watched(fields):
        for batch in batches(fields):
            yield batch
            act()

    monkeypatch.setattr(tickets, "_batches", watched)


def test_nothing_is_served_until_all_is_there_and_then_it_never_changes(claimed, monkeypatch):
    store, fit_id, ticket = claimed
    seen = []
    after_each_batch(monkeypatch, lambda: seen.append((store.redis.hlen(keys.arriving(fit_id)), stored(store, fit_id))))
    assert store.tickets.succeed(ticket, {}, FIELDS)
    assert seen == [(2, {}), (4, {}), (5, {})]
    assert stored(store, fit_id) == FIELDS

    assert store.tickets.succeed(ticket, {}, dict.fromkeys(FIELDS, b"other"))
    checks = {"beliefs:1": bytes(200), "checks": b"{}"}
    assert store.tickets.finish(ticket, checks)
    assert stored(store, fit_id) == FIELDS | checks
    assert not store.redis.exists(keys.arriving(fit_id))


@pytest.mark.parametrize("ending", ["deleted", "stopped", "queued again"])
def test_a_fit_that_ends_between_two_batches_leaves_none_of_them(claimed, monkeypatch, ending):
    store, fit_id, ticket = claimed
    endings = {
        "deleted": lambda: store.deletions.delete_fit(fit_id),
        "stopped": lambda: store.fits.stop(fit_id),
        "queued again": lambda: store.tickets.hand_back(ticket, "its worker died"),
    }
    after_each_batch(monkeypatch, endings[ending])
    assert not store.tickets.succeed(ticket, {}, FIELDS)
    assert not store.redis.exists(keys.arriving(fit_id), keys.results(fit_id))


def test_priors_of_which_redis_forgot_a_batch_are_not_published(claimed, monkeypatch):
    store, fit_id, ticket = claimed
    with monkeypatch.context() as patched:
        after_each_batch(patched, lambda: store.redis.hdel(keys.arriving(fit_id), "draws:0"))
        with pytest.raises(RedisError):
            store.tickets.succeed(ticket, {}, FIELDS)
    assert store.fits.get(fit_id)["state"] != "succeeded"
    assert store.tickets.succeed(ticket, {}, FIELDS)
    assert stored(store, fit_id) == FIELDS
