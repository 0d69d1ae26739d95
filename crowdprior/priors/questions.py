"""Questions about a prior. Each takes (draw, bin), and gives a row for each draw."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from marshmallow import Schema

from crowdprior.priors import queries
from crowdprior.priors.number_line import NumberLine
from crowdprior.shapes import Floats


def expected_value(line: NumberLine, draws: Floats) -> Floats:
    """Work out each draw's mean, with each span's mass at its middle."""
    line.require_ends()
    # Here and below not a matrix product, whose last digits depend on the processor.
    return (draws * (line.lower + line.upper) / 2).sum(axis=1)


def probability(line: NumberLine, draws: Floats, at_least: float = -np.inf, at_most: float = np.inf) -> Floats:
    """Add up the mass in a range. A point bin on either end counts."""
    ends = np.array([at_least, at_most])
    below = line.share_below(ends)
    return (draws * (below[:, 1] - below[:, 0] + line.share_at(ends)[:, 1])).sum(axis=1).clip(0, 1)


def quantiles(line: NumberLine, draws: Floats, p: Sequence[float]) -> Floats:
    """Find, for each level, the least value with that much mass at or below it."""
    line, draws = line.without_overlaps(draws)
    cumulative, rows = draws.cumsum(axis=1), np.arange(len(draws))[:, None]
    bin = np.array([row.searchsorted(p) for row in cumulative[:, :-1]])
    line.require_ends(bin.min() == 0, bin.max() == len(line.lower) - 1)
    mass = draws[rows, bin]
    within = (np.asarray(p) - (cumulative[rows, bin] - mass)).clip(0, mass) / mass
    return line.lower[bin] + within * (line.upper[bin] - line.lower[bin])


def independent_difference(first: Floats, second: Floats) -> Floats:
    """Subtract between two fits. Equal seeds give their draws the same random numbers, so one side is shuffled."""
    count = max(len(first), len(second))
    # The old generator, because its stream is frozen for good.
    shuffled = np.random.RandomState(0).permutation(count)
    return first[np.arange(count) * len(first) // count] - second[shuffled * len(second) // count]


class Question(NamedTuple):
    about: str
    query: type[Schema]
    values: Callable[..., Floats]


QUESTIONS = {
    "mean": Question("expected value", queries.MeanQuery, expected_value),
    "probability": Question("probability of a range", queries.ProbabilityQuery, probability),
    "quantiles": Question("quantiles", queries.QuantilesQuery, quantiles),
    "bins": Question("probability of each bin, on other edges if given", queries.BinsQuery, NumberLine.rebin),
}
