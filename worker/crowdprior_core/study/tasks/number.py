"""A participant names a value."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from crowdprior.shapes import Floats, Ints, Mask
from crowdprior_core.study.scale import Scale
from crowdprior_core.study.tasks.base import NOWHERE, Answers, Cells, Words, empty, in_order, tally


@dataclass(frozen=True, eq=False)
class Numbers(Answers):
    task = "number"
    words = Words(
        "numbers",
        "givenumber giveanumber",
        "share of numbers",
        "shares of numbers",
        "{share} of the numbers fall in “{labels[0]}”",
    )

    bin: Ints = empty(np.int64)
    # NaN where only the bin was given.
    value: Floats = empty(float)

    @classmethod
    def faults(cls, filled: Mapping[str, Mask], cells: Cells) -> Iterator[tuple[Mask, str | None, str]]:
        yield ~filled["bin"] & ~filled["value"], "value", "a number needs a value or a bin"
        yield filled["other_bin"], "other_bin", "only a comparison has another bin"

    @classmethod
    def from_cells(cls, participant: Ints, cells: Cells, bins: int) -> Self:
        return cls(*in_order(participant, cells.bin, cells.value))

    def to_cells(self) -> tuple[Ints, Cells]:
        return self.participant, Cells(self.bin, np.full(len(self), NOWHERE), self.value)

    def given(self, scale: Scale) -> Ints:
        return self.bin

    def histograms(self, scale: Scale) -> Floats:
        return self.by_participant(self.bin[:, None] == np.arange(len(scale)))

    def shares(self, given: Ints, scale: Scale) -> Floats:
        return tally(given, self.weights, len(scale))

    def distances(self, given: Ints, q: Floats, scale: Scale) -> Floats:
        bins = np.arange(len(scale))
        return (abs(bins[:, None] - bins) @ q)[given]
