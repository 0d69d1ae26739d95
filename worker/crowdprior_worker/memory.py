"""How much memory a job may take, and whether it has taken too much."""

import os
from contextlib import suppress
from pathlib import Path

import psutil

from crowdprior_service.processes import PSUTIL_ERRORS

ADVICE = "Give it more, or fit fewer items or draws at a time, and submit the fit again."
MB = 2**20
# A container's own limit, by either version of Linux's control groups.
CONTAINER_LIMITS = Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes")
KERNEL_COUNTS = Path("/proc/vmstat")


def allowed_bytes() -> int:
    """Give what was set, or most of what there is, so that the worker stops a job before the system does."""
    if megabytes := os.environ.get("CROWDPRIOR_FIT_MEGABYTES"):
        return int(megabytes) * MB
    limits = [text for file in CONTAINER_LIMITS if file.exists() and (text := file.read_text().strip()).isdecimal()]
    return int(0.9 * min([psutil.virtual_memory().total, *map(int, limits)]))


def used_bytes(pid: int) -> int:
    """Add up a process and all that it has started."""
    total = 0
    with suppress(*PSUTIL_ERRORS):
        for process in (job := psutil.Process(pid), *job.children(recursive=True)):
            total += process.memory_info().rss
    return total


def kills_for_memory() -> int:
    """Count the processes that Linux has killed for lack of memory. A Mac swaps instead."""
    lines = KERNEL_COUNTS.read_text().splitlines() if KERNEL_COUNTS.exists() else []
    return sum(int(line.split()[1]) for line in lines if line.startswith("oom_kill "))
