"""From a belief to a number, a choice or a comparison, by one of three strategies whose shares Stan learns.

A participant goes by the peak of their belief, answers in proportion to it, or answers at random.
"""

from typing import Any, NamedTuple

import numpy as np

from crowdprior.fitting.models.crowd.constants import PEAK_EXPONENT, STRATEGY_PRIOR
from crowdprior.priors.summaries import normalised
from crowdprior.shapes import Floats, Ints
from crowdprior.study.scale import Scale
from crowdprior.study.study import Item
from crowdprior.study.tasks import Answers, Choices, Comparisons
from crowdprior.study.tasks.comparison import share_nearer

# Answers at a time, which bounds the memory.
BLOCK = 2000
PRIOR_COUNTS = np.array(list(STRATEGY_PRIOR.values()))


class StrategyShares(NamedTuple):
    """The share of answers that follow each strategy."""

    # For numbers and choices.
    naming: Floats
    # For comparisons.
    choosing: Floats


def naming_chances(beliefs: Floats) -> Floats:
    """Give (…, bin, strategy): the chance of naming each bin."""
    by_peak = normalised(beliefs**PEAK_EXPONENT)
    at_random = np.full_like(beliefs, 1 / beliefs.shape[-1])
    return np.stack([by_peak, beliefs, at_random], axis=-1)


def choosing_chances(beliefs: Floats, scale: Scale, chosen: Ints, other: Ints, rows: Any = slice(None)) -> Floats:
    """Give (…, comparison, strategy): the chance of each choice under every belief, or under these rows of them."""
    peaks = normalised(beliefs**PEAK_EXPONENT)
    if scale.kind == "categories":
        by_peak = (1 + peaks[rows, chosen] - peaks[rows, other]) / 2
    else:
        by_peak = share_nearer(peaks, chosen, other, rows)
    # Between two bins of next to no mass, people go by the peak.
    slight_mass = 0.1 / len(scale)
    both_bins = beliefs[rows, chosen] + beliefs[rows, other] + slight_mass
    in_proportion = (beliefs[rows, chosen] + slight_mass * by_peak) / both_bins
    return np.stack([by_peak, in_proportion, np.full_like(by_peak, 0.5)], axis=-1)


def chances(beliefs: Floats, scale: Scale, answers: Answers, which: Ints, rows: Any = slice(None)) -> Floats:
    """Give (…, answer, strategy): the chance of these answers under every belief, or each under its row of them."""
    if isinstance(answers, Comparisons):
        return choosing_chances(beliefs, scale, answers.chosen[which], answers.other[which], rows)
    return naming_chances(beliefs)[rows, answers.given(scale)[which]]


def in_blocks(indices: Ints) -> list[Ints]:
    return [indices[start : start + BLOCK] for start in range(0, len(indices), BLOCK)]


def likelihoods(item: Item, people: Ints, beliefs: Floats, shares: StrategyShares) -> Floats:
    """Give (person, belief): how likely each one's numbers, choices and comparisons are, up to a factor."""
    logs = np.zeros((len(people), len(beliefs)))
    for answers in item.answers.values():
        if not isinstance(answers, Choices | Comparisons):
            continue
        mixture = shares.naming if isinstance(answers, Choices) else shares.choosing
        for block in in_blocks(np.flatnonzero(np.isin(answers.participant, people))):
            by_answer = np.log(chances(beliefs, item.scale, answers, block) @ mixture).T
            who, first_answers = np.unique(answers.participant[block], return_index=True)
            logs[np.searchsorted(people, who)] += np.add.reduceat(by_answer, first_answers)
    # No belief is quite ruled out, so that products of these stay above 0.
    return np.exp((logs - logs.max(axis=1, keepdims=True)).clip(min=-200))


def peaks_from_comparisons(item: Item) -> Floats:
    """Give (participant, bin): where each one's peak lies, with the crowd's peaks as the prior."""
    expected = normalised(PRIOR_COUNTS)
    one_bin_beliefs = np.eye(len(item.scale))
    flat_prior = normalised(likelihoods(item, item.participants, one_bin_beliefs, StrategyShares(expected, expected)))
    return normalised(flat_prior * flat_prior.mean(axis=0))
