"""The continuous families that can stand in for a prior.

Each maps free numbers, which are 0 at a rough match of the prior's moments, to its named parameters.
"""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np

from crowdprior.shapes import Floats

Parameters = dict[str, Floats]

# With more degrees of freedom a Student t is a normal.
MOST_DF = 100


def _special() -> Any:
    """Import SciPy on first use, since nothing else in the client needs it."""
    return import_module("scipy.special")


@dataclass(frozen=True)
class Moments:
    """A prior's rough moments, and its ends."""

    mean: float
    sd: float
    lower: float
    upper: float


@dataclass(frozen=True)
class Family:
    parameters: Callable[..., Parameters]
    cdf: Callable[..., Floats]
    free: int = 2
    # Why it cannot stand in for this prior, or nothing.
    objection: Callable[[Moments], str] = lambda moments: ""


def _normal(moments: Moments, shift: Floats, spread: Floats) -> Parameters:
    return {"mean": moments.mean + moments.sd * shift, "sd": moments.sd * np.exp(spread)}


def _lognormal(moments: Moments, shift: Floats, spread: Floats) -> Parameters:
    sdlog = np.sqrt(np.log1p((moments.sd / moments.mean) ** 2))
    return {"meanlog": np.log(moments.mean) - sdlog**2 / 2 + sdlog * shift, "sdlog": sdlog * np.exp(spread)}


def _gamma(moments: Moments, shift: Floats, spread: Floats) -> Parameters:
    variation = moments.sd / moments.mean
    shape = np.exp(-spread) / variation**2
    scale = moments.mean * np.exp(min(variation, 1) * shift) / shape
    return {"shape": shape, "rate": 1 / scale, "scale": scale}


def _beta(moments: Moments, shift: Floats, spread: Floats) -> Parameters:
    width = moments.upper - moments.lower
    mean = np.clip((moments.mean - moments.lower) / width, 1e-9, 1 - 1e-9)
    size = max(mean * (1 - mean) / (moments.sd / width) ** 2 - 1, 0.1) * np.exp(-spread)
    log_odds = _special().logit(mean) + shift
    shapes = {"alpha": size * _special().expit(log_odds), "beta": size * _special().expit(-log_odds)}
    return shapes | {"lower": np.full_like(shift, moments.lower), "upper": np.full_like(shift, moments.upper)}


def _student_t(moments: Moments, shift: Floats, spread: Floats, tails: Floats) -> Parameters:
    location, scale = _normal(moments, shift, spread).values()
    return {"df": MOST_DF ** _special().expit(tails), "location": location, "scale": scale}


def _lognormal_cdf(x: Floats, meanlog: Floats, sdlog: Floats) -> Floats:
    return _special().ndtr((np.log(x.clip(0)) - meanlog) / sdlog)


def _beta_cdf(x: Floats, alpha: Floats, beta: Floats, lower: Floats, upper: Floats) -> Floats:
    return _special().betainc(alpha, beta, ((x - lower) / (upper - lower)).clip(0, 1))


def _not_positive(moments: Moments) -> str:
    if np.isinf(moments.lower):
        return "has no negative values, and the lowest bin is open; lowest closes it"
    return "has no negative values, and the bins do" if moments.lower < 0 else ""


def _not_bounded(moments: Moments) -> str:
    return (
        "has two ends, and a bin is open; lowest and highest close it"
        if np.isinf(moments.upper - moments.lower)
        else ""
    )


FAMILIES = {
    "normal": Family(_normal, lambda x, mean, sd: _special().ndtr((x - mean) / sd)),
    "lognormal": Family(_lognormal, _lognormal_cdf, objection=_not_positive),
    "gamma": Family(
        _gamma, lambda x, shape, rate, scale: _special().gammainc(shape, x.clip(0) * rate), objection=_not_positive
    ),
    "beta": Family(_beta, _beta_cdf, objection=_not_bounded),
    "student_t": Family(_student_t, lambda x, df, location, scale: _special().stdtr(df, (x - location) / scale), 3),
}
