"""A row per trial, with all its sliders in one cell: a JSON object or list (jsPsych), or joined by bars (magpie)."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import orjson

from crowdprior.shapes import Mask
from crowdprior_core.readers.entries import COMPARISON, NUMBER, SLIDER, UNKNOWN, Entries, task_codes
from crowdprior_core.readers.findings import shown
from crowdprior_core.readers.formats.records import cell_text, check_json_size
from crowdprior_core.readers.layouts.sheet import Sheet
from crowdprior_core.readers.names import families, is_missing
from crowdprior_core.readers.options import BINS_BY
from crowdprior_core.readers.table import Column, check_size
from crowdprior_core.study.tasks import TASKS

_PACKED = re.compile(r"^ *[\[{]|\|", re.MULTILINE)


def read(sheet: Sheet) -> Entries | None:
    if not _is_packed(sheet):
        return None
    all_text = "".join(sheet.column("value").texts)
    check_json_size(sheet.table.name, all_text)
    check_size(sheet.table.name, all_text.count("|") + all_text.count(","))
    unpacked = {text: _unpack(text) for text in sheet.column("value").texts}
    several = sheet.column("value")[~sheet.column("item").blank].map(lambda text: len(unpacked[text]) > 1).any()
    task = sheet.task or ("slider" if several else sheet.options.task or "slider")
    sheet.leave_out_other_trials(_answers(sheet, unpacked, task))
    tasks = sheet.column("task") if "task" in sheet.roles else Column.filled(task, len(sheet.table))
    return _explode(sheet, sheet.entries("packed", task=tasks), unpacked)


def _is_packed(sheet: Sheet) -> bool:
    values = sheet.column("value")
    if "bin" in sheet.roles:
        values = values[~sheet.given("bin") & ~sheet.column("item").blank]
    text = "\n".join(values.compact().texts)
    return any(mark in text for mark in "[{|") and bool(_PACKED.search(text))


def _unpack(text: str) -> dict[str, str]:
    """Each part under its name, or under its position from 1. Plain text is one part."""
    try:
        parts: Any = orjson.loads(text) if text.lstrip().startswith(("[", "{")) else text.split("|")
    except orjson.JSONDecodeError:
        parts = [text]
    if isinstance(parts, list) and all(isinstance(part, dict) and {"name", "value"} <= part.keys() for part in parts):
        # jsPsych's dataAsArray. Inputs that share a name are told apart by their order.
        named = {cell_text(part["name"]): part["value"] for part in parts}
        parts = named if len(named) == len(parts) else [part["value"] for part in parts]
    if isinstance(parts, list):
        parts = {str(position): part for position, part in enumerate(parts, 1)}
    return {name: cell_text(part) for name, part in parts.items()}


def _answers(sheet: Sheet, unpacked: dict[str, dict[str, str]], task: str) -> Mask:
    values, has_item = sheet.column("value"), ~sheet.column("item").blank
    if "task" in sheet.roles:
        return task_codes(sheet.column("task")) != UNKNOWN
    if task != "slider":
        return has_item & sheet.given("value")
    # A row with no item is an answer too if it has the same sliders as one: it is then refused, not lost.
    shapes = {frozenset(unpacked[text]) for text in values[has_item].compact().texts if len(unpacked[text]) > 1}
    return values.map(lambda text: frozenset(unpacked[text]) in shapes)


def _explode(sheet: Sheet, entries: Entries, unpacked: dict[str, dict[str, str]]) -> Entries:
    task, cells = task_codes(entries.task), entries.value.distinct()
    parts = [unpacked[text] or {"1": ""} for text in cells.texts]
    sizes = np.array([len(found) for found in parts], np.int64)
    size = sizes[cells.codes]
    empty = cells.map(is_missing) & (task == SLIDER)
    wrong = ((task == SLIDER) & (size == 1) & ~empty) | (np.isin(task, (NUMBER, COMPARISON)) & (size > 1))
    sheet.findings.leave_out(entries, empty, "slider answers that are blank")
    sheet.findings.flag(entries, wrong, lambda at: _wrong(cells.text(at), list(TASKS)[task[at]]), entries.column)
    size[empty | wrong] = 0
    check_size(sheet.table.name, int(size.sum()))
    row = np.repeat(np.arange(len(entries)), size)
    part = (np.cumsum(sizes) - sizes)[cells.codes[row]] + np.arange(len(row)) - (np.cumsum(size) - size)[row]
    names = Column.of(name for found in parts for name in found)[part]
    values = Column.of(value for found in parts for value in found.values())[part]
    entries, slider = entries.take(row), task[row] == SLIDER
    bins = Column.concat([names, entries.bin])[np.arange(len(row)) + np.where(slider, 0, len(row))]
    by_position = not any("{" in text for text in cells.texts) and "bin" not in sheet.roles
    form = replace(entries.form, readings=("index1",) if by_position else BINS_BY)
    return _without_other_inputs(sheet, replace(entries, bin=bins, value=values, form=form), names, slider)


def _without_other_inputs(sheet: Sheet, entries: Entries, names: Column, slider: Mask) -> Entries:
    """A form may hold a comment box or a hidden field beside its numbered sliders."""
    keys = list(names[slider].compact().texts)
    found = list(families(keys).values())
    if len(found) != 1 or sheet.catalogue is None:
        return entries
    numbered = {keys[at] for at in found[0]}
    other = slider & names.map(lambda name: name not in numbered and not any(map(str.isdigit, name)))
    sheet.findings.leave_out(entries, other, "other inputs in a form with sliders")
    return entries.where(~other)


def _wrong(text: str, task: str) -> str:
    if task == "slider":
        return f"{shown(text)} is not a set of ratings; if it is a number, say so with a task column or the task option"
    return f"{shown(text)} holds several values, but a {task} has one"
