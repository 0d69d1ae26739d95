"""A participant gives the values below which stated shares of their belief lie."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from crowdprior.priors.direct import Pieces
from crowdprior.shapes import Floats, Ints, Mask
from crowdprior.study.quantile_curve import joined_quantiles
from crowdprior.study.scale import PERCENT_ENDS, Scale
from crowdprior.study.tasks.base import Beliefs, Cells, Words, empty, in_order


def go_backwards(answer: Ints, level: Floats, value: Floats) -> Mask:
    """Mark all the rows of each answer, one participant's for one item, in which a higher level has a lower value."""
    sorted_answer, _, sorted_value = in_order(answer, level, value)
    continues_answer = sorted_answer[1:] == sorted_answer[:-1]
    value_falls = sorted_value[1:] < sorted_value[:-1]
    faulty_answers = sorted_answer[1:][continues_answer & value_falls]
    return np.isin(answer, faulty_answers)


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

    def pieces(self, scale: Scale) -> Pieces:
        """Give each participant's whole distribution, whose tails stop where the scale does."""
        owner = np.searchsorted(self.who, self.participant)
        return joined_quantiles(owner, self.level, self.value, self._scale_ends(scale))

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

    def histograms(self, scale: Scale) -> Floats:
        return self.pieces(scale).shares_between(scale.cuts)

    def given(self, scale: Scale) -> Floats:
        """Give each row its participant's whole distribution."""
        return self.histograms(scale)[np.searchsorted(self.who, self.participant)]
