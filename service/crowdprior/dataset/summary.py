"""A study that has been read, with an account of how its files were understood."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from itertools import islice
from typing import Any

import numpy as np

from crowdprior.dataset.study import TASKS, Dataset, Item

MOST_LISTED = 1_000


@dataclass(frozen=True)
class FileRead:
    name: str
    layout: str
    rows: int
    bins_by: str | None
    used: dict[str, str]
    ignored: list[str]


@dataclass(frozen=True)
class LeftOut:
    cause: str
    file: str
    count: int
    rows: list[int]


@dataclass(frozen=True)
class Reading:
    dataset: Dataset
    files: list[FileRead] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    # Participants whose answers were all left out.
    gone: list[str] = field(default_factory=list)

    @property
    def notes(self) -> list[str]:
        """These end up in reports, so they name no participant, and no file, which may be named after one."""
        counts: Counter[str] = Counter()
        for part in self.left_out:
            counts[part.cause] += part.count
        return [f"Left out {cause}: {count}." for cause, count in counts.items()] + self.remarks

    def summary(self) -> dict[str, Any]:
        return {
            "counts": counts(self.dataset),
            "notes": self.notes,
            "files": [asdict(file) for file in self.files],
            "items": [_describe(item) for item in self.dataset.items],
            "left_out": [asdict(part) for part in self.left_out],
            "worth_a_look": [
                {"participant": name, "cause": cause} for name, cause in islice(self._worth_a_look(), MOST_LISTED)
            ],
        }

    def _worth_a_look(self) -> Iterator[tuple[str, str]]:
        yield from ((name, "never moved a slider from zero or blank, and is left out") for name in self.gone)
        yield from _level_sliders(self.dataset)
        first: dict[str, str] = {}
        for name in self.dataset.participants:
            if (other := first.setdefault(name.casefold(), name)) != name:
                yield name, f"differs from {other!r} only in letter case, and counts as someone else"


def counts(dataset: Dataset) -> dict[str, int]:
    answers = {f"{task}s": sum(len(item.answers[task]) for item in dataset.items) for task in TASKS}
    return {"participants": len(dataset.participants), "items": len(dataset.items), **answers}


def _describe(item: Item) -> dict[str, Any]:
    bins = [dict(vars(bin)) for bin in item.bins]
    return {"name": item.name, "tasks": item.tasks, "participants": len(item.participants), "bins": bins}


def _level_sliders(dataset: Dataset) -> Iterator[tuple[str, str]]:
    answered, level = np.zeros((2, len(dataset.participants)), int)
    for sliders in (item.sliders for item in dataset.items if len(item.sliders)):
        np.add.at(answered, sliders.participant, 1)
        np.add.at(level, sliders.participant[(sliders.ratings == sliders.ratings[:, :1]).all(axis=1)], 1)
    for who in np.flatnonzero((level > 0) & (2 * level >= answered)):
        sometimes = f"left all sliders level in {level[who]} of {answered[who]} answers"
        yield dataset.participants[who], "never moved a slider" if level[who] == answered[who] else sometimes
