"""A study that has been read, with an account of how its files were understood."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any, NotRequired, TypedDict

from crowdprior.flags.screening import Screening, screen
from crowdprior.readers.notes import NoteSources, no_sources, word_notes
from crowdprior.shapes import Reach, ServedBin
from crowdprior.study import storage
from crowdprior.study.study import Item, Study
from crowdprior.study.tasks import TASKS

MOST_LISTED = 1_000
# The last is what Prolific's preview leaves in place of an id.
_LIKE_A_TEST = re.compile(r"^(test|debug|pilot|preview|demo)(?![a-z])|\{\{?%", re.IGNORECASE)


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
    # Only where the study gave them.
    unit: NotRequired[str]
    reach: NotRequired[Reach]


class LeftOut(TypedDict):
    """`rows` has the first of them."""

    cause: str
    file: str
    count: int
    rows: list[int]


class Required(TypedDict):
    """A rule of `require`: how many participants it left out, and how many were kept with no cell in its column."""

    rule: str
    left_out: int
    without_cell: int
    # Only for a rule that may name participants: how a fit records it.
    without_ids: NotRequired[str]


class Inference(TypedDict):
    """The reading options under which an item's bins were inferred from what people chose."""

    bins_by: str | None
    scale: str | None
    decimal: str | None


class Dataset(TypedDict):
    """How a study was understood. `counts` has its participants, items, and answers to each task.

    In `worth_a_look`, the flags come first and have a `kind`. `response_times` has each participant's median, by id.
    A summary that was stored before 0.3.0 lacks the parts that are not required.
    """

    id: str
    counts: dict[str, int]
    notes: list[str]
    files: list[FileRead]
    items: list[ItemRead]
    left_out: list[LeftOut]
    worth_a_look: list[dict[str, str]]
    required: NotRequired[list[Required]]
    note_sources: NotRequired[NoteSources]
    inferred_bins: NotRequired[dict[str, Inference]]
    too_short_to_tell: NotRequired[int]
    response_times: NotRequired[dict[str, float]]


@dataclass(frozen=True)
class Reading:
    """A study, and what the user should know of how it was read."""

    study: Study
    files: list[FileRead] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    note_sources: NoteSources = field(default_factory=no_sources)
    # Participants whose answers were all left out.
    gone: list[str] = field(default_factory=list)
    inferred_bins: dict[str, Inference] = field(default_factory=dict)
    required: list[Required] = field(default_factory=list)
    # Participants who were kept with no cell to meet a rule of `require`, each with that rule.
    unchecked: list[tuple[str, str]] = field(default_factory=list)
    response_times: dict[str, float] = field(default_factory=dict)

    @cached_property
    def content(self) -> bytes:
        return storage.to_bytes(self.study)

    @cached_property
    def dataset_id(self) -> str:
        return storage.dataset_id(self.content)

    @property
    def notes(self) -> list[str]:
        return word_notes(self.study, self.note_sources)

    @cached_property
    def screening(self) -> Screening:
        return screen(self.study, self.response_times)

    def describe(self) -> Dataset:
        flags: list[Any] = self.screening.flags
        others = [{"participant": name, "cause": cause} for name, cause in islice(self._worth_a_look(), MOST_LISTED)]
        return {
            "id": self.dataset_id,
            "counts": counts(self.study),
            "notes": self.notes,
            "files": self.files,
            "items": [_item_read(item) for item in self.study.items],
            "left_out": self.left_out,
            "worth_a_look": flags + others,
            "required": self.required,
            "note_sources": self.note_sources,
            "inferred_bins": self.inferred_bins,
            "too_short_to_tell": len(self.screening.too_short),
            "response_times": self.response_times,
        }

    def _worth_a_look(self) -> Iterator[tuple[str, str]]:
        """Give what else is odd about participants, beside their flags: each one with the cause."""
        for name, rule in self.unchecked:
            yield name, f"has no cell to meet {rule!r}, and is kept"
        for name in self.gone:
            yield name, "gave no answer that could be used, and is left out"
        first_spelling: dict[str, str] = {}
        for name in self.study.participants:
            if _LIKE_A_TEST.search(name):
                yield name, "has an id like that of a test run"
            other = first_spelling.setdefault(name.casefold(), name)
            if other != name:
                yield name, f"differs from {other!r} only in letter case, and counts as someone else"


def _item_read(item: Item) -> ItemRead:
    read = ItemRead(name=item.name, tasks=item.tasks, participants=len(item.participants), bins=item.scale.served)
    if item.scale.unit:
        read["unit"] = item.scale.unit
    if item.scale.reach:
        read["reach"] = item.scale.reach
    return read


def counts(study: Study) -> dict[str, int]:
    """Count a study's participants, items, and answers to each task."""
    totals = {"participants": len(study.participants), "items": len(study.items)}
    for task in TASKS.values():
        totals[task.words.plural] = sum(len(item[task]) for item in study.items)
    return totals
