"""A file's first rows, with the reading options that would give a column a role, or keep only some rows."""

from typing import Any

from crowdprior.readers.options import FIELDS, ReadOptions, joined
from crowdprior.readers.preview import preview
from crowdprior.uploads import Upload

ROWS_SHOWN, COLUMNS_SHOWN = 4, 300
# Rows can be kept by a column that has few values among the first rows.
ROWS_SEARCHED, MOST_VALUES = 200, 12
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


def first_rows(file: Upload, options: ReadOptions) -> dict[str, Any]:
    """Describe a file column by column, which suits a narrow screen and a wide file alike."""
    found = preview(file, options, ROWS_SEARCHED)
    named = {option: options.references(option) for option in ROLES}
    columns = []
    for at, name in enumerate(found["header"][:COLUMNS_SHOWN]):
        cells = [row[at] if at < len(row) else "" for row in found["rows"].values()]
        role = next((option for option in ROLES if name in named[option]), None)
        columns.append(
            {
                "name": name,
                "cells": cells[:ROWS_SHOWN],
                "role": role,
                "without_role": _without(name, role, named),
                "roles": {option: _with(name, option, role, named) for option in ROLES},
                "filters": _filters(name, cells, options),
            }
        )
    more = len(found["header"]) - len(columns)
    return {"name": file.name, "numbers": list(found["rows"])[:ROWS_SHOWN], "columns": columns, "more": more}


def _without(column: str, role: str | None, named: dict[str, list[str]]) -> dict[str, str]:
    return {role: joined(name for name in named[role] if name != column)} if role else {}


def _with(column: str, option: str, role: str | None, named: dict[str, list[str]]) -> dict[str, str]:
    """Give the options that move a column from its present role to another."""
    takes_list = FIELDS[option].metadata["join"]
    text = joined(dict.fromkeys([*named[option], column])) if takes_list else column
    return _without(column, role, named) | {option: text}


def _filters(column: str, cells: list[str], options: ReadOptions) -> dict[str, dict[str, str]]:
    """Give the conditions on a column that could be added, by their words."""
    values = [value for value in dict.fromkeys(cells) if value.strip() and len(value) <= 60 and value.isprintable()]
    if len(set(cells)) < 2 or len(values) > min(MOST_VALUES, len(cells) - 1):
        return {}
    present = (options.where or "").splitlines()
    return {
        f"{column} {words} {value}": {"where": "\n".join([*present, f"{column}{sign}{value}"])}
        for sign, words in (("=", "is"), ("!=", "is not"))
        for value in values
    }
