"""The notes on a reading, for reports. They name no participant, and no file, which may be named after one."""

import math
from collections.abc import Collection
from typing import NamedTuple, TypedDict

import numpy as np

from crowdprior.shapes import Floats, Mask
from crowdprior.study.study import Study
from crowdprior.study.tasks import Numbers

# How far from the median a number is pointed out, in widths of the middle 80% of its item's numbers.
OUTLIER_SPREADS = 20
# Stands for the participant of rows that have none.
NOBODY = ""


class NoteSources(TypedDict):
    """What the notes are made from, so that a fit can word them again without the participants that it excludes.

    `counted` and `remarks` give, for each note, how many of each participant's rows led to it.
    `listed_items` are those of the bins file. `remarks_on_all` rest on everyone's answers, and go with any exclusion.
    """

    counted: dict[str, dict[str, int]]
    remarks: dict[str, dict[str, int]]
    listed_items: list[str]
    remarks_on_all: list[str]


def no_sources() -> NoteSources:
    return NoteSources(counted={}, remarks={}, listed_items=[], remarks_on_all=[])


class Outlier(NamedTuple):
    participant: str
    item: str
    value: float


def word_notes(study: Study, sources: NoteSources, exclude: Collection[str] = ()) -> list[str]:
    """Word the notes on a study that no longer has the answers of those in `exclude`."""
    excluded = set(exclude)

    def kept_rows(rows_of: dict[str, int]) -> int:
        return sum(count for participant, count in rows_of.items() if participant not in excluded)

    # They are sorted, since the order in which they turned up depends on everyone's answers.
    counts = {text: kept_rows(rows_of) for text, rows_of in sorted(sources["counted"].items())}
    notes = [f"{text}: {count}." for text, count in counts.items() if count]
    notes += [text for text, rows_of in sorted(sources["remarks"].items()) if kept_rows(rows_of)]
    if not excluded:
        notes += sources["remarks_on_all"]
    return notes + _unanswered_notes(study, sources["listed_items"]) + _outlier_notes(study)


def outliers(study: Study) -> list[Outlier]:
    """Find the numbers that are far from all others for their item."""
    found = []
    for item in study.items:
        numbers = item[Numbers]
        for row in np.flatnonzero(_far_from_median(numbers.value)):
            participant = study.participants[numbers.participant[row]]
            found.append(Outlier(participant, item.name, numbers.value[row]))
    return found


def _unanswered_notes(study: Study, listed_items: list[str]) -> list[str]:
    answered = set()
    for item in study.items:
        # The bins file may list an item by its full name, without its last factor, or by any one factor.
        without_last_factor = item.name.rpartition("/")[0]
        answered.update([item.name, without_last_factor, *item.name.split("/")])
    count = len(set(listed_items) - answered)
    return [f"Left out items of the bins file that nobody answered: {count}."] if count else []


def _outlier_notes(study: Study) -> list[str]:
    found = outliers(study)
    if not found:
        return []
    items = list(dict.fromkeys(repr(outlier.item) for outlier in found))
    where = ", ".join(items[:5])
    if len(items) > 5:
        where += " and others"
    return [f"Numbers far from all others were kept, and may sway a mean: {len(found)}, in {where}."]


def _far_from_median(values: Floats) -> Mask:
    """Mark the outliers among an item's numbers, if it has at least four."""
    ordered = np.sort(values[~np.isnan(values)])
    if len(ordered) < 4:
        return np.zeros(len(values), bool)
    tenth = math.ceil(len(ordered) / 10)
    median = ordered[len(ordered) // 2]
    middle_width = ordered[-1 - tenth] - ordered[tenth]
    # Where most people agree the width is near 0, and any other number would be an outlier.
    spread = max(middle_width, abs(median) / 2) or 1
    return abs(values - median) > OUTLIER_SPREADS * spread
