"""Whose answers cannot be told from random ones? Agreeing with the crowd is only one way to be told from them."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from crowdprior.flags.evidence import Terms, agreement, lean, smoothness
from crowdprior.flags.robust import robust_sd
from crowdprior.shapes import Floats
from crowdprior.study.study import Study

# A z-score that random answers pass once in 200.
TOLD_FROM_RANDOM = 2.58
# A flag also needs a score this many standard deviations below a typical participant's on the same questions.
BELOW_TYPICAL = 3


class Scores(NamedTuple):
    """Each participant's z-score against random answers, and the mean score of all who had their questions."""

    own: Floats
    expected: Floats


def random_answers(study: Study) -> tuple[list[int], list[int]]:
    """Give the indices of those whose answers look random, and of those who answered too little to tell."""
    people = len(study.participants)
    asked = [(answers, item.scale) for item in study.items for answers in item.answers.values()]
    everyone = np.ones(people, bool)
    agrees = _scores((agreement(answers, scale, everyone) for answers, scale in asked), people)
    smooth = _scores((smoothness(answers, scale) for answers, scale in asked), people)
    leans = _scores((lean(answers, scale) for answers, scale in asked), people)

    # To go against the crowd throughout is not random either.
    strongest = np.max([abs(agrees.own), smooth.own, abs(leans.own)], axis=0)
    untold = strongest < TOLD_FROM_RANDOM
    # Those of them who agree with each other are a camp.
    in_camp = _scores((agreement(answers, scale, untold) for answers, scale in asked), people)
    untold &= in_camp.own < TOLD_FROM_RANDOM

    falls_short = np.zeros(people, bool)
    can_tell = np.zeros(people, bool)
    for scores in (agrees, smooth):
        least = _least_honest_score(scores)
        # Random answers score 0 on average, so under that most of them would pass.
        can_tell |= least > 0
        falls_short |= (least > 0) & (scores.own < least)
    return np.flatnonzero(untold & falls_short).tolist(), np.flatnonzero(~can_tell).tolist()


def _scores(all_terms: Iterable[Terms | None], people: int) -> Scores:
    """Add up each participant's terms over the items and tasks."""
    total = np.zeros(people)
    expected = np.zeros(people)
    variance = np.zeros(people)
    for terms in all_terms:
        if terms is not None and terms.variance.any():
            sd = np.sqrt(terms.variance)
            total[terms.who] += terms.value
            expected[terms.who] += sd * terms.value.sum() / sd.sum()
            variance[terms.who] += terms.variance
    total_sd = np.sqrt(variance).clip(min=1e-6)
    return Scores(total / total_sd, expected / total_sd)


def _least_honest_score(scores: Scores) -> Floats:
    """Give the score under which a typical participant would seldom fall, for each participant's questions."""
    scored = scores.expected > 0
    if not scored.any():
        return np.zeros(len(scored))
    # The careless pull a mean down, and hardly move a median.
    typical = scores.expected.clip(min=0) * np.median(scores.own[scored] / scores.expected[scored])
    spread = min(robust_sd((scores.own - typical)[scored]), 1)
    return typical - BELOW_TYPICAL * spread
