"""From a belief to a number, a choice or a comparison, by one of three strategies whose shares Stan learns."""

import numpy as np

from crowdprior.priors.summaries import normalised
from crowdprior.shapes import Floats, Ints
from crowdprior_core.fitting.models.crowd.constants import PEAK_POWER, STRATEGIES
from crowdprior_core.study.scale import Scale
from crowdprior_core.study.study import Item
from crowdprior_core.study.tasks import Answers, Choices, Comparisons
from crowdprior_core.study.tasks.comparison import nearer

# Answers at a time, which bounds the memory.
BLOCK = 2000
STRATEGY_PRIOR = np.array([*STRATEGIES.values()])


def naming_chances(beliefs: Floats) -> Floats:
    """Give (…, bin, strategy): the chance of naming each bin."""
    return np.stack([normalised(beliefs**PEAK_POWER), beliefs, np.full_like(beliefs, 1 / beliefs.shape[-1])], axis=-1)


def _favoured(scale: Scale, chosen: Ints, other: Ints) -> Floats:
    """Give (comparison, bin): the chance of each choice for someone who goes by a peak in that bin."""
    if scale.kind == "categories":
        return (1 + np.eye(len(scale))[chosen] - np.eye(len(scale))[other]) / 2
    return (1 + nearer(chosen, other, len(scale))) / 2


def choosing_chances(beliefs: Floats, scale: Scale, chosen: Ints, other: Ints, chooser: Ints | None = None) -> Floats:
    """Give (…, comparison, strategy) from beliefs (…, bin), or from (…, participant, bin) and who made each."""
    peaks, favoured = normalised(beliefs**PEAK_POWER), _favoured(scale, chosen, other)
    if chooser is None:
        by_peak, mass, rival = peaks @ favoured.T, beliefs[..., chosen], beliefs[..., other]
    else:
        by_peak = np.vecdot(peaks[..., chooser, :], favoured)
        mass, rival = beliefs[..., chooser, chosen], beliefs[..., chooser, other]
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
        for block in np.split(rows, range(BLOCK, len(rows), BLOCK)):
            found = np.log(chances(beliefs, item.scale, answers, block) @ shares).T
            np.add.at(logs, np.searchsorted(people, answers.participant[block]), found)
    return np.exp((logs - logs.max(axis=1, keepdims=True)).clip(-200))


def peaks_from_comparisons(item: Item) -> Floats:
    """Give (participant, bin): where each one's peak lies, with the crowd's peaks as the prior."""
    shares = normalised(STRATEGY_PRIOR)
    alone = normalised(likelihoods(item, item.participants, np.eye(len(item.scale)), shares, shares))
    return normalised(alone * alone.mean(axis=0))
