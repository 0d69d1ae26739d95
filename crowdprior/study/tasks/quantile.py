"""A participant gives the values below which stated shares of their belief lie."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from crowdprior.shapes import Floats, Ints, Mask
from crowdprior.study.scale import PERCENT_ENDS, Scale
from crowdprior.study.tasks.base import Beliefs, Cells, Words, empty, in_order


def go_backwards(answer: Ints, level: Floats, value: Floats) -> Mask:
    """Mark all the rows of each answer, one participant's for one item, in which a higher level has a lower value."""
    sorted_answer, _, sorted_value = in_order(answer, level, value)
    continues_answer = sorted_answer[1:] == sorted_answer[:-1]
    value_falls = sorted_value[1:] < sorted_value[:-1]
    faulty_answers = sorted_answer[1:][continues_answer & value_falls]
    return np.isin(answer, faulty_answers)


class UniformPieces(NamedTuple):
    """Pieces of participants' distributions. Each has its mass spread evenly between its bounds, which may be equal."""

    participant: Ints
    lower: Floats
    upper: Floats
    mass: Floats


@dataclass(frozen=True, eq=False)
class Quantiles(Beliefs):
    """A row for each level. A participant gives a level once, and their values never fall as the levels rise."""

    task = "quantile"
    words = Words(
        plural="quantiles",
        aliases="percentile percentiles",
        share="pooled quantiles",
        shares="shares from quantiles",
        observed="the quantiles give “{labels[0]}” {share}",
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

    def pieces(self, scale: Scale) -> UniformPieces:
        """Give each participant's distribution as uniform pieces: the lower tails, the inner pieces, the upper tails.

        Between two quantiles the mass is even. A tail has half the density of the piece next to it, and stops where
        the scale does.
        """
        # Each participant's first and last row, and the rows at which an inner piece starts.
        first = np.searchsorted(self.participant, self.who, side="left")
        last = np.searchsorted(self.participant, self.who, side="right") - 1
        inner = np.flatnonzero(self.participant[1:] == self.participant[:-1])

        # The slope of the quantile function from each row to the next, which is 1 / density. It stays 0 for a
        # participant with one quantile, whose tails then have no width.
        inner_mass = np.diff(self.level)[inner]
        slopes = np.zeros(len(self))
        slopes[inner] = np.diff(self.value)[inner] / inner_mass
        next_to_last = np.maximum(last - 1, first)

        scale_start, scale_end = self._scale_ends(scale)
        lower_tail_mass = self.level[first]
        upper_tail_mass = 1 - self.level[last]
        lower_tail_start = np.maximum(self.value[first] - 2 * slopes[first] * lower_tail_mass, scale_start)
        upper_tail_end = np.minimum(self.value[last] + 2 * slopes[next_to_last] * upper_tail_mass, scale_end)
        return UniformPieces(
            participant=np.concatenate([self.who, self.participant[inner], self.who]),
            lower=np.concatenate([lower_tail_start, self.value[inner], self.value[last]]),
            upper=np.concatenate([self.value[first], self.value[inner + 1], upper_tail_end]),
            mass=np.concatenate([lower_tail_mass, inner_mass, upper_tail_mass]),
        )

    def _scale_ends(self, scale: Scale) -> tuple[float, float]:
        """Find where the scale stops: with its bins, at 0 if nobody went below, and at a top answer of 1 or 100."""
        start = -np.inf
        end = np.inf
        if scale.bins:
            lower, upper = scale.extents
            start = lower[0]
            end = upper[-1]
        if self.value.min() >= 0:
            start = max(start, 0)
        if self.value.max() in PERCENT_ENDS:
            end = min(end, self.value.max())
        return start, end

    def means(self, scale: Scale) -> Floats:
        """Give each participant's expected value."""
        pieces = self.pieces(scale)
        owner = np.searchsorted(self.who, pieces.participant)
        mass_times_middle = pieces.mass * (pieces.lower + pieces.upper) / 2
        return np.bincount(owner, weights=mass_times_middle).astype(float)

    def spread_over(self, cuts: Floats, scale: Scale) -> Floats:
        """Give, as (participant, span), the mass below the first cut, between each two, and from the last on."""
        pieces = self.pieces(scale)
        owner = np.searchsorted(self.who, pieces.participant)
        widths = pieces.upper - pieces.lower
        cdf = np.empty((len(self.who), len(cuts)))
        for column, cut in enumerate(cuts):
            # A piece with no width is wholly below the cut or not at all. The others are divided in proportion.
            share_below = (cut > pieces.lower).astype(float)
            width_below = cut.clip(pieces.lower, pieces.upper) - pieces.lower
            np.divide(width_below, widths, out=share_below, where=widths > 0)
            cdf[:, column] = np.bincount(owner, weights=pieces.mass * share_below)
        return np.diff(cdf, prepend=0, append=1).clip(min=0)

    def histograms(self, scale: Scale) -> Floats:
        return self.spread_over(scale.cuts, scale)

    def given(self, scale: Scale) -> Floats:
        """Give each row its participant's whole distribution."""
        return self.histograms(scale)[np.searchsorted(self.who, self.participant)]
