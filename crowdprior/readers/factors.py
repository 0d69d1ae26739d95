"""Unused columns that tell answers apart, and so may be the item or factors of it."""

from collections import Counter

import numpy as np

from crowdprior.errors import BadInput
from crowdprior.readers.columns import starred
from crowdprior.readers.findings import FIXES_OFFERED, Fixes, either
from crowdprior.readers.names import tidy
from crowdprior.readers.selecting import KINDS
from crowdprior.readers.sheet import Sheet
from crowdprior.readers.table import Column, combined, count_pairs, pairs
from crowdprior.shapes import Ints, Mask


def combinations(columns: list[Column], rows: Mask) -> tuple[Ints, int]:
    """Give each of these rows a code for its cells in all the columns, and the number of codes."""
    codes, example_rows = combined([column[rows].distinct() for column in columns], rows.sum())
    return codes, len(example_rows)


def count_combinations(columns: list[Column], rows: Mask) -> int:
    return combinations(columns, rows)[1]


def find_factors(sheet: Sheet, candidates: list[int], rows: Mask, group: Ints) -> tuple[list[int], bool]:
    """Pick the few columns that best tell apart rows of the same `group`, and say whether they tell all apart.

    The choice is greedy: each turn adds the column that splits the groups into most parts.
    """
    cells = {position: sheet.cells(position)[rows].distinct(tidy) for position in candidates}

    def level_count(position: int) -> int:
        return len(cells[position].texts)

    def parts_after_split(position: int) -> int:
        return count_pairs(group, cells[position].codes)

    # A factor's levels recur, unlike times and comments: in other groups, or in other rows if there is one group.
    if group.max(initial=0) == 0:
        candidates = [position for position in candidates if 2 * level_count(position) <= len(group)]
    else:
        candidates = [position for position in candidates if 2 * level_count(position) <= parts_after_split(position)]
    factors = []
    while candidates:
        best = max(candidates, key=lambda position: (parts_after_split(position), -level_count(position)))
        if parts_after_split(best) == len(np.unique(group)):
            break
        factors.append(best)
        group, _, _ = pairs(group, cells[best].codes)
    return sorted(factors), len(np.unique(group)) == len(group)


def lacks_item(sheet: Sheet, otherwise: Fixes = ()) -> BadInput:
    """Make the refusal for a table with no item column, and offer the columns that could be it."""
    of_words = [position for position in sheet.free() if not sheet.numeric(position) and sheet.given(position).any()]
    choices = _lists_of_names(sheet, of_words)
    if not choices and not sheet.once_each("participant"):
        choices = _varying_columns(sheet, of_words)
    fixes = either("item_column", choices[: FIXES_OFFERED - len(otherwise)])
    # With no ids, the rows may still be a person each.
    if not fixes or "participant" not in sheet.roles:
        fixes += otherwise
    advice = (
        ", or give item_name if there is one item. If each item has its own columns, give the task, and name"
        " the columns after the items of a bins file or list them"
    )
    return sheet.lacks("item", advice, fixes)


def _lists_of_names(sheet: Sheet, of_words: list[int]) -> list[str]:
    """Name the columns that hold JSON lists of words, and the patterns for numbered columns of words."""
    choices = [sheet.reference(position) for position in of_words if sheet.cells(position).text(0).startswith('["')]
    if "value" not in sheet.roles:
        patterns = Counter(starred(sheet.names[position]) for position in of_words)
        choices += [pattern for pattern, count in patterns.items() if count > 1]
    return choices


def _varying_columns(sheet: Sheet, of_words: list[int]) -> list[str]:
    """Name the columns that tell one person's answers apart, and then those that differ from person to person."""
    answer_columns = sheet.positions("value") or [position for position in sheet.free() if sheet.numeric(position)]
    rows = sheet.given(*answer_columns)
    group, _ = combinations([sheet.column("participant"), sheet.column("bin")], rows)
    factors, tell_all_apart = find_factors(sheet, of_words, rows, group)
    if not factors and "participant" in sheet.roles:
        factors, tell_all_apart = find_factors(sheet, list(sheet.free()), rows, group)
    if factors and tell_all_apart:
        choices = [sheet.listing(factors)]
    else:
        choices = [sheet.reference(position) for position in factors]
    for position in sorted(set(of_words) - {*factors, *sheet.called(*KINDS)}):
        level_count = count_combinations([sheet.cells(position)], rows)
        if 1 < level_count <= rows.sum() / 2:
            choices.append(sheet.reference(position))
    return choices
