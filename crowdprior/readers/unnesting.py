"""JSON in cells, repeated groups of columns and parallel lists, all made into plain rows and columns."""

import contextlib
import re
from dataclasses import replace
from fnmatch import translate
from itertools import chain
from typing import Any

import numpy as np
import orjson

from crowdprior.readers.columns import LIKE_ANSWERS, find, starred
from crowdprior.readers.findings import either
from crowdprior.readers.formats.records import cell_text, check_json_size
from crowdprior.readers.names import is_missing, tidy
from crowdprior.readers.options import COLUMN_OPTIONS
from crowdprior.readers.sheet import Sheet
from crowdprior.readers.table import Column, check_size, check_values
from crowdprior.shapes import Ints

# Stands for broken JSON, or a list of another length than the one it goes with. A fault only if the cell is used.
DAMAGED = "\0damaged"
PACKED = re.compile(r"^ *[\[{]|\|", re.MULTILINE)


def decoded(text: str, separators: str = "") -> Any:
    """Give a cell's JSON, also in Python's quotes, or its parts between the first of these separators that it has."""
    if not text.lstrip().startswith(("[", "{")):
        mark = next((mark for mark in separators if mark in text.strip()), None)
        return text.strip().removesuffix(mark * (mark != "|")).split(mark) if mark else text
    for spelling in (text, text.replace("'", '"')):
        with contextlib.suppress(orjson.JSONDecodeError):
            return _by_name(orjson.loads(spelling))
    return text


def parts_of(text: str, separators: str = "|") -> dict[str, str]:
    """Give each part of a cell under its name, or under its position from 1. Plain text is one part."""
    parts = decoded(text, separators)
    named = parts.items() if isinstance(parts, dict) else enumerate(parts if isinstance(parts, list) else [text], 1)
    return {str(name): cell_text(part) for name, part in named} or {"1": ""}


def spread(sizes: Ints) -> tuple[Ints, Ints]:
    """Give, for rows that each become this many, every new row's old one and its place in that."""
    check_values(int(sizes.sum()))
    row = np.repeat(np.arange(len(sizes)), sizes)
    return row, np.arange(len(row)) - (np.cumsum(sizes) - sizes)[row]


def open_paths(sheet: Sheet) -> None:
    """Open the JSON cells that options such as item_column=condition.item lead into."""
    references = [name for option in COLUMN_OPTIONS for name in sheet.references(option)]
    for path in references:
        for dot in re.finditer(r"\.", path) if not find(sheet.names, path) else ():
            for at in find(sheet.names, path[: dot.start()]):
                open_column(sheet, at, keep=sheet.names[at] in references)


def open_column(sheet: Sheet, at: int, keep: bool = False, mixed: bool = False) -> None:
    """Add a column for each key of a column's objects. A list of objects gives lists. `mixed` allows plain cells."""
    column, name = sheet.table.columns[at].compact(), sheet.names[at]
    check_json_size(sheet.table.name, "".join(column.texts))
    cells = [[cell] if isinstance(cell, dict) else cell for cell in map(decoded, column.texts)]
    cells = [cell if isinstance(cell, list) and all(isinstance(row, dict) for row in cell) else [] for cell in cells]

    def cell(text: str, objects: list[dict[str, Any]], key: str) -> str:
        if not objects:
            return "" if is_missing(text) or (mixed and "{" not in text) else DAMAGED
        found = [row.get(key) for row in objects]
        return cell_text(found[0] if text.lstrip()[0] == "{" else found)

    keys = [key for key in dict.fromkeys(chain(*chain(*cells))) if f"{name}.{tidy(key)}" not in sheet.names[at:]]
    check_size(sheet.table.name, max(len(sheet.table), sum(map(len, cells))), len(sheet.names) + len(keys))
    for key in keys:
        texts = [cell(text, objects, key) for text, objects in zip(column.texts, cells, strict=True)]
        sheet.keys[len(sheet.names)] = tidy(key)
        sheet.names.append(f"{name}.{tidy(key)}")
        sheet.table.header.append(sheet.names[-1])
        sheet.table.columns.append(Column(column.codes, np.array(texts, object)))
    if keys and not keep:
        sheet.names[at], sheet.uses[at] = "", "opened"


def stack_groups(sheet: Sheet) -> None:
    """Give a row to each group of columns, such as App.1.item and App.1.guess, that patterns match with one `*`."""
    options = [option for option in COLUMN_OPTIONS if not option.startswith(("participant", "group", "ignore"))]
    patterns = {name: option for option in options for name in sheet.references(option) if "*" in name}
    groups: dict[str, dict[str, int]] = {}
    claimed: dict[int, str] = {}
    for pattern in sorted(patterns, key=len, reverse=True):
        head, _, tail = pattern.partition("*")
        form = re.compile(f"{re.escape(head)}(.*?)(?={translate(tail.replace('[', '[[]'))})", re.IGNORECASE)
        for at, name in enumerate(sheet.names):
            if name and at not in claimed and (match := form.match(name)):
                groups.setdefault(match[1], {})[f"{name[: match.start(1)]}*{name[match.end(1) :]}"] = at
                claimed[at] = patterns[pattern]
    answers = {"value_column", "slider_columns"}
    if len(groups) < 2 or answers.issuperset(claimed.values()):
        return
    if {*answers, "bin_column"}.isdisjoint(claimed.values()):
        order = [*sheet.matching(LIKE_ANSWERS), *range(len(sheet.names))]
        others = (starred(sheet.names[at]) for at in order if at not in claimed)
        fixes = either("value_column", dict.fromkeys(name for name in others if "*" in name))
        raise sheet.refusal("each group of columns needs its answer, named by a pattern with the same *", fixes)
    table, names = sheet.table, list(dict.fromkeys(chain(*groups.values())))
    row, group = spread(np.full(len(table), len(groups)))
    # The groups' other columns would be copied to every row, for nothing.
    wanted = {at for option in COLUMN_OPTIONS for name in sheet.references(option) for at in find(sheet.names, name)}
    kept = [at not in claimed and (at in wanted or not re.search("[0-9]", n)) for at, n in enumerate(sheet.names)]
    check_size(table.name, len(row), sum(kept) + len(names))
    nothing, blank = Column.filled("", len(table)), Column.filled("", len(row))
    parts = ([table.columns[own[name]] if name in own else nothing for own in groups.values()] for name in names)
    stacked = [Column.concat(columns)[group * len(table) + row] for columns in parts]
    columns = [column[row] if keep else blank for column, keep in zip(table.columns, kept, strict=True)]
    table = replace(replace(table, columns=[]).take(row), header=table.header + names, columns=columns + stacked)
    sheet.table = table.where(~np.all([column.map(is_missing) for column in stacked], axis=0))
    sheet.names = [name * keep for name, keep in zip(sheet.names, kept, strict=True)] + names
    sheet.uses |= dict.fromkeys(claimed, "stacked")


def spread_lists(sheet: Sheet) -> None:
    """Give a row to each part of the lists of items, bins or levels, with the same part of every list beside it."""
    for role in ("item", "bin", "level"):
        _spread_along(sheet, role)


def _spread_along(sheet: Sheet, role: str) -> None:
    separators, table = "|" * (role != "item"), sheet.table
    if role not in sheet.roles or not PACKED.search("\n".join(sheet.column(role).texts)):
        return
    check_json_size(table.name, "".join(text for column in table.columns for text in column.texts))
    cells = [[decoded(text, separators) for text in column.texts] for column in table.columns]
    lists = [[cell if isinstance(cell, list) else [] for cell in own] for own in cells]
    lengths = [np.array(list(map(len, own)), int)[c.codes] for own, c in zip(lists, table.columns, strict=True)]
    size = lengths[sheet.roles[role][0]]
    parallel = {at for at, length in enumerate(lengths) if ((length == size) & (size > 0)).any()}
    # Otherwise the lists are only names, such as the bin [0,10].
    if len(parallel) < 2 or not parallel.issuperset(sheet.roles.get("value", ())):
        return
    row, place = spread(np.maximum(size, 1))
    check_size(table.name, len(row), len(lists))
    sheet.table, sheet.copied = table.take(row), sheet.copied | (set(range(len(lists))) - parallel)
    for at in parallel:
        column, length = sheet.table.columns[at], lengths[at][row]
        parts = Column.of([DAMAGED, *map(cell_text, chain(*lists[at]))])
        part = np.where(length == size[row], np.cumsum([1, *map(len, lists[at])])[column.codes] + place, 0)
        sheet.table.columns[at] = column.but((size[row] > 0) & ~column.map(is_missing), parts[part * (length > 0)])


def _by_name(parts: Any) -> Any:
    """Undo jsPsych's dataAsArray. Inputs that share a name are told apart by their order."""
    if not (isinstance(parts, list) and all(isinstance(p, dict) and {"name", "value"} <= p.keys() for p in parts)):
        return parts
    named = {cell_text(part["name"]): part["value"] for part in parts}
    return named if len(named) == len(parts) else [part["value"] for part in parts]
