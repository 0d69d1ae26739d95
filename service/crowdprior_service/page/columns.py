"""A file's first rows, and the reading options that follow from marking its columns with roles."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from crowdprior.readers.columns import find, starred
from crowdprior.readers.names import number_of
from crowdprior.readers.options import FIELDS, ReadOptions, joined
from crowdprior.readers.preview import Preview

ROWS_SHOWN = 4
COLUMNS_SHOWN = 300
# Rows can be kept by a column that has few values among the first rows.
ROWS_SEARCHED = 200
MOST_VALUES = 12
ROLES = {
    "participant_column": "participant",
    "item_column": "item, or a factor",
    "value_column": "answer",
    "slider_columns": "one bin's slider",
    "bin_column": "bin",
    "other_bin_column": "bin not chosen",
    "task_column": "task",
    "level_column": "quantile's level",
    "trial_column": "trial",
    "condition_column": "condition",
    "group_column": "group",
    "ignore_columns": "ignore",
}


class Mark(NamedTuple):
    """A role that was picked for a column. `role` is an option of ROLES, or "" to take its role away."""

    column: str
    role: str


def is_mark(field: str) -> bool:
    return field == "marked_file" or field.startswith("mark.")


def marks_in(form: Mapping[str, str]) -> list[Mark]:
    """Read the pickers that changed since the last dry run. Each sends ROLE:COLUMN."""
    marks = []
    for field, text in form.items():
        if field.startswith("mark."):
            role, _, column = text.partition(":")
            marks.append(Mark(column, role if role in ROLES else ""))
    return marks


def options_after(marks: Iterable[Mark], header: list[str], options: ReadOptions) -> dict[str, str]:
    """Give the options that these marks change. One that names no column any more is ""."""
    changed = {}
    for column, role in marks:
        roles = _roles(header, options)
        if roles.get(column, "") == role:
            continue
        if column in roles:
            others = [name for name in _spelt_out(roles[column], header, options) if name != column]
            changed[roles[column]] = joined(others)
        if role:
            changed[role] = _with_column(role, column, header, options)
        options = replace(options, **changed)
    return changed


def first_rows(file: Preview, options: ReadOptions) -> dict[str, Any]:
    """Describe a file column by column, which suits a narrow screen and a wide file alike."""
    header = file["header"]
    roles = _roles(header, options)
    columns = []
    for position, name in enumerate(header[:COLUMNS_SHOWN]):
        cells = [row[position] if position < len(row) else "" for row in file["rows"].values()]
        columns.append(
            {"name": name, "cells": cells[:ROWS_SHOWN], "role": roles.get(name), "filters": _filters(name, cells)}
        )
    sliders = options.references("slider_columns")
    return {
        "name": file["name"],
        "numbers": list(file["rows"])[:ROWS_SHOWN],
        "columns": columns,
        "more": len(header) - len(columns),
        # Only a list gives an order.
        "sliders": sliders if set(sliders) <= set(header) else [],
    }


def _roles(header: list[str], options: ReadOptions) -> dict[str, str]:
    """Give the option that names each column. As in reading, a name comes before a pattern."""
    references = [(reference, role) for role in ROLES for reference in options.references(role)]
    references.sort(key=lambda pair: "*" in pair[0])
    roles: dict[str, str] = {}
    for reference, role in references:
        for position in find(header, reference):
            roles.setdefault(header[position], role)
    return roles


def _spelt_out(role: str, header: list[str], options: ReadOptions) -> list[str]:
    """List an option's columns by name. What names none here may be meant for another file, and stays."""
    roles = _roles(header, options)
    names = []
    for reference in options.references(role):
        found = [header[position] for position in find(header, reference)]
        names += [name for name in found if roles[name] == role] if found else [reference]
    return list(dict.fromkeys(names))


def _with_column(role: str, column: str, header: list[str], options: ReadOptions) -> str:
    """Write an option so that it names this column too, or in place of another if it takes only one."""
    if not FIELDS[role].metadata["join"]:
        return column
    if role == "slider_columns":
        return joined(_in_bin_order(_spelt_out(role, header, options), column, header))
    return joined([*options.references(role), column])


def _in_bin_order(sliders: list[str], added: str, header: list[str]) -> list[str]:
    """Put a slider in its place: by the numbers in their names if only those differ, or else as in the file."""
    together = [*sliders, added]
    if not set(together) <= set(header):
        return together
    differ_only_in_number = len({starred(name) for name in together}) == 1

    def place(name: str) -> tuple[int, int]:
        return number_of(name) if differ_only_in_number else 0, header.index(name)

    # Marking never gives a list that runs backwards, so that one was typed, and is meant.
    backwards = len(sliders) > 1 and sliders == sorted(sliders, key=place, reverse=True)
    return sorted(together, key=place, reverse=backwards)


def _filters(column: str, cells: list[str]) -> dict[str, str]:
    """Give the lines of `where` or `require` that could be added for a column, by their words."""
    values = [value for value in dict.fromkeys(cells) if value.strip() and len(value) <= 60 and value.isprintable()]
    if len(set(cells)) < 2 or len(values) > min(MOST_VALUES, len(cells) - 1):
        return {}
    filters = {f"{column} is {value}": f"{column}={value}" for value in values}
    return filters | {f"{column} is not {value}": f"{column}!={value}" for value in values}
