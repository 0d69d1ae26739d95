"""From a belief to a number, a choice or a comparison, by one of three strategies whose shares Stan learns."""

from typing import Any

import numpy as np

from crowdprior.fitting.models.crowd.constants import PEAK_POWER, STRATEGIES
from crowdprior.priors.summaries import normalised
from crowdprior.shapes import Floats, Ints
from crowdprior.study.scale import Scale
from crowdprior.study.study import Item
from crowdprior.study.tasks import Answers, Choices, Comparisons
from crowdprior.study.tasks.comparison import share_nearer

# Answers at a time, which bounds the memory.
BLOCK = 2000
STRATEGY_PRIOR = np.array([*STRATEGIES.values()])


def naming_chances(beliefs: Floats) -> Floats:
    """Give (…, bin, strategy): the chance of naming each bin."""
    return np.stack([normalised(beliefs**PEAK_POWER), beliefs, np.full_like(beliefs, 1 / beliefs.shape[-1])], axis=-1)


def choosing_chances(beliefs: Floats, scale: Scale, chosen: Ints, other: Ints, rows: Any = slice(None)) -> Floats:
    """Give (…, comparison, strategy): the chance of each choice under every belief, or under these rows of them."""
    peaks, mass, rival = normalised(beliefs**PEAK_POWER), beliefs[rows, chosen], beliefs[rows, other]
    if scale.kind == "categories":
        by_peak = (1 + peaks[rows, chosen] - peaks[rows, other]) / 2
    else:
        by_peak = share_nearer(peaks, chosen, other, rows)
    # Between two bins of next to no mass, people go by the peak.
    slight = 0.1 / len(scale)
    return np.stack([by_peak, (mass + slight * by_peak) / (mass + rival + slight), np.full_like(by_peak, 0.5)], axis=-1)


def chances(beliefs: Floats, scale: Scale, answers: Answers, rows: Ints) -> Floats:
    """Give (belief, row, strategy): the chance of these answers under each belief."""
    if isinstance(answers, Comparisons):
        return choosing_chances(beliefs, scale, answers.chosen[rows], answers.other[rows])
    return naming_chances(beliefs)[:, answers.given(scale)[rows]]


def likelihoods(item: Item, people: Ints, beliefs: Floats, naming: Floats, choosing: Floats) -> Floats:
    """Give (person, belief): how likely each one's numbers, choices and comparisons are, up to a factor."""
    logs = np.zeros((len(people), len(beliefs)))
    for answers in (each for each in item.answers.values() if isinstance(each, Choices | Comparisons)):
        rows, shares = (
            np.flatnonzero(np.isin(answers.participant, people)),
            naming if isinstance(answers, Choices) else choosing,
        )
        for block in (rows[start : start + BLOCK] for start in range(0, len(rows), BLOCK)):
            found = np.log(chances(beliefs, item.scale, answers, block) @ shares).T
            who, starts = np.unique(answers.participant[block], return_index=True)
            logs[np.searchsorted(people, who)] += np.add.reduceat(found, starts)
    return np.exp((logs - logs.max(axis=1, keepdims=True)).clip(-200))


def peaks_from_comparisons(item: Item) -> Floats:
    """Give (participant, bin): where each one's peak lies, with the crowd's peaks as the prior."""
    shares = normalised(STRATEGY_PRIOR)
    alone = normalised(likelihoods(item, item.participants, np.eye(len(item.scale)), shares, shares))
    return normalised(alone * alone.mean(axis=0))
