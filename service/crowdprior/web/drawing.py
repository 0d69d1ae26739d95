"""Have reports and figures drawn in another process, one at a time, so that the API stays quick for its readers."""

import fcntl
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from threading import BoundedSemaphore, Lock
from typing import Any

import orjson

from crowdprior import limits
from crowdprior.errors import Problem, QueueFull, Unavailable
from crowdprior.logs import log

# Below the API, so that readers are not slowed, and above fits, since somebody is waiting for this.
NICENESS = 10


class Easel:
    """Make it before the server forks. Its processes then share one lock, which is freed if its holder dies."""

    def __init__(self) -> None:
        self.places, self.threads = BoundedSemaphore(limits.WAITING_DRAWINGS), Lock()
        self.processes = tempfile.TemporaryFile()  # noqa: SIM115

    @contextmanager
    def turn(self) -> Iterator[None]:
        if not self.places.acquire(blocking=False):
            raise QueueFull(f"{limits.WAITING_DRAWINGS} reports or figures are waiting to be drawn. Ask again shortly.")
        with self.threads:
            try:
                fcntl.lockf(self.processes, fcntl.LOCK_EX)
                yield
            finally:
                fcntl.lockf(self.processes, fcntl.LOCK_UN)
                self.places.release()


def draw(source: dict[str, Any], figure: tuple[str, int, str] | None) -> bytes:
    """A figure by its name, page and format, or else the report."""
    # -P: modules in the folder where the service was started are not ours.
    command = ["nice", "-n", str(NICENESS), sys.executable, "-P", "-m", "crowdprior.web.plots", str(os.getpid())]
    order = orjson.dumps({"source": source, "figure": figure})
    one_core = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    try:
        done = subprocess.run(command, input=order, env=one_core, capture_output=True, timeout=limits.DRAWING_SECONDS)
    except subprocess.TimeoutExpired as error:
        raise Unavailable(f"Drawing took over {limits.DRAWING_SECONDS} s, as the server is busy. Ask again.") from error
    if done.returncode:
        log.error("drawing failed", fit=source["fit"]["id"], status=done.returncode, cause=repr(done.stderr[-2000:]))
        raise Problem("The drawing failed. The service's log has the cause; the checks are there as JSON.")
    return done.stdout
