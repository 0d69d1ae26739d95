"""A participant rates every bin. Only the ratios count."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from crowdprior.priors.summaries import normalised
from crowdprior.shapes import Floats, Ints, Mask
from crowdprior.study.scale import Scale
from crowdprior.study.tasks.base import Beliefs, Cells, Words, empty


@dataclass(frozen=True, eq=False)
class Sliders(Beliefs):
    task = "slider"
    words = Words(
        plural="sliders",
        aliases="histogram binnedhistogram",
        share="mean slider",
        shares="mean sliders",
        observed="the sliders give “{labels[0]}” {share}",
    )

    # (row, bin), on the participant's own scale. No row is all zeros.
    ratings: Floats = empty(float, 2)

    @classmethod
    def faults(cls, filled: Mapping[str, Mask], cells: Cells) -> Iterator[tuple[Mask, str | None, str]]:
        yield ~filled["bin"], "bin", "a slider needs a bin"
        yield filled["other_bin"], "other_bin", "only a comparison has another bin"
        yield cells.value < 0, "value", "the rating {value} is negative"

    @classmethod
    def from_cells(cls, participant: Ints, cells: Cells, bins: int) -> Self:
        """Gather rows that come a whole answer at a time, its bins in order."""
        answered_by = participant[::bins]
        ratings = cells.value.reshape(-1, bins)
        has_repeats = len(np.unique(answered_by)) < len(answered_by)
        if has_repeats:
            # By participant, and a participant's repeats by their ratings. lexsort takes its main key last.
            keys = [answered_by, *ratings.T]
            order = np.lexsort(keys[::-1])
        else:
            order = np.argsort(answered_by)
        return cls(answered_by[order], ratings[order])

    def to_cells(self) -> tuple[Ints, Cells]:
        row, bin = np.indices(self.ratings.shape).reshape(2, -1)
        return self.participant[row], Cells.of(bin=bin, value=self.ratings.ravel())

    def given(self, scale: Scale) -> Floats:
        return normalised(self.ratings)
