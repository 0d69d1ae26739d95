"""Draw reports and figures in another process, one at a time, so that the API stays quick for its readers."""

import fcntl
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from threading import BoundedSemaphore, Lock
from typing import Any

import orjson

from crowdprior import limits
from crowdprior.errors import QueueFull, Refused, Unavailable
from crowdprior.priors.origin import Origin
from crowdprior.priors.priors import Priors
from crowdprior_service.logs import log
from crowdprior_service.processes import PYTHON, ProcessGroup

# Below the API, so that readers are not slowed, and above fits, since somebody is waiting for this.
NICENESS = 10


class DrawingQueue:
    """Lets one drawing run at a time.

    Make it before the server forks. Its processes then share one lock, which is freed if its holder dies.
    """

    def __init__(self) -> None:
        self.places, self.threads = BoundedSemaphore(limits.WAITING_DRAWINGS), Lock()
        self.processes = tempfile.TemporaryFile()  # noqa: SIM115

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Wait until nobody else is drawing. Too long a line is refused."""
        if not self.places.acquire(blocking=False):
            raise QueueFull(f"{limits.WAITING_DRAWINGS} reports or figures are waiting to be drawn. Ask again shortly.")
        with self.threads:
            try:
                fcntl.lockf(self.processes, fcntl.LOCK_EX)
                yield
            finally:
                fcntl.lockf(self.processes, fcntl.LOCK_UN)
                self.places.release()


def draw(order: dict[str, Any]) -> bytes:
    """Have another process carry out an order."""
    with closing(ProcessGroup()) as group:
        options: Any = {"capture_output": True, "timeout": limits.DRAWING_SECONDS, "process_group": group.id}
        try:
            done = subprocess.run(
                ["nice", "-n", str(NICENESS), *PYTHON, __name__], input=orjson.dumps(order), **options
            )
        except subprocess.TimeoutExpired as error:
            raise Unavailable(f"Drawing took over {error.timeout} s, as the server is busy. Ask again.") from error
    if done.returncode:
        log.error("drawing failed", fit=order["fit"]["id"], status=done.returncode, cause=repr(done.stderr[-2000:]))
        raise Refused("The drawing failed. The service's log has the cause; the checks are there as JSON.")
    return done.stdout


def carry_out(order: dict[str, Any]) -> bytes:
    """Draw the figure for an article that `plot` asks for, or one of the report's by its `name`, or else the report.

    Each imports only what it takes. Matplotlib alone would be most of a report's time and memory.
    """
    priors = Priors(order["priors"]["items"], Origin(), order["fit"]["id"])
    if "plot" in order:
        from crowdprior.plotting.matplotlib_figure import as_file

        return as_file(priors.plot(**order["plot"]), order["format"])
    if "name" in order:
        from crowdprior.report.figures import ReportFigures

        figures = ReportFigures(priors, order["checks"], order["curves"])
        return figures.file(order["name"], order["page"], order["format"])
    from crowdprior.report.report import report

    return report(order["fit"], priors, order["checks"], order["curves"]).encode()


if __name__ == "__main__":
    sys.stdout.buffer.write(carry_out(orjson.loads(sys.stdin.buffer.read())))
