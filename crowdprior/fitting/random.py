"""Random draws that NumPy offers only one distribution at a time."""

import numpy as np
from scipy.special import softmax

from crowdprior.shapes import Floats, Ints


def categorical(probabilities: Floats, rng: np.random.Generator) -> Ints:
    """One index along the last axis for each distribution."""
    cumulative = probabilities.cumsum(axis=-1)
    return (cumulative[..., :-1] < rng.random((*cumulative.shape[:-1], 1)) * cumulative[..., -1:]).sum(axis=-1)


def dirichlet(alpha: Floats, rng: np.random.Generator) -> Floats:
    """Along the last axis. In logs, because gammas of a small shape underflow to 0."""
    return softmax(np.log(rng.standard_gamma(alpha + 1)) - rng.standard_exponential(alpha.shape) / alpha, axis=-1)
