"""Thinning and summarising draws."""

from typing import Any

import numpy as np

from crowdprior.shapes import Distribution, Estimate, Floats, Hdi, Ints

DEFAULT_MASS = 0.95


def normalised(weights: Floats) -> Floats:
    """Scale the last axis to sum to 1."""
    return weights / weights.sum(axis=-1, keepdims=True)


def mass_below_edges(shares: Floats) -> Floats:
    """Turn (row, bin) into the cumulative mass at each bin edge, as (row, edge). It is 0 at the first edge."""
    return np.pad(shares.cumsum(axis=1), ((0, 0), (1, 0)))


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
    """Find the highest density interval (HDI): the narrowest that holds this share of the draws.

    The draws run along the first axis, and the two bounds have the shape of one draw.
    """
    ordered = np.sort(draws, axis=0)
    # Each candidate interval runs from one draw to the draw so many places above it.
    places = int(mass * len(ordered))
    lowers = ordered[: len(ordered) - places]
    uppers = ordered[places:]
    narrowest = np.argmin(uppers - lowers, axis=0, keepdims=True)
    lower = np.take_along_axis(lowers, narrowest, axis=0)[0]
    upper = np.take_along_axis(uppers, narrowest, axis=0)[0]
    return lower, upper


def interval(draws: Floats, mass: float = DEFAULT_MASS) -> Hdi[Any]:
    """Give the HDI as it is served."""
    lower, upper = hdi(draws, mass)
    return {"mass": mass, "lower": lower.tolist(), "upper": upper.tolist()}


def estimate(draws: Floats, mass: float = DEFAULT_MASS) -> Estimate[Any]:
    """Give the mean over draws, and the HDI."""
    return {"mean": draws.mean(axis=0).tolist(), "hdi": interval(draws, mass)}


def robust_mean(draws: Floats) -> Floats:
    """Give the mean over draws, or their median where a few far ones pull the mean out of their HDI."""
    mean = draws.mean(axis=0)
    lower, upper = hdi(draws)
    return np.where((lower <= mean) & (mean <= upper), mean, np.median(draws, axis=0))


def distribution(draws: Floats, mass: float = DEFAULT_MASS) -> Distribution:
    """Summarise (draw, bin) as each bin's mean probability and HDI."""
    return {"probabilities": normalised(draws.mean(axis=0)).tolist(), "hdi": interval(draws, mass)}
