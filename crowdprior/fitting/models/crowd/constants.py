"""Every constant of the model. docs/models.md says why each has its value."""

import numpy as np

# The kernels over the bins, each with its typical variance and what it allows for.
KERNELS = {
    "broad": (0.5, "swells over half the scale"),
    "medium": (0.2, "bumps over a sixth of the scale"),
    "narrow": (0.01, "bumps over a few bins"),
    "single": (0.003, "single bins that stand out"),
    "ends": (0.1, "spikes at the two ends"),
    "categories": (0.2, "differences between categories"),
}
LENGTH_SCALES = (1 / 2, 1 / 6, 1 / 18)
PRIOR_LOG_SCALE = 1.5
# The most observations that the cosines count for, at each level. They are not quite independent.
MOST_OBSERVATIONS = 60
# How many items a covariance's smooth form counts for, against what the items themselves show.
PRIOR_ITEMS = 6
# An item's prior participant, who is flat over the bins: their weight, and the share of noise that has no pattern.
# One guess says less than a whole belief, so guesses lean on both more.
PRIOR_WEIGHT = {"beliefs": 0.1, "best_guesses": 2.0}
WHITE_NOISE = {"beliefs": 1 / 3, "best_guesses": 0.5}
# The most guesses that borrowing may move. Counts have spikes, which a normal prior would wear down.
BORROWED_GUESSES = 15
# Guesses added to each end bin of an ordered scale.
EXTREME_GUESSES = 0.25
# Pairs of answers, with no habit in them, that are added when habits are estimated.
PRIOR_PAIRS = 20

# The Dirichlet prior of the strategies: one answer in five is expected to be careless.
STRATEGIES = {"peak": 2.0, "proportion": 2.0, "random": 1.0}
# A soft peak, so that ratings of 99 and 100 are nearly a tie.
PEAK_POWER = 8
# The most participants that indirect answers count for together, so that a link that is wrong cannot take over.
INDIRECT_WEIGHT = 10
# The most guesses that comparisons alone count for.
INFERRED_GUESSES = 4

# Bounds on the work, which leave the model as it is.
STAN_ROWS, STAN_ANSWERS, LINKED_BELIEFS = 200, 100, 200
VALUES_PER_ITEM, QUANTILE_SPANS = 300, 30
EM_STEPS = 10
TINY = float(np.finfo("f4").tiny)
