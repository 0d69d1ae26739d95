"""A weighted sum with its interval from the priors' draws, for franke2016 and for callers who lack the answers."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from crowdprior.priors.asking import on_each_draw
from crowdprior.priors.comparing.sums import Term, WeightedSum, check_same_bins
from crowdprior.shapes import Floats

# Draws allow for their own uncertainty, so their variance is taken as known.
KNOWN_VARIANCE = 1e6


def sum_of_draws(terms: Sequence[Term], question: str) -> WeightedSum:
    """Add the items up draw by draw. An item's estimate is its plain average's, where its fit has one."""
    headings = []
    estimate: Any = 0
    draws_by_fit: dict[str, Any] = {}
    for item, weight, parameters in terms:
        drawn = on_each_draw(item, question, parameters)
        headings.append(drawn.heading)
        check_same_bins(headings[0], drawn.heading)
        plain = on_each_draw(item.as_plain_average(), question, parameters) if item.has_plain_average else drawn
        estimate = estimate + weight * _by_output(plain.values).mean(axis=0)
        fit = item.served["fit"]
        draws_by_fit[fit] = draws_by_fit.get(fit, 0) + weight * _by_output(drawn.values)

    draws, *other_fits = draws_by_fit.values()
    for other in other_fits:
        draws = _independent_sum(draws, other)
    degrees_of_freedom = np.full(len(estimate), KNOWN_VARIANCE)
    return WeightedSum(headings[0], estimate, estimate, draws.var(axis=0), degrees_of_freedom, draws)


def _by_output(values: Floats) -> Floats:
    return values.reshape(len(values), -1)


def _independent_sum(first: Floats, second: Floats) -> Floats:
    """Add the draws of two fits. Equal seeds may give them the same random numbers, so one side is shuffled."""
    count = max(len(first), len(second))
    # The old generator, because its stream is frozen for good.
    shuffled = np.random.RandomState(0).permutation(count)
    # The side with fewer draws repeats some.
    return first[np.arange(count) * len(first) // count] + second[shuffled * len(second) // count]
