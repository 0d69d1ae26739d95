"""Student's t distribution, worked out here since the light install has no SciPy.

The angle arctan(t / √df) has a finite range, and a density in proportion to cos(angle)^(df − 1).
"""

import math
from functools import lru_cache
from statistics import NormalDist

import numpy as np

from crowdprior.shapes import Floats


def student_bound(df: float, mass: float) -> float:
    """Find the critical value: the distribution has this mass between −t and t."""
    angles, mass_within = _mass_by_angle(df)
    return float(df**0.5 * np.tan(np.interp(mass, mass_within, angles)))


def student_factor(df: float) -> float:
    """Give how much wider Student's 95% interval is than the normal distribution's."""
    return student_bound(df, 0.95) / NormalDist().inv_cdf(0.975)


def student_cdf(df: float, t: float) -> float:
    """Give the mass below t."""
    angles, mass_within = _mass_by_angle(df)
    between = np.interp(np.arctan(abs(t) / df**0.5), angles, mass_within)
    return float(0.5 + np.sign(t) * between / 2)


def student_power(df: float, noncentrality: float, mass: float) -> float:
    """Give the power of the two-sided t test at the level 1 − mass, where the effect is so many standard errors.

    The statistic is (Z + noncentrality) / S, with Z normal and df · S² chi-squared. This averages over log S.
    """
    spread = 6 / df**0.5
    log_s = np.linspace(-max(spread, 12 / df), min(spread, 2), 401)
    s = np.exp(log_s)
    density = np.exp(df * (log_s - (s**2 - 1) / 2))
    bound = student_bound(df, mass) * s
    rejected = _normal_cdf(noncentrality - bound) + _normal_cdf(-noncentrality - bound)
    return float(np.average(rejected, weights=density))


def _normal_cdf(values: Floats) -> Floats:
    return np.array([math.erfc(value) for value in (-values / 2**0.5).tolist()]) / 2


@lru_cache(maxsize=64)
def _mass_by_angle(df: float) -> tuple[Floats, Floats]:
    """Give rising angles and the mass within ± each, by the midpoint rule. `df` is at least 1."""
    # With many degrees of freedom, next to no mass lies beyond 10 / √df.
    angles = np.linspace(0, min(np.pi / 2, 10 / df**0.5), 2001)
    midpoints = (angles[:-1] + angles[1:]) / 2
    cumulative = np.append(0, (np.cos(midpoints) ** (df - 1)).cumsum())
    return angles, cumulative / cumulative[-1]
