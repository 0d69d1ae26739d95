"""One fit, from its stored request to its stored results."""

import shutil
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from redis.exceptions import RedisError

from crowdprior.errors import CannotStart, NotFound
from crowdprior.fitting.chains import SamplingFailed, StanStopped
from crowdprior.fitting.fit import fit
from crowdprior.progress import Progress
from crowdprior_service.logs import log
from crowdprior_service.store.connection import explain
from crowdprior_service.store.results import criticism_fields, result_fields
from crowdprior_service.store.store import Store
from crowdprior_service.store.tickets import fit_of
from crowdprior_worker import memory
from crowdprior_worker.horse import is_orphan

STORING_PATIENCE_SECONDS = 30
LITTLE_DISK_BYTES = 2**20


def run(store: Store, ticket: str, folder: Path, on_progress: Progress) -> None:
    """Run in a fresh process. A ticket that is still valid afterwards means that the fit should be tried again."""
    try:
        _fit_and_store(store, ticket, on_progress)
    except NotFound:
        log.info("the fit was deleted")
    except Exception as error:
        # What goes wrong while processes are being killed is no verdict on the fit.
        if is_orphan() or (isinstance(error, StanStopped) and not _is_full(folder)):
            raise
        reason = _reason(error, folder)
        log.warning("fit failed", reason=reason)
        shown = {"diagnostics": error.diagnostics} if isinstance(error, SamplingFailed) else {}
        store.tickets.fail(ticket, reason, shown)


def _fit_and_store(store: Store, ticket: str, on_progress: Progress) -> None:
    request = _patiently(lambda: store.fits.get(fit_of(ticket)))
    study = _patiently(lambda: store.datasets.get(request["dataset"]))
    result = fit(study, request, on_progress)
    if _patiently(partial(store.tickets.succeed, ticket, result.outcome, result_fields(result))):
        log.info("fit succeeded", **dict(result.outcome["timing"] or {}))
        summary = _patiently(lambda: store.datasets.describe(request["dataset"]))
        criticism = result.criticise(summary.get("response_times"))
        _patiently(partial(store.tickets.finish, ticket, criticism_fields(criticism)))


def _patiently[Reply](call: Callable[[], Reply]) -> Reply:
    """Outlast a restart of Redis, which costs less than sampling again."""
    deadline = time.monotonic() + STORING_PATIENCE_SECONDS
    while True:
        try:
            return call()
        except RedisError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.5)


def _is_full(folder: Path) -> bool:
    return shutil.disk_usage(folder).free < LITTLE_DISK_BYTES


def _reason(error: Exception, folder: Path) -> str:
    if _is_full(folder):
        return "The worker's disk for temporary files is full. Free some space, then submit the fit again."
    match error:
        case SamplingFailed() | CannotStart():
            return str(error)
        case RedisError():
            return f"The results could not be stored. {explain(error)}"
        case MemoryError():
            return f"The worker ran out of memory. {memory.ADVICE}"
    log.error("unexpected error", exc_info=error)
    return f"The worker met an error of its own ({type(error).__name__}). Its log has the cause."
