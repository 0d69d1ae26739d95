"""How well a study's items explain its answers, which tells a right choice of columns from a wrong one."""

import numpy as np
import pandas as pd
from scipy.special import xlogy

from crowdprior.shapes import Floats
from crowdprior.study.study import Item, Study
from crowdprior.study.tasks import Choices, Numbers, Probabilities, Quantiles, Sliders


def evidence(study: Study) -> float:
    """Give by how much the BIC falls if each item has its own mean rank. Above 6 is strong evidence that it has."""
    if study.tasks == ["choice"]:
        return _evidence_in_choices(study)
    by_item = [scores for scores in map(_scores, study.items) if len(scores)]
    if len(by_item) < 2:
        return 0
    item = np.repeat(np.arange(len(by_item)), [len(scores) for scores in by_item])
    if len(item) == len(by_item):
        return -np.inf
    ranks = pd.Series(np.concatenate(by_item)).rank()
    within = ((ranks - ranks.groupby(item).transform("mean")) ** 2).sum()
    total = ((ranks - ranks.mean()) ** 2).sum()
    share_unexplained = max(within / total, 0.001) if total else 1
    return float(-len(item) * np.log(share_unexplained) - (len(by_item) - 1) * np.log(len(item)))


def is_plausible(study: Study) -> bool:
    """Tell whether people differ, as they don't in a column of true values or of starting values."""
    by_item = [scores for scores in map(_scores, study.items) if len(scores) > 3]
    unanimous = [scores for scores in by_item if (scores == scores[0]).all()]
    return 2 * len(unanimous) < max(len(by_item), 1)


def _evidence_in_choices(study: Study) -> float:
    """Give the G statistic of items against the chosen labels, less the BIC's penalty."""
    items = [item.name for item in study.items for _ in item[Choices].bin]
    chosen = [item.scale.bins[bin].label for item in study.items for bin in item[Choices].bin]
    counts = pd.crosstab(np.array(items), np.array(chosen)).to_numpy()
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    g = 2 * xlogy(counts, counts / expected).sum()
    return float(g - (counts.shape[0] - 1) * (counts.shape[1] - 1) * np.log(counts.sum()))


def _scores(item: Item) -> Floats:
    """Give a number for each answer: its value, its bin, or its sliders' centre of mass."""
    numbers = item[Numbers]
    scores: list[np.ndarray] = [np.where(np.isnan(numbers.value), numbers.bin, numbers.value)]
    scores += [item[Probabilities].value, item[Quantiles].value, item[Choices].bin]
    if item[Sliders]:
        scores.append(item[Sliders].given(item.scale) @ np.arange(len(item.scale)))
    return np.concatenate(scores)
