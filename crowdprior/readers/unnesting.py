"""JSON objects in cells made into columns, and parallel lists made into rows."""

import re
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from crowdprior.readers.columns import find
from crowdprior.readers.formats.records import cell_text, check_json_size
from crowdprior.readers.names import is_missing, tidy
from crowdprior.readers.options import COLUMN_OPTIONS
from crowdprior.readers.packed import PACKED, decoded
from crowdprior.readers.sheet import Sheet
from crowdprior.readers.table import Column, check_size, expand, starts_of
from crowdprior.shapes import Ints

# Stands for broken JSON, or a list of another length than the one it goes with. A fault only if the cell is used.
DAMAGED = "\0damaged"
_ITEM_KEY = re.compile(r"""\s*\[?\s*\{.*["'](item|tag|stimulus)["']\s*:""")


def open_paths(sheet: Sheet) -> Sheet:
    """Open the JSON cells that options such as item_column=condition.item lead into."""
    references = [name for option in COLUMN_OPTIONS for name in sheet.references(option)]
    for path in references:
        if find(sheet.names, path):
            continue
        for dot in re.finditer(r"\.", path):
            parent = path[: dot.start()]
            for position in find(sheet.names, parent):
                sheet = _open_column(sheet, position, keep=sheet.names[position] in references)
    return sheet


def open_items(sheet: Sheet) -> Sheet:
    """Open the JSON cells that may hold the items: under a key such as `item`, or as the keys of the answers."""
    positions = [position for position in sheet.free() if _ITEM_KEY.match(sheet.cells(position).text(0))]
    if "value_column" not in sheet.options_found:
        positions += sheet.positions("value")
    for position in positions:
        sheet = _open_column(sheet, position, allow_plain=True)
    if sheet.json_keys:
        sheet = sheet.without_columns(sheet.positions("item"))
    return sheet


def spread_lists(sheet: Sheet) -> Sheet:
    """Give a row to each part of the lists of items, bins or levels, with the same part of every list beside it."""
    sheet = _spread_along(sheet, "item", separators="")
    sheet = _spread_along(sheet, "bin", separators="|")
    return _spread_along(sheet, "level", separators="|")


def _open_column(sheet: Sheet, position: int, keep: bool = False, allow_plain: bool = False) -> Sheet:
    """Add a column for each key of a column's objects. Unless `keep`, the opened column then counts as absent."""
    table = sheet.table
    name = sheet.names[position]
    column = sheet.cells(position).compact()
    check_json_size(table.name, "".join(column.texts))
    objects_per_text = [_objects_in(text) for text in column.texts]
    all_objects = list(chain.from_iterable(objects_per_text))
    all_keys = dict.fromkeys(chain.from_iterable(all_objects))
    keys = [key for key in all_keys if f"{name}.{tidy(key)}" not in sheet.names[position:]]
    check_size(table.name, max(len(table), len(all_objects)), len(sheet.names) + len(keys))
    if not keys:
        return sheet

    new_columns = []
    for key in keys:
        cells = zip(column.texts, objects_per_text, strict=True)
        texts = [_under_key(text, objects, key, allow_plain) for text, objects in cells]
        new_columns.append(Column(column.codes, np.array(texts, object)))
    new_names = [f"{name}.{tidy(key)}" for key in keys]
    new_keys = dict(enumerate(map(tidy, keys), start=len(sheet.names)))
    table = replace(table, header=table.header + new_names, columns=table.columns + new_columns)
    sheet = replace(sheet, table=table, names=[*sheet.names, *new_names], json_keys={**sheet.json_keys, **new_keys})
    if keep:
        return sheet
    return sheet.without_columns([position]).with_use([position], "opened")


def _objects_in(text: str) -> list[dict[str, Any]]:
    """Give a cell's JSON object or list of objects. Any other cell has none."""
    parsed = decoded(text)
    if isinstance(parsed, dict):
        return [parsed]
    if isinstance(parsed, list) and all(isinstance(part, dict) for part in parsed):
        return parsed
    return []


def _under_key(text: str, objects: list[dict[str, Any]], key: str, allow_plain: bool) -> str:
    """Give what a cell has under a key: one value for an object, and a list for a list of objects."""
    if not objects:
        harmless = is_missing(text) or (allow_plain and "{" not in text)
        return "" if harmless else DAMAGED
    values = [part.get(key) for part in objects]
    is_one_object = text.lstrip().startswith("{")
    return cell_text(values[0] if is_one_object else values)


def _spread_along(sheet: Sheet, role: str, separators: str) -> Sheet:
    table = sheet.table
    if role not in sheet.roles or not PACKED.search("\n".join(sheet.column(role).texts)):
        return sheet
    check_json_size(table.name, "".join(text for column in table.columns for text in column.texts))
    lists = [_lists_in(column, separators) for column in table.columns]
    lengths = [_lengths(per_text)[column.codes] for per_text, column in zip(lists, table.columns, strict=True)]
    size = lengths[sheet.roles[role][0]]
    parallel = {position for position, length in enumerate(lengths) if ((length == size) & (size > 0)).any()}
    # Otherwise the lists are only names, such as the bin [0,10].
    if len(parallel) < 2 or not parallel.issuperset(sheet.positions("value")):
        return sheet

    row, place = expand(np.maximum(size, 1))
    check_size(table.name, len(row), len(table.columns))
    table = table.take(row)
    columns = list(table.columns)
    for position in parallel:
        columns[position] = _one_part_each(columns[position], lists[position], size[row], place)
    copied = set(range(len(columns))) - parallel
    return replace(sheet, table=replace(table, columns=columns), copied=sheet.copied | copied)


def _lists_in(column: Column, separators: str) -> list[list[Any]]:
    """Give the list in each of a column's texts, or an empty one."""
    parsed = (decoded(text, separators) for text in column.texts)
    return [cell if isinstance(cell, list) else [] for cell in parsed]


def _lengths(lists: list[list[Any]]) -> Ints:
    return np.array([len(parts) for parts in lists], int)


def _one_part_each(column: Column, lists: list[list[Any]], size: Ints, place: Ints) -> Column:
    """Replace each row's list by its part at `place`, or by DAMAGED if the list does not have `size` parts."""
    lengths = _lengths(lists)
    parts = Column.of([DAMAGED, *map(cell_text, chain.from_iterable(lists))])
    first_part = 1 + starts_of(lengths)[column.codes]
    fits = (lengths[column.codes] == size) & (size > 0)
    part = np.where(fits, first_part + place, 0)
    return column.but((size > 0) & ~column.map(is_missing), parts[part])
