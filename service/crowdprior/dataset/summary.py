"""A study that has been read, with an account of how its files were understood."""

from collections import Counter
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from crowdprior.dataset.study import TASKS, Dataset, Item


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
            "worth_a_look": _worth_a_look(self.dataset),
        }


def counts(dataset: Dataset) -> dict[str, int]:
    answers = {f"{task}s": sum(len(item.answers[task]) for item in dataset.items) for task in TASKS}
    return {"participants": len(dataset.participants), "items": len(dataset.items), **answers}


def _describe(item: Item) -> dict[str, Any]:
    bins = [dict(vars(bin)) for bin in item.bins]
    return {"name": item.name, "tasks": item.tasks, "participants": len(item.participants), "bins": bins}


def _worth_a_look(dataset: Dataset) -> list[dict[str, str]]:
    answered, flat = np.zeros((2, len(dataset.participants)), int)
    for sliders in (item.sliders for item in dataset.items if len(item.sliders)):
        np.add.at(answered, sliders.participant, 1)
        np.add.at(flat, sliders.participant[np.ptp(sliders.ratings, axis=1) == 0], 1)
    return [
        {"participant": dataset.participants[who], "cause": _flat(flat[who], answered[who])}
        for who in np.flatnonzero((flat > 0) & (2 * flat >= answered))
    ]


def _flat(flat: int, answered: int) -> str:
    if flat == answered:
        return "never moved a slider away from the others"
    return f"left all sliders level in {flat} of {answered} answers"
