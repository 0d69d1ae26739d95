"""Numbers worked out from each draw of a prior. Draws are (draw, bin), and every answer has a row per draw."""

from collections.abc import Sequence

import numpy as np

from crowdprior.dataset.study import Floats
from crowdprior.priors.scale import Scale


def expected_value(draws: Floats, scale: Scale) -> Floats:
    scale.require_ends()
    # Here and below not a matrix product, whose last digits depend on the processor.
    return (draws * (scale.lower + scale.upper) / 2).sum(axis=1)


def probability(draws: Floats, scale: Scale, at_least: float = -np.inf, at_most: float = np.inf) -> Floats:
    """A point bin on either end counts."""
    ends = np.array([at_least, at_most])
    below = scale.share_below(ends)
    return (draws * (below[:, 1] - below[:, 0] + scale.share_at(ends)[:, 1])).sum(axis=1).clip(0, 1)


def quantiles(draws: Floats, scale: Scale, levels: Sequence[float]) -> Floats:
    """(draw, level): the least value with that much mass at or below it."""
    cumulative, rows = draws.cumsum(axis=1), np.arange(len(draws))[:, None]
    bin = np.array([row.searchsorted(levels) for row in cumulative[:, :-1]])
    scale.require_ends(bin.min() == 0, bin.max() == len(scale.lower) - 1)
    mass = draws[rows, bin]
    within = (np.asarray(levels) - (cumulative[rows, bin] - mass)).clip(0, mass) / mass
    return scale.lower[bin] + within * (scale.upper[bin] - scale.lower[bin])


def independent_difference(first: Floats, second: Floats) -> Floats:
    """Between two fits. Equal seeds give their draws the same random numbers, so one side is shuffled."""
    count = max(len(first), len(second))
    # The old generator, because its stream is frozen for good.
    shuffled = np.random.RandomState(0).permutation(count)
    return first[np.arange(count) * len(first) // count] - second[shuffled * len(second) // count]
