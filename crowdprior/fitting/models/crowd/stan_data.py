"""What crowd.stan sees: all the answers, pooled into statistics whose number hardly grows with the study."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from crowdprior.fitting.models.crowd import constants
from crowdprior.fitting.models.crowd.indirect import strategy_chances
from crowdprior.fitting.models.crowd.sample import Sample
from crowdprior.fitting.models.crowd.smoothing import CosineRows, SimilarItems
from crowdprior.fitting.models.crowd.strategies import PRIOR_COUNTS
from crowdprior.priors.summaries import normalised
from crowdprior.shapes import Floats, Ints
from crowdprior.study.tasks import Choices, Comparisons

TYPICAL_VARIANCES = np.array([typical for typical, _ in constants.KERNELS.values()])


def stan_data(samples: Sequence[Sample], families: Sequence[SimilarItems]) -> dict[str, Any]:
    rows = _pooled_rows([rows for family in families for rows in family.rows()])
    named_count, named = _pooled_answers(strategy_chances(samples, Choices))
    compared_count, compared = _pooled_answers(strategy_chances(samples, Comparisons))
    return {
        "R": len(rows.observations),
        "W": len(constants.KERNELS),
        "count": rows.observations,
        "squares": rows.mean_square,
        "noise": rows.noise,
        "kernels": rows.kernels,
        "typical": TYPICAL_VARIANCES,
        "log_sd": constants.PRIOR_LOG_SD,
        "N": len(named),
        "named": named,
        "named_count": named_count,
        "C": len(compared),
        "compared": compared,
        "compared_count": compared_count,
        "strategy_prior": PRIOR_COUNTS,
    }


def _pooled_rows(parts: list[CosineRows]) -> CosineRows:
    """Pool the rows whose variance has nearly the same terms. For equal ones, the mean square is sufficient."""
    rows = CosineRows(*(np.concatenate(column) for column in zip(*parts, strict=True)))
    terms = np.column_stack([rows.kernels * np.tile(TYPICAL_VARIANCES, 2), rows.noise])
    # Terms that are a small part of their row's variance need not agree.
    sizeable_terms = np.maximum(terms, terms.sum(axis=1, keepdims=True) / 10)
    steps = np.round(np.log(sizeable_terms) / np.log(constants.POOLING_RATIO))
    # Nor are rows pooled across the two levels, or between ordered bins and categories.
    kind = np.sign(rows.kernels.reshape(len(terms), 2, -1)[:, :, [-2, -1]].round(12)).reshape(len(terms), -1)
    _, group = np.unique(np.hstack([kind, steps]), axis=0, return_inverse=True)
    count, means = _group_means(group, rows.observations, np.column_stack([rows.mean_square, rows.noise, rows.kernels]))
    return CosineRows(count, means[:, 0], means[:, 1], means[:, 2:])


def _pooled_answers(blocks: Iterable[Floats]) -> tuple[Floats, Floats]:
    """Pool the answers whose chances under the strategies are in nearly the same ratio, which is all that counts."""
    ratios = normalised(np.vstack([np.empty((0, len(PRIOR_COUNTS))), *blocks]))
    # On the square-root scale, which keeps apart a chance that is small and one that is next to none.
    steps = np.round(np.sqrt(ratios) * constants.POOLING_STEPS).astype(np.int64)
    grid_point = np.ravel_multi_index(tuple(steps.T), [constants.POOLING_STEPS + 1] * len(PRIOR_COUNTS))
    _, group = np.unique(grid_point, return_inverse=True)
    return _group_means(group, np.ones(len(group)), ratios)


def _group_means(group: Ints, counts: Floats, values: Floats) -> tuple[Floats, Floats]:
    """Give each group's total count, and its mean of (row, column) weighted by the counts."""
    totals = np.bincount(group, weights=counts).astype(float)
    sums = np.column_stack([np.bincount(group, weights=counts * column) for column in values.T])
    return totals, sums / totals[:, None]
