"""A logistic normal that stands for an item's draws, so that another model can go on learning Q.

    Q = softmax(location + scale @ z), with z standard normal

It is fitted by the method of moments, to the means and covariances of the probabilities. The usual fit, to their
logarithms, follows how small an empty bin gets, and then puts far too much on that bin.

Only the draws go into it, so it shows nothing of the participants that they do not.
"""

from typing import NamedTuple

import numpy as np

from crowdprior.priors.summaries import normalised
from crowdprior.shapes import Floats

# The location of a bin that no draw gives anything. Its probability is then about 1e-22, whose logarithm is finite.
EMPTY_LOCATION = -50.0
ROUNDS = 6
RAKING_STEPS = 5
# Added to each logit's variance, so that the covariance has a Cholesky factor.
JITTER = 1e-8
# Of the mean of two bins' product, over the product of their means. It is 0 for bins that never have mass together.
LEAST_PRODUCT = 0.01
# Probabilities that differ by less than this count as equal.
NEGLIGIBLE = 1e-6


class LogisticNormal(NamedTuple):
    # (bin)
    location: Floats
    # (bin, bin), the Cholesky factor of the logits' covariance.
    scale: Floats
    # How far it is from the draws. See `misfit`.
    misfit: float


def fit_logistic_normal(draws: Floats, ordered: bool) -> LogisticNormal:
    """Fit (draw, bin). The same draws always give the same numbers."""
    has_mass = draws.max(axis=0) > 0
    fitted = _matched(draws[:, has_mass], ordered)
    location = np.full(len(has_mass), EMPTY_LOCATION)
    location[has_mass] = fitted.location
    scale = np.eye(len(has_mass))
    scale[np.ix_(has_mass, has_mass)] = fitted.scale
    return LogisticNormal(location, scale, fitted.misfit)


def misfit(draws: Floats, simulated: Floats, ordered: bool) -> float:
    """Give the Wasserstein distance between two equally large sets of draws, in standard deviations of the first.

    That is the mean gap between their quantiles. It is taken for each of `_quantities`, and the largest is given.
    """
    ours = np.sort(_quantities(draws, ordered), axis=0)
    theirs = np.sort(_quantities(simulated, ordered), axis=0)
    gaps = abs(ours - theirs).mean(axis=0)
    return float((gaps / ours.std(axis=0).clip(min=NEGLIGIBLE)).max())


def _quantities(draws: Floats, ordered: bool) -> Floats:
    """Give each bin's probability and, if bins have an order, the probability above each and the expected bin."""
    if not ordered:
        return draws
    above = 1 - draws.cumsum(axis=1)
    return np.column_stack([draws, above, above.sum(axis=1)])


def _matched(draws: Floats, ordered: bool) -> LogisticNormal:
    """Begin with the lognormal that has the draws' moments, and correct it for the softmax's dividing by the sum."""
    means = draws.mean(axis=0)
    target = _lognormal_covariance(draws)
    rng = np.random.default_rng(0)
    for_fitting = _balanced_normals(len(means), rng)
    # Other normals than it was fitted with, so that the misfit does not flatter it.
    for_judging = rng.standard_normal(draws.shape)

    candidates = []
    covariance = target
    for _ in range(ROUNDS):
        scale = _cholesky_factor(covariance)
        factors = np.exp(for_fitting @ scale.T)
        weights = _raked(factors, means)
        simulated = normalised(weights * np.exp(for_judging @ scale.T))
        candidates.append(LogisticNormal(np.log(weights), scale, misfit(draws, simulated, ordered)))
        shortfall = target - _lognormal_covariance(normalised(weights * factors))
        covariance = scale @ scale.T + shortfall
    # With very long tails the corrections overshoot, so the last is not always the best.
    return min(candidates, key=lambda candidate: candidate.misfit)


def _lognormal_covariance(draws: Floats) -> Floats:
    """Give the covariance of the logarithms of a lognormal with these moments: log(E[xy] / (E[x] E[y]))."""
    relative = draws / draws.mean(axis=0)
    products = relative.T @ relative / len(relative)
    return np.log(products.clip(min=LEAST_PRODUCT))


def _cholesky_factor(covariance: Floats) -> Floats:
    """Factor a near covariance matrix, leaving out the negative eigenvalues of its correlations."""
    sd = np.sqrt(np.diag(covariance).clip(min=JITTER))
    variances = np.outer(sd, sd)
    values, vectors = np.linalg.eigh(covariance / variances)
    correlations = (vectors * values.clip(min=0)) @ vectors.T
    return np.linalg.cholesky(correlations * variances + JITTER * np.eye(len(sd)))


def _raked(factors: Floats, means: Floats) -> Floats:
    """Find a weight for each bin with which these (draw, bin) factors, normalised, have these means."""
    weights = means / factors.mean(axis=0)
    for _ in range(RAKING_STEPS):
        weights = weights * means / normalised(weights * factors).mean(axis=0)
    return normalised(weights)


def _balanced_normals(bins: int, rng: np.random.Generator, pairs: int = 1000) -> Floats:
    """Give (draw, bin) normals whose mean is exactly 0 and whose covariance is exactly the identity."""
    half = rng.standard_normal((pairs, bins))
    root = np.linalg.cholesky(half.T @ half / pairs)
    whitened = half @ np.linalg.inv(root).T
    return np.vstack([whitened, -whitened])
