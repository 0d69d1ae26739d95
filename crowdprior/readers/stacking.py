"""Repeated groups of columns, such as App.1.item, App.1.guess, App.2.item and App.2.guess, made into a row each."""

import re
from dataclasses import replace
from fnmatch import translate
from itertools import chain

import numpy as np

from crowdprior.errors import BadInput
from crowdprior.readers.columns import LIKE_ANSWERS, find, starred
from crowdprior.readers.findings import either
from crowdprior.readers.names import is_missing
from crowdprior.readers.options import COLUMN_OPTIONS
from crowdprior.readers.sheet import Sheet
from crowdprior.readers.table import Column, check_size, expand

_STACKABLE = [option for option in COLUMN_OPTIONS if not option.startswith(("participant", "group", "ignore"))]
_ANSWER_OPTIONS = {"value_column", "slider_columns"}

# A group's columns: each position under its name with a * for the group, as in App.*.item.
ColumnGroup = dict[str, int]


def stack_groups(sheet: Sheet) -> Sheet:
    """Give a row to each group of columns that the options' patterns match with the same text for their `*`."""
    groups, option_of = _find_groups(sheet)
    options = set(option_of.values())
    if len(groups) < 2 or options <= _ANSWER_OPTIONS:
        return sheet
    grouped = set(option_of)
    if options.isdisjoint({*_ANSWER_OPTIONS, "bin_column"}):
        raise _lacks_answers(sheet, grouped)

    table = sheet.table
    new_names = list(dict.fromkeys(chain.from_iterable(groups)))
    row, group_number = expand(np.full(len(table), len(groups)))
    kept = _worth_copying(sheet, grouped)
    check_size(table.name, len(row), len(kept) + len(new_names))
    source = group_number * len(table) + row
    stacked = [_end_to_end(sheet, groups, name)[source] for name in new_names]
    blank = Column.filled("", len(row))
    copied = [column[row] if position in kept else blank for position, column in enumerate(table.columns)]
    table = replace(table, file=table.file[row], row=table.row[row])
    table = replace(table, header=table.header + new_names, columns=copied + stacked)
    empty = np.all([column.map(is_missing) for column in stacked], axis=0)

    sheet = sheet.without_columns(set(range(len(sheet.names))) - kept)
    sheet = sheet.with_use(grouped, "stacked")
    return replace(sheet, table=table.where(~empty), names=[*sheet.names, *new_names])


def _find_groups(sheet: Sheet) -> tuple[list[ColumnGroup], dict[int, str]]:
    """Give the groups, and for each of their columns the option that matched it. Longer patterns choose first."""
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
    return list(groups.values()), option_of


def _capturing_first_star(pattern: str) -> re.Pattern[str]:
    before, _, after = pattern.partition("*")
    # A bracket in a column's name is only a bracket.
    rest = translate(after.replace("[", "[[]"))
    return re.compile(f"{re.escape(before)}(.*?)(?={rest})", re.IGNORECASE)


def _worth_copying(sheet: Sheet, grouped: set[int]) -> set[int]:
    """Give the columns to copy to every new row. Numbered ones that no option names belong to one group only."""
    kept = {position for position, name in enumerate(sheet.names) if not re.search("[0-9]", name)}
    for option in COLUMN_OPTIONS:
        for reference in sheet.references(option):
            kept.update(find(sheet.names, reference))
    return kept - grouped


def _end_to_end(sheet: Sheet, groups: list[ColumnGroup], name: str) -> Column:
    """Join every group's column of this name. A group that lacks it gives blanks."""
    blank = Column.filled("", len(sheet.table))
    return Column.concat([sheet.cells(group[name]) if name in group else blank for group in groups])


def _lacks_answers(sheet: Sheet, grouped: set[int]) -> BadInput:
    likeliest_first = [*sheet.matching(LIKE_ANSWERS), *range(len(sheet.names))]
    names = [starred(sheet.names[position]) for position in likeliest_first if position not in grouped]
    patterns = dict.fromkeys(name for name in names if "*" in name)
    cause = "each group of columns needs its answer, named by a pattern with the same *"
    return sheet.refusal(cause, either("value_column", patterns))
