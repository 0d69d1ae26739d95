"""Do crowd's 95% intervals hold the truth on simulated crowds? Run: python -m benchmarks.calibration [STUDIES]"""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from crowdprior.dataset.study import Dataset, Floats
from crowdprior.models import MODELS
from crowdprior.priors.summaries import hdi
from crowdprior_worker.fitting import Fitted, fit
from tests.crowds import CROWDS, Study, study

DESIGNS = {
    "10 sliders": {"raters": 10},
    "30 sliders": {"raters": 30},
    "100 sliders": {"raters": 100},
    "10 sliders, 40 others' numbers": {"raters": 10, "namers": 40},
    "10 sliders, 40 others' comparisons": {"raters": 10, "comparers": 40},
    "30 numbers": {"raters": 0, "namers": 30},
}
CHECKED = ["bins", "expected value", "difference"]
LOWEST, HIGHEST = 0.92, 0.98


def fit_crowd(dataset: Dataset, folder: Path, seed: int = 0) -> Fitted:
    return fit(dataset, "crowd", MODELS["crowd"].defaults(), seed, folder)


def studies(crowd: str, count: int, **design: int) -> Iterator[Study]:
    return (study(crowd, np.random.default_rng([seed, len(crowd)]), **design) for seed in range(count))


def holds(draws: Floats, truth: Floats) -> Floats:
    lower, upper = hdi(draws.reshape(len(draws), -1))
    return ((lower <= truth.ravel()) & (truth.ravel() <= upper)).reshape(truth.shape)


def score(simulated: Study, q: Floats) -> dict[str, float]:
    """One study's coverage, and the squared errors of Q and of the plain average."""
    items = simulated.dataset.items
    truth = simulated.q if len(items[0].sliders) else simulated.best_guesses
    bins, q = np.arange(truth.shape[1]), q.reshape(-1, *truth.shape)
    means, true_means = q @ bins, truth @ bins
    plain = [
        (item.sliders.normalised if len(item.sliders) else item.numbers.bin[:, None] == bins).mean(axis=0)
        for item in items
    ]
    return {
        # No bin is given probability 0, so one that truly has next to none cannot be held.
        "bins": holds(q, truth)[truth > 0.1 / len(bins)].mean(),
        "expected value": holds(means, true_means).mean(),
        "difference": holds(means[:, 1::2] - means[:, ::2], true_means[1::2] - true_means[::2]).mean(),
        "error": ((q.mean(axis=0) - truth) ** 2).sum(),
        "plain error": ((plain - truth) ** 2).sum(),
    }


def summary(scores: Iterable[dict[str, float]]) -> pd.Series:
    means = pd.DataFrame(scores).mean()
    return pd.Series({**means[CHECKED], "efficiency": means["plain error"] / means["error"]})


def calibrated(coverage: pd.Series) -> bool:
    return bool(coverage[CHECKED].between(LOWEST, HIGHEST).all())


def _scores(crowd: str, count: int, design: dict[str, int]) -> Iterator[dict[str, float]]:
    for seed, simulated in enumerate(studies(crowd, count, **design)):
        with TemporaryDirectory() as folder:
            yield score(simulated, fit_crowd(simulated.dataset, Path(folder), seed).posterior.q)


def main(count: int = 100) -> int:
    """A table per design. The exit status is 1 where a design's coverage, over all crowds, is out of bounds."""
    passed = True
    for name, design in DESIGNS.items():
        scores = {crowd: list(_scores(crowd, count, design)) for crowd in CROWDS}
        scores["all"] = [each for own in scores.values() for each in own]
        table = {crowd: summary(own) for crowd, own in scores.items()}
        print(f"\n{name}\n{pd.DataFrame(table).T.round(3)}", flush=True)
        passed &= calibrated(table["all"])
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
