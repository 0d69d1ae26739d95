"""Thinning and summarising draws."""

from typing import Any

import numpy as np

from crowdprior.shapes import Distribution, Estimate, Floats, Hdi, Ints

DEFAULT_MASS = 0.95


def normalised(weights: Floats) -> Floats:
    """Scale the last axis to sum to 1."""
    return weights / weights.sum(axis=-1, keepdims=True)


def pooled(chains: Floats) -> Floats:
    """Turn (chain, draw, …) into (draw, …)."""
    return chains.reshape(-1, *chains.shape[2:])


def evenly(count: int, most: int) -> Ints:
    """Pick at most this many of `count` positions, spread over all. Items of one fit get the same draws by it."""
    return np.linspace(0, count, min(most, count), endpoint=False).astype(np.int64)


def thinned(values: Floats, most: int, axis: int = 0) -> Floats:
    """Keep at most this many entries along an axis, evenly spread."""
    return values.take(evenly(values.shape[axis], most), axis)


def hdi(draws: Floats, mass: float = DEFAULT_MASS) -> tuple[Floats, Floats]:
    """Find the narrowest interval that holds this share of the draws, which run along the first axis."""
    ordered = np.sort(draws, axis=0)
    span = int(mass * len(ordered))
    first = np.argmin(ordered[span:] - ordered[: len(ordered) - span], axis=0)[None]
    return np.take_along_axis(ordered, first, axis=0)[0], np.take_along_axis(ordered, first + span, axis=0)[0]


def interval(draws: Floats, mass: float = DEFAULT_MASS) -> Hdi[Any]:
    """Give the HDI as it is served."""
    lower, upper = hdi(draws, mass)
    return {"mass": mass, "lower": lower.tolist(), "upper": upper.tolist()}


def estimate(draws: Floats, mass: float = DEFAULT_MASS) -> Estimate[Any]:
    """Give the mean over draws, and the HDI."""
    return {"mean": draws.mean(axis=0).tolist(), "hdi": interval(draws, mass)}


def distribution(draws: Floats, mass: float = DEFAULT_MASS) -> Distribution:
    """Summarise (draw, bin)."""
    return {"probabilities": normalised(draws.mean(axis=0)).tolist(), "hdi": interval(draws, mass)}
