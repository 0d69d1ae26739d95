"""One fit, from its stored request to its stored results."""

import resource
import shutil
import time
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from redis.exceptions import RedisError

from crowdprior.dataset.study import Dataset
from crowdprior.errors import NotFound
from crowdprior.logs import log
from crowdprior.store.connection import explain
from crowdprior.store.store import Store
from crowdprior.store.tickets import fit_of
from crowdprior_worker import outcome
from crowdprior_worker.chains import StanFailed
from crowdprior_worker.checks import criticism
from crowdprior_worker.fitting import Fitted, NotConverged, fit

STORING_PATIENCE_SECONDS = 30
LITTLE_DISK_BYTES = 2**20


def run(store: Store, ticket: str, folder: Path, on_progress: Callable[[float], None]) -> None:
    """Run in a fresh process. A ticket that is still valid afterwards means that the fit should be tried again."""
    try:
        _fit_and_store(store, ticket, folder, on_progress)
    except NotFound:
        log.info("the fit was deleted")
    except Exception as error:
        reason = _reason(error, folder)
        log.warning("fit failed", reason=reason)
        shown = {"diagnostics": asdict(error.diagnostics)} if isinstance(error, NotConverged) else {}
        store.tickets.fail(ticket, reason, shown)


def _fit_and_store(store: Store, ticket: str, folder: Path, on_progress: Callable[[float], None]) -> None:
    began = time.monotonic()
    request = _patiently(lambda: store.fits.get(fit_of(ticket)))
    whole = _patiently(lambda: store.datasets.get(request["dataset"]))
    notes = _patiently(lambda: store.datasets.summary(request["dataset"]))["notes"]
    dataset = whole.without(request["exclude"])

    fitted = fit(dataset, request["model"], request["settings"], request["seed"], folder, on_progress)
    results = outcome.results(request, fitted)
    summary = outcome.outcome(request, fitted, notes + _exclusion_notes(whole, dataset, request["exclude"]))
    summary["timing"] = _timing(began, fitted)
    if _patiently(lambda: store.tickets.succeed(ticket, summary, results)):
        log.info("fit succeeded", **summary["timing"])
        checks = criticism.results(request, fitted)
        _patiently(lambda: store.tickets.finish(ticket, checks))


def _exclusion_notes(whole: Dataset, kept: Dataset, exclude: list[str]) -> list[str]:
    notes = [f"{len(exclude)} of {len(whole.participants)} participants were excluded on request."] if exclude else []
    if emptied := sorted({item.name for item in whole.items} - {item.name for item in kept.items}):
        notes.append(f"That left no answers, and so no prior, for: {', '.join(emptied)}.")
    return notes


def _timing(began: float, fitted: Fitted) -> dict[str, float]:
    # This process was forked for the job, so its counters began at zero.
    stan_cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    seconds = {
        "wall_seconds": time.monotonic() - began,
        "cpu_seconds": time.process_time() + stan_cpu,
        "stan_wall_seconds": fitted.chains.seconds,
        "stan_cpu_seconds": stan_cpu,
    }
    return {name: round(value, 3) for name, value in seconds.items()}


def _patiently(call: Callable[[], Any]) -> Any:
    """Outlast a restart of Redis, which costs less than sampling again."""
    deadline = time.monotonic() + STORING_PATIENCE_SECONDS
    while True:
        try:
            return call()
        except RedisError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.5)


def _reason(error: Exception, folder: Path) -> str:
    if shutil.disk_usage(folder).free < LITTLE_DISK_BYTES:
        return "The worker's disk for temporary files is full. Free some space, then submit the fit again."
    match error:
        case NotConverged():
            return str(error)
        case StanFailed():
            return f"Stan could not sample this model. Check its settings, or try the other model. Stan said: {error}"
        case RedisError():
            return f"The results could not be stored. {explain(error)}"
        case MemoryError():
            return "The worker ran out of memory. Give it more, or fit fewer items at a time."
    log.error("unexpected error", exc_info=error)
    return f"The worker met an error of its own ({type(error).__name__}). Its log has the cause."
