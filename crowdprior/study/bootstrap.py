"""Plain averages of the answers, with 95% intervals from resampling."""

from functools import lru_cache

import numpy as np
import scipy

from crowdprior.shapes import Average, Floats, Ints

RESAMPLES = 1000
# Past this many participants the bootstrap has become the normal curve that it tends to.
MOST_RESAMPLED = 5000


def bootstrap_mean(shares: Floats) -> Average:
    """Average (participant, bin), resampling the participants."""
    mean = shares.mean(axis=0)
    if len(shares) <= MOST_RESAMPLED:
        lower, upper = np.quantile(_resampling_weights(len(shares)) @ shares, [0.025, 0.975], axis=0)
    else:
        reach = 1.96 * shares.std(axis=0) / np.sqrt(len(shares))
        lower, upper = (mean - reach).clip(0), (mean + reach).clip(max=1)
    return {"probabilities": mean.tolist(), "lower": lower.tolist(), "upper": upper.tolist()}


def bootstrap_share(shares: Floats, counts: Ints) -> Average:
    """Resample shares of yes-or-no answers, for which the bootstrap is exactly binomial."""
    lower, upper = (np.ceil(scipy.special.bdtrik(level, counts, shares)) / counts for level in (0.025, 0.975))
    lower, upper = np.where((shares == 0) | (shares == 1), shares, [lower, upper])
    return {"probabilities": shares.tolist(), "lower": lower.tolist(), "upper": upper.tolist()}


@lru_cache(maxsize=2)
def _resampling_weights(size: int) -> Floats:
    # Its own seed, so that the baseline is the same beside every fit of a study.
    picks = np.random.default_rng(size).integers(size, size=(RESAMPLES, size)) + size * np.arange(RESAMPLES)[:, None]
    return np.bincount(picks.ravel(), minlength=picks.size).reshape(picks.shape) / size
