"""The continuous families that can stand in for a prior.

Each maps free numbers, which are 0 at a rough match of the prior's moments, to its named parameters.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

# Loads scipy.special on first use, not when the API starts.
import scipy

from crowdprior.dataset.study import Floats

Parameters = dict[str, Floats]

# With more degrees of freedom a Student t is a normal.
MOST_DF = 100


@dataclass(frozen=True)
class Sketch:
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
    objection: Callable[[Sketch], str] = lambda sketch: ""


def _normal(sketch: Sketch, shift: Floats, spread: Floats) -> Parameters:
    return {"mean": sketch.mean + sketch.sd * shift, "sd": sketch.sd * np.exp(spread)}


def _lognormal(sketch: Sketch, shift: Floats, spread: Floats) -> Parameters:
    sdlog = np.sqrt(np.log1p((sketch.sd / sketch.mean) ** 2))
    return {"meanlog": np.log(sketch.mean) - sdlog**2 / 2 + sdlog * shift, "sdlog": sdlog * np.exp(spread)}


def _gamma(sketch: Sketch, shift: Floats, spread: Floats) -> Parameters:
    variation = sketch.sd / sketch.mean
    shape = np.exp(-spread) / variation**2
    scale = sketch.mean * np.exp(min(variation, 1) * shift) / shape
    return {"shape": shape, "rate": 1 / scale, "scale": scale}


def _beta(sketch: Sketch, shift: Floats, spread: Floats) -> Parameters:
    width = sketch.upper - sketch.lower
    mean = np.clip((sketch.mean - sketch.lower) / width, 1e-9, 1 - 1e-9)
    size = max(mean * (1 - mean) / (sketch.sd / width) ** 2 - 1, 0.1) * np.exp(-spread)
    log_odds = scipy.special.logit(mean) + shift
    shapes = {"alpha": size * scipy.special.expit(log_odds), "beta": size * scipy.special.expit(-log_odds)}
    return shapes | {"lower": np.full_like(shift, sketch.lower), "upper": np.full_like(shift, sketch.upper)}


def _student_t(sketch: Sketch, shift: Floats, spread: Floats, tails: Floats) -> Parameters:
    location, scale = _normal(sketch, shift, spread).values()
    return {"df": MOST_DF ** scipy.special.expit(tails), "location": location, "scale": scale}


def _lognormal_cdf(x: Floats, meanlog: Floats, sdlog: Floats) -> Floats:
    return scipy.special.ndtr((np.log(x.clip(0)) - meanlog) / sdlog)


def _beta_cdf(x: Floats, alpha: Floats, beta: Floats, lower: Floats, upper: Floats) -> Floats:
    return scipy.special.betainc(alpha, beta, ((x - lower) / (upper - lower)).clip(0, 1))


def _not_positive(sketch: Sketch) -> str:
    if np.isinf(sketch.lower):
        return "has no negative values, and the lowest bin is open; lowest closes it"
    return "has no negative values, and the bins do" if sketch.lower < 0 else ""


def _not_bounded(sketch: Sketch) -> str:
    return (
        "has two ends, and a bin is open; lowest and highest close it" if np.isinf(sketch.upper - sketch.lower) else ""
    )


FAMILIES = {
    "normal": Family(_normal, lambda x, mean, sd: scipy.special.ndtr((x - mean) / sd)),
    "lognormal": Family(_lognormal, _lognormal_cdf, objection=_not_positive),
    "gamma": Family(
        _gamma, lambda x, shape, rate, scale: scipy.special.gammainc(shape, x.clip(0) * rate), objection=_not_positive
    ),
    "beta": Family(_beta, _beta_cdf, objection=_not_bounded),
    "student_t": Family(_student_t, lambda x, df, location, scale: scipy.special.stdtr(df, (x - location) / scale), 3),
}
