"""Student's t distribution, worked out here since the light install has no SciPy.

The angle arctan(t / √df) has a finite range, and a density in proportion to cos(angle)^(df − 1).
"""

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


@lru_cache(maxsize=64)
def _mass_by_angle(df: float) -> tuple[Floats, Floats]:
    """Give rising angles and the mass within ± each, by the midpoint rule. `df` is at least 1."""
    # With many degrees of freedom, next to no mass lies beyond 10 / √df.
    angles = np.linspace(0, min(np.pi / 2, 10 / df**0.5), 2001)
    midpoints = (angles[:-1] + angles[1:]) / 2
    cumulative = np.append(0, (np.cos(midpoints) ** (df - 1)).cumsum())
    return angles, cumulative / cumulative[-1]
