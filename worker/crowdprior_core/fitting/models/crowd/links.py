"""From a belief to a number or a choice, by one of three strategies whose shares are learned."""

import numpy as np

from crowdprior.priors.summaries import normalised
from crowdprior.shapes import Floats, Ints
from crowdprior_core.study.study import Item
from crowdprior_core.study.tasks import Comparisons, Numbers
from crowdprior_core.study.tasks.comparison import nearer

STRATEGIES = ("peak", "proportion", "random")
# Dirichlet: beforehand, one answer in five is expected to be careless.
STRATEGY_PRIOR = np.array([2.0, 2.0, 1.0])
# A soft peak, so that ratings of 99 and 100 are nearly a tie.
PEAK_POWER = 8


def peaks(beliefs: Floats) -> Floats:
    return normalised(beliefs**PEAK_POWER)


def naming_chances(beliefs: Floats) -> Floats:
    """(..., bin, strategy): the chance of naming each bin."""
    return np.stack([peaks(beliefs), beliefs, np.full_like(beliefs, 1 / beliefs.shape[-1])], axis=-1)


def choosing_chances(beliefs: Floats, chosen: Ints, other: Ints, chooser: Ints | None = None) -> Floats:
    """(..., comparison, strategy): the chance of each choice. Beliefs are (..., chooser, bin), or everyone's alike."""
    bins, rows = beliefs.shape[-1], np.zeros_like(chosen) if chooser is None else chooser
    by_peak = np.einsum("...k,...k->...", peaks(beliefs).take(rows, axis=-2), (1 + nearer(chosen, other, bins)) / 2)
    mass, rival = beliefs[..., rows, chosen], beliefs[..., rows, other]
    # Between two bins of next to no mass, people go by the peak.
    slight = 0.1 / bins
    by_mass = (mass + slight * by_peak) / (mass + rival + slight)
    return np.stack([by_peak, by_mass, np.full_like(by_peak, 0.5)], axis=-1)


def likelihoods(item: Item, people: Ints, beliefs: Floats, naming: Floats, choosing: Floats) -> Floats:
    """(person, belief): how likely each one's numbers and choices are under each belief, up to a factor."""
    logs = np.zeros((len(people), len(beliefs)))
    rest = np.setdiff1d(item.participants, people).tolist()
    numbers, pairs = item[Numbers].without(rest), item[Comparisons].without(rest)
    named = naming_chances(beliefs) @ naming
    np.add.at(logs, np.searchsorted(people, numbers.participant), np.log(named).T[numbers.bin])
    chose = choosing_chances(beliefs[:, None], pairs.chosen, pairs.other) @ choosing
    np.add.at(logs, np.searchsorted(people, pairs.participant), np.log(chose).T)
    return np.exp((logs - logs.max(axis=1, keepdims=True)).clip(-200))
