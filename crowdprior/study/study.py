"""A study as every other part sees it: checked, in a fixed order, with bins and participants counted from 0."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self, TypeVar, cast

import numpy as np

from crowdprior.shapes import Floats, Ints
from crowdprior.study.scale import Scale
from crowdprior.study.tasks import TASKS, Answers

Kind = TypeVar("Kind", bound=Answers)


@dataclass(frozen=True, eq=False)
class Item:
    name: str
    scale: Scale
    # Of the tasks that have any, in the order of TASKS.
    answers: dict[str, Answers]
    # Its place in the design, such as {"route": "coast", "weather": "storm"}.
    factors: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, name: str, scale: Scale, *answers: Answers) -> Self:
        return cls(name, scale, {}).having(*answers)

    def having(self, *answers: Answers) -> Self:
        """Put these answers in the place of their tasks' own."""
        by_task = self.answers | {each.task: each for each in answers}
        return replace(self, answers={task: by_task[task] for task in TASKS if by_task.get(task)})

    def __getitem__(self, kind: type[Kind]) -> Kind:
        """Give the answers to one task, which may be none."""
        return cast(Kind, self.answers.get(kind.task) or kind())

    @property
    def tasks(self) -> list[str]:
        return list(self.answers)

    @cached_property
    def participants(self) -> Ints:
        """Everyone who answered this item in any task, in order."""
        return np.unique(np.concatenate([answers.who for answers in self.answers.values()]))

    def rows_of(self, kind: type[Answers]) -> Ints:
        """Give the place among `participants` of whoever gave each answer to a task."""
        return np.searchsorted(self.participants, self[kind].participant)


@dataclass(frozen=True, eq=False)
class Study:
    """Participants and items are sorted by name, and every item has an answer."""

    participants: tuple[str, ...]
    items: tuple[Item, ...]

    @property
    def tasks(self) -> list[str]:
        return [task for task in TASKS if any(task in item.answers for item in self.items)]

    def without(self, names: Collection[str]) -> "Study":
        """Drop these participants' answers. Everyone keeps their number, so that reports can be compared."""
        dropped = set(names)
        numbers = [number for number, name in enumerate(self.participants) if name in dropped]
        items = (item.having(*(answers.without(numbers) for answers in item.answers.values())) for item in self.items)
        return Study(self.participants, tuple(item for item in items if item.answers))

    def by_item(self, values: Floats) -> list[Floats]:
        """Split an array whose last axis runs over every item's bins in turn."""
        return np.split(values, np.cumsum([len(item.scale) for item in self.items])[:-1], axis=-1)
