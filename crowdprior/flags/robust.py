"""A spread that the careless themselves cannot widen much."""

import numpy as np

from crowdprior.shapes import Floats


def robust_sd(values: Floats) -> float:
    """Give the median absolute deviation, scaled to equal the standard deviation of normal values."""
    deviations = abs(values - np.median(values))
    return 1.4826 * float(np.median(deviations))
