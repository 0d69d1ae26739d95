"""Questions about a prior. Each takes (draw, bin), and gives a row for each draw."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from marshmallow import Schema

from crowdprior.priors import queries
from crowdprior.priors.number_line import NumberLine
from crowdprior.shapes import Floats

# Ten shares of 0.1 add up to a little under 1, and must still reach a level that they reach on paper.
ROUNDING = 1e-12


def expected_value(line: NumberLine, draws: Floats) -> Floats:
    """Work out each draw's mean, with each span's mass at its middle."""
    line.require_ends()
    # Here and below not a matrix product, whose last digits depend on the processor.
    return (draws * (line.lower + line.upper) / 2).sum(axis=1)


def standard_deviation(line: NumberLine, draws: Floats) -> Floats:
    """Work out each draw's standard deviation. Mass that is even over a span of width w adds w² / 12 of its own."""
    means = expected_value(line, draws)
    deviations = (line.lower + line.upper) / 2 - means[:, None]
    within_spans = (line.upper - line.lower) ** 2 / 12
    return np.sqrt((draws * (deviations**2 + within_spans)).sum(axis=1))


def probability(line: NumberLine, draws: Floats, at_least: float = -np.inf, at_most: float = np.inf) -> Floats:
    """Add up the mass in a range."""
    return (draws * share_in_range(line, at_least, at_most)).sum(axis=1).clip(0, 1)


def share_in_range(line: NumberLine, at_least: float = -np.inf, at_most: float = np.inf) -> Floats:
    """Give the share of each span's mass that is in a range. A point on either end counts, whichever bin has it."""
    ends = np.array([at_least, at_most])
    below_start, below_end = line.share_below(ends).T
    _, exactly_at_end = line.share_at(ends).T
    return below_end - below_start + exactly_at_end


def quantiles(line: NumberLine, draws: Floats, p: Sequence[float]) -> Floats:
    """Invert each draw's CDF: give, as (draw, level), the least value that has mass `p` at or below it."""
    line, draws = line.without_overlaps(draws)
    cumulative = draws.cumsum(axis=1)
    # (draw, level): the span in which the CDF reaches the level. The last span takes whatever the others do not.
    span = np.column_stack([(cumulative[:, :-1] < level - ROUNDING).sum(axis=1) for level in p])
    line.require_ends(bottom=span.min() == 0, top=span.max() == len(line.lower) - 1)

    # Within a span the mass is even, so interpolate linearly.
    span_mass = np.take_along_axis(draws, span, axis=1)
    mass_before_span = np.take_along_axis(cumulative, span, axis=1) - span_mass
    fraction = (np.asarray(p) - mass_before_span).clip(0, span_mass) / span_mass
    width = line.upper[span] - line.lower[span]
    return line.lower[span] + fraction * width


class Question(NamedTuple):
    """A question's description, the schema of its parameters, and the function that answers it on each draw."""

    about: str
    query: type[Schema]
    values: Callable[..., Floats]


QUESTIONS = {
    "mean": Question("expected value", queries.MeanQuery, expected_value),
    "sd": Question("standard deviation", queries.MeanQuery, standard_deviation),
    "probability": Question("probability of a range", queries.ProbabilityQuery, probability),
    "quantiles": Question("quantiles", queries.QuantilesQuery, quantiles),
    "bins": Question("probability of each bin, on other edges if given", queries.BinsQuery, NumberLine.rebin),
}
