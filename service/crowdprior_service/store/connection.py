"""Connecting to Redis, and what its failures mean to a caller."""

import time
from collections.abc import Callable

from redis import Redis, exceptions
from redis.backoff import NoBackoff
from redis.retry import Retry

from crowdprior.errors import CannotStart
from crowdprior_service.store.keys import Connection
from crowdprior_service.store.migrations import migrate

MEMORY_FULL = "Redis has no memory left. Delete fits or datasets, or give it more memory, then try again."
DISK_FULL = "The data disk is nearly full. Delete fits or datasets, or free some space, then try again."
FULL = "Redis has no memory left, or its disk is nearly full. Delete fits or datasets, or give it more, then try again."


def connect(url: str) -> Connection:
    # One immediate retry replaces a connection that a restart of Redis has closed. More would only delay the error.
    retry = Retry(NoBackoff(), 1, supported_errors=(exceptions.ConnectionError,))
    return Redis.from_url(url, socket_connect_timeout=2, socket_timeout=5, retry=retry, max_connections=1000)


def explain(error: exceptions.RedisError) -> str:
    """Say what went wrong, without the error's own text, which can hold an address or stored data."""
    if isinstance(error, exceptions.OutOfMemoryError) or "maxmemory" in str(error):
        return FULL
    if isinstance(error, exceptions.BusyLoadingError):
        return "Redis is loading its data. Try again in a moment."
    if "Too many open files" in str(error):
        return "The service has as many open files as the system allows it. Try again, or raise `ulimit -n`."
    if "MISCONF" in str(error):
        return "Redis cannot write to its disk, which may be full. Free some space, then try again."
    return "Redis is not answering: it is down, restarting, or its disk is full. Try again shortly."


def await_store(redis: Connection, meanwhile: Callable[[], None] = lambda: None, patience: float = 30) -> None:
    """At start-up, wait for Redis to answer, for as long as it takes once it is loading, and upgrade its format."""
    deadline = time.monotonic() + patience
    while True:
        try:
            return migrate(redis)
        except exceptions.BusyLoadingError:
            deadline = time.monotonic() + patience
        except exceptions.AuthenticationError as error:
            raise CannotStart("Redis refused the password in its URL.") from error
        except exceptions.RedisError as error:
            if time.monotonic() > deadline:
                raise CannotStart(explain(error)) from error
        meanwhile()
        time.sleep(0.05)
