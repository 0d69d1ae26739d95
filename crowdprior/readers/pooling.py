"""Checks that one item does not pool answers which unused columns tell apart."""

from crowdprior.readers.entries import COMPARISON, SLIDER
from crowdprior.readers.factors import combinations, count_combinations, find_factors
from crowdprior.readers.findings import listed
from crowdprior.readers.names import tidy
from crowdprior.readers.sheet import Sheet
from crowdprior.readers.table import Column
from crowdprior.shapes import Ints, Mask

LEVELS_OFFERED = 3
_BOUNDS = "^(lb|ub|(bin)?(lower|upper)(bound)?|bin(min|max))$"


def check_pooling(sheet: Sheet, participant: Column, answer_columns: list[int], tasks: Ints) -> None:
    _check_repeats(sheet, participant, answer_columns, tasks)
    _check_bounds(sheet, tasks == SLIDER)


def _check_repeats(sheet: Sheet, participant: Column, answer_columns: list[int], tasks: Ints) -> None:
    """Refuse to take for repeats the answers that unused columns tell apart, such as those for calm and for storm."""
    unused = [position for position in sheet.free() if position not in answer_columns]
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
    factors, _ = find_factors(sheet, unused, rows, question)
    if not factors:
        return
    levels = list(sheet.cells(factors[0])[rows].distinct(tidy).texts)
    fixes = [_fix_with_factors(sheet, factors)]
    if len(factors) == 1 and len(levels) <= LEVELS_OFFERED:
        fixes += [sheet.keeping(factors[0], level) for level in levels]
    cause = f"one item would pool answers that differ in {sheet.quoted(factors)}, such as {listed(levels, 4)}"
    raise sheet.refusal(cause, [*fixes, {"repeats": "true"}])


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
        if _determine(item_and_bin, bound, rows):
            continue
        fixes = []
        others = sheet.free().keys() - set(bound_columns)
        for other in sorted(others, key=lambda other: count_combinations([sheet.cells(other)], rows)):
            if _determine([*item_and_bin, sheet.cells(other)], bound, rows):
                fixes.append(_fix_with_factors(sheet, [other]))
                break
        cause = f"{sheet.quoted([position])} differs for one bin of an item, so its sliders are on different bins"
        raise sheet.refusal(cause, [*fixes, sheet.ignoring(bound_columns)])


def _determine(keys: list[Column], column: Column, rows: Mask) -> bool:
    """Tell whether rows that agree in all the keys also agree in the column."""
    return count_combinations([*keys, column], rows) == count_combinations(keys, rows)


def _columns(sheet: Sheet, *roles: str) -> list[Column]:
    return [sheet.cells(position) for position in sheet.positions(*roles)]


def _fix_with_factors(sheet: Sheet, factors: list[int]) -> dict[str, str]:
    return {"item_column": sheet.listing(sheet.positions("item") + factors)}
