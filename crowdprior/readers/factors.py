"""Unused columns that tell answers apart, and so may be the item or factors of it."""

import re
from collections import Counter

import numpy as np

from crowdprior.errors import BadInput
from crowdprior.readers import labels
from crowdprior.readers.bookkeeping import follows_the_answer, is_about_the_person, is_time_or_counter
from crowdprior.readers.columns import OF_THE_DESIGN, is_like_a_persons_id, starred
from crowdprior.readers.findings import Fixes, either
from crowdprior.readers.names import keyword, tidy
from crowdprior.readers.options import split
from crowdprior.readers.pairs import possible_pairs
from crowdprior.readers.selecting import KINDS
from crowdprior.readers.sheet import Sheet
from crowdprior.readers.table import Column, combined, count_pairs, pairs
from crowdprior.shapes import Ints, Mask

MOST_CHOICES = 8
_PRACTICE = re.compile(r"(?<![a-z])(practi[cs]e|prac|training|warm.?up|example|demo|tutorial)(?![a-z])", re.IGNORECASE)
_JOINED_WORDS = re.compile(r"[^\W\d][^,]*(,[^\W\d][^,]*)+")
_JOINED_NUMBERS = re.compile(r"-?[0-9.]+(,-?[0-9.]+)+")


def combinations(columns: list[Column], rows: Mask) -> tuple[Ints, int]:
    """Give each of these rows a code for its cells in all the columns, and the number of codes."""
    codes, example_rows = combined([column[rows].distinct() for column in columns], int(rows.sum()))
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
    unsplit = group
    while candidates:
        best = max(candidates, key=lambda position: (parts_after_split(position), -level_count(position)))
        if parts_after_split(best) == group.max(initial=-1) + 1:
            break
        factors.append(best)
        group, _, _ = pairs(group, cells[best].codes)
    # A column that was best at first, such as one with four random levels, may add nothing to the later ones.
    part_count = int(group.max(initial=-1)) + 1
    for position in list(factors):
        levels, _ = combined([cells[other] for other in factors if other != position], len(group))
        if count_pairs(unsplit, levels) == part_count:
            factors.remove(position)
    return sorted(factors), part_count == len(group)


def adding_factors(sheet: Sheet, factors: list[int]) -> dict[str, str]:
    """Give the fix that splits the items by these columns."""
    # Items that headers name have no column to list. A condition, unlike a factor, may be blank.
    has_blanks = (
        "item" in sheet.roles
        and len(factors) == 1
        and not sheet.given(*factors)[sheet.given(*sheet.positions("value"))].all()
    )
    if (sheet.items_in_header > 1 or has_blanks) and len(factors) == 1 and "condition" not in sheet.roles:
        return {"condition_column": sheet.reference(factors[0])}
    return {"item_column": sheet.listing(sheet.positions("item") + factors)}


def practice_fixes(sheet: Sheet, position: int) -> list[dict[str, str]]:
    """Offer to leave out the rows that this column calls practice, if it has any."""
    levels = sheet.cells(position).distinct(tidy).texts
    conditions = [f"{sheet.reference(position)}!={level}" for level in levels if _PRACTICE.search(level)]
    if _PRACTICE.search(sheet.table.header[position]):
        conditions = [
            f"{sheet.reference(position)}!={level}" for level in levels if level.lower() in ("true", "1", "yes")
        ]
    return [{"where": "\n".join(filter(None, [sheet.options.where, *conditions]))}] if conditions else []


def lacks_item(sheet: Sheet, otherwise: Fixes = ()) -> BadInput:
    """Make the refusal for a table with no item column, and offer the columns that could be it."""
    # The options of a paired comparison are no items.
    paired = possible_pairs(sheet)
    shown_options = {name for fix in paired for name in split(fix["other_bin_column"])}
    possible = [position for position, name in sheet.free().items() if name not in shown_options]
    possible = [position for position in possible if _could_name_items(sheet, position)]
    of_words = [position for position in possible if not sheet.numeric(position)]
    choices = _lists_of_names(sheet, of_words)
    one_row_each = "participant" in sheet.roles and sheet.once_each("participant", "bin")
    if not choices and not (one_row_each and otherwise):
        choices = _varying_columns(sheet, possible, of_words)
    fixes = either("item_column", choices[:MOST_CHOICES])
    one_item = {"item_name": "item" if sheet.one_of_several else sheet.table.stem}
    # With no ids, the rows may still be a person each.
    if not fixes or not _has_rows_per_person(sheet):
        fixes = [*otherwise, *fixes]
    if (paired or "value" in sheet.roles) and (one_row_each or not fixes):
        fixes.append(one_item)
    advice = (
        ", or give item_name if there is one item. If each item has its own columns, give the task, and name"
        " the columns after the items of a bins file or list them"
    )
    return sheet.lacks("item", advice, fixes)


def _has_rows_per_person(sheet: Sheet) -> bool:
    """Tell whether the table knows its participants, is one's own file, or has ids that recur."""
    if "participant" in sheet.roles or sheet.one_of_several:
        return True
    for position, name in sheet.free().items():
        is_an_id = is_like_a_persons_id(name)
        if not is_an_id and sheet.numeric(position):
            continue
        codes = sheet.cells(position).distinct().codes
        rows_each = np.bincount(codes)
        in_equal_runs = rows_each.min() == rows_each.max() and np.count_nonzero(np.diff(codes)) < len(rows_each)
        if 3 < len(rows_each) <= len(codes) / 2 and (is_an_id or in_equal_runs):
            return True
    return False


def _could_name_items(sheet: Sheet, position: int) -> bool:
    name = sheet.names[position]
    is_an_id = is_like_a_persons_id(name)
    is_other = (
        is_time_or_counter(name) or is_about_the_person(name.lower().removesuffix("id")) or follows_the_answer(name)
    )
    # `Answer.` is only what MTurk puts before every name.
    if name.startswith("Answer."):
        is_other = is_time_or_counter(name)
    texts = sheet.sample(position)
    are_bins = len(texts) > 2 and not sheet.numeric(position) and all(map(labels.span, texts))
    return bool(texts) and not (is_an_id or is_other or are_bins or keyword(name) in KINDS)


def _lists_of_names(sheet: Sheet, of_words: list[int]) -> list[str]:
    """Name the columns that hold lists of words, and the patterns for numbered columns of words."""
    choices = [sheet.reference(position) for position in of_words if sheet.cells(position).text(0).startswith('["')]
    if "value" not in sheet.roles:
        patterns = Counter(starred(sheet.names[position]) for position in of_words)
        choices += [pattern for pattern, count in patterns.items() if count > 1]
    if "participant" in sheet.roles and sheet.once_each("participant"):
        joined = [position for position in of_words if _JOINED_WORDS.fullmatch(sheet.cells(position).text(0))]
        has_joined_numbers = any(_JOINED_NUMBERS.fullmatch(column.text(0)) for column in sheet.table.columns)
        choices += [sheet.reference(position) for position in joined if has_joined_numbers]
    return choices


def _varying_columns(sheet: Sheet, possible: list[int], of_words: list[int]) -> list[str]:
    """Name the columns that together tell one person's answers apart, and then each that has repeated levels."""
    answer_columns = sheet.positions("value") or [position for position in sheet.free() if sheet.numeric(position)]
    rows = sheet.given(*answer_columns)
    group, _ = combinations([sheet.column("participant"), sheet.column("bin")], rows)
    factors, tell_all_apart = find_factors(sheet, of_words, rows, group)
    if not factors and "participant" in sheet.roles:
        factors, tell_all_apart = find_factors(sheet, possible, rows, group)
    together = factors and tell_all_apart
    choices = [sheet.listing(factors)] if together else [sheet.reference(position) for position in factors]
    numbered_items = [position for position in possible if re.search(OF_THE_DESIGN, keyword(sheet.names[position]))]
    for position in dict.fromkeys([*of_words, *numbered_items]):
        level_count = count_combinations([sheet.cells(position)], rows)
        # In one person's file, each item may be there only once.
        most = rows.sum() if sheet.one_of_several else rows.sum() / 2
        if position not in factors and 1 < level_count <= most:
            choices.append(sheet.reference(position))
    return choices
