"""The multiplier bootstrap of participants (Wu 1986), made so that its draws do not show who said what.

A participant has one normal multiplier for all items, so that items which the same people answered move together.
Normal multipliers show only the covariance, provided that nobody can work them out again.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from crowdprior.fitting.models.crowd.constants import LONE_RATIO, MOST_LEVERAGE, PARTICIPANTS_PER_COMPONENT
from crowdprior.shapes import Floats, Ints, Mask

# Multipliers at a time, which bounds the memory.
BLOCK = 4_000_000
# A component with less than this share of the variance is only rounding.
NO_VARIANCE = 1e-9


class SplitError(NamedTuple):
    """An item's sampling error, as a part that is joint with other items' and a part that is drawn by itself."""

    # The joint part: whose multipliers make it, and its principal components as (who, component) and
    # (component, column).
    who: Ints
    scores: Floats
    loadings: Floats
    # (column, column)
    separate_covariance: Floats


def split_error(who: Ints, influence: Floats, stands_out: Mask) -> SplitError:
    """Split (who, column) so that the covariance with other items leads to no one participant's answers.

    The item's own covariance stays exact. How its first principal components go with other items' is taken from the
    participants who do not stand out.
    """
    ordinary = ~stands_out
    components = _first_components(influence[ordinary])
    everyones_scores = _orthonormal(influence @ components)
    loadings = everyones_scores.T @ influence
    scores = _orthonormal(_centred(everyones_scores[ordinary]))
    separate_covariance = influence.T @ influence - loadings.T @ loadings
    return SplitError(who[ordinary], scores.astype(np.float32), loadings, separate_covariance)


def stand_out(shares: Floats, on_bins: Floats, on_margins: Floats) -> Mask:
    """Mark whoever all but alone used a bin, or moves a margin. That would point to their answers on other items.

    Each array is (participant, column): the answers, and their influence on the bins and on the margins.
    """
    others_mean = (shares.sum(axis=0) - shares) / max(len(shares) - 1, 1)
    alone_in_a_bin = _has_leverage(on_bins) & (shares > LONE_RATIO * others_mean)
    return alone_in_a_bin.any(axis=1) | _has_leverage(on_margins).any(axis=1)


def _has_leverage(influence: Floats) -> Mask:
    """Mark each participant who has nearly all of a column's variance."""
    squares = influence**2
    # If all the others agree, the one has this much of the sum.
    most_possible = squares.sum(axis=0) * (1 - 1 / len(influence))
    return squares > MOST_LEVERAGE * most_possible


def _first_components(influence: Floats) -> Floats:
    """Give (column, component). With as many as there are participants, one known answer would lead to the others."""
    centred = _centred(influence)
    variances, components = np.linalg.eigh(centred.T @ centred)
    with_variance = (variances > NO_VARIANCE * (influence**2).sum()).sum()
    count = min(with_variance, len(influence) // PARTICIPANTS_PER_COMPONENT)
    largest_first = components[:, ::-1]
    return largest_first[:, :count]


def _centred(rows: Floats) -> Floats:
    return rows - rows.sum(axis=0) / max(len(rows), 1)


def _orthonormal(columns: Floats) -> Floats:
    """Give the orthonormal columns nearest to these, X (XᵀX)^(−1/2). They must be linearly independent."""
    squares, directions = np.linalg.eigh(columns.T @ columns)
    return columns @ (directions / np.sqrt(squares) @ directions.T)


def sampling_errors(items: Iterable[SplitError], count: int, rng: np.random.Generator) -> Iterator[Floats]:
    """Draw each item's sampling error, as (draw, column)."""
    # Each item is let go once it is drawn, which makes room for the draws.
    waiting = deque(items)
    joint = deque(_joint_components(waiting, count, rng))
    while waiting:
        item, components = waiting.popleft(), joint.popleft()
        variances, eigenvectors = np.linalg.eigh(item.separate_covariance)
        separate = rng.standard_normal((count, len(variances))) * np.sqrt(variances.clip(min=0))
        yield components @ item.loadings + separate @ eigenvectors.T


def _joint_components(items: Sequence[SplitError], count: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Give each item's (draw, component): the sum over participants of multiplier times score."""
    people = np.unique(np.concatenate([item.who for item in items]))
    sums = [np.zeros((count, item.scores.shape[1]), np.float32) for item in items]
    per_block = max(BLOCK // count, 1)
    for start in range(0, len(people), per_block):
        block = people[start : start + per_block]
        multipliers = rng.standard_normal((len(block), count), np.float32)
        for item, total in zip(items, sums, strict=True):
            rows = slice(*np.searchsorted(item.who, [block[0], block[-1] + 1]))
            total += multipliers[np.searchsorted(block, item.who[rows])].T @ item.scores[rows]
    return sums
