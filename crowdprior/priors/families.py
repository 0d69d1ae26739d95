"""The continuous families that can stand in for a prior.

Each maps free numbers, which are 0 at a rough match of the prior's moments, to its named parameters.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from typing import Any

import numpy as np

from crowdprior.extras import extra
from crowdprior.shapes import Floats

Parameters = dict[str, Floats]

# With more degrees of freedom a Student t is a normal.
MOST_DF = 100
ENDS = ("lower", "upper")


@cache
def _special() -> Any:
    """Import SciPy on first use, since nothing else in the client needs it."""
    return extra("scipy.special")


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
    # For a truncated family, the share that its parameters would put beyond the cuts.
    cut_off: Callable[..., float] | None = None
    components: int = 1

    @property
    def starts(self) -> list[tuple[float, ...]]:
        """Give free numbers to search from. Two components begin narrow, and on either side of the mean."""
        if self.components == 1:
            return list(product((-1.0, 0.0, 1.0), repeat=self.free))
        return list(product((-1.0, 1.0), (-1.5, -0.5), [-1.5], (0.5, 1.5), [-1.5]))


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
    return shapes | _ends(moments, shift)


def _student_t(moments: Moments, shift: Floats, spread: Floats, tails: Floats) -> Parameters:
    location, scale = _normal(moments, shift, spread).values()
    return {"df": MOST_DF ** _special().expit(tails), "location": location, "scale": scale}


def _normal_score(x: Floats, mean: Floats, sd: Floats) -> Floats:
    return (x - mean) / sd


def _lognormal_score(x: Floats, meanlog: Floats, sdlog: Floats) -> Floats:
    return (np.log(x.clip(0)) - meanlog) / sdlog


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


def _not_truncated(moments: Moments, lowest: float) -> str:
    return "has no end to be cut off at" if moments.lower <= lowest and np.isinf(moments.upper) else ""


def _ends(moments: Moments, like: Floats) -> Parameters:
    ends = {"lower": moments.lower, "upper": moments.upper}
    return {name: np.full_like(like, end) for name, end in ends.items() if np.isfinite(end)}


def _truncated(family: Family, score: Callable[..., Floats]) -> Family:
    """Cut a family off at the ends that the item has. `score` turns a value into a standard normal's."""

    def parameters(moments: Moments, shift: Floats, spread: Floats) -> Parameters:
        # Any wider it is flat, and its CDF a ratio of rounding errors.
        return family.parameters(moments, shift, np.minimum(spread, 5)) | _ends(moments, shift)

    def cdf(x: Floats, lower: Any = -np.inf, upper: Any = np.inf, **own: Floats) -> Floats:
        scores = score(np.concatenate([[lower, upper], x.clip(lower, upper)]), **own)
        # From the far side, where the digits are.
        below = _special().ndtr(-scores if scores[0] > 0 else scores)
        return (below[2:] - below[0]) / (below[1] - below[0])

    def cut_off(lower: Any = -np.inf, upper: Any = np.inf, **own: Floats) -> float:
        return 1 - np.diff(family.cdf(np.array([lower, upper]), **own))[0]

    return replace(family, parameters=parameters, cdf=cdf, cut_off=cut_off)


def _two(family: Family) -> Family:
    """Mix two of a family. Their parameters end in _1 and _2, and `weight` is the first one's."""

    def parameters(moments: Moments, log_odds: Floats, *free: Floats) -> Parameters:
        own = {1: family.parameters(moments, *free[:2]), 2: family.parameters(moments, *free[2:])}
        named = {f"{name}_{at}": value for at in own for name, value in own[at].items() if name not in ENDS}
        return {"weight": _special().expit(log_odds), **named, **_ends(moments, log_odds)}

    def apart(both: Parameters) -> Iterator[Parameters]:
        for own, other in (("_1", "_2"), ("_2", "_1")):
            yield {name.removesuffix(own): value for name, value in both.items() if not name.endswith(other)}

    def cdf(x: Floats, weight: Floats, **both: Floats) -> Floats:
        first, second = (family.cdf(x, **own) for own in apart(both))
        return weight * first + (1 - weight) * second

    def cut_off(weight: Floats, **both: Floats) -> float:
        return max(family.cut_off(**own) for own in apart(both)) if family.cut_off else 0

    return replace(family, parameters=parameters, cdf=cdf, cut_off=family.cut_off and cut_off, free=5, components=2)


NORMAL = Family(_normal, lambda x, **own: _special().ndtr(_normal_score(x, **own)))
LOGNORMAL = Family(_lognormal, lambda x, **own: _special().ndtr(_lognormal_score(x, **own)), objection=_not_positive)
BETA = Family(_beta, _beta_cdf, objection=_not_bounded)
CUT_NORMAL, CUT_LOGNORMAL = _truncated(NORMAL, _normal_score), _truncated(LOGNORMAL, _lognormal_score)

FAMILIES = {
    "normal": NORMAL,
    "lognormal": LOGNORMAL,
    "gamma": Family(
        _gamma, lambda x, shape, rate, scale: _special().gammainc(shape, x.clip(0) * rate), objection=_not_positive
    ),
    "beta": BETA,
    "student_t": Family(_student_t, lambda x, df, location, scale: _special().stdtr(df, (x - location) / scale), 3),
    "truncated_normal": replace(CUT_NORMAL, objection=lambda moments: _not_truncated(moments, -np.inf)),
    "truncated_lognormal": replace(
        CUT_LOGNORMAL, objection=lambda moments: _not_positive(moments) or _not_truncated(moments, 0)
    ),
    "two_normals": _two(CUT_NORMAL),
    "two_lognormals": _two(CUT_LOGNORMAL),
    "two_betas": _two(BETA),
}
