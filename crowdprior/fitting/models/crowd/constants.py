"""Every constant of the model. docs/models.md says why each has its value."""

import numpy as np

# The Gaussian processes over the bins. Each kernel has its prior's typical variance, and what it allows for.
KERNELS = {
    "broad": (0.5, "swells over half the scale"),
    "medium": (0.2, "bumps over a sixth of the scale"),
    "narrow": (0.01, "bumps over a few bins"),
    "single": (0.003, "single bins that stand out"),
    "ends": (0.1, "spikes at the two ends"),
    "categories": (0.2, "differences between categories"),
}
# Of the first three kernels, as shares of the bins, and in bins the least that any of them has.
LENGTH_SCALES = (1 / 2, 1 / 6, 1 / 18)
SHORTEST_LENGTH_SCALE = 0.7
# Of the lognormal prior on the kernels' total variance.
PRIOR_LOG_SD = 1.5

# Shrinkage of covariances. The structured form counts for this many items, against what the items themselves show.
PRIOR_DEGREES_OF_FREEDOM = 6
# The share of that form of the sampling covariance that is white noise.
NUGGET = 1 / 3

# The Dirichlet prior that keeps every bin above 0, in participants. One guess says less than a whole belief.
PSEUDO_COUNT = {"beliefs": 0.1, "best_guesses": 2.0}
# Added to each end bin of guesses on an ordered scale, since the next guess may be more extreme than any so far.
END_PSEUDO_COUNT = 0.25
# Of an item's effective number of guesses, how many the smoother may move.
MOST_SMOOTHED_GUESSES = 15

# The standard deviation of the smoother's bias, as a multiple of how far it moved the average.
BIAS_SD = 1.3
# Participants' expected values that are more skewed than this have outliers.
OUTLIER_SKEWNESS = 2
# For privacy. An item's draws are joint with other items' in one principal component for every so many participants,
PARTICIPANTS_PER_COMPONENT = 3
# and not at all through a participant who has over this share of the expected value's variance, or of a bin's while
# giving that bin so many times what the others do.
MOST_LEVERAGE = 0.9
LONE_RATIO = 15

# The Dirichlet prior of the strategies: one answer in five is expected to be careless.
STRATEGY_PRIOR = {"peak": 2.0, "proportion": 2.0, "random": 1.0}
# The exponent in Luce's choice rule for a soft peak, at which ratings of 99 and 100 are nearly a tie.
PEAK_EXPONENT = 8
# The effective sample size that indirect answers tend to, so that a strategy that is wrong cannot take over.
INDIRECT_SAMPLE_SIZE = 10
# And that of an item with only comparisons.
COMPARISONS_SAMPLE_SIZE = 5

# For the checks: how far a new participant strays from one who took part, as a share of the gap between two others.
JITTER = 0.3

# Bounds on the work.
EM_STEPS = 10
RAKING_ROUNDS = 2
# Stan's rows are pooled where their terms agree within this ratio, and its answers on a grid with this many steps.
POOLING_RATIO = 1.5
POOLING_STEPS = 12
# Indirect answers are matched with at most this many direct ones.
MATCHED_BELIEFS = 200
# An item's prior keeps at most this many distinct values, and cuts quantiles' curves at this many places.
VALUES_PER_ITEM = 300
CUTS_PER_ITEM = 40
TINY = float(np.finfo("f4").tiny)
