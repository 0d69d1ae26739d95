"""JSON objects in cells made into columns, and parallel lists made into rows."""

import re
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from crowdprior.readers.columns import find
from crowdprior.readers.formats.records import cell_text, check_json_size
from crowdprior.readers.names import has_digit, is_missing, tidy
from crowdprior.readers.options import COLUMN_OPTIONS, FILTERS
from crowdprior.readers.packed import PACKED, decoded
from crowdprior.readers.sheet import Sheet
from crowdprior.readers.table import Column, check_size, expand, starts_of
from crowdprior.shapes import Ints

# Stands for broken JSON, or a list of another length than the one it goes with. A fault only if the cell is used.
DAMAGED = "\0damaged"
_ITEM_KEY = re.compile(r"""\s*\[?\s*\{.*["'](item|tag|stimulus)["']\s*:""")


def open_paths(sheet: Sheet) -> Sheet:
    """Open the JSON cells that options such as item_column=condition.item lead into."""
    references = [name for option in COLUMN_OPTIONS if option not in FILTERS for name in sheet.references(option)]
    for path in references:
        for position, _ in _parents(sheet, path):
            sheet = _open_column(sheet, position, keep=sheet.names[position] in references)
    # A condition on one key leaves the cell whole, since it may hold the answers too.
    for path in [name for option in FILTERS for name in sheet.references(option)]:
        for position, key in _parents(sheet, path):
            sheet = _open_column(sheet, position, keep=True, only=key)
    return sheet


def _parents(sheet: Sheet, path: str) -> list[tuple[int, str]]:
    """Give the columns that a path leads into, each with the rest of the path."""
    if find(sheet.names, path):
        return []
    dots = [dot.start() for dot in re.finditer(r"\.", path)]
    return [(position, path[dot + 1 :]) for dot in dots for position in find(sheet.names, path[:dot])]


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
    sheet = _spread_along(sheet, "item", separators=_item_separator(sheet))
    sheet = _spread_along(sheet, "bin", separators="|")
    return _spread_along(sheet, "level", separators="|")


def _item_separator(sheet: Sheet) -> str:
    """Give the mark that joins a person's items with no brackets, if their answers are as many and joined by it too."""
    if "item" not in sheet.roles or not len(sheet.table):
        return ""
    items = sheet.column("item")
    answer_columns = sheet.positions("value") or list(sheet.free())
    for separator in ",|;":
        first_items = sheet.sample(sheet.roles["item"][0])
        with_separator = [text for text in first_items if separator in text and not text.startswith("[")]
        if 2 * len(with_separator) <= len(first_items):
            continue
        counts = _part_counts(items, separator)
        # `Paris, France` beside `12,5` is one item and one number.
        may_be_one = separator == "," and counts.max(initial=0) == 2 and ", " in items.text(0)
        for position in answer_columns:
            are_as_many = (_part_counts(sheet.cells(position), separator) == counts) | ~sheet.given(position)
            has_numbers = any(map(has_digit, sheet.sample(position)))
            if has_numbers and are_as_many.mean() > 0.8 and not may_be_one:
                return separator
    return ""


def _part_counts(cells: Column, separator: str) -> Ints:
    return cells.map(lambda text: text.count(separator) + 1, int)


def _open_column(sheet: Sheet, position: int, keep: bool = False, allow_plain: bool = False, only: str = "") -> Sheet:
    """Add a column for each key of a column's objects. Unless `keep`, the opened column then counts as absent."""
    table = sheet.table
    name = sheet.names[position]
    column = sheet.cells(position).compact()
    check_json_size(table.name, "".join(column.texts))
    objects_per_text = [_objects_in(text) for text in column.texts]
    all_objects = list(chain.from_iterable(objects_per_text))
    all_keys = dict.fromkeys(chain.from_iterable(all_objects))
    keys = [key for key in all_keys if f"{name}.{tidy(key)}" not in sheet.names[position:]]
    if only:
        keys = [key for key in keys if find([key], only)]
    check_size(table.name, max(len(table), len(all_objects)), len(sheet.present()) + len(keys))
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
    if role not in sheet.roles:
        return sheet
    all_text = "\n".join(sheet.column(role).texts)
    if not PACKED.search(all_text) and not any(separator in all_text for separator in separators):
        return sheet
    present = {position: sheet.cells(position) for position in sheet.present()}
    check_json_size(table.name, "".join(text for column in present.values() for text in column.texts))
    lists = {position: _lists_in(column, separators) for position, column in present.items()}
    lengths = {position: _lengths(lists[position])[column.codes] for position, column in present.items()}
    size = lengths[sheet.roles[role][0]]
    parallel = {position for position, length in lengths.items() if ((length == size) & (size > 0)).any()}
    # Otherwise the lists are only names, such as the bin [0,10].
    if len(parallel) < 2 or not parallel.issuperset(sheet.positions("value")):
        return sheet

    row, place = expand(np.maximum(size, 1))
    check_size(table.name, len(row), len(present))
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
