"""How much each participant counts for an item. Equally, unless other evidence about that item says otherwise."""

from collections.abc import Sequence

import numpy as np

from crowdprior.fitting.models.crowd import constants, links
from crowdprior.fitting.models.crowd.sample import Sample
from crowdprior.priors.summaries import evenly, normalised, thinned
from crowdprior.shapes import Floats, Ints
from crowdprior.study.tasks import Answers


def balanced(samples: Sequence[Sample]) -> list[Floats]:
    """Weight each item's participants to be like all the study's, by crossed random effects on two habits.

    The weights are equal where everyone answered everything.
    """
    scores = [_scores(sample) for sample in samples]
    stacked, who = np.vstack(scores), np.concatenate([sample.who for sample in samples])
    item = np.repeat(np.arange(len(samples)), [len(sample.who) for sample in samples])
    counts = np.bincount(who)

    def sums(groups: Ints, values: Floats) -> Floats:
        return np.column_stack([np.bincount(groups, column) for column in values.T])

    products = (sums(who, stacked) ** 2 - sums(who, stacked**2)).sum(axis=0)
    correlation = (products / (counts @ (counts - 1) + constants.PRIOR_PAIRS)).clip(0.001, 0.9)
    gaps = np.zeros((len(samples), 2))
    for _ in range(constants.EM_STEPS):
        habits = sums(who, stacked - gaps[item]) / (counts[:, None] + 1 / correlation - 1)
        gaps = habits[counts > 0].mean(axis=0) - sums(item, habits[who]) / np.bincount(item)[:, None]
    slopes = (np.linalg.solve(s.T @ s / len(s) + 0.1 * np.eye(2), gap) for s, gap in zip(scores, gaps, strict=True))
    return [normalised(np.exp((s @ slope).clip(-3, 3))) for s, slope in zip(scores, slopes, strict=True)]


def _scores(sample: Sample) -> Floats:
    """Score how high each answers, and how much they stake on the crowd's favourites, in standard deviations."""
    height = np.arange(len(sample.columns)) * (sample.positions is not None)
    raw = sample.shares @ np.column_stack([height, sample.shares.mean(axis=0)])
    return (raw - raw.mean(axis=0)) / (raw.std(axis=0) + 1e-9)


def resemblance(sample: Sample, naming: Floats, choosing: Floats) -> tuple[Ints, Ints, Floats]:
    """Give those who answered only indirectly, some rows of the sample, and the chance that each is like each row."""
    others = np.setdiff1d(sample.item.participants, sample.who)
    rows = evenly(len(sample.who), constants.LINKED_BELIEFS)
    found = links.likelihoods(sample.item, others, sample.by_bin[rows], naming, choosing)
    return others, rows, normalised(found * sample.weights[rows])


def with_indirect(sample: Sample, naming: Floats, choosing: Floats) -> Floats:
    """Add the weight of those who answered only indirectly to the participants whom they resemble."""
    if len(sample.who) == len(sample.item.participants):
        return sample.weights
    others, rows, alike = resemblance(sample, naming, choosing)
    weights = len(sample.who) * sample.weights
    weights[rows] += alike.sum(axis=0) * constants.INDIRECT_WEIGHT / (constants.INDIRECT_WEIGHT + len(others))
    return normalised(weights)


def strategy_rows(samples: Sequence[Sample], kind: type[Answers]) -> Floats:
    """Give Stan (answer, strategy): the chance of indirect answers under the giver's belief, or else the crowd's."""
    parts = [np.empty((0, len(constants.STRATEGIES)))]
    for sample in (each for each in samples if each.direct):
        for answers in (x for x in sample.item.answers.values() if isinstance(x, kind) and x not in sample.direct):
            rows = evenly(len(answers), -(-constants.STAN_ANSWERS // len(samples)))
            row = np.searchsorted(sample.who, answers.participant[rows]).clip(max=len(sample.who) - 1)
            beliefs = sample.by_bin[np.append(row, evenly(len(sample.who), constants.LINKED_BELIEFS))]
            own, crowd = np.split(links.chances(beliefs, sample.item.scale, answers, rows), [len(rows)])
            known = sample.who[row] == answers.participant[rows]
            parts.append(np.where(known[:, None], own.diagonal().T, crowd.mean(axis=0)))
    return thinned(np.vstack(parts), constants.STAN_ANSWERS)
