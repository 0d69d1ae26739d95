"""Plain averages of the answers, with 95% intervals from resampling."""

from functools import lru_cache

import numpy as np
import scipy

from crowdprior.shapes import Average, Floats, Ints

RESAMPLES = 1000
# Past this many participants the bootstrap has become the normal curve that it tends to.
MOST_RESAMPLED = 5000


def bootstrap_mean(shares: Floats) -> Average:
    """Average (participant, bin), with a percentile bootstrap interval from resampling the participants."""
    mean = shares.mean(axis=0)
    if len(shares) <= MOST_RESAMPLED:
        resampled_means = _resampling_weights(len(shares)) @ shares  # (resample, bin)
        lower, upper = np.quantile(resampled_means, [0.025, 0.975], axis=0)
    else:
        margin = 1.96 * shares.std(axis=0) / np.sqrt(len(shares))
        lower = (mean - margin).clip(min=0)
        upper = (mean + margin).clip(max=1)
    return {"probabilities": mean.tolist(), "lower": lower.tolist(), "upper": upper.tolist()}


def bootstrap_share(shares: Floats, counts: Ints) -> Average:
    """Give intervals for shares of `counts` yes-or-no answers, for which the bootstrap is exactly binomial."""
    lower = _binomial_quantile(0.025, shares, counts)
    upper = _binomial_quantile(0.975, shares, counts)
    return {"probabilities": shares.tolist(), "lower": lower.tolist(), "upper": upper.tolist()}


def _binomial_quantile(level: float, shares: Floats, counts: Ints) -> Floats:
    """Give a quantile of Binomial(count, share) / count."""
    # bdtrik inverts the binomial CDF, as if the number of successes were continuous.
    successes = np.ceil(scipy.special.bdtrik(level, counts, shares))
    is_unanimous = (shares == 0) | (shares == 1)
    return np.where(is_unanimous, shares, successes / counts)


@lru_cache(maxsize=2)
def _resampling_weights(size: int) -> Floats:
    """Give each participant's share of each resample, as (resample, participant)."""
    # Its own seed, so that the baseline is the same beside every fit of a study.
    rng = np.random.default_rng(size)
    picks = rng.integers(size, size=(RESAMPLES, size))
    # Each resample gets its own range of numbers, so that one call counts them all.
    picks += size * np.arange(RESAMPLES)[:, None]
    times_picked = np.bincount(picks.ravel(), minlength=picks.size).reshape(picks.shape)
    return times_picked / size
