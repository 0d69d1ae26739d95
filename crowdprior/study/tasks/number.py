"""A participant names a value."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Self

from crowdprior.shapes import Floats, Ints, Mask
from crowdprior.study.tasks.base import Cells, Words, empty, in_order
from crowdprior.study.tasks.choice import Choices


@dataclass(frozen=True, eq=False)
class Numbers(Choices):
    """A number counts as a choice of the bin that it falls in, which is NOWHERE while the item has no bins."""

    task = "number"
    words = Words(
        plural="numbers",
        aliases="givenumber giveanumber",
        share="share of numbers",
        shares="shares of numbers",
        observed="{share} of the numbers fall in “{labels[0]}”",
    )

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
        return self.participant, Cells.of(bin=self.bin, value=self.value)
