"""What an item's participants said, as a distribution each over the same columns."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from crowdprior.bins import Bin
from crowdprior.fitting.models.crowd import constants
from crowdprior.fitting.models.crowd.links import peaks_from_comparisons
from crowdprior.priors.summaries import normalised, thinned
from crowdprior.shapes import Describes, Floats, Ints
from crowdprior.study.scale import Scale
from crowdprior.study.study import Item
from crowdprior.study.tasks import Answers, Choices, Numbers, Quantiles
from crowdprior.study.tasks.base import Beliefs


class ValueCells(NamedTuple):
    """Pieces of the number line, in the order of their bins, and each one's share of its column."""

    lower: Floats
    upper: Floats
    bin: Ints
    column: Ints
    share: Floats


@dataclass(eq=False)
class Sample:
    """The direct answers are those that show whole beliefs or, where nobody gave any, the numbers and choices."""

    item: Item
    direct: list[Answers]
    describes: Describes
    # The columns are the item's bins, or finer spans for quantiles.
    columns: Scale
    who: Ints
    # (who, column), each row summing to 1.
    shares: Floats
    # Where the prior rests on values: the cells, and each participant's own expected value.
    cells: ValueCells | None = None
    values: Floats | None = None

    @cached_property
    def weights(self) -> Floats:
        """Equal at first. Habits and indirect answers may then replace them."""
        return np.full(len(self.who), 1 / len(self.who))

    @property
    def size(self) -> int:
        return len(self.who)

    @cached_property
    def by_bin(self) -> Floats:
        if self.columns is self.item.scale or self.cells is None:
            return self.shares
        return self.shares @ np.eye(len(self.item.scale))[self.cells.bin]

    @cached_property
    def positions(self) -> Floats | None:
        """Where each column lies: at its middle, infinite if it is open, and nowhere among more than two categories."""
        if self.columns.kind == "numbers":
            return self.columns.extents.mean(axis=0)
        return (
            np.arange(len(self.columns), dtype=float)
            if self.columns.kind == "ordered" or len(self.columns) == 2
            else None
        )


def sample_of(item: Item, most_values: int) -> Sample:
    beliefs: list[Answers] = [each for each in item.answers.values() if isinstance(each, Beliefs)]
    direct = beliefs or [each for each in item.answers.values() if isinstance(each, Choices)]
    describes: Describes = "beliefs" if beliefs else "best_guesses"
    if not direct:
        return Sample(item, [], describes, item.scale, item.participants, peaks_from_comparisons(item))
    only, on_line = direct[0] if len(direct) == 1 else None, item.scale.kind == "numbers"
    if isinstance(only, Quantiles):
        return _of_quantiles(item, only, min(most_values // 2, constants.QUANTILE_SPANS))
    who = np.unique(np.concatenate([each.who for each in direct]))
    shares = np.zeros((len(who), len(item.scale)))
    for answers in direct:
        shares[np.searchsorted(who, answers.who)] += answers.histograms(item.scale)
    sample = Sample(item, direct, describes, item.scale, who, normalised(shares))
    if isinstance(only, Numbers) and on_line and not np.isnan(only.value).all():
        # A number that was given only as a bin counts as spread over that bin, which must then be closed.
        values = np.where(np.isnan(only.value), item.scale.extents.mean(axis=0)[only.bin], only.value)
        if np.isfinite(values).all():
            sample.cells, sample.values = _value_cells(only, item.scale, most_values), only.by_participant(values)
    return sample


def _closed(scale: Scale, values: Floats) -> Floats:
    """Give the bins' (lower, upper), with each open one reaching a bin's width past the values in it."""
    known = np.concatenate([scale.extents[np.isfinite(scale.extents)], values])
    widths = np.diff(np.unique(scale.extents[np.isfinite(scale.extents)])).tolist() or [np.ptp(known) or 1]
    return scale.extents.clip(known.min() - widths[0], known.max() + widths[-1])


def _value_cells(numbers: Numbers, scale: Scale, most: int) -> ValueCells:
    """Make a cell of each value that was given, and one of each bin for the values that were not."""
    given, weights = ~np.isnan(numbers.value), numbers.weights * len(numbers.who)
    (bin, value), which = np.unique([numbers.bin[given], numbers.value[given]], axis=1, return_inverse=True)
    count = np.bincount(which, weights[given])
    if len(count) > most:
        # Neighbours in one bin merge at their mean. A value that many gave stays by itself.
        size = count.sum() / most
        apart = (np.diff(count.cumsum() // size) > 0) | (np.diff(bin) > 0) | (count[:-1] >= size)
        starts = np.flatnonzero(np.append(True, apart))
        merged = np.add.reduceat(count * value, starts) / (count := np.add.reduceat(count, starts))
        bin, value = bin[starts], np.where(np.diff(starts, append=len(value)) > 1, merged, value[starts])
    # The prior participant is in each bin as often as the others are, and a little in those that nobody chose.
    unseen = np.bincount(numbers.bin, numbers.weights, len(scale)) + constants.TINY
    spread = np.bincount(numbers.bin[~given], weights[~given], len(scale)) + unseen
    pieces = np.hstack([[value, value, bin], [*_closed(scale, value), np.arange(len(scale))]])
    # A point bin is one cell with the value that lies on it.
    (bins, lower, upper), same = np.unique(pieces[[2, 0, 1]], axis=1, return_inverse=True)
    mass, bins = np.bincount(same, np.append(count, spread)), bins.astype(np.int64)
    return ValueCells(lower, upper, bins, bins, mass / np.bincount(bins, mass)[bins])


def _of_quantiles(item: Item, quantiles: Quantiles, most: int) -> Sample:
    """Cut the bins at the values that were stated, and give a value with mass of its own a point."""
    _, lower, upper, _ = quantiles.pieces(item.scale)
    closed = _closed(item.scale, np.concatenate([lower, upper]))
    stated = thinned(np.unique([lower, upper]), most)
    points = thinned(np.unique(lower[lower == upper]), most)
    edges = np.unique(np.concatenate([stated, points, item.scale.cuts, [closed.min(), upper.max(), closed.max()]]))
    columns = Scale(tuple(Bin.between(*bounds) for bounds in pairwise(np.sort(np.append(edges, points)))))
    values = quantiles.means(item.scale)
    bins = np.searchsorted(item.scale.cuts, columns.extents[0], side="right")
    cells = ValueCells(columns.extents[0], columns.extents[1], bins, np.arange(len(columns)), np.ones(len(columns)))
    return Sample(item, [quantiles], "beliefs", columns, quantiles.who, quantiles.histograms(columns), cells, values)
