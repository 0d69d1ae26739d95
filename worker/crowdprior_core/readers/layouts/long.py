"""A row per rating, number or comparison. Our own layout is one of these."""

import numpy as np

from crowdprior.shapes import Mask
from crowdprior_core.readers import columns
from crowdprior_core.readers.entries import CHOICE, UNKNOWN, Entries, task_codes
from crowdprior_core.readers.layouts.sheet import Sheet
from crowdprior_core.readers.names import is_missing, keyword
from crowdprior_core.readers.numerals import numeral
from crowdprior_core.readers.options import BINS_BY
from crowdprior_core.readers.table import Column, pairs

_OWN = ("participant", "item", "task", "bin")


def read(sheet: Sheet) -> Entries:
    if not sheet.roles.keys() & {"bin", "value"}:
        raise sheet.lacks("value", ", or slider_columns if each bin has a column")
    sheet.leave_out_other_trials(_answers(sheet))
    own = all(keyword(sheet.name(role)) == role for role in _OWN)
    cells = {} if "task" in sheet.roles else {"task": Column.filled(_task(sheet), len(sheet.table))}
    return sheet.entries("own" if own else "long", _readings(sheet, own), **cells)


def _answers(sheet: Sheet) -> Mask:
    if "task" in sheet.roles:
        return task_codes(sheet.column("task")) != UNKNOWN
    return sheet.given("bin") if "bin" in sheet.roles else sheet.given("value") & ~sheet.column("item").blank


def _readings(sheet: Sheet, own: bool) -> tuple[str, ...]:
    if sheet.options.bins_by:
        return (sheet.options.bins_by,)
    if not own:
        return BINS_BY
    # Under our own column names a bin's number counts from 1, whatever else would fit.
    chosen = task_codes(sheet.column("task")) == CHOICE
    words = Column.concat([sheet.column("bin"), sheet.column("value")[chosen]]).map(_is_words)
    return ("index1", "label") if words.any() else ("index1",)


def _is_words(text: str) -> bool:
    number = numeral(text)
    return bool(number.unit) if number else not is_missing(text)


def _task(sheet: Sheet) -> str:
    if task := sheet.task or _evident_task(sheet) or sheet.options.task:
        return task
    other = "other_bin_column for comparisons" if sheet.given("bin").any() else "bin_column for sliders"
    raise sheet.refusal(f"the rows don't say what their task is; set task to 'number' for numbers, or {other}")


def _evident_task(sheet: Sheet) -> str | None:
    if sheet.given("other_bin").any():
        return "comparison"
    has_bins, name = sheet.given("bin").any(), keyword(sheet.name("value"))
    like_numbers = name in columns.NUMBER.split() or (not has_bins and name in ("value", "response", "answer"))
    # Several rows each may be ratings whose bin column went unrecognised, and as numbers would give a wrong prior.
    if like_numbers and _once_each(sheet):
        return "number"
    return "slider" if has_bins and name else None


def _once_each(sheet: Sheet) -> bool:
    cell = np.zeros(len(sheet.table), np.int64)
    for role in ("participant", "item", "condition"):
        cell = pairs(cell, sheet.column(role).distinct().codes)[0]
    return cell.max(initial=-1) + 1 == len(cell)
