"""Run one worker on the Redis in CROWDPRIOR_REDIS_URL. `crowdprior worker` and `crowdprior serve` start this."""

import os
import sys
import time

from crowdprior.threads import ONE_THREAD

# Before NumPy loads, so that it starts no threads in a process that forks.
os.environ.update(ONE_THREAD)

from redis.exceptions import RedisError

from crowdprior import limits
from crowdprior.errors import CannotStart
from crowdprior.fitting.models import DEFAULT_MODEL
from crowdprior_service.logs import configure_logs, log
from crowdprior_service.store.connection import await_store, explain
from crowdprior_service.store.store import Store
from crowdprior_stan.build import build
from crowdprior_stan.toolchain import SetUpFailed
from crowdprior_worker.horse import preload
from crowdprior_worker.worker import FitWorker


def main() -> None:
    preload()
    configure_logs("worker")
    store = Store(os.environ["CROWDPRIOR_REDIS_URL"])
    fit_seconds = float(os.environ.get("CROWDPRIOR_FIT_SECONDS", limits.FIT_SECONDS))
    # Any other is compiled by the first job that needs it.
    build(DEFAULT_MODEL)
    await_store(store.redis)
    # RQ leaves its loop when Redis fails. A worker on another machine has no parent to start it again.
    while True:
        try:
            worker = FitWorker(store, fit_seconds)
            worker.work(logging_level="CRITICAL")
            if worker.stopping:
                return
        except RedisError as error:
            log.warning("waiting for Redis", reason=explain(error))
        time.sleep(1)


try:
    main()
except (CannotStart, SetUpFailed) as error:
    sys.exit(f"Error: {error}")
