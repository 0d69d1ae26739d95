"""After a reading, a look at the columns that it did not use: one that splits the answers must not pass in silence."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from crowdprior.errors import BadInput
from crowdprior.readers.bookkeeping import follows_the_answer, is_time_or_counter
from crowdprior.readers.checking import Checked
from crowdprior.readers.factors import adding_factors, practice_fixes
from crowdprior.readers.findings import Findings, listed, shown, spelt_out
from crowdprior.readers.items import Items
from crowdprior.readers.names import is_missing, keyword, spaced, tidy_level
from crowdprior.readers.sheet import Sheet
from crowdprior.readers.spellings import value_of
from crowdprior.readers.splits import AnswerScores, p_value, score_answers
from crowdprior.readers.table import Column, count_pairs, pairs
from crowdprior.shapes import Ints

MOST_LEVELS = 16
MOST_COLUMNS = 40
MOST_NOTES = 3
# The chance that a study is refused for a column that makes no difference, for each of the two kinds of refusal.
FALSE_ALARMS = 0.002
_TREATMENT = re.compile(r"condition|treatment|manipulation|^((exp|experimental) )?group$|\b(cond|treat|trt|arm)\d*\b")


class Unused(NamedTuple):
    """An unused column of one name, with its cells in all the tables, end to end. `sheet` is the first that has it."""

    sheet: Sheet
    position: int
    cells: Column

    @property
    def name(self) -> str:
        return self.sheet.table.header[self.position]


class Factor(NamedTuple):
    """An unused column that may be a factor, and the p of a difference between its levels."""

    column: Unused
    levels: list[str]
    within_participants: bool
    p: float


def check_unused(sheets: list[Sheet], rows: Checked, items: Items, findings: Findings) -> None:
    """Refuse a factor that varies from trial to trial, or is a treatment. Note one that participants differ in."""
    columns = _with_few_levels(sheets)
    if not columns:
        return
    scores = score_answers(rows, items)
    tested = [_as_factor(column, scores) for column in columns]
    factors = sorted(filter(None, tested), key=lambda factor: factor.p)
    of_trials = [factor for factor in factors if factor.within_participants]
    of_people = [factor for factor in factors if not factor.within_participants]
    treatments = [factor for factor in of_people if _is_treatment(factor.column.name)]
    for factor in _clear(of_trials):
        raise _refusal(factor, _trial_fixes(factor.column))
    for factor in _clear(treatments):
        raise _refusal(factor, [_group_fix(factor.column)])
    for factor in _clear(of_people)[:MOST_NOTES]:
        option = spelt_out(_group_fix(factor.column))
        finding = f"Answers differ by {shown(factor.column.name)}, which was not used"
        findings.remarks_on_all.append(f"{finding}. For a prior at each of its levels, set {option}.")


def _clear(factors: list[Factor]) -> list[Factor]:
    return [factor for factor in factors if factor.p * len(factors) < FALSE_ALARMS]


def _is_treatment(name: str) -> bool:
    return bool(_TREATMENT.search(spaced(name)))


def _with_few_levels(sheets: list[Sheet]) -> list[Unused]:
    """Give the unused columns that have a few levels, the likeliest factors first."""
    position_in: dict[str, dict[int, int]] = {}
    for number, sheet in enumerate(sheets):
        for position, name in sheet.unused().items():
            position_in.setdefault(keyword(name), {})[number] = position
    columns = []
    for positions in position_in.values():
        number, position = next(iter(positions.items()))
        name = sheets[number].table.header[position]
        is_factor_like = _is_treatment(name) or not (is_time_or_counter(name) or follows_the_answer(name))
        if not is_factor_like or not sheets[number].has_few_levels(position, MOST_LEVELS):
            continue
        cells = Column.concat(list(_cells_in_each(sheets, positions))).distinct(_level)
        if 2 <= sum(map(bool, cells.texts)) <= MOST_LEVELS:
            columns.append(Unused(sheets[number], position, cells))
    columns.sort(key=lambda column: (not _is_treatment(column.name), column.sheet.numeric(column.position)))
    return columns[:MOST_COLUMNS]


def _cells_in_each(sheets: list[Sheet], positions: dict[int, int]) -> Iterator[Column]:
    for number, sheet in enumerate(sheets):
        yield sheet.cells(positions[number]) if number in positions else Column.filled("", len(sheet.table))


def _level(text: str) -> str:
    return "" if is_missing(text) else value_of(tidy_level(text))


def _as_factor(column: Unused, scores: AnswerScores) -> Factor | None:
    """Test a column, unless it describes the item or a bin, counts trials, or repeats the answer."""
    scores = scores.where(~column.cells[scores.place].blank)
    cells = column.cells[scores.place].compact()
    level = cells.codes.astype(np.int64)
    differs_within_answers = column.cells.codes[scores.place] != column.cells.codes[scores.last_place]
    if 2 * len(cells.texts) > len(level) or not len(level) or differs_within_answers.mean() > 0.5:
        return None
    if count_pairs(scores.item, level) == len(np.unique(scores.item)):
        return None
    if _repeats_the_answer(scores, level) or _counts_trials(scores, cells):
        return None
    within_participants = count_pairs(scores.participant, level) > 1.1 * len(np.unique(scores.participant))
    if column.sheet.options.repeats == "true" and _tells_repeats_apart(scores, level):
        return None
    return Factor(column, list(cells.texts), within_participants, p_value(scores, level, within_participants))


def _repeats_the_answer(scores: AnswerScores, level: Ints) -> bool:
    """Tell whether each level of an item goes with just one answer, as a button's label does with its number."""
    _, score_code = np.unique(scores.score, return_inverse=True)
    item_level, _, _ = pairs(scores.item, level)
    return (
        len(level) >= 10 * len(np.unique(scores.item)) and count_pairs(item_level, score_code) == item_level.max() + 1
    )


def _counts_trials(scores: AnswerScores, cells: Column) -> bool:
    """Tell whether a column's numbers go up by one from each of a participant's answers to the next."""
    if len(cells.texts) < 3 or not all(map(str.isdecimal, cells.texts)):
        return False
    in_order = np.lexsort([scores.place, scores.participant])
    steps = np.diff(cells.map(float, float)[in_order])
    same_participant = np.diff(scores.participant[in_order]) == 0
    return bool(same_participant.any() and (steps[same_participant] == 1).mean() > 0.8)


def _tells_repeats_apart(scores: AnswerScores, level: Ints) -> bool:
    asked, _, _ = pairs(scores.participant, scores.item)
    return count_pairs(asked, level) > int(asked.max()) + 1


def _trial_fixes(column: Unused) -> list[dict[str, str]]:
    """Offer the column as a factor: beside the others, or in the place of one that each person had it under."""
    sheet = column.sheet
    fixes = practice_fixes(sheet, column.position)
    if fixes:
        return fixes
    items = sheet.positions("item")
    for position in items if len(items) > 1 else ():
        if sheet.determine([sheet.column("participant"), sheet.cells(column.position)], sheet.cells(position)):
            replaced = [column.position if item == position else item for item in items]
            fixes.append({"item_column": sheet.listing(replaced)})
    return [*fixes, adding_factors(sheet, [column.position])]


def _group_fix(column: Unused) -> dict[str, str]:
    sheet = column.sheet
    if "group" in sheet.roles or sheet.groups_elsewhere:
        return adding_factors(sheet, [column.position])
    return {"group_column": sheet.reference(column.position)}


def _refusal(factor: Factor, fixes: list[dict[str, str]]) -> BadInput:
    sheet, position, _ = factor.column
    finding = f"an item's answers differ by {shown(factor.column.name)}, such as {listed(factor.levels, 4)}"
    pooling = spelt_out(sheet.ignoring([position]))
    return sheet.refusal(f"{finding}; they are pooled only if you say {pooling}", fixes)
