"""Sessions that are in two files, as when a host keeps a partial copy, or a survey was downloaded twice."""

import re
from collections.abc import Sequence

import numpy as np

from crowdprior.readers.entries import Entries
from crowdprior.readers.findings import Findings
from crowdprior.readers.names import keyword, tidy_id
from crowdprior.readers.options import ReadOptions
from crowdprior.readers.sheet import Sheet
from crowdprior.readers.table import Column, combined, groups, pairs
from crowdprior.shapes import Ints, Mask

# Columns of times that are measured in milliseconds.
_TIMES = "(^|[._ ])(rt|time_elapsed|(reaction|response)[._ ]?time)$"
# Two people's answers and times don't agree by chance in this many digits.
TELLING_DIGITS = 10
# A trial that more sessions share than this is no sign of a copy.
SESSIONS_COMPARED = 20


def without_copies(tables: Sequence[tuple[Sheet, Entries]], options: ReadOptions, findings: Findings) -> list[Entries]:
    """Give each table's entries without the sessions, a participant's rows in one file, that another one repeats.

    A copy has only answers that the other session has too, with the same times or under the same id.
    """
    parts = [entries for _, entries in tables]
    rows = Entries.concat(parts)
    table_of_row = np.repeat(np.arange(len(parts)), [len(entries) for entries in parts])
    participant = rows.participant.distinct()
    session, _, participant_of_session = pairs(table_of_row, participant.codes)
    times = _times(tables)
    ids_recur = not options.ids and len(participant_of_session) > len(participant.texts)
    if not times and not ids_recur:
        return parts

    answer = [rows.item, rows.design, rows.task, rows.bin, rows.other_bin, rows.level, rows.value, *times]
    trial, _ = combined([column.distinct(tidy_id) for column in answer], len(rows))
    is_copy = np.zeros(len(rows), bool)
    if ids_recur:
        own_trial, _, _ = pairs(trial, participant.codes)
        for copy in _contained(session, own_trial):
            is_copy[copy] = True
    if times:
        for copy in _contained(session, trial):
            is_copy[copy] |= _are_telling(rows.value[copy], [column[copy] for column in times])
    findings.leave_out(rows, is_copy, "answers that another file has too", participant)
    by_table = np.split(is_copy, np.cumsum([len(entries) for entries in parts[:-1]]))
    return [entries.where(~copied) for entries, copied in zip(parts, by_table, strict=True)]


def _times(tables: Sequence[tuple[Sheet, Entries]]) -> list[Column]:
    """Give each entry's cell in the columns of times that all the tables have."""
    by_name: dict[str, list[Column]] = {}
    for sheet, entries in tables:
        names = {
            keyword(name): position for position, name in enumerate(sheet.names) if re.search(_TIMES, name.lower())
        }
        for name, position in names.items():
            by_name.setdefault(name, []).append(sheet.cells(position)[entries.place])
    return [Column.concat(columns) for columns in by_name.values() if len(columns) == len(tables)]


def _contained(session: Ints, trial: Ints) -> list[Ints]:
    """Give the rows of each session whose trials are all in a longer session, or in an equal one before it."""
    _, session_of_pair, trial_of_pair = pairs(session, trial)
    session_count = np.bincount(trial_of_pair)
    has_own_trial: Mask = np.bincount(session_of_pair, session_count[trial_of_pair] == 1) > 0
    if has_own_trial.all():
        return []
    rows_of = groups(session, len(has_own_trial))
    pairs_of_trial = groups(trial_of_pair, len(session_count))
    copies = []
    for number in np.flatnonzero(~has_own_trial):
        trials = trial[rows_of[number]]
        rarest = trials[np.argmin(session_count[trials])]
        for other in session_of_pair[pairs_of_trial[rarest][:SESSIONS_COMPARED]]:
            comes_first = (len(rows_of[other]), -other) > (len(trials), -number)
            if comes_first and np.isin(trials, trial[rows_of[other]]).all():
                copies.append(rows_of[number])
                break
    return copies


def _are_telling(values: Column, times: list[Column]) -> bool:
    """Tell whether a session's answers and times are too particular to be another person's as well."""

    def digits(texts: set[str]) -> int:
        # Zeros at the end come from rounding and from time limits.
        return sum(len(re.sub(r"\D", "", text).strip("0")) for text in texts)

    in_times = digits({text for column in times for text in column.compact().texts})
    in_values = sum(len(re.sub(r"\D", "", text)) for text in set(values.compact().texts))
    return in_times >= 3 and in_times + in_values >= TELLING_DIGITS
