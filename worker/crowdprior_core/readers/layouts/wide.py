"""A row per participant and item, with a column per bin."""

from dataclasses import replace

import numpy as np

from crowdprior_core.readers import columns, labels
from crowdprior_core.readers.entries import SLIDER, Entries, task_codes
from crowdprior_core.readers.findings import listed, shown
from crowdprior_core.readers.layouts.sheet import Sheet
from crowdprior_core.readers.names import families, is_missing, keyword, loose, tidy
from crowdprior_core.readers.numerals import numeral
from crowdprior_core.readers.table import Column, first_of_each
from crowdprior_core.readers.values import level_in

_SLIDER_STEMS = {"bin", "slider", "rating", "response", "value", "prob", "p"}
_NOT_BINS = {"", "age", "rt", "time", "duration", "order", "total", "sum"}


def read(sheet: Sheet) -> Entries | None:
    quantiles = [at for at, name in enumerate(sheet.free_names()) if 0 < level_in(name) < 1]
    if sheet.options.task == "quantile" and "level" not in sheet.roles and quantiles:
        levels = [sheet.table.header[at] for at in quantiles]
        return sheet.melt("wide", quantiles, level=levels, task=["quantile"] * len(levels))
    sliders = sheet.named_sliders() or _find_sliders(sheet)
    if not sliders:
        return None
    if "task" in sheet.roles:
        other = task_codes(sheet.column("task")) != SLIDER
        sheet.findings.flag(sheet.table, other, "a table with a column per bin holds sliders only")
    if sheet.catalogue is None:
        _check_last_bin(sheet, sliders[-1])
    names = _bin_names(sheet, sliders)
    for role in ("bin", "other_bin"):
        sheet.roles.pop(role, None)
    with_numbers = "value" in sheet.roles and _holds_numbers(sheet)
    if not with_numbers:
        sheet.roles.pop("value", None)
    entries = sheet.melt("wide", sliders, bin=names, task=["slider"] * len(names))
    if not with_numbers:
        return entries
    numbers = sheet.entries("wide", task=Column.filled("number", len(sheet.table))).where(sheet.given("value"))
    return replace(Entries.concat([entries, numbers]), form=entries.form)


def _bin_names(sheet: Sheet, sliders: list[int]) -> list[str]:
    """Columns that the caller listed one by one go by that order, if their names say nothing."""
    names = [sheet.table.header[at] for at in sliders]
    one_by_one = len((sheet.options.slider_columns or "").split(",")) == len(names)
    if one_by_one and not families(names) and not _labelled(sheet, names):
        return [str(position + 1) for position in range(len(names))]
    return names


def _check_last_bin(sheet: Sheet, last: int) -> None:
    """Reading its blanks as zeros would give an item a bin that it never had."""
    items, blank = sheet.column("item").distinct(tidy), sheet.table.columns[last].map(is_missing)
    unused = ~np.isin(items.codes, items.codes[~blank]) & ~items.blank & ~blank.all()
    cause = "this item's last bin is blank throughout, so it may have fewer bins than others; send a bins file"
    sheet.findings.flag(sheet.table, first_of_each(items.codes, unused), cause, sheet.table.header[last])


def _holds_numbers(sheet: Sheet) -> bool:
    return sheet.was_named("value") or keyword(sheet.name("value")) in columns.NUMBER.split()


def _find_sliders(sheet: Sheet) -> list[int]:
    if "bin" in sheet.roles or sheet.was_named("value") or sheet.task not in (None, "slider"):
        return []
    names = sheet.free_names()
    by_label, by_stem = _labelled(sheet, names), families(names)
    by_stem = {stem: found for stem, found in by_stem.items() if not set(found) <= set(by_label)}
    likely = [found for stem, found in by_stem.items() if stem in _SLIDER_STEMS] + [by_label] * (len(by_label) > 1)
    candidates = likely if likely or "value" in sheet.roles else list(by_stem.values())
    if not candidates:
        return []
    rivals = [names[found[0]] for found in candidates]
    if "value" in sheet.roles and not _holds_numbers(sheet):
        rivals.append(sheet.name("value"))
    if len(rivals) > 1:
        raise sheet.refusal(f"the ratings could start at any of {listed(rivals)}; set slider_columns or value_column")
    if sheet.catalogue is None and candidates[0] is by_label:
        _check_neighbours(sheet, names, by_label)
    return candidates[0]


def _labelled(sheet: Sheet, names: list[str]) -> list[int]:
    known = {loose(bin.label) for bins in sheet.catalogue.items.values() for bin in bins} if sheet.catalogue else ()
    return [at for at, name in enumerate(names) if name and (loose(name) in known or labels.span(name))]


def _check_neighbours(sheet: Sheet, names: list[str], sliders: list[int]) -> None:
    """With no bins file to miss it, a bin headed `none` or `more` would be lost."""
    for at in np.setdiff1d(np.arange(max(sliders[0] - 1, 0), min(sliders[-1] + 2, len(names))), sliders):
        numeric = sheet.table.columns[at].map(lambda text: is_missing(text) or numeral(text) is not None).all()
        if numeric and keyword(names[at]) not in _NOT_BINS:
            raise sheet.refusal(f"the column {shown(names[at])} may be a bin; send a bins file or set slider_columns")
