"""Split the variance of an item's plain average into people's own uncertainty and their disagreement.

By the law of total variance it is the mean of the participants' variances, plus the variance of their expected values.
The intervals are Student's on the log scale, from a jackknife over participants (Miller 1968).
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
# Where one participant gives all of a variance, its interval has no end. It stops at this factor either way.
WIDEST_FACTOR = 1000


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
    # The distances are from the sample's own average. That makes their mean too small (Bessel), and adds to its error.
    bessel = count / (count - 1)
    from_centring = 2 / (count * (count - 1))
    log_own = _log_left_without_each(parts.own, own * count)
    log_disagreement = _log_left_without_each(bessel * parts.apart, disagreement * count)
    own_range = own * _error_factors(log_own)
    disagreement_range = bessel * disagreement * _error_factors(log_disagreement, from_centring)
    # The share's odds are disagreement / own.
    odds_numerators = bessel * disagreement * _error_factors(log_disagreement - log_own, from_centring)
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
    of_values = moments_of_values(item.name, answers, **item.scale.reach)
    moments = of_values or moments_of_bin_numbers(answers.shares)
    return Parts("values" if of_values else "bin_numbers", moments.sd**2, _squared_deviations(moments.mean))


def _squared_deviations(values: Floats) -> Floats:
    # Equal values must give exactly 0, and their mean may be rounded.
    shifted = values - values[0]
    return (shifted - shifted.mean(axis=0)) ** 2


def _log_left_without_each(lost: Floats, total: float) -> Floats:
    """Give the log of the share of a sum that is left without each participant, who takes `lost` with them."""
    if total == 0:
        return np.zeros(len(lost))
    return np.log((1 - lost / total).clip(min=1e-12))


def _error_factors(logs_without_each: Floats, further_variance: float = 0) -> Floats:
    """Give what to multiply an estimate by, for the lower and the upper end of its 95% interval."""
    count = len(logs_without_each)
    jackknife_variance = (count - 1) * logs_without_each.var()
    margin = student_bound(count - 1, 0.95) * np.sqrt(jackknife_variance + further_variance)
    margin = min(margin, np.log(WIDEST_FACTOR))
    return np.exp([-margin, margin])


def _interval(estimate: float, bounds: Floats) -> Interval:
    lower, upper = bounds.tolist()
    return {"estimate": estimate, "lower": lower, "upper": upper}
