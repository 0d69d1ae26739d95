"""The notes on a reading, for reports. They name no participant, and no file, which may be named after one."""

from collections.abc import Collection
from typing import TypedDict

from crowdprior.flags.outliers import far_from_median
from crowdprior.study.study import Study
from crowdprior.study.tasks import Numbers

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


def _unanswered_notes(study: Study, listed_items: list[str]) -> list[str]:
    answered = set()
    for item in study.items:
        # The bins file may list an item by its full name, without its last factor, or by any one factor.
        without_last_factor = item.name.rpartition("/")[0]
        answered.update([item.name, without_last_factor, *item.name.split("/")])
    count = len(set(listed_items) - answered)
    return [f"Left out items of the bins file that nobody answered: {count}."] if count else []


def _outlier_notes(study: Study) -> list[str]:
    counts = {item.name: int(far_from_median(item[Numbers].value).sum()) for item in study.items}
    items = [repr(name) for name, count in counts.items() if count]
    if not items:
        return []
    where = ", ".join(items[:5])
    if len(items) > 5:
        where += " and others"
    return [f"Numbers far from all others were kept, and may sway a mean: {sum(counts.values())}, in {where}."]
