"""The split of an item's variance in studies of a simulated crowd, beside the whole population's."""

import numpy as np

from crowdprior.bins import Bin
from crowdprior.fitting.checks.disagreement import split_variance
from crowdprior.study.direct import direct_answers
from crowdprior.study.scale import Scale
from crowdprior.study.study import Item
from crowdprior.study.tasks import Sliders
from harness.crowds import CROWDS

BINS = 12


def splits_and_truth(crowd, participants, studies, rng):
    population = CROWDS[crowd](1, BINS, rng)[:, 0]
    middles = np.arange(BINS) + 0.5
    means = population @ middles
    own = np.mean(population @ middles**2 - means**2) + 1 / 12
    truth = {"own": own, "disagreement": means.var(), "share": means.var() / (own + means.var())}

    scale = Scale(tuple(Bin.between(k, k + 1) for k in range(BINS)))
    splits = []
    for _ in range(studies):
        item = Item.of("item", scale, Sliders(np.arange(participants), rng.choice(population, participants)))
        splits.append(split_variance(item, direct_answers(item)))
    return splits, truth
