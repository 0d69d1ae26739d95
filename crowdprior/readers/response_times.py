"""Each participant's median response time. It is kept beside the study, so it changes no dataset's id."""

import re

import numpy as np
import pandas as pd

from crowdprior.readers.numerals import read_numbers
from crowdprior.readers.sheet import Sheet
from crowdprior.study.study import Study

# Such as rt, slider.rt, responseTime, or Qualtrics's Q3_Page Submit.
_OF_A_TRIAL = re.compile(
    r"(^|[._ ])(rt|latency|(reaction|response)[._ ]?time|page submit)([._ ]?\(?(ms|s|secs?|seconds)\)?)?([._]?\d+)?$",
    re.IGNORECASE,
)
_OF_A_SESSION = re.compile(r"^duration \(in seconds\)$", re.IGNORECASE)
USE = "response_time"


def with_times_marked(sheet: Sheet) -> Sheet:
    """Record that the columns of times were used."""
    positions = _columns(sheet, _OF_A_TRIAL) or _columns(sheet, _OF_A_SESSION)
    return sheet.with_use(set(positions) - sheet.taken(), USE)


def median_times(sheets: list[Sheet], study: Study) -> dict[str, float]:
    """Give each participant's median over the rows with answers, in the files' own unit.

    Where only whole sessions were timed, give the time for each item answered, so that dropouts don't seem fast.
    """
    medians = _medians(sheets, _OF_A_TRIAL).reindex(study.participants)
    if medians.isna().all():
        items_answered = np.bincount(np.concatenate([item.participants for item in study.items]))
        medians = _medians(sheets, _OF_A_SESSION).reindex(study.participants) / items_answered
    return {str(name): float(time) for name, time in medians.dropna().items()}


def _medians(sheets: list[Sheet], pattern: re.Pattern[str]) -> pd.Series:
    parts = []
    for sheet in sheets:
        for position in _columns(sheet, pattern):
            participant = sheet.participants()
            times = read_numbers(sheet.cells(position), sheet.options.decimal).value
            parts.append(pd.Series(times, index=participant.per_row()))
    if not parts:
        return pd.Series(dtype=float)
    times_by_id = pd.concat(parts)
    # Programs write 0 or a negative number for a time that they did not take.
    return times_by_id[times_by_id > 0].groupby(level=0).median()


def _columns(sheet: Sheet, pattern: re.Pattern[str]) -> list[int]:
    """Find the columns of such a name that hold no answers, and that `ignore_columns` has not dropped."""
    in_a_role = set(sheet.positions(*sheet.roles))
    found = [position for position, name in enumerate(sheet.names) if pattern.search(name)]
    return [position for position in found if position not in in_a_role and not _holds_answers(sheet, position)]


def _holds_answers(sheet: Sheet, position: int) -> bool:
    return sheet.uses.get(position, "where") not in ("where", "require")
