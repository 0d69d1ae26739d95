"""Checks that one item does not pool answers which unused columns tell apart."""

import numpy as np

from crowdprior.readers.bookkeeping import is_time_or_counter
from crowdprior.readers.entries import COMPARISON, SLIDER
from crowdprior.readers.factors import adding_factors, combinations, count_combinations, find_factors, practice_fixes
from crowdprior.readers.findings import listed
from crowdprior.readers.names import has_digit, tidy
from crowdprior.readers.sheet import Sheet
from crowdprior.readers.table import Column, pairs
from crowdprior.shapes import Ints, Mask

LEVELS_OFFERED = 12
_BOUNDS = "^(lb|ub|(bin)?(lower|upper)(bound)?|bin(min|max))$"


def check_pooling(sheet: Sheet, participant: Column, answer_columns: list[int], tasks: Ints) -> None:
    _check_repeats(sheet, participant, answer_columns, tasks)
    _check_bounds(sheet, tasks == SLIDER)


def _check_repeats(sheet: Sheet, participant: Column, answer_columns: list[int], tasks: Ints) -> None:
    """Refuse to take for repeats the answers that unused columns tell apart, such as those for calm and for storm."""
    unused = [position for position in sheet.unused() if position not in answer_columns]
    if not unused or sheet.options.repeats == "true":
        return
    rows = _rows_expected_once(sheet, answer_columns, tasks)
    roles = ["item", "condition", "task", "level"]
    if answer_columns and SLIDER in tasks:
        roles.append("bin")
    question, question_count = combinations([participant, *_columns(sheet, *roles)], rows)
    if question_count == len(question):
        return
    # Numbers mostly count the repeats. They are offered only where repeats would be refused anyway.
    repeats_are_refused = answer_columns and (tasks == SLIDER).all() and "trial" not in sheet.roles
    if not repeats_are_refused:
        unused = [position for position in unused if not sheet.numeric(position)]
    # A counter tells repeats apart too, and is no factor.
    header = sheet.table.header
    possible = [
        position for position in unused if not (is_time_or_counter(header[position]) and sheet.numeric(position))
    ]
    factors, _ = find_factors(sheet, possible, rows, question)
    if not factors:
        return
    levels = list(sheet.cells(factors[0])[rows].distinct(tidy).texts)
    cause = f"one item would pool answers that differ in {sheet.quoted(factors)}, such as {listed(levels, 4)}"
    fixes = practice_fixes(sheet, factors[0]) or _choosing_rows(sheet, unused, answer_columns, rows)
    if not fixes:
        fixes = [adding_factors(sheet, factors), {"repeats": "true"}]
    raise sheet.refusal(f"{cause}; name a factor in item_column, choose rows with where, or set repeats to true", fixes)


def _choosing_rows(sheet: Sheet, unused: list[int], answer_columns: list[int], rows: Mask) -> list[dict[str, str]]:
    """Offer the kinds of row that hold answers, in a log whose other rows hold events or a slider's starting value."""
    if len(answer_columns) != 1:
        return []
    answers = sheet.cells(answer_columns[0])[rows].distinct()
    is_number = answers.map(has_digit)
    for position in unused:
        if sheet.numeric(position) or not sheet.has_few_levels(position, LEVELS_OFFERED):
            continue
        kinds = sheet.cells(position)[rows].distinct(tidy)
        numbers = np.bincount(kinds.codes, is_number) > np.bincount(kinds.codes) / 2
        _, kind_of_answer, _ = pairs(kinds.codes, answers.codes)
        # Of one or two rows, nothing can be said.
        vary = (np.bincount(kind_of_answer) > 1) | (np.bincount(kinds.codes) < 3)
        hold_answers = vary & (numbers | ~numbers.any())
        if hold_answers.any() and not hold_answers.all():
            return [sheet.keeping(position, kind) for kind in kinds.texts[hold_answers]]
    return []


def _rows_expected_once(sheet: Sheet, answer_columns: list[int], tasks: Ints) -> Mask:
    """Mark the rows with an answer that a person would usually give once."""
    rows = sheet.given(*answer_columns) if answer_columns else sheet.filled("bin")
    # A person has many rows for one item in comparisons and balls, so there only item_name is doubted.
    if "item" in sheet.roles:
        rows &= tasks != COMPARISON
        if not answer_columns:
            rows &= tasks != SLIDER
    return rows


def _check_bounds(sheet: Sheet, sliders: Mask) -> None:
    """Refuse to pool sliders by their bin's number where the rows give that bin different bounds."""
    if "bin" not in sheet.roles:
        return
    bound_columns = sheet.matching(_BOUNDS)
    item_and_bin = _columns(sheet, "item", "condition", "bin")
    for position in bound_columns:
        rows = sliders & sheet.given(position)
        bound = sheet.cells(position)
        if sheet.determine(item_and_bin, bound, rows):
            continue
        fixes = []
        others = sheet.free().keys() - set(bound_columns)
        for other in sorted(others, key=lambda other: count_combinations([sheet.cells(other)], rows)):
            if sheet.determine([*item_and_bin, sheet.cells(other)], bound, rows):
                fixes.append(adding_factors(sheet, [other]))
                break
        cause = f"{sheet.quoted([position])} differs for one bin of an item, so its sliders are on different bins"
        raise sheet.refusal(cause, [*fixes, sheet.ignoring(bound_columns)])


def _columns(sheet: Sheet, *roles: str) -> list[Column]:
    return [sheet.cells(position) for position in sheet.positions(*roles)]
