"""A participant rates the chance of one yes-or-no event. The item's scale is YES_OR_NO."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from crowdprior.shapes import Floats, Ints, Mask
from crowdprior.study.scale import Scale
from crowdprior.study.tasks.base import Beliefs, Cells, Words, empty, in_order


@dataclass(frozen=True, eq=False)
class Probabilities(Beliefs):
    task = "probability"
    words = Words(
        plural="probabilities",
        aliases="prob",
        share="mean rating",
        shares="mean ratings",
        observed="the ratings give “{labels[0]}” {share}",
    )

    # From 0 to 1.
    value: Floats = empty(float)

    @classmethod
    def faults(cls, filled: Mapping[str, Mask], cells: Cells) -> Iterator[tuple[Mask, str | None, str]]:
        yield ~filled["value"], "value", "a probability needs a value"
        yield filled["bin"] | filled["other_bin"], "bin", "a probability has no bin: its value is the chance of yes"
        yield (cells.value < 0) | (cells.value > 1), "value", "the probability {value} is outside its scale"

    @classmethod
    def from_cells(cls, participant: Ints, cells: Cells, bins: int) -> Self:
        return cls(*in_order(participant, cells.value))

    def to_cells(self) -> tuple[Ints, Cells]:
        return self.participant, Cells.of(value=self.value)

    def given(self, scale: Scale) -> Floats:
        """Give each rating as a distribution over no and yes."""
        return np.column_stack([1 - self.value, self.value])
