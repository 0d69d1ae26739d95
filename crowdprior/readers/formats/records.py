"""JSON and JSON Lines: a list of row objects, or an object of columns."""

import re
from collections.abc import Iterable
from itertools import chain
from operator import methodcaller
from typing import Any

import numpy as np
import orjson

from crowdprior import limits
from crowdprior.errors import TooLarge
from crowdprior.readers.findings import refusal
from crowdprior.readers.names import tidy
from crowdprior.readers.table import Column, Table, check_size

_SECOND_LINE = re.compile(r"[}\]][ \t]*[\r\n]\s*[{\[]")
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n|$)")


def read(name: str, text: str) -> Table:
    """Read JSON, or JSON Lines."""
    # Within one JSON value, a comma would stand between two objects.
    if not _SECOND_LINE.search(text):
        return tabulate(name, parse(name, text))
    check_json_size(name, text)
    rows = []
    line_numbers = []
    for number, match in enumerate(_LINE.finditer(text), 1):
        line = match[0]
        if not line.strip():
            continue
        value = parse(name, line, number)
        # A line may hold all of one participant's rows.
        rows_in_line = value if isinstance(value, list) else [value]
        rows += rows_in_line
        line_numbers += [number] * len(rows_in_line)
    return _from_rows(name, rows, line_numbers)


def check_json_size(name: str, text: str) -> None:
    """Refuse too much JSON before it is parsed, since it then takes many times the memory of its text."""
    if text.count("{") + text.count("[") > limits.ROWS + limits.COLUMNS or text.count(",") > limits.JSON_VALUES:
        raise TooLarge(f"{name} has more than {limits.ROWS:,} objects or {limits.JSON_VALUES:,} values. Send CSV.")


def parse(name: str, text: str, first_line: int = 1) -> Any:
    check_json_size(name, text)
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        place = f"line {first_line + error.lineno - 1}, column {error.colno}"
        raise refusal(f"this is not valid JSON at {place}: {error.msg}", name) from error


def tabulate(name: str, value: Any) -> Table:
    """Make a table of parsed JSON: a list of row objects, an object of columns, or one row."""
    value = _unwrapped(value)
    if isinstance(value, list):
        check_size(name, len(value))
        return _from_rows(name, value, range(1, len(value) + 1))
    if not isinstance(value, dict) or not value:
        raise refusal("this must be a list of row objects, or an object with a list for each column", name)
    if not all(isinstance(cells, list) for cells in value.values()):
        return _from_rows(name, [value], [1])
    lengths = sorted({len(cells) for cells in value.values()})
    if len(lengths) > 1:
        raise refusal(f"the columns differ in length, from {lengths[0]} to {lengths[-1]}", name)
    check_size(name, lengths[0], len(value))
    return _table(name, value, range(1, lengths[0] + 1))


def cell_text(cell: Any) -> str:
    """Give a JSON value as the text that a CSV file would hold in its place."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, list | dict):
        _check_nesting(cell)
        return orjson.dumps(cell).decode()
    return "" if cell is None else repr(cell).removesuffix(".0")


def _unwrapped(value: Any) -> Any:
    """Give the rows that stand under an object's only key, as in jsPsych's {"trials": [...]}."""
    if isinstance(value, dict) and len(value) == 1:
        (inner,) = value.values()
        if isinstance(inner, list) and inner and isinstance(inner[0], dict):
            return inner
    return value


def _from_rows(name: str, rows: list[Any], numbers: Iterable[int]) -> Table:
    for number, row in zip(numbers, rows, strict=True):
        if not isinstance(row, dict):
            raise refusal("a row must be an object, with a key for each column", name, number)
    keys = dict.fromkeys(chain.from_iterable(rows))
    check_size(name, len(rows), len(keys))
    return _table(name, {key: map(methodcaller("get", key), rows) for key in keys}, numbers)


def _table(name: str, cells: dict[str, Iterable[Any]], numbers: Iterable[int]) -> Table:
    rows = np.fromiter(numbers, np.int64)
    header = [tidy(key) for key in cells]
    columns = [Column.of(map(cell_text, column)) for column in cells.values()]
    return Table(Column.filled(name, len(rows)), rows, name, header, columns).without_empty_rows()


def _check_nesting(cell: Any) -> None:
    level = [cell]
    for _ in range(limits.JSON_NESTING):
        inside = chain.from_iterable(part.values() if isinstance(part, dict) else part for part in level)
        level = [part for part in inside if isinstance(part, list | dict)]
        if not level:
            return
    raise TooLarge(f"The JSON is nested more than {limits.JSON_NESTING} deep. Send a flat list of rows.")
