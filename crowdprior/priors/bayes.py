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
from crowdprior.shapes import Floats, Hdi, ServedBin, Subject, Vector


def weights(**options: Any) -> fields.List:
    """Make a field that takes a number for each bin, none below 0."""
    each = fields.Float(validate=Range(0, limits.MAGNITUDE))
    return fields.List(each, validate=Length(1, limits.BINS_PER_FIT), **options)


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


class Given(Subject):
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
    """Find the posterior from a prior, or backwards the prior that a posterior implies. `query` is a BayesQuery."""
    likelihood, mass = np.array(query["likelihood"]), query["mass"]
    if given.shape[1] != len(likelihood):
        raise BadInput(f"likelihood has {len(likelihood)} numbers, and needs one for each of {given.shape[1]} bins.")
    solved, evidence = (update if forwards else implied_prior)(given, likelihood)
    pair, summary = query.get("odds", [1, 2] if len(likelihood) == 2 else None), distribution(solved, mass)
    return {
        "solved_for": "posterior" if forwards else "prior",
        "probabilities": summary["probabilities"],
        "hdi": summary["hdi"] if served else None,
        "evidence": {"mean": float(evidence.mean()), "hdi": interval(evidence, mass) if served else None},
        "odds": pair and _odds(given, likelihood, pair, forwards, mass),
        "served": served,
    }


@np.errstate(divide="ignore")
def update(prior: Floats, likelihood: Floats) -> tuple[Floats, Floats]:
    """Give the posterior, and the evidence."""
    joint = np.log(prior) + np.log(likelihood)
    if np.isneginf(joint).all(axis=1).any():
        cause = "is 0 for every bin that the prior allows, so the data are impossible and there is no posterior"
        raise BadInput.of_field("likelihood", cause, "Check its order, or allow for noise.")
    return _softmax(joint), (prior * likelihood).sum(axis=1)


@np.errstate(divide="ignore", over="ignore")
def implied_prior(posterior: Floats, likelihood: Floats) -> tuple[Floats, Floats]:
    """Give the prior that this likelihood turns into this posterior, and the evidence."""
    if not likelihood.all():
        cause = f"is 0 for bin {likelihood.argmin() + 1}, so the posterior says nothing of that bin's prior"
        raise BadInput.of_field("likelihood", cause, "Leave that bin out.")
    return _softmax(np.log(posterior) - np.log(likelihood)), 1 / (posterior / likelihood).sum(axis=1)


@np.errstate(divide="ignore", invalid="ignore")
def _odds(given: Floats, likelihood: Floats, pair: list[int], forwards: bool, mass: float) -> Odds:
    if max(pair) > len(likelihood) or pair[0] == pair[1]:
        raise BadInput(f"odds takes two different bins from 1 to {len(likelihood)}.")
    known, factor = (np.log(x[:, pair[0] - 1]) - np.log(x[:, pair[1] - 1]) for x in (given, likelihood[None]))
    logs = (known, factor, known + factor) if forwards else (known - factor, factor, known)
    prior, ratio, posterior = (_ratio(each, mass) for each in logs)
    return {"bin": pair[0], "other_bin": pair[1], "prior": prior, "likelihood_ratio": ratio, "posterior": posterior}


@np.errstate(over="ignore")
def _ratio(logs: Floats, mass: float) -> Ratio:
    """Take the median, and an HDI on the log scale. Unlike a mean, both just invert when the bins change places."""
    value = np.exp(middle := np.median(logs))
    lower, upper = np.exp(hdi(logs, mass)).tolist() if len(logs) > 1 and np.isfinite(logs).all() else (np.nan, np.nan)
    return {
        "kind": "undefined" if np.isnan(middle) else "infinite" if middle == np.inf else "finite",
        # Without the digits that the logs have blurred, so that 999 to 1 is 999.
        "value": float(f"{value:.12g}") if np.isfinite(value) else None,
        "log": float(middle) if np.isfinite(middle) else None,
        "hdi": {"mass": mass, "lower": lower, "upper": upper} if np.isfinite(upper) else None,
    }


def _softmax(logs: Floats) -> Floats:
    return normalised(np.exp(logs - logs.max(axis=1, keepdims=True)))
