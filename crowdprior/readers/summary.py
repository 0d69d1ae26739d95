"""A study that has been read, with an account of how its files were understood."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import TypedDict

import numpy as np

from crowdprior.shapes import ServedBin
from crowdprior.study import storage
from crowdprior.study.study import Study
from crowdprior.study.tasks import TASKS, Numbers, Sliders

MOST_LISTED = 1_000
# How far from the median a number is pointed out, in widths of the middle 80% of its item's numbers.
OUTLIER_SPREADS = 20


class FileRead(TypedDict):
    """`used` gives each column's role, `ignored` the columns that are not stored, and `bins_by` how bins were named."""

    name: str
    layout: str
    rows: int
    bins_by: str | None
    used: dict[str, str]
    ignored: list[str]


class ItemRead(TypedDict):
    name: str
    tasks: list[str]
    participants: int
    bins: list[ServedBin]


class LeftOut(TypedDict):
    """`rows` has the first of them."""

    cause: str
    file: str
    count: int
    rows: list[int]


class Dataset(TypedDict):
    """How a study was understood. `counts` has its participants, items, and answers to each task."""

    id: str
    counts: dict[str, int]
    notes: list[str]
    files: list[FileRead]
    items: list[ItemRead]
    left_out: list[LeftOut]
    worth_a_look: list[dict[str, str]]


@dataclass(frozen=True)
class Reading:
    study: Study
    files: list[FileRead] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    # Participants whose answers were all left out.
    gone: list[str] = field(default_factory=list)

    @cached_property
    def content(self) -> bytes:
        return storage.to_bytes(self.study)

    @cached_property
    def dataset_id(self) -> str:
        return storage.dataset_id(self.content)

    @property
    def notes(self) -> list[str]:
        """These end up in reports, so they name no participant, and no file, which may be named after one."""
        counts: Counter[str] = Counter()
        for part in self.left_out:
            counts[part["cause"]] += part["count"]
        far = list(dict.fromkeys(repr(item) for _, item, _ in self._outliers))
        where = ", ".join(far[:5]) + " and others" * (len(far) > 5)
        outliers = [f"Numbers far from all others were kept, and may sway a mean: {len(self._outliers)}, in {where}."]
        outliers *= bool(far)
        return [f"Left out {cause}: {count}." for cause, count in counts.items()] + self.remarks + outliers

    def describe(self) -> Dataset:
        return {
            "id": self.dataset_id,
            "counts": counts(self.study),
            "notes": self.notes,
            "files": self.files,
            "items": [
                ItemRead(name=item.name, tasks=item.tasks, participants=len(item.participants), bins=item.scale.served)
                for item in self.study.items
            ],
            "left_out": self.left_out,
            "worth_a_look": [
                {"participant": name, "cause": cause} for name, cause in islice(self._worth_a_look(), MOST_LISTED)
            ],
        }

    @cached_property
    def _outliers(self) -> list[tuple[str, str, float]]:
        found = []
        for item in self.study.items:
            numbers = item[Numbers]
            if len(values := numbers.value[~np.isnan(numbers.value)]) > 3:
                low, middle, high = np.sort(values)[[-(-len(values) // 10), len(values) // 2, -1 + -len(values) // 10]]
                far = abs(numbers.value - middle) > OUTLIER_SPREADS * (max(high - low, abs(middle) / 2) or 1)
                found += [
                    (self.study.participants[numbers.participant[at]], item.name, numbers.value[at])
                    for at in np.flatnonzero(far)
                ]
        return found

    def _worth_a_look(self) -> Iterator[tuple[str, str]]:
        yield from ((who, f"said {value:g} for {item!r}, far from all others") for who, item, value in self._outliers)
        yield from ((name, "gave no answer that could be used, and is left out") for name in self.gone)
        yield from _level_sliders(self.study)
        first: dict[str, str] = {}
        for name in self.study.participants:
            if (other := first.setdefault(name.casefold(), name)) != name:
                yield name, f"differs from {other!r} only in letter case, and counts as someone else"


def counts(study: Study) -> dict[str, int]:
    answers = {kind.words.plural: sum(len(item[kind]) for item in study.items) for kind in TASKS.values()}
    return {"participants": len(study.participants), "items": len(study.items), **answers}


def _level_sliders(study: Study) -> Iterator[tuple[str, str]]:
    answered, level = np.zeros((2, len(study.participants)), int)
    for sliders in (item[Sliders] for item in study.items if len(item[Sliders])):
        np.add.at(answered, sliders.participant, 1)
        np.add.at(level, sliders.participant[(sliders.ratings == sliders.ratings[:, :1]).all(axis=1)], 1)
    for who in np.flatnonzero((level > 0) & (2 * level >= answered)):
        sometimes = f"left all sliders level in {level[who]} of {answered[who]} answers"
        yield study.participants[who], "never moved a slider" if level[who] == answered[who] else sometimes
