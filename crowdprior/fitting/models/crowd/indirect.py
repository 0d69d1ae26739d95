"""Answers in a less direct task than the item's best, such as numbers beside sliders."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from crowdprior.fitting.models.crowd import strategies
from crowdprior.fitting.models.crowd.constants import INDIRECT_SAMPLE_SIZE, MATCHED_BELIEFS
from crowdprior.fitting.models.crowd.sample import Sample
from crowdprior.fitting.models.crowd.strategies import StrategyShares
from crowdprior.priors.summaries import evenly, normalised
from crowdprior.shapes import Floats, Ints
from crowdprior.study.direct import direct_tasks
from crowdprior.study.tasks import Answers


class Resemblance(NamedTuple):
    # The participants who answered only indirectly.
    others: Ints
    # Rows of the sample.
    rows: Ints
    # (other, row): the posterior probability that the one has the belief of the other.
    chances: Floats


def has_others(sample: Sample) -> bool:
    """Tell whether anyone answered the item only indirectly."""
    return sample.size < len(sample.item.participants)


def resemblance(sample: Sample, shares: StrategyShares) -> Resemblance:
    """Match those who answered only indirectly with those who answered directly, by Bayes' rule."""
    others = np.setdiff1d(sample.item.participants, sample.who)
    rows = evenly(sample.size, MATCHED_BELIEFS)
    likelihoods = strategies.likelihoods(sample.item, others, sample.shares[rows], shares)
    return Resemblance(others, rows, normalised(likelihoods * sample.weights[rows]))


def with_indirect(sample: Sample, shares: StrategyShares) -> Sample:
    """Add the weight of those who answered only indirectly to the participants whom they resemble."""
    if not has_others(sample):
        return sample
    others, rows, chances = resemblance(sample, shares)
    weight_of_each_other = INDIRECT_SAMPLE_SIZE / (INDIRECT_SAMPLE_SIZE + len(others))
    weights = np.ones(sample.size)
    weights[rows] += weight_of_each_other * chances.sum(axis=0)
    return replace(sample, weights=normalised(weights))


def strategy_chances(samples: Sequence[Sample], kind: type[Answers]) -> Iterator[Floats]:
    """Give (answer, strategy) in blocks: the chance of every indirect answer of this kind."""
    for sample in samples:
        direct = direct_tasks(sample.item)
        for answers in sample.item.answers.values():
            if direct and isinstance(answers, kind) and answers not in direct:
                yield from _chances_of(sample, answers)


def _chances_of(sample: Sample, answers: Answers) -> Iterator[Floats]:
    """Take each answer under its giver's belief or, if they did not show it, under anyone's."""
    scale = sample.item.scale
    belief_is_known = np.isin(answers.participant, sample.who)
    known = np.flatnonzero(belief_is_known)
    givers = np.searchsorted(sample.who, answers.participant[known])
    yield strategies.chances(sample.shares, scale, answers, known, givers)

    some_beliefs = sample.shares[evenly(sample.size, MATCHED_BELIEFS)]
    for block in strategies.in_blocks(np.flatnonzero(~belief_is_known)):
        yield strategies.chances(some_beliefs, scale, answers, block).mean(axis=0)
