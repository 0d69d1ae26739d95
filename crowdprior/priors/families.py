"""The parametric families that can stand in for a prior.

The optimiser does not move a family's parameters directly, since they have limits and units. It moves *free
parameters*: unconstrained numbers, which are all 0 where the family roughly matches the prior's mean and standard
deviation (the method of moments). `shift` moves the distribution, and `spread` widens it on a log scale.
"""

from collections.abc import Callable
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
# Any wider, a truncated family is flat, and its CDF a ratio of rounding errors.
MOST_TRUNCATED_SPREAD = 5
ENDS = ("lower", "upper")


@cache
def _special() -> Any:
    """Import SciPy's special functions on first use, since the light install may lack them."""
    return extra("scipy.special")


@dataclass(frozen=True)
class Moments:
    """A prior's rough mean and standard deviation, and the ends of its range, which may be infinite."""

    mean: float
    sd: float
    lower: float
    upper: float


def _no_objection(moments: Moments) -> str:
    return ""


@dataclass(frozen=True)
class Family:
    """A parametric family of distributions, with what it takes to fit one."""

    # (moments, *free parameters) → the named parameters.
    parameters: Callable[..., Parameters]
    # (x, **named parameters) → the cumulative distribution function at x.
    cdf: Callable[..., Floats]
    free_count: int = 2
    # Why it cannot stand in for this prior, or "" if it can.
    objection: Callable[[Moments], str] = _no_objection
    # For a truncated family: (**named parameters) → the share of the untruncated distribution beyond the ends.
    cut_off: Callable[..., float] | None = None
    # 2 for a mixture.
    components: int = 1

    @property
    def starts(self) -> list[tuple[float, ...]]:
        """List the free parameters from which to start searching."""
        if self.components == 1:
            return list(product((-1.0, 0.0, 1.0), repeat=self.free_count))
        # A mixture's components begin narrow, and on either side of the mean.
        weight_log_odds = (-1.0, 1.0)
        shift_down = (-1.5, -0.5)
        shift_up = (0.5, 1.5)
        narrow = (-1.5,)
        return list(product(weight_log_odds, shift_down, narrow, shift_up, narrow))


def _normal_parameters(moments: Moments, shift: Floats, spread: Floats) -> Parameters:
    return {"mean": moments.mean + moments.sd * shift, "sd": moments.sd * np.exp(spread)}


def _normal_z_score(x: Floats, mean: Floats, sd: Floats) -> Floats:
    return (x - mean) / sd


def _normal_cdf(x: Floats, mean: Floats, sd: Floats) -> Floats:
    return _special().ndtr(_normal_z_score(x, mean, sd))


def _lognormal_parameters(moments: Moments, shift: Floats, spread: Floats) -> Parameters:
    """Start from the method of moments: sdlog² = log(1 + (sd / mean)²), and meanlog = log(mean) − sdlog² / 2."""
    sdlog = np.sqrt(np.log1p((moments.sd / moments.mean) ** 2))
    meanlog = np.log(moments.mean) - sdlog**2 / 2
    return {"meanlog": meanlog + sdlog * shift, "sdlog": sdlog * np.exp(spread)}


def _lognormal_z_score(x: Floats, meanlog: Floats, sdlog: Floats) -> Floats:
    return (np.log(x.clip(min=0)) - meanlog) / sdlog


def _lognormal_cdf(x: Floats, meanlog: Floats, sdlog: Floats) -> Floats:
    return _special().ndtr(_lognormal_z_score(x, meanlog, sdlog))


def _gamma_parameters(moments: Moments, shift: Floats, spread: Floats) -> Parameters:
    """Start from the method of moments: shape = (mean / sd)², and scale = mean / shape."""
    coefficient_of_variation = moments.sd / moments.mean
    shape = np.exp(-spread) / coefficient_of_variation**2
    mean = moments.mean * np.exp(min(coefficient_of_variation, 1) * shift)
    scale = mean / shape
    return {"shape": shape, "rate": 1 / scale, "scale": scale}


def _gamma_cdf(x: Floats, shape: Floats, rate: Floats, scale: Floats) -> Floats:
    # `scale` is 1 / rate. Both are served, since programs differ in which they take.
    return _special().gammainc(shape, x.clip(min=0) * rate)


def _beta_parameters(moments: Moments, shift: Floats, spread: Floats) -> Parameters:
    """Start from the method of moments, on the range rescaled to 0–1: α + β = mean (1 − mean) / sd² − 1."""
    width = moments.upper - moments.lower
    mean = np.clip((moments.mean - moments.lower) / width, 1e-9, 1 - 1e-9)
    variance = (moments.sd / width) ** 2
    matched_concentration = max(mean * (1 - mean) / variance - 1, 0.1)

    concentration = matched_concentration * np.exp(-spread)
    log_odds = _special().logit(mean) + shift
    return {
        "alpha": concentration * _special().expit(log_odds),
        "beta": concentration * _special().expit(-log_odds),
        **_finite_ends(moments, shaped_like=shift),
    }


def _beta_cdf(x: Floats, alpha: Floats, beta: Floats, lower: Floats, upper: Floats) -> Floats:
    rescaled = (x - lower) / (upper - lower)
    return _special().betainc(alpha, beta, rescaled.clip(0, 1))


def _student_t_parameters(moments: Moments, shift: Floats, spread: Floats, tails: Floats) -> Parameters:
    """Place and scale it as a normal. `tails` moves the degrees of freedom between 1 and MOST_DF."""
    normal = _normal_parameters(moments, shift, spread)
    return {"df": MOST_DF ** _special().expit(tails), "location": normal["mean"], "scale": normal["sd"]}


def _student_t_cdf(x: Floats, df: Floats, location: Floats, scale: Floats) -> Floats:
    return _special().stdtr(df, (x - location) / scale)


def _finite_ends(moments: Moments, shaped_like: Floats) -> Parameters:
    """Give the ends of the range as the parameters `lower` and `upper`, leaving out an open end."""
    ends = {"lower": moments.lower, "upper": moments.upper}
    return {name: np.full_like(shaped_like, end) for name, end in ends.items() if np.isfinite(end)}


def _needs_positive_range(moments: Moments) -> str:
    if np.isinf(moments.lower):
        return "has no negative values, and the lowest bin is open; lowest closes it"
    if moments.lower < 0:
        return "has no negative values, and the bins do"
    return ""


def _needs_two_ends(moments: Moments) -> str:
    if np.isinf(moments.upper - moments.lower):
        return "has two ends, and a bin is open; lowest and highest close it"
    return ""


def _needs_an_end(moments: Moments, support_starts_at: float = -np.inf) -> str:
    """Object to truncating a family where the item's range would cut nothing off it."""
    if moments.lower <= support_starts_at and np.isinf(moments.upper):
        return "has no end to be cut off at"
    return ""


def _needs_positive_range_with_an_end(moments: Moments) -> str:
    return _needs_positive_range(moments) or _needs_an_end(moments, support_starts_at=0)


def _truncated(family: Family, z_score: Callable[..., Floats]) -> Family:
    """Truncate a normal or lognormal family to the item's range.

    If F is the family's CDF, the truncated one is (F(x) − F(lower)) / (F(upper) − F(lower)). `z_score` turns a value
    into a standard normal's, so that F(x) = Φ(z_score(x)).
    """

    def parameters(moments: Moments, shift: Floats, spread: Floats) -> Parameters:
        untruncated = family.parameters(moments, shift, np.minimum(spread, MOST_TRUNCATED_SPREAD))
        return untruncated | _finite_ends(moments, shaped_like=shift)

    def cdf(x: Floats, lower: Any = -np.inf, upper: Any = np.inf, **untruncated: Floats) -> Floats:
        ends_then_x = np.concatenate([[lower, upper], x.clip(lower, upper)])
        z = z_score(ends_then_x, **untruncated)
        # Far in the upper tail Φ rounds to 1. Its mirror image keeps the digits, and gives the same ratio.
        if z[0] > 0:
            z = -z
        phi = _special().ndtr(z)
        phi_lower = phi[0]
        phi_upper = phi[1]
        phi_x = phi[2:]
        return (phi_x - phi_lower) / (phi_upper - phi_lower)

    def cut_off(lower: Any = -np.inf, upper: Any = np.inf, **untruncated: Floats) -> float:
        below_lower, below_upper = family.cdf(np.array([lower, upper]), **untruncated)
        return 1 - (below_upper - below_lower)

    return replace(family, parameters=parameters, cdf=cdf, cut_off=cut_off)


def _mixture_of_two(family: Family) -> Family:
    """Mix two members of a family: F(x) = weight · F₁(x) + (1 − weight) · F₂(x).

    The components' parameters end in _1 and _2, apart from the ends of the range, which they share.
    """

    def parameters(
        moments: Moments, weight_log_odds: Floats, shift_1: Floats, spread_1: Floats, shift_2: Floats, spread_2: Floats
    ) -> Parameters:
        first = family.parameters(moments, shift_1, spread_1)
        second = family.parameters(moments, shift_2, spread_2)
        return {
            "weight": _special().expit(weight_log_odds),
            **_with_suffix(first, "_1"),
            **_with_suffix(second, "_2"),
            **_finite_ends(moments, shaped_like=weight_log_odds),
        }

    def cdf(x: Floats, weight: Floats, **both: Floats) -> Floats:
        first = family.cdf(x, **_component(both, "_1"))
        second = family.cdf(x, **_component(both, "_2"))
        return weight * first + (1 - weight) * second

    def cut_off(weight: Floats, **both: Floats) -> float:
        assert family.cut_off
        first = family.cut_off(**_component(both, "_1"))
        second = family.cut_off(**_component(both, "_2"))
        return max(first, second)

    return Family(
        parameters,
        cdf,
        free_count=5,
        objection=family.objection,
        cut_off=cut_off if family.cut_off else None,
        components=2,
    )


def _with_suffix(component: Parameters, suffix: str) -> Parameters:
    """Name a component's parameters as its mixture does, leaving out the shared ends."""
    return {name + suffix: value for name, value in component.items() if name not in ENDS}


def _component(mixture: Parameters, suffix: str) -> Parameters:
    """Take one component's parameters out of a mixture's, with the shared ends."""
    return {
        name.removesuffix(suffix): value for name, value in mixture.items() if name.endswith(suffix) or name in ENDS
    }


NORMAL = Family(_normal_parameters, _normal_cdf)
LOGNORMAL = Family(_lognormal_parameters, _lognormal_cdf, objection=_needs_positive_range)
BETA = Family(_beta_parameters, _beta_cdf, objection=_needs_two_ends)
TRUNCATED_NORMAL = _truncated(NORMAL, _normal_z_score)
TRUNCATED_LOGNORMAL = _truncated(LOGNORMAL, _lognormal_z_score)

FAMILIES = {
    "normal": NORMAL,
    "lognormal": LOGNORMAL,
    "gamma": Family(_gamma_parameters, _gamma_cdf, objection=_needs_positive_range),
    "beta": BETA,
    "student_t": Family(_student_t_parameters, _student_t_cdf, free_count=3),
    # With no end to cut at, these two would only repeat the plain families. Their mixtures need no end.
    "truncated_normal": replace(TRUNCATED_NORMAL, objection=_needs_an_end),
    "truncated_lognormal": replace(TRUNCATED_LOGNORMAL, objection=_needs_positive_range_with_an_end),
    "two_normals": _mixture_of_two(TRUNCATED_NORMAL),
    "two_lognormals": _mixture_of_two(TRUNCATED_LOGNORMAL),
    "two_betas": _mixture_of_two(BETA),
}
