"""Bayes' rule, draw by draw. Distributions are (draw, bin), and a literal one is a single draw.

Everything is worked in logs, since a small prior times a small likelihood would round to an impossibility.
"""

from collections.abc import Mapping
from typing import Any, Literal, TypedDict

import numpy as np
from marshmallow import fields
from marshmallow.validate import Length, Range

from crowdprior import limits
from crowdprior.errors import BadInput
from crowdprior.priors.queries import BinsQuery, about
from crowdprior.priors.summaries import distribution, hdi, interval, normalised
from crowdprior.shapes import AboutItem, Floats, Hdi, ServedBin, Vector


def weights(**options: Any) -> fields.List:
    """Make a field that takes a number for each bin, none below 0."""
    weight = fields.Float(validate=Range(0, limits.MAGNITUDE))
    return fields.List(weight, validate=Length(1, limits.BINS_PER_FIT), **options)


class BayesQuery(BinsQuery):
    likelihood = weights(required=True, metadata=about("The probability or density of the data, given each bin."))
    odds = fields.List(
        fields.Integer(strict=True, validate=Range(1)),
        validate=Length(equal=2),
        metadata=about("Two bins, counted from 1: the odds of the first against the second. Of two, [1, 2]."),
    )


class Ratio(TypedDict):
    """The median if a number can hold it, and its natural logarithm if that is finite."""

    kind: Literal["finite", "infinite", "undefined"]
    value: float | None
    log: float | None
    hdi: Hdi[float] | None


class Odds(TypedDict):
    bin: int
    other_bin: int
    prior: Ratio
    likelihood_ratio: Ratio
    posterior: Ratio


class Evidence(TypedDict):
    mean: float
    hdi: Hdi[float] | None


class Given(AboutItem):
    bins: list[ServedBin]


class Solution(TypedDict):
    """From a served prior, `probabilities` is the mean over its draws."""

    solved_for: Literal["posterior", "prior"]
    probabilities: Vector
    hdi: Hdi[Vector] | None
    evidence: Evidence
    odds: Odds | None
    served: Given | None


def solve(given: Floats, served: Given | None, forwards: bool, query: Mapping[str, Any]) -> Solution:
    """Find the posterior from a prior or, backwards, the prior that a posterior implies.

    `given` is the known one, as (draw, bin). `served` says which item it belongs to, and is None for a literal
    distribution, which has no HDIs. `query` is a BayesQuery.
    """
    likelihood = np.array(query["likelihood"])
    mass = query["mass"]
    if given.shape[1] != len(likelihood):
        raise BadInput(f"likelihood has {len(likelihood)} numbers, and needs one for each of {given.shape[1]} bins.")
    if forwards:
        solved, evidence = update(given, likelihood)
    else:
        solved, evidence = implied_prior(given, likelihood)
    summary = distribution(solved, mass)

    default_pair = [1, 2] if len(likelihood) == 2 else None
    pair = query.get("odds", default_pair)
    return {
        "solved_for": "posterior" if forwards else "prior",
        "probabilities": summary["probabilities"],
        "hdi": summary["hdi"] if served else None,
        "evidence": {"mean": float(evidence.mean()), "hdi": interval(evidence, mass) if served else None},
        "odds": _odds(given, likelihood, pair, forwards, mass) if pair else None,
        "served": served,
    }


@np.errstate(divide="ignore")
def update(prior: Floats, likelihood: Floats) -> tuple[Floats, Floats]:
    """Give the posterior, prior · likelihood / evidence, and each draw's evidence, Σ prior · likelihood."""
    log_joint = np.log(prior) + np.log(likelihood)
    draw_is_impossible = np.isneginf(log_joint).all(axis=1)
    if draw_is_impossible.any():
        cause = "is 0 for every bin that the prior allows, so the data are impossible and there is no posterior"
        raise BadInput.of_field("likelihood", cause, "Check its order, or allow for noise.")
    evidence = (prior * likelihood).sum(axis=1)
    return _softmax(log_joint), evidence


@np.errstate(divide="ignore", over="ignore")
def implied_prior(posterior: Floats, likelihood: Floats) -> tuple[Floats, Floats]:
    """Invert Bayes' rule: give the prior, in proportion to posterior / likelihood, and each draw's evidence."""
    if not likelihood.all():
        cause = f"is 0 for bin {likelihood.argmin() + 1}, so the posterior says nothing of that bin's prior"
        raise BadInput.of_field("likelihood", cause, "Leave that bin out.")
    prior = _softmax(np.log(posterior) - np.log(likelihood))
    evidence = 1 / (posterior / likelihood).sum(axis=1)
    return prior, evidence


@np.errstate(divide="ignore", invalid="ignore")
def _odds(given: Floats, likelihood: Floats, pair: list[int], forwards: bool, mass: float) -> Odds:
    """Give Bayes' rule in odds form for two bins, counted from 1: posterior odds = prior odds · likelihood ratio."""
    bin, other_bin = pair
    if max(pair) > len(likelihood) or bin == other_bin:
        raise BadInput(f"odds takes two different bins from 1 to {len(likelihood)}.")

    def log_ratio(draws: Floats) -> Floats:
        return np.log(draws[:, bin - 1]) - np.log(draws[:, other_bin - 1])

    log_likelihood_ratio = log_ratio(likelihood[None])
    if forwards:
        log_prior_odds = log_ratio(given)
        log_posterior_odds = log_prior_odds + log_likelihood_ratio
    else:
        log_posterior_odds = log_ratio(given)
        log_prior_odds = log_posterior_odds - log_likelihood_ratio
    return {
        "bin": bin,
        "other_bin": other_bin,
        "prior": _summarise_ratio(log_prior_odds, mass),
        "likelihood_ratio": _summarise_ratio(log_likelihood_ratio, mass),
        "posterior": _summarise_ratio(log_posterior_odds, mass),
    }


@np.errstate(over="ignore")
def _summarise_ratio(log_draws: Floats, mass: float) -> Ratio:
    """Give a ratio's median, and its HDI on the log scale. Unlike a mean, both just invert if the bins are swapped."""
    ratio: Ratio = {"kind": "finite", "value": None, "log": None, "hdi": None}

    log_median = np.median(log_draws)
    if np.isnan(log_median):
        ratio["kind"] = "undefined"
    elif log_median == np.inf:
        ratio["kind"] = "infinite"
    if np.isfinite(log_median):
        ratio["log"] = float(log_median)

    median = np.exp(log_median)
    if np.isfinite(median):
        # Without the digits that the logs have blurred, so that 999 to 1 is 999.
        ratio["value"] = float(f"{median:.12g}")

    if len(log_draws) > 1 and np.isfinite(log_draws).all():
        lower, upper = np.exp(hdi(log_draws, mass)).tolist()
        if np.isfinite(upper):
            ratio["hdi"] = {"mass": mass, "lower": lower, "upper": upper}
    return ratio


def _softmax(logs: Floats) -> Floats:
    """Turn each row of log weights into probabilities. Taking off the largest first keeps exp() in range."""
    return normalised(np.exp(logs - logs.max(axis=1, keepdims=True)))
