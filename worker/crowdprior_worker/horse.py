"""The forked process that runs one job, which RQ calls the work horse. It and its Stan chains are one process group."""

import importlib
import logging
import os
import re
import signal
import tempfile
import threading
from collections.abc import Callable
from multiprocessing import parent_process
from pathlib import Path

from crowdprior.fitting.models import MODELS
from crowdprior.fitting.scratch import scratch_folder
from crowdprior_service.logs import log
from crowdprior_service.processes import ProcessGroup
from crowdprior_stan.sources import source

# Below the API and Redis, so that reading priors stays quick while every core samples.
NICENESS = 15


def preload() -> None:
    """Load, once before any fork, what a job would. An upgrade of the files then changes nothing under a job."""
    for model in MODELS:
        source(model)
    for module in ("scipy.fft", "scipy.optimize", "scipy.special"):
        importlib.import_module(module)
    # CmdStanPy makes a temporary folder on import, which a kill would leave behind. So it makes that inside ours.
    with scratch_folder() as folder:
        usual, tempfile.tempdir = tempfile.tempdir, str(folder)
        importlib.import_module("cmdstanpy")
        tempfile.tempdir = usual


def run_horse(job: Callable[[], None], folder: Path, group: ProcessGroup) -> None:
    """Run a job in this forked process, at low priority and with its temporary files in `folder`."""
    try:
        group.join()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_DFL)
        threading.Thread(target=_end_with_the_worker, args=(group,), daemon=True).start()
        os.nice(NICENESS)
        # CmdStanPy has no public setting for its temporary files, so its version is pinned.
        tempfile.tempdir = vars(importlib.import_module("cmdstanpy.utils.filesystem"))["_TMPDIR"] = str(folder)
        logging.getLogger("cmdstanpy").addFilter(_exit_if_a_chain_was_killed)
        job()
    except BaseException as error:
        log.warning("the job was cut short", kind=type(error).__name__)


def is_orphan() -> bool:
    """Tell whether the worker that forked this process has died."""
    worker = parent_process()
    return worker is not None and not worker.is_alive()


def _end_with_the_worker(group: ProcessGroup) -> None:
    """The group's leader sees to this too, but a kill of all processes can hit it and miss one forked just then."""
    parent_process().join()  # type: ignore[union-attr]
    os.killpg(group.id, signal.SIGKILL)


def _exit_if_a_chain_was_killed(record: logging.LogRecord) -> bool:
    """CmdStanPy runs the other chains to their end before it raises. Only its log tells at once."""
    return os._exit(1) if re.search(r"error: code '-(9|15)'", record.getMessage()) else True
