"""Child processes that never outlive their parent, however it dies."""

import os
import signal
import subprocess
import sys
from contextlib import suppress

import psutil

# -P: a lab's own queue.py, in the folder where it starts the service, must not be imported.
PYTHON = (sys.executable, "-P", "-m")
# On a Mac, looking into a process can also raise plain errors.
PSUTIL_ERRORS = (psutil.Error, OSError, RuntimeError)


class ProcessGroup:
    """Start children with `process_group=group.id`. Ctrl-C then reaches only their parent, which chooses what to stop.

    The group's leader is a shell that waits on a pipe from the parent, and signals the group when that closes.
    """

    def __init__(self, when_orphaned: str = "KILL") -> None:
        script = f"read line; kill -s {when_orphaned} 0"
        self.leader = subprocess.Popen(["sh", "-c", script], stdin=subprocess.PIPE, process_group=0)
        self.id = self.leader.pid

    def join(self) -> None:
        """Enter the group from a forked child, whose copy of the pipe would hold it open."""
        os.setpgid(0, self.id)
        self.leader.stdin.close()  # type: ignore[union-attr]

    def close(self) -> None:
        """Kill the children, with whatever they have started."""
        with self.leader, suppress(ProcessLookupError, PermissionError):
            os.killpg(self.id, signal.SIGKILL)
