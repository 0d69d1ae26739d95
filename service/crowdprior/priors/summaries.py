"""Means and intervals, from draws and from the sliders themselves."""

from functools import lru_cache
from typing import Any

import numpy as np

from crowdprior.dataset.study import Floats

DEFAULT_MASS = 0.95
RESAMPLES = 1000
# Past this many participants the bootstrap has become the normal curve that it tends to.
MOST_RESAMPLED = 5000


def pooled(draws: Floats) -> Floats:
    """(chain, draw, …) as (draw, …)."""
    return draws.reshape(-1, *draws.shape[2:])


def thinned(draws: Floats, count: int) -> Floats:
    """That many of the pooled draws, or all, evenly spread. Items of one fit stay aligned."""
    every = pooled(draws)
    return every[np.linspace(0, len(every), min(count, len(every)), endpoint=False).astype(int)]


def hdi(draws: Floats, mass: float = DEFAULT_MASS) -> tuple[Floats, Floats]:
    """The narrowest interval that holds this share of the draws, which run along the first axis."""
    ordered = np.sort(draws, axis=0)
    span = int(mass * len(ordered))
    first = np.argmin(ordered[span:] - ordered[: len(ordered) - span], axis=0)[None]
    return np.take_along_axis(ordered, first, axis=0)[0], np.take_along_axis(ordered, first + span, axis=0)[0]


def interval(draws: Floats, mass: float = DEFAULT_MASS) -> dict[str, Any]:
    lower, upper = hdi(draws, mass)
    return {"mass": mass, "lower": lower.tolist(), "upper": upper.tolist()}


def estimate(draws: Floats, mass: float = DEFAULT_MASS) -> dict[str, Any]:
    return {"mean": draws.mean(axis=0).tolist(), "hdi": interval(draws, mass)}


def distribution(draws: Floats, mass: float = DEFAULT_MASS) -> dict[str, Any]:
    """From (draw, bin)."""
    mean = draws.mean(axis=0)
    return {"probabilities": (mean / mean.sum()).tolist(), "hdi": interval(draws, mass)}


def bootstrap_mean(shares: Floats) -> dict[str, Any]:
    """The mean of (participant, bin), with 95% intervals from resampling the participants."""
    mean = shares.mean(axis=0)
    if len(shares) <= MOST_RESAMPLED:
        lower, upper = np.quantile(_resampling_weights(len(shares)) @ shares, [0.025, 0.975], axis=0)
    else:
        reach = 1.96 * shares.std(axis=0) / np.sqrt(len(shares))
        lower, upper = (mean - reach).clip(0), (mean + reach).clip(max=1)
    return {"probabilities": mean.tolist(), "lower": lower.tolist(), "upper": upper.tolist()}


@lru_cache(maxsize=2)
def _resampling_weights(size: int) -> Floats:
    # Its own seed, so that the baseline is the same beside every fit of a study.
    picks = np.random.default_rng(size).integers(size, size=(RESAMPLES, size)) + size * np.arange(RESAMPLES)[:, None]
    return np.bincount(picks.ravel(), minlength=picks.size).reshape(picks.shape) / size
