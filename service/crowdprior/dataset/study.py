"""A study as every other part sees it: checked, in a fixed order, with bins and participants counted from 0."""

from collections.abc import Collection
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

TASKS = ("slider", "number", "comparison")


def _no_ints() -> Ints:
    return np.empty(0, np.int64)


@dataclass(frozen=True)
class Bin:
    """Equal bounds make a point. A missing bound is an open end; with both missing the bin is only a label."""

    label: str
    lower: float | None = None
    upper: float | None = None


@dataclass(frozen=True, eq=False)
class Answers:
    """One item's answers to one task, a row each, sorted by participant. A participant may have several rows."""

    participant: Ints = field(default_factory=_no_ints)

    def __len__(self) -> int:
        return len(self.participant)

    def without(self, participants: Collection[int]) -> Self:
        keep = ~np.isin(self.participant, list(participants))
        return replace(self, **{column.name: getattr(self, column.name)[keep] for column in fields(self)})


@dataclass(frozen=True, eq=False)
class Sliders(Answers):
    # (row, bin), on the participant's own scale. No row is all zeros.
    ratings: Floats = field(default_factory=lambda: np.empty((0, 0)))

    @property
    def normalised(self) -> Floats:
        return self.ratings / self.ratings.sum(axis=1, keepdims=True)

    def shares(self) -> tuple[Ints, Floats]:
        """Each participant once, with the mean of their normalised answers."""
        who, first, repeats = np.unique(self.participant, return_index=True, return_counts=True)
        return who, np.add.reduceat(self.normalised, first) / repeats[:, None]


@dataclass(frozen=True, eq=False)
class Numbers(Answers):
    bin: Ints = field(default_factory=_no_ints)
    # NaN where only the bin was given.
    value: Floats = field(default_factory=lambda: np.empty(0))


@dataclass(frozen=True, eq=False)
class Comparisons(Answers):
    chosen: Ints = field(default_factory=_no_ints)
    other: Ints = field(default_factory=_no_ints)


@dataclass(frozen=True, eq=False)
class Item:
    name: str
    bins: tuple[Bin, ...]
    sliders: Sliders = field(default_factory=Sliders)
    numbers: Numbers = field(default_factory=Numbers)
    comparisons: Comparisons = field(default_factory=Comparisons)

    @property
    def answers(self) -> dict[str, Answers]:
        return dict(zip(TASKS, (self.sliders, self.numbers, self.comparisons), strict=True))

    @property
    def tasks(self) -> list[str]:
        return [task for task, answers in self.answers.items() if len(answers)]

    @cached_property
    def participants(self) -> Ints:
        """Everyone who answered this item in any task, in order. Each is one of the item's cells."""
        return np.unique(np.concatenate([answers.participant for answers in self.answers.values()]))

    def without(self, participants: Collection[int]) -> "Item":
        return Item(
            self.name,
            self.bins,
            self.sliders.without(participants),
            self.numbers.without(participants),
            self.comparisons.without(participants),
        )


@dataclass(frozen=True, eq=False)
class Dataset:
    """Participants and items are sorted by name, and every item has an answer."""

    participants: tuple[str, ...]
    items: tuple[Item, ...]

    @property
    def tasks(self) -> list[str]:
        return [task for task in TASKS if any(task in item.tasks for item in self.items)]

    def without(self, names: Collection[str]) -> "Dataset":
        """Drop these participants' answers. Everyone keeps their number, so that reports can be compared."""
        dropped = set(names)
        numbers = [number for number, name in enumerate(self.participants) if name in dropped]
        items = (item.without(numbers) for item in self.items)
        return Dataset(self.participants, tuple(item for item in items if item.tasks))

    def by_item(self, values: Floats) -> list[Floats]:
        """Split an array whose last axis runs over every item's bins in turn."""
        return np.split(values, np.cumsum([len(item.bins) for item in self.items])[:-1], axis=-1)
