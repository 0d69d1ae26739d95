"""Bayes' rule, draw by draw. Distributions are (draw, bin), and a literal one is a single draw.

Everything is worked in logs, since a small prior times a small likelihood would round to an impossibility.
"""

from typing import Any

import numpy as np

from crowdprior.dataset.study import Floats
from crowdprior.errors import BadInput, Fault
from crowdprior.priors.summaries import hdi


def log(values: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        return np.log(values)


def update(prior: Floats, likelihood: Floats) -> tuple[Floats, Floats]:
    """The posterior, and the evidence."""
    joint = log(prior) + log(likelihood)
    if np.isneginf(joint).all(axis=1).any():
        cause = "is 0 for every bin that the prior allows, so the data are impossible and there is no posterior"
        raise BadInput(f"likelihood {cause}. Check its order, or allow for noise.", [Fault(cause, column="likelihood")])
    return _normalised(joint), (prior * likelihood).sum(axis=1)


def implied_prior(posterior: Floats, likelihood: Floats) -> tuple[Floats, Floats]:
    """The prior that this likelihood turns into this posterior, and the evidence."""
    if not likelihood.all():
        cause = f"is 0 for bin {likelihood.argmin() + 1}, so the posterior says nothing of that bin's prior"
        raise BadInput(f"likelihood {cause}. Leave that bin out.", [Fault(cause, column="likelihood")])
    prior = _normalised(log(posterior) - log(likelihood))
    with np.errstate(over="ignore"):
        return prior, 1 / (posterior / likelihood).sum(axis=1)


def log_ratio(values: Floats, bin: int, other_bin: int) -> Floats:
    """Infinite against a 0, and NaN between two."""
    with np.errstate(invalid="ignore"):
        return log(values[:, bin]) - log(values[:, other_bin])


def odds(log_odds: Floats, mass: float) -> dict[str, Any]:
    """The median, and an HDI on the log scale. Unlike a mean, both just invert when the bins change places."""
    middle = np.median(log_odds)
    with np.errstate(over="ignore"):
        value = np.exp(middle)
        varies = len(log_odds) > 1 and np.isfinite(log_odds).all()
        lower, upper = np.exp(hdi(log_odds, mass)) if varies else (np.nan, np.nan)
    return {
        "kind": "undefined" if np.isnan(middle) else "infinite" if middle == np.inf else "finite",
        # Without the digits that the logs have blurred, so that 999 to 1 is 999.
        "value": float(f"{value:.12g}") if np.isfinite(value) else None,
        "log": float(middle) if np.isfinite(middle) else None,
        "hdi": {"mass": mass, "lower": lower, "upper": upper} if np.isfinite(upper) else None,
    }


def _normalised(logs: Floats) -> Floats:
    weights = np.exp(logs - logs.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)
