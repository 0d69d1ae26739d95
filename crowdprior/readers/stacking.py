"""Repeated groups of columns, such as App.1.item, App.1.guess, App.2.item and App.2.guess, made into a row each."""

import re
from dataclasses import replace
from fnmatch import translate
from itertools import chain, islice

import numpy as np

from crowdprior.errors import BadInput
from crowdprior.readers.bookkeeping import is_time_or_counter
from crowdprior.readers.columns import LIKE_ANSWERS, find, starred
from crowdprior.readers.findings import either
from crowdprior.readers.names import is_missing
from crowdprior.readers.options import ANSWER_OPTIONS, COLUMN_OPTIONS
from crowdprior.readers.sheet import Sheet
from crowdprior.readers.table import Column, check_size, expand

_STACKABLE = [option for option in COLUMN_OPTIONS if not option.startswith(("participant", "group", "ignore"))]
MOST_BESIDE = 20

# A group's columns: each position under its name with a * for the group, as in App.*.item.
ColumnGroup = dict[str, int]


def stack_groups(sheet: Sheet) -> Sheet:
    """Give a row to each group of columns that the options' patterns match with the same text for their `*`."""
    group_with, option_of = _find_groups(sheet)
    groups = list(group_with.values())
    options = set(option_of.values())
    if len(groups) < 2 or options.issubset(ANSWER_OPTIONS):
        return sheet
    grouped = set(option_of)
    if options.isdisjoint({*ANSWER_OPTIONS, "bin_column"}):
        raise _lacks_answers(sheet, grouped)

    table = sheet.table
    new_names = list(dict.fromkeys(chain.from_iterable(groups)))
    row, group_number = expand(np.full(len(table), len(groups)))
    kept = _worth_copying(sheet, grouped)
    beside = _beside(sheet, list(group_with), grouped | kept)
    check_size(table.name, len(row), len(kept) + len(new_names) + len(beside))
    source = group_number * len(table) + row
    stacked = [_end_to_end(sheet, [group.get(name) for group in groups])[source] for name in new_names]
    stacked_beside = [_end_to_end(sheet, positions)[source] for positions in beside.values()]
    blank = Column.filled("", len(row))
    copied = [column[row] if position in kept else blank for position, column in enumerate(table.columns)]
    table = replace(table, file=table.file[row], row=table.row[row])
    table = replace(table, header=[*table.header, *new_names, *beside], columns=copied + stacked + stacked_beside)
    empty = np.all([column.map(is_missing) for column in stacked], axis=0)

    sheet = sheet.without_columns(set(range(len(sheet.names))) - kept)
    sheet = sheet.with_use(grouped, "stacked")
    names = [*sheet.names, *new_names]
    beside_positions = range(len(names), len(table.header))
    names += [""] * len(beside)
    return replace(sheet, table=table.where(~empty), names=names, stacked_beside=beside_positions)


def _find_groups(sheet: Sheet) -> tuple[dict[str, ColumnGroup], dict[int, str]]:
    """Give the groups by their text for the `*`, and each column's option. Longer patterns choose first."""
    patterns = {name: option for option in _STACKABLE for name in sheet.references(option) if "*" in name}
    groups: dict[str, ColumnGroup] = {}
    option_of: dict[int, str] = {}
    for pattern in sorted(patterns, key=len, reverse=True):
        expression = _capturing_first_star(pattern)
        for position, name in enumerate(sheet.names):
            match = expression.match(name)
            if name and match and position not in option_of:
                shared_name = f"{name[: match.start(1)]}*{name[match.end(1) :]}"
                groups.setdefault(match[1], {})[shared_name] = position
                option_of[position] = patterns[pattern]
    return groups, option_of


def _capturing_first_star(pattern: str) -> re.Pattern[str]:
    before, _, after = pattern.partition("*")
    # A bracket in a column's name is only a bracket.
    rest = translate(after.replace("[", "[[]"))
    return re.compile(f"{re.escape(before)}(.*?)(?={rest})", re.IGNORECASE)


def _worth_copying(sheet: Sheet, grouped: set[int]) -> set[int]:
    """Give the columns to copy to every new row. Numbered ones that no option names belong to one group only."""
    kept = {position for position, name in enumerate(sheet.names) if name and not re.search("[0-9]", name)}
    for option in COLUMN_OPTIONS:
        for reference in sheet.references(option):
            kept.update(find(sheet.names, reference))
    return kept - grouped


def _beside(sheet: Sheet, group_texts: list[str], used: set[int]) -> dict[str, list[int | None]]:
    """Give the other columns that most groups have, such as App.*.weather, which may be factors that nobody named."""
    position_in: dict[str, dict[str, int]] = {}
    for position, name in enumerate(sheet.names):
        number = re.search("[0-9]+", name)
        if number and position not in used:
            position_in.setdefault(starred(name), {})[number[0]] = position
    beside = {}
    for pattern, positions in position_in.items():
        if 2 * len(positions.keys() & group_texts) > len(group_texts) and not is_time_or_counter(pattern):
            beside[pattern] = [positions.get(text) for text in group_texts]
    return dict(islice(beside.items(), MOST_BESIDE))


def _end_to_end(sheet: Sheet, positions: list[int | None]) -> Column:
    """Join a column of each group. A group that has none gives blanks."""
    blank = Column.filled("", len(sheet.table))
    return Column.concat([blank if position is None else sheet.cells(position) for position in positions])


def _lacks_answers(sheet: Sheet, grouped: set[int]) -> BadInput:
    likeliest_first = [*sheet.matching(LIKE_ANSWERS), *range(len(sheet.names))]
    names = [starred(sheet.names[position]) for position in likeliest_first if position not in grouped]
    patterns = list(dict.fromkeys(name for name in names if "*" in name and not is_time_or_counter(name)))[:8]
    cause = "each group of columns needs its answer, named by a pattern with the same *"
    return sheet.refusal(cause, either("value_column", patterns))
