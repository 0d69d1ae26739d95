"""How tools mark the runs that were no real participant's."""

import re
from collections.abc import Callable
from typing import NamedTuple

from crowdprior.readers.conditions import value_key
from crowdprior.readers.sheet import Sheet

TEST_RUNS = "previews, tests and spam"
# Qualtrics writes a response's status as words, or as the sum of these flags: preview, test, spam, synthetic.
_QUALTRICS_FLAGS = 1 | 2 | 8 | 256
_QUALTRICS_WORDS = re.compile("preview|test|spam|synthetic|vorschau|aperçu|vista previa|anteprima|voorbeeld")


class RunMark(NamedTuple):
    """The keywords of columns that may hold a mark, and of a column that must be there too for it to be one."""

    columns: str
    marks_a_test: Callable[[str], bool]
    beside: str = ""


def _qualtrics_status(text: str) -> bool:
    if text.isdecimal() and len(text) < 10:
        return bool(int(text) & _QUALTRICS_FLAGS)
    return bool(_QUALTRICS_WORDS.search(text))


def _one_of(words: str) -> Callable[[str], bool]:
    return set(words.split()).__contains__


_YES = _one_of("1 true yes")
MARKS = (
    # Qualtrics
    RunMark("status distributionchannel", _qualtrics_status, beside="responseid"),
    # SoSci Survey
    RunMark("mode", _one_of("debug admin pretest orgtest"), beside="questnnr"),
    # psiTurk, and scripts that follow it
    RunMark("mode", _one_of("debug sandbox preview")),
    # oTree, PsychoPy, Alchemer, and scripts of labs. `is_test` is no mark, since it often means the test phase.
    RunMark(
        "sessionisdemo participantisbot piloting istestdata ispreview testrun istestrun debug isdebug debugmode", _YES
    ),
    # MTurk
    RunMark("assignmentid", lambda text: text == "assignment id not available"),
)


def without_test_runs(sheet: Sheet) -> Sheet:
    """Leave out the rows that a tool marked, unless `where` asks for that very mark."""
    for mark in MARKS:
        if mark.beside and not sheet.called(mark.beside):
            continue
        for position in sheet.called(*mark.columns.split()):
            if position in sheet.positions(*sheet.roles):
                continue
            cells = sheet.cells(position).distinct(value_key)
            marked = cells.map(mark.marks_a_test) & ~cells.isin(_asked_for(sheet, position))
            if mark.beside or marked.any():
                sheet = sheet.with_use([position], "status").without_rows(marked, TEST_RUNS)
    return sheet


def _asked_for(sheet: Sheet, position: int) -> set[str]:
    return {value_key(rule.value) for rule in sheet.conditions_on(position) if rule.sign == "="}


def is_sosci(sheet: Sheet) -> bool:
    return bool(sheet.called("case") and sheet.called("questnnr"))
