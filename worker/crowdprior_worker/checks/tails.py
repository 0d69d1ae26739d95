"""Posterior predictive p-values."""

import numpy as np

from crowdprior.dataset.study import Floats

# Sums that are equal but for rounding must count as ties.
TIE = 1e-9


def upper_tail(real: Floats, replicates: Floats, tie: float = TIE) -> Floats:
    """The share of replicates that are at least as large. The real value counts as one of them, so this is never 0."""
    return (1 + (replicates >= real - tie).sum(axis=0)) / (1 + len(replicates))


def smaller_tail(real: Floats, replicates: Floats, tie: float = TIE) -> Floats:
    return np.minimum(upper_tail(real, replicates, tie), upper_tail(-real, -replicates, tie))
