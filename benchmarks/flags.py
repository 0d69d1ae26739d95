"""How many of the careless are flagged, and how many others? How often does a clean study get a warning?

Run: python -m benchmarks.flags [FOLDER ...]
Each folder holds the responses.csv, and perhaps the bins.csv, of a real study. With none, the studies are simulated.
"""

import sys
from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.measuring import print_table
from crowdprior import local
from crowdprior.flags.screening import screen
from crowdprior.report.verdict import verdict
from crowdprior.study.example import random_truth, simulate
from harness.planted import at_random, checks_of, fitted, from_franke2016, unvarying

PLANTINGS, MOST_PARTICIPANTS, PLANTED_SHARE = 40, 60, 0.1
CLEAN_STUDIES = 40


def simulated(tasks, participants, items, bins, rng):
    return simulate(random_truth(items, bins, rng), participants, rng, tasks=tasks.split())


CLEAN = {
    "30 × 4 × 8, three tasks": partial(simulated, "slider number comparison", 30, 4, 8),
    "the same, from the paper's equations": partial(from_franke2016, 30, 4, 8),
    "12 × 8 × 15, sliders": partial(simulated, "slider", 12, 8, 15),
    "100 × 6 × 10, sliders": partial(simulated, "slider", 100, 6, 10),
    "40 × 12 × 10, numbers": partial(simulated, "number", 40, 12, 10),
}


def planted_rates(study, rng):
    """Give the shares flagged of those at random, the unvarying and the others, and the share too short to tell."""
    answered = np.unique(np.concatenate([item.participants for item in study.items]))
    rates = []
    for _ in range(PLANTINGS):
        order = rng.permutation(answered)
        ids = np.array(study.participants)[order]
        sample = study.without(ids[MOST_PARTICIPANTS:])
        ids = ids[:MOST_PARTICIPANTS]
        count = round(PLANTED_SHARE * len(ids))
        random = screen(at_random(sample, order[:count] + 1, rng))
        unvaried = screen(unvarying(sample, order[:count] + 1))
        by_random = np.isin(ids, [flag["participant"] for flag in random.flags])
        by_unvaried = np.isin(ids, [flag["participant"] for flag in unvaried.flags])
        others = np.mean([by_random[count:], by_unvaried[count:]])
        too_short = np.isin(ids, random.too_short).mean()
        rates.append([by_random[:count].mean(), by_unvaried[:count].mean(), others, too_short])
    shown = [f"{rate:.1%}" for rate in np.mean(rates, axis=0)]
    if study.tasks == ["comparison"]:
        # A study does not keep the side that a bin stood on, so nobody can be planted who keeps to one.
        shown[1] = "–"
    return shown


def real_rows(folder):
    bins = folder / "bins.csv"
    study = local.read(folder / "responses.csv", bins if bins.exists() else None).study
    for task in study.tasks:
        # Quantiles must rise, so random ones are refused as they are read.
        if task != "quantile":
            items = [replace(item, answers={task: item.answers[task]}) for item in study.items if task in item.answers]
            yield folder.name, task, *planted_rates(replace(study, items=tuple(items)), np.random.default_rng(0))


def warnings_of(make):
    """Count the studies with any warning, and with each."""
    counts = Counter(any=0)
    for seed in range(CLEAN_STUDIES):
        result = fitted(make(np.random.default_rng(seed)))
        topics = [finding.topic for finding in verdict(result.outcome, checks_of(result)) if not finding.is_fine]
        counts.update(topics, any=int(bool(topics)))
    return counts.pop("any"), ", ".join(f"{topic}: {count}" for topic, count in counts.items())


def main(*folders):
    if folders:
        rows = [row for folder in folders for row in real_rows(Path(folder))]
        print_table("Flagged", ["study", "task", "at random", "unvarying", "the others", "too short to tell"], rows)
    else:
        rows = [(name, *warnings_of(make)) for name, make in CLEAN.items()]
        print_table(f"Warnings in {CLEAN_STUDIES} clean studies", ["participants × items × bins", "any", "which"], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
