"""Memory and time of crowd at the corners of the limits, and how they grow. Run: python -m benchmarks.corners [WORD]

Each study is fitted, checked and turned into its stored bytes in a process of its own, under a memory cap.
"""

import os
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context

import numpy as np
import psutil

from benchmarks.measuring import print_table, study
from crowdprior.study.scale import NOWHERE, YES_OR_NO, Scale
from crowdprior.study.study import Item
from crowdprior.study.tasks import Choices, Comparisons, Numbers, Probabilities, Quantiles, Sliders
from crowdprior_service.store.results import criticism_fields, result_fields
from harness.planted import fitted

CAP_BYTES, MOST_MB = 4 * 2**30, 1024
THREE = "slider number comparison"
# Participants, items and bins; the tasks; and any settings.
CORNERS = [
    ((100, 1, 500), "comparison"),
    ((3000, 1, 500), "comparison"),
    ((20_000, 1, 500), "number"),
    ((20_000, 1, 100), THREE),
    ((10_000, 1, 500), "slider"),
    ((20, 40, 500), THREE),
    ((20, 2000, 10), "slider"),
    ((20, 1, 500), THREE, {"draws": 20_000}),
    ((100_000, 5, 10), "slider"),
    ((2000, 500, 2), "probability"),
    ((200, 900, 20), "value"),
    ((20, 900, 20), "quantile"),
]
BASE = (100, 10, 20)
GROWN = {"participants": (1000, 10, 20), "items": (100, 100, 20), "bins": (100, 10, 200)}


def made(size, tasks):
    """`value` is a number with no bins."""
    whole, rng, who = study(size), np.random.default_rng(0), np.arange(size[0])

    def item(own):
        first, values = rng.integers(size[2], size=20 * len(who)), np.sort(rng.lognormal(3, 0.5, (len(who), 3)))
        answers = {
            "slider": own[Sliders],
            "number": own[Numbers],
            "choice": Choices(who, own[Numbers].bin),
            "comparison": Comparisons(who.repeat(20), first, (first + rng.integers(1, size[2], len(first))) % size[2]),
            "probability": Probabilities(who, rng.random(len(who))),
            "value": Numbers(who, np.full(len(who), NOWHERE), values[:, 1]),
            "quantile": Quantiles(who.repeat(3), np.tile([0.05, 0.5, 0.95], len(who)), values.ravel()),
        }
        scale = {"probability": YES_OR_NO, "value": Scale(), "quantile": Scale()}.get(tasks, own.scale)
        return Item.of(own.name, scale, *(answers[task] for task in tasks.split()))

    return replace(whole, items=tuple(map(item, whole.items)))


def _work(simulated, settings):
    fitted(study("small")).criticise()
    resource.setrlimit(resource.RLIMIT_DATA, (CAP_BYTES, CAP_BYTES))
    before, cpu = psutil.Process().memory_info().rss, sum(os.times()[:4])
    result = fitted(simulated, **settings)
    stored, fit = result_fields(result), sum(os.times()[:4]) - cpu
    began = time.process_time()
    stored |= criticism_fields(result.criticise())
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return fit, time.process_time() - began, (peak - before) / 2**20, sum(map(len, stored.values())) / 2**20


def measure(size, tasks, settings=None):
    with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
        return pool.submit(_work, made(size, tasks), settings or {}).result()


def main(word=""):
    """The exit status is 1 where a study adds more than MOST_MB."""
    named = {
        f"{' × '.join(f'{n:,}' for n in size)}, {', '.join(map(str, rest))}": (size, *rest) for size, *rest in CORNERS
    }
    rows = [(name, *measure(*corner)) for name, corner in named.items() if word in name]
    print_table("Corners", ["participants × items × bins", "fit, CPU s", "checks, s", "MB added", "MB stored"], rows)
    if word in "growth":
        growth = []
        for task in ("slider", "number", "choice", "comparison", "probability", "value", "quantile"):
            base = sum(measure(BASE, task)[:2])
            growth.append((task, base, *(sum(measure(size, task)[:2]) / base for size in GROWN.values())))
        print_table("Fit and checks for ten times the …", ["task", "100 × 10 × 20, CPU s", *GROWN], growth)
    return int(any(row[3] > MOST_MB for row in rows))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
