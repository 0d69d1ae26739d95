"""Split the variance of an item's plain average into people's own uncertainty and their disagreement.

By the law of total variance it is the mean of the participants' variances, plus the variance of their expected values.
The intervals are Student's on the log scale, by the delta method, with the participants as the unit.
"""

from typing import NamedTuple

import numpy as np

from crowdprior.fitting.checks.shapes import Interval, MeasuredOn, VarianceSplit
from crowdprior.priors.direct import DirectAnswers
from crowdprior.priors.individuals.measures import moments_of_bin_numbers, moments_of_values
from crowdprior.priors.student import student_bound
from crowdprior.shapes import Floats
from crowdprior.study.study import Item

FEWEST_PARTICIPANTS = 3


class Parts(NamedTuple):
    """Each participant's own variance, and their squared distance from the average."""

    on: MeasuredOn
    own: Floats
    apart: Floats


def split_variance(item: Item, answers: DirectAnswers | None) -> VarianceSplit | None:
    """Split an item's variance, if it has any. Numbers and choices show no own uncertainty, and so give no split."""
    if answers is None or answers.describes != "beliefs" or len(answers.who) < FEWEST_PARTICIPANTS:
        return None
    parts = _parts(item, answers)
    own = float(parts.own.mean())
    disagreement = float(parts.apart.mean())
    if own + disagreement == 0:
        return None

    count = len(answers.who)
    own_errors = _relative_errors(parts.own)
    disagreement_errors = _relative_errors(parts.apart)
    # The distances are from the sample's own average. That makes their mean too small (Bessel), and adds to its error.
    bessel = count / (count - 1)
    from_centring = 2 / (count * (count - 1))
    own_range = own * _error_factors(own_errors)
    disagreement_range = bessel * disagreement * _error_factors(disagreement_errors, from_centring)
    # The share's odds are disagreement / own.
    odds_numerators = bessel * disagreement * _error_factors(disagreement_errors - own_errors, from_centring)
    return {
        "on": parts.on,
        "own": _interval(own, own_range),
        "disagreement": _interval(disagreement, disagreement_range),
        "share": _interval(disagreement / (own + disagreement), odds_numerators / (own + odds_numerators)),
    }


def _parts(item: Item, answers: DirectAnswers) -> Parts:
    if item.scale.kind == "categories":
        # The variances of all the categories' indicators, added up: Gini and Simpson's index.
        own = (answers.shares * (1 - answers.shares)).sum(axis=1)
        return Parts("categories", own, _squared_deviations(answers.shares).sum(axis=1))
    of_values = moments_of_values(item.name, answers)
    moments = of_values or moments_of_bin_numbers(answers.shares)
    return Parts("values" if of_values else "bin_numbers", moments.sd**2, _squared_deviations(moments.mean))


def _squared_deviations(values: Floats) -> Floats:
    # Equal values must give exactly 0, and their mean may be rounded.
    shifted = values - values[0]
    return (shifted - shifted.mean(axis=0)) ** 2


def _relative_errors(values: Floats) -> Floats:
    """Give each participant's influence on the log of the values' mean."""
    mean = values.mean()
    return values / mean - 1 if mean > 0 else np.zeros(len(values))


def _error_factors(relative_errors: Floats, further_variance: float = 0) -> Floats:
    """Give what to multiply an estimate by, for the lower and the upper end of its 95% interval."""
    count = len(relative_errors)
    standard_error = np.sqrt(relative_errors.var(ddof=1) / count + further_variance)
    margin = student_bound(count - 1, 0.95) * standard_error
    return np.exp([-margin, margin])


def _interval(estimate: float, bounds: Floats) -> Interval:
    lower, upper = bounds.tolist()
    return {"estimate": estimate, "lower": lower, "upper": upper}
