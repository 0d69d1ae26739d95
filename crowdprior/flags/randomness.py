"""Whose answers cannot be told from random ones? Agreeing with the crowd is only one way to be told from them."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import scipy

from crowdprior.flags.evidence import Terms, agreement, lean, smoothness
from crowdprior.flags.robust import robust_sd
from crowdprior.shapes import Floats, Mask
from crowdprior.study.scale import Scale
from crowdprior.study.study import Study
from crowdprior.study.tasks import Answers, Sliders

# A z-score that random answers pass once in 700.
TOLD_FROM_RANDOM = 3
# A flag also needs a score so far below a typical one that it turns up in only this share of honest studies.
FALSE_ALARMS = 0.025
# Honest scores are taken to be at least as noisy as random ones, whose standard deviation is 1. A spread past the
# upper bound comes from those who score far above the rest.
LEAST_SPREAD = 1
MOST_SPREAD = 1.5
# Once a camp is known to be there, a score this low may show that someone belongs to it.
IN_CAMP = 1

Asked = list[tuple[Answers, Scale]]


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
    slider_count, decided_count = _count_slider_answers(study)

    # To go against the crowd throughout is not random either.
    strongest = np.max([abs(agrees.own), smooth.own, abs(leans.own)], axis=0)
    is_told = (strongest > TOLD_FROM_RANDOM) | (decided_count > slider_count / 2)

    combined = _combined(agrees, smooth)
    least = _least_honest_score(combined, is_told)
    falls_short = combined.own < least
    # Random answers score 0 on average, so most of them would pass a lower bar.
    can_tell = least > 0

    # Those who are merely less typical than most are no camp, though they agree with each other.
    dissenters = falls_short & (combined.own < TOLD_FROM_RANDOM)
    looks_random = can_tell & dissenters & ~is_told & ~_camp_among(dissenters, asked)
    too_short = ~can_tell & ~is_told
    return np.flatnonzero(looks_random).tolist(), np.flatnonzero(too_short).tolist()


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


def _count_slider_answers(study: Study) -> tuple[Floats, Floats]:
    """Count each participant's slider answers, and those that stake nearly all on a bin or two.

    Such an answer is not smooth, and may be far from the crowd's, but sliders moved at random do not give it.
    """
    answer_count = np.zeros(len(study.participants))
    decided_count = np.zeros(len(study.participants))
    for item in study.items:
        sliders = item[Sliders]
        if sliders:
            # The inverse Simpson index: 1 for all on one bin, and about three quarters of the bins for random sliders.
            bins_used = 1 / (sliders.given(item.scale) ** 2).sum(axis=1)
            np.add.at(answer_count, sliders.participant, 1)
            np.add.at(decided_count, sliders.participant, bins_used <= min(2.5, len(item.scale) / 3))
    return answer_count, decided_count


def _combined(*parts: Scores) -> Scores:
    """Join z-scores by Stouffer's method. Each weighs by its expected value, which gives the most power."""
    own = np.array([scores.own for scores in parts])
    weights = np.array([scores.expected for scores in parts]).clip(min=0)
    length = np.linalg.norm(weights, axis=0)
    return Scores((weights * own).sum(axis=0) / length.clip(min=1e-6), length)


def _least_honest_score(scores: Scores, is_told: Mask) -> Floats:
    """Give the score under which a typical participant would hardly fall, for each participant's questions."""
    scored = scores.expected > 0.1
    if not (scored & is_told).any():
        return np.full(len(scored), -np.inf)
    # The careless pull a mean down, and hardly move a median.
    typical = scores.expected * np.median(scores.own[scored] / scores.expected[scored])
    spread = np.clip(robust_sd((scores.own - typical)[scored & is_told]), LEAST_SPREAD, MOST_SPREAD)
    p_values = scipy.special.ndtr((scores.own - typical) / spread)
    level = _benjamini_hochberg_level(p_values[scored & ~is_told], tests=int(scored.sum()))
    return typical + spread * scipy.special.ndtri(level)


def _benjamini_hochberg_level(p_values: Floats, tests: int) -> float:
    """Give the level for each test: Bonferroni's in an honest study, and more lenient the more are careless."""
    ranks = np.arange(1, len(p_values) + 1)
    passes = np.sort(p_values) <= FALSE_ALARMS * ranks / tests
    return FALSE_ALARMS * ranks[passes].max(initial=1) / tests


def _camp_among(dissenters: Mask, asked: Asked) -> Mask:
    """Mark the dissenters who agree with the other dissenters, as random answers do not."""
    if dissenters.sum() < 2:
        return np.zeros_like(dissenters)
    scores = _scores((agreement(answers, scale, dissenters) for answers, scale in asked), len(dissenters)).own
    # Each pair's agreement counts for both, which doubles the variance of the mean.
    standard_error = np.sqrt(2 / dissenters.sum())
    has_camp = scores[dissenters].mean() > max(IN_CAMP, TOLD_FROM_RANDOM * standard_error)
    if not has_camp:
        return scores > TOLD_FROM_RANDOM
    # Its members are those who score nearer to the camp's usual score than to 0.
    usual = scores[dissenters & (scores > IN_CAMP)].mean()
    return scores > np.clip(usual / 2, IN_CAMP, TOLD_FROM_RANDOM)
