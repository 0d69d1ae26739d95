"""Whether a column's levels split the answers more than chance would. Participants are the units of every test."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from crowdprior.readers.checking import Checked
from crowdprior.readers.entries import CHOICE, COMPARISON, NUMBER, PROBABILITY, QUANTILE, SLIDER
from crowdprior.readers.items import Items
from crowdprior.readers.table import Column, pairs
from crowdprior.shapes import Floats, Ints, Mask

# More rows than this would only take longer to show the same.
MOST_ROWS = 50_000
LEAST_PARTICIPANTS = 100
MOST_CATEGORIES = 6


@dataclass(frozen=True)
class AnswerScores:
    """One standardised number for each answer, and where the answer is in the tables."""

    participant: Ints
    # A code for each item and task.
    item: Ints
    score: Floats
    # Categories have no order to score by. So each common one has a column: its standardised share of each answer.
    shares: Floats
    # The places of its first and last row. They differ where an answer has a row per slider.
    place: Ints
    last_place: Ints

    def where(self, keep: Mask) -> AnswerScores:
        return AnswerScores(**{name: values[keep] for name, values in vars(self).items()})


def score_answers(rows: Checked, items: Items) -> AnswerScores:
    """Score a number by itself, a choice by its bin, sliders by their centre of mass, and quantiles by their mean."""
    # Of a large study, whole participants are drawn. Even steps could take only one of two alternating conditions.
    everyone = rows.participant.distinct()
    chance = max(MOST_ROWS / len(rows), LEAST_PARTICIPANTS / len(everyone.texts))
    is_drawn = np.random.RandomState(0).random_sample(len(everyone.texts)) < chance
    rows = rows.where(is_drawn[everyone.codes] & (rows.task != COMPARISON))
    participant = rows.participant.distinct().codes.astype(np.int64)
    item, _, _ = pairs(rows.item.distinct().codes, rows.task)
    has_several_rows = np.isin(rows.task, (SLIDER, QUANTILE))
    answer, _, _ = pairs(participant, item)
    answer, _, _ = pairs(answer, np.where(has_several_rows, _repeat(rows, answer), rows.place))

    has_value = np.isin(rows.task, (NUMBER, PROBABILITY, QUANTILE)) & ~np.isnan(rows.value)
    position = np.where(has_value, rows.value, rows.bin)
    weight = np.where(rows.task == SLIDER, np.nan_to_num(rows.value), 1)
    total_weight = np.bincount(answer, weight)
    last_row = np.zeros(len(total_weight), int)
    last_row[answer] = np.arange(len(rows))
    first_row = np.zeros(len(total_weight), int)
    first_row[answer[::-1]] = np.arange(len(rows))[::-1]

    kept = total_weight > 0
    raw = np.bincount(answer, weight * position)[kept] / total_weight[kept]
    first_row = first_row[kept]
    score = _standardised(raw, item[first_row])
    categories = _common_categories(rows, items)
    shares = np.zeros((len(score), len(categories)))
    for column, in_category in enumerate(categories):
        share = np.bincount(answer, weight * in_category)[kept] / total_weight[kept]
        shares[:, column] = _standardised(share, item[first_row])
    return AnswerScores(
        participant[first_row], item[first_row], score, shares, rows.place[first_row], rows.place[last_row[kept]]
    )


def p_value(scores: AnswerScores, level: Ints, within_participants: bool) -> float:
    """Test for a difference between levels, across all items or in any one, with Bonferroni's correction."""
    p_values = []
    for score in [scores.score, *scores.shares.T]:
        scored = replace(scores, score=score)
        p_values.append(_across_items(scored, level, within_participants))
        p_values.append(_in_any_item(scored, level))
    return len(p_values) * min(p_values)


def _common_categories(rows: Checked, items: Items) -> list[Mask]:
    """Mark the rows that choose or rate each of the commonest categories, in whichever item."""
    on_categories = rows.item.map(lambda name: items[name].scale.kind == "categories")
    has_category = on_categories & np.isin(rows.task, (CHOICE, SLIDER)) & (rows.bin >= 0)
    if not has_category.any():
        return []
    item_and_bin, item_codes, bins = pairs(rows.item.codes[has_category], rows.bin[has_category])
    names = rows.item.texts[item_codes]
    labels = [items[name].scale.bins[bin].label for name, bin in zip(names, bins, strict=True)]
    category = np.full(len(rows), -1)
    category[has_category] = Column.of(labels).distinct().codes[item_and_bin]
    counts = np.bincount(category[has_category])
    # Two categories are in order either way round.
    if len(counts) < 3:
        return []
    commonest = np.argsort(-counts, kind="stable")[:MOST_CATEGORIES]
    return [category == code for code in commonest]


def _repeat(rows: Checked, answer: Ints) -> Ints:
    """Count how often each row's participant has rated its bin before."""
    rating, _, _ = pairs(answer, np.maximum(rows.bin, 0))
    is_slider = rows.task == SLIDER
    if np.bincount(rating[is_slider]).max(initial=0) < 2:
        return np.zeros(len(rows), int)
    return np.where(is_slider, pd.Series(rating).groupby(rating).cumcount(), 0)


def _standardised(values: Floats, item: Ints) -> Floats:
    """Give z-scores within each item, after winsorising at its deciles, so that no outlier makes a difference."""
    by_item = pd.Series(values).groupby(item)
    winsorised = values.clip(by_item.transform("quantile", 0.1), by_item.transform("quantile", 0.9))
    centred = winsorised - _means(winsorised, item)[item]
    spread = np.sqrt(_means(centred**2, item))[item]
    varies = spread > 1e-9 * abs(winsorised)
    return np.divide(centred, spread, out=np.zeros(len(values)), where=varies)


def _across_items(scores: AnswerScores, level: Ints, within_participants: bool) -> float:
    """Give the p of an analysis of variance of each participant's mean at each level."""
    cell, participant, cell_level = pairs(scores.participant, level)
    means = _means(scores.score, cell)
    freedom_used = 1
    if within_participants:
        # Repeated measures: each participant is compared with themselves.
        means = means - _means(means, participant)[participant]
        freedom_used = len(np.unique(participant))
    p_values = _anova(means, cell_level, np.zeros(len(means), int), freedom_used, least_unexplained=0.005)
    return float(p_values.min(initial=1))


def _in_any_item(scores: AnswerScores, level: Ints) -> float:
    item_level, item, _ = pairs(scores.item, level)
    cell, _, item_level_of_cell = pairs(scores.participant, item_level)
    # A level that one or two people had would be a test of whether they are odd.
    has_enough = np.bincount(item_level_of_cell)[item_level_of_cell] >= 3
    means = _means(scores.score, cell)[has_enough]
    levels = item_level_of_cell[has_enough]
    _, distinct_means = np.unique(means, return_inverse=True)
    _, item_of_value, _ = pairs(item[levels], distinct_means)
    # With k distinct answers, rounding alone leaves about 1 / k² of the variance.
    rounding = 1 / np.maximum(np.bincount(item_of_value), 1) ** 2
    p_values = _anova(means, levels, item[levels], freedom_used=1, least_unexplained=rounding)
    return float(p_values.min(initial=1)) * max(len(p_values), 1)


def _anova(values: Floats, level: Ints, test: Ints, freedom_used: int, least_unexplained: Floats | float) -> Floats:
    """Give the p of a one-way analysis of variance for each `test` that has levels to compare.

    A few answers may agree exactly by chance, so a share of the variance always counts as unexplained.
    """
    centred = values - _means(values, test)[test]
    total = np.bincount(test, centred**2)
    between = np.bincount(test, _means(centred, level)[level] ** 2)
    _, test_of_level, _ = pairs(test, level)
    between_df = np.bincount(test_of_level) - 1
    within_df = np.bincount(test) - between_df - freedom_used
    possible = (between_df > 0) & (within_df > 0) & (total > 1e-12)
    within = np.maximum(total - between, total * least_unexplained)
    f = (between[possible] / between_df[possible]) / (within[possible] / within_df[possible])
    return fdtrc(between_df[possible], within_df[possible], f)


def _means(values: Floats, group: Ints) -> Floats:
    return np.bincount(group, values) / np.maximum(np.bincount(group), 1)
