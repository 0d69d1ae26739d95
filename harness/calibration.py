"""How often crowd's 95% intervals hold the truth on simulated crowds."""

import numpy as np
import pandas as pd

from crowdprior.priors.summaries import hdi
from crowdprior.study.tasks import Numbers, Sliders
from harness.crowds import simulated

CHECKED = ["bins", "expected value", "difference"]
LOWEST, HIGHEST = 0.92, 0.98


def studies(crowd, count, **design):
    return (simulated(crowd, np.random.default_rng([seed, len(crowd)]), **design) for seed in range(count))


def holds(draws, truth):
    lower, upper = hdi(draws.reshape(len(draws), -1))
    return ((lower <= truth.ravel()) & (truth.ravel() <= upper)).reshape(truth.shape)


def score(made, q):
    """One study's coverage, and the squared errors of Q and of the plain average."""
    items = made.study.items
    truth = made.q if len(items[0][Sliders]) else made.best_guesses
    bins, q = np.arange(truth.shape[1]), q.reshape(-1, *truth.shape)
    means, true_means = q @ bins, truth @ bins
    plain = [(item[Sliders] or item[Numbers]).histograms(item.scale).mean(axis=0) for item in items]
    return {
        # No bin is given probability 0, so one that truly has next to none cannot be held.
        "bins": holds(q, truth)[truth > 0.1 / len(bins)].mean(),
        "expected value": holds(means, true_means).mean(),
        "difference": holds(means[:, 1::2] - means[:, ::2], true_means[1::2] - true_means[::2]).mean(),
        "error": ((q.mean(axis=0) - truth) ** 2).sum(),
        "plain error": ((plain - truth) ** 2).sum(),
    }


def summary(scores):
    means = pd.DataFrame(scores).mean()
    return pd.Series({**means[CHECKED], "efficiency": means["plain error"] / means["error"]})


def calibrated(coverage):
    return bool(coverage[CHECKED].between(LOWEST, HIGHEST).all())
