"""A participant gives the values below which stated shares of their belief lie."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from crowdprior.shapes import Floats, Ints, Mask
from crowdprior.study.scale import PERCENT_ENDS, Scale
from crowdprior.study.tasks.base import Beliefs, Cells, Words, empty, in_order


def go_backwards(answer: Ints, level: Floats, value: Floats) -> Mask:
    """Mark all the rows of each answer, one participant's for one item, in which a higher level has a lower value."""
    answers, _, values = in_order(answer, level, value)
    return np.isin(answer, answers[1:][(answers[1:] == answers[:-1]) & (values[1:] < values[:-1])])


@dataclass(frozen=True, eq=False)
class Quantiles(Beliefs):
    """A row for each level. A participant gives a level once, and their values never fall as the levels rise."""

    task = "quantile"
    words = Words(
        "quantiles",
        "percentile percentiles",
        "pooled quantiles",
        "shares from quantiles",
        "the quantiles give “{labels[0]}” {share}",
    )

    level: Floats = empty(float)
    value: Floats = empty(float)

    @classmethod
    def faults(cls, filled: Mapping[str, Mask], cells: Cells) -> Iterator[tuple[Mask, str | None, str]]:
        yield ~filled["value"], "value", "a quantile needs a value"
        yield ~((cells.level > 0) & (cells.level < 1)), "level", "a quantile needs a level between 0 and 1"
        yield filled["bin"] | filled["other_bin"], "bin", "a quantile has a value and a level, and no bin"

    @classmethod
    def from_cells(cls, participant: Ints, cells: Cells, bins: int) -> Self:
        return cls(*in_order(participant, cells.level, cells.value))

    def to_cells(self) -> tuple[Ints, Cells]:
        return self.participant, Cells.of(value=self.value, level=self.level)

    def pieces(self, scale: Scale) -> tuple[Ints, Floats, Floats, Floats]:
        """Give each participant's distribution as uniform pieces: whose each is, its bounds, and its mass.

        Between two quantiles the mass is even. A tail has half the density of the piece next to it, and ends where
        the scale does: at 0 if nobody went below that, and at a greatest answer of exactly 1 or 100.
        """
        first, last = (
            np.searchsorted(self.participant, self.who, side) - (side == "right") for side in ("left", "right")
        )
        inner = np.flatnonzero(self.participant[1:] == self.participant[:-1])
        slopes = np.zeros(len(self))
        slopes[inner] = np.diff(self.value)[inner] / np.diff(self.level)[inner]
        lowest, highest = scale.extents[[0, 1], [0, -1]] if scale.bins else (-np.inf, np.inf)
        lowest = max(lowest, 0) if self.value.min() >= 0 else lowest
        highest = min(highest, self.value.max()) if self.value.max() in PERCENT_ENDS else highest
        below = np.maximum(self.value[first] - 2 * slopes[first] * self.level[first], lowest)
        above = np.minimum(self.value[last] + 2 * slopes[np.maximum(last - 1, first)] * (1 - self.level[last]), highest)
        return (
            np.concatenate([self.who, self.participant[inner], self.who]),
            np.concatenate([below, self.value[inner], self.value[last]]),
            np.concatenate([self.value[first], self.value[inner + 1], above]),
            np.concatenate([self.level[first], np.diff(self.level)[inner], 1 - self.level[last]]),
        )

    def means(self, scale: Scale) -> Floats:
        """Give each participant's expected value."""
        who, lower, upper, mass = self.pieces(scale)
        return np.bincount(np.searchsorted(self.who, who), mass * (lower + upper) / 2).astype(float)

    def spread_over(self, cuts: Floats, scale: Scale) -> Floats:
        """Give, as (participant, span), the mass below the first cut, between each two, and from the last on."""
        who, lower, upper, mass = self.pieces(scale)
        row, cumulative = np.searchsorted(self.who, who), np.empty((len(self.who), len(cuts)))
        for at, cut in enumerate(cuts):
            inside = cut.clip(lower, upper) - lower
            below = np.divide(inside, upper - lower, out=1.0 * (cut > lower), where=upper > lower)
            cumulative[:, at] = np.bincount(row, mass * below)
        return np.diff(cumulative, prepend=0, append=1).clip(0)

    def histograms(self, scale: Scale) -> Floats:
        return self.spread_over(scale.cuts, scale)

    def given(self, scale: Scale) -> Floats:
        """Give each row its participant's whole distribution."""
        return self.histograms(scale)[np.searchsorted(self.who, self.participant)]
