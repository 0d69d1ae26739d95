"""A study as every other part sees it: checked, in a fixed order, with bins and participants counted from 0."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self, cast

import numpy as np

from crowdprior.shapes import Floats, Ints
from crowdprior.study.scale import Scale
from crowdprior.study.tasks import TASKS, Answers


@dataclass(frozen=True, eq=False)
class Item:
    """One thing that participants were asked about, with their answers."""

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
        """Give a copy in which these answers replace those to the same tasks. Empty answers remove their task."""
        by_task = self.answers | {replacement.task: replacement for replacement in answers}
        return replace(self, answers={task: by_task[task] for task in TASKS if by_task.get(task)})

    def __getitem__[Kind: Answers](self, kind: type[Kind]) -> Kind:
        """Give the answers to one task, as in `item[Sliders]`. They are empty if nobody did that task."""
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
        """The tasks that any item has, in the order of TASKS."""
        answered: set[str] = set()
        for item in self.items:
            answered.update(item.answers)
        return [task for task in TASKS if task in answered]

    def without(self, names: Collection[str]) -> Study:
        """Drop these participants' answers. Everyone keeps their number, so that reports can be compared."""
        dropped = set(names)
        numbers = [number for number, name in enumerate(self.participants) if name in dropped]
        items = []
        for item in self.items:
            remaining = [answers.without(numbers) for answers in item.answers.values()]
            if any(remaining):
                items.append(item.having(*remaining))
        return Study(self.participants, tuple(items))

    def by_item(self, values: Floats) -> list[Floats]:
        """Split an array whose last axis runs over every item's bins in turn."""
        item_ends = np.cumsum([len(item.scale) for item in self.items])
        return np.split(values, item_ends[:-1], axis=-1)
