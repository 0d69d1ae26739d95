"""A participant picks one of all the bins."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from crowdprior.shapes import Floats, Ints, Mask
from crowdprior.study.scale import Scale
from crowdprior.study.tasks.base import Answers, Cells, Words, empty, in_order, tally


@dataclass(frozen=True, eq=False)
class Choices(Answers):
    task = "choice"
    words = Words(
        plural="choices",
        aliases="forcedchoice",
        share="share of choices",
        shares="shares of choices",
        observed="{share} chose “{labels[0]}”",
    )

    bin: Ints = empty(np.int64)

    @classmethod
    def faults(cls, filled: Mapping[str, Mask], cells: Cells) -> Iterator[tuple[Mask, str | None, str]]:
        yield ~filled["bin"], "bin", "a choice needs the bin that was chosen"
        yield filled["other_bin"], "other_bin", "only a comparison has another bin"
        # The value may say whether this bin was the one, and to ignore it would count every bin as chosen.
        yield filled["value"], "value", "a choice has no value: its bin is the one that was chosen"

    @classmethod
    def from_cells(cls, participant: Ints, cells: Cells, bins: int) -> Self:
        return cls(*in_order(participant, cells.bin))

    def to_cells(self) -> tuple[Ints, Cells]:
        return self.participant, Cells.of(bin=self.bin)

    def given(self, scale: Scale) -> Ints:
        return self.bin

    def histograms(self, scale: Scale) -> Floats:
        one_hot = self.bin[:, None] == np.arange(len(scale))  # (row, bin)
        return self.by_participant(one_hot)

    def shares(self, given: Ints, scale: Scale) -> Floats:
        return tally(given, self.weights, len(scale))
