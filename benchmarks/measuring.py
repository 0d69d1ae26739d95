"""What the benchmarks share: simulated studies, a scratch service, a memory gauge, and a table."""

import os
import platform
import tempfile
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import psutil

from crowdprior.study.example import random_truth, simulate
from harness.running import Service

# Participants, items and bins.
SIZES = {
    "small": (8, 2, 5),
    "paper": (20, 8, 15),
    "10× participants": (200, 8, 15),
    "10× items": (20, 80, 15),
    "10× bins": (20, 8, 150),
}


def study(size, seed=0):
    participants, items, bins = SIZES.get(size, size)
    rng = np.random.default_rng([seed, participants, items, bins])
    return simulate(random_truth(items, bins, rng), participants, rng)


@contextmanager
def scratch_service(workers=1, **options):
    with tempfile.TemporaryDirectory() as folder, Service(Path(folder), workers=workers, **options) as service:
        yield service


def megabytes(processes):
    total = 0
    for process in processes:
        with suppress(psutil.Error):
            total += process.memory_full_info().uss if _rewrites_log(process) else process.memory_info().rss
    return total / 2**20


def _rewrites_log(process):
    """Redis forks to do that. The copy shares nearly all its pages with Redis, so only its own count."""
    return process.name().startswith("redis") and psutil.Process(process.ppid()).name().startswith("redis")


@contextmanager
def peak_megabytes(find_processes, every=0.02):
    """Yields a list whose only element ends as the largest resident memory seen. Shared pages count for each."""
    peak, done = [megabytes(find_processes())], threading.Event()

    def watch():
        while not done.wait(every):
            peak[0] = max(peak[0], megabytes(find_processes()))

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield peak
    finally:
        done.set()
        watcher.join()


def machine():
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    name = next((line.partition(":")[2].strip() for line in lines if "model name" in line), platform.machine())
    memory = psutil.virtual_memory().total / 2**30
    return f"{name}, {os.cpu_count()} cores, {memory:.0f} GB, {platform.system()}, Python {platform.python_version()}"


def print_table(title, header, rows):
    print(f"\n## {title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(map(_cell, row))} |", flush=True)


def _cell(value):
    if isinstance(value, float):
        return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    return str(value)
