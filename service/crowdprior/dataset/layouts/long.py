"""A row per rating, number or comparison. Our own layout is one of these."""

import numpy as np

from crowdprior.dataset import columns
from crowdprior.dataset.entries import UNKNOWN, Entries, task_codes
from crowdprior.dataset.layouts.source import Source
from crowdprior.dataset.names import is_missing, keyword
from crowdprior.dataset.numerals import numeral
from crowdprior.dataset.options import BINS_BY
from crowdprior.dataset.table import Column, Mask, pairs

_OWN = ("participant", "item", "task", "bin")


def read(source: Source) -> Entries:
    if not source.roles.keys() & {"bin", "value"}:
        raise source.lacks("value", ", or slider_columns if each bin has a column")
    source.leave_out_other_trials(_answers(source))
    own = all(keyword(source.name(role)) == role for role in _OWN)
    cells = {} if "task" in source.roles else {"task": Column.filled(_task(source), len(source.table))}
    return source.entries("own" if own else "long", _readings(source, own), **cells)


def _answers(source: Source) -> Mask:
    if "task" in source.roles:
        return task_codes(source.column("task")) != UNKNOWN
    return source.given("bin") if "bin" in source.roles else source.given("value") & ~source.column("item").blank


def _readings(source: Source, own: bool) -> tuple[str, ...]:
    if source.options.bins_by:
        return (source.options.bins_by,)
    if not own:
        return BINS_BY
    # Under our own column names a bin's number counts from 1, whatever else would fit.
    words = source.column("bin").map(_is_words)
    return ("index1", "label") if words.any() else ("index1",)


def _is_words(text: str) -> bool:
    number = numeral(text)
    return bool(number.unit) if number else not is_missing(text)


def _task(source: Source) -> str:
    if task := source.task or _evident_task(source) or source.options.task:
        return task
    other = "other_bin_column for comparisons" if source.given("bin").any() else "bin_column for sliders"
    raise source.refusal(f"the rows don't say what their task is; set task to 'number' for numbers, or {other}")


def _evident_task(source: Source) -> str | None:
    if source.given("other_bin").any():
        return "comparison"
    has_bins, name = source.given("bin").any(), keyword(source.name("value"))
    like_numbers = name in columns.NUMBER.split() or (not has_bins and name in ("value", "response", "answer"))
    # Several rows each may be ratings whose bin column went unrecognised, and as numbers would give a wrong prior.
    if like_numbers and _once_each(source):
        return "number"
    return "slider" if has_bins and name else None


def _once_each(source: Source) -> bool:
    cell = np.zeros(len(source.table), np.int64)
    for role in ("participant", "item", "condition"):
        cell = pairs(cell, source.column(role).distinct().codes)[0]
    return cell.max(initial=-1) + 1 == len(cell)
