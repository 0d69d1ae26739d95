"""The forked process that runs one job, which RQ calls the work horse. It and its Stan chains are one process group."""

import os
import signal
import threading
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NoReturn

from crowdprior.logs import log
from crowdprior.store.store import Store
from crowdprior_worker import job
from crowdprior_worker.chains import when_a_chain_is_killed
from crowdprior_worker.scratch import use_for_temporary_files

# Below the API and Redis, so that reading priors stays quick while every core samples.
NICENESS = 15


def run_horse(store: Store, ticket: str, folder: Path, worker: Connection) -> NoReturn:
    """Progress goes to the worker as text. Either end learns of the other's death when the line closes."""
    try:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_DFL)
        os.nice(NICENESS)
        use_for_temporary_files(folder)
        threading.Thread(target=_follow_worker_out, args=(worker,), daemon=True).start()
        when_a_chain_is_killed(lambda: os._exit(1))
        job.run(store, ticket, folder, partial(_report, worker))
    except BaseException as error:
        log.warning("the job was cut short", kind=type(error).__name__)
    finally:
        os._exit(0)


def _report(worker: Connection, share: float) -> None:
    try:
        worker.send_bytes(f"{share:.3f}".encode())
    except OSError:
        _vanish()


def _follow_worker_out(worker: Connection) -> None:
    worker.poll(None)
    _vanish()


def _vanish() -> None:
    """Without tidying first: the job would take that for an error, and fail a fit that should run again."""
    os.killpg(0, signal.SIGKILL)
