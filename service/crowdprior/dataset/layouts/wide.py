"""A row per participant and item, with a column per bin."""

from dataclasses import replace

import numpy as np

from crowdprior.dataset import columns, labels
from crowdprior.dataset.account import listed, shown
from crowdprior.dataset.entries import SLIDER, Entries, task_codes
from crowdprior.dataset.layouts.source import Source
from crowdprior.dataset.names import families, is_missing, keyword, loose, tidy
from crowdprior.dataset.numerals import numeral
from crowdprior.dataset.table import Column, first_of_each

_SLIDER_STEMS = {"bin", "slider", "rating", "response", "value", "prob", "p"}
_NOT_BINS = {"", "age", "rt", "time", "duration", "order", "total", "sum"}


def read(source: Source) -> Entries | None:
    sliders = source.named_sliders() or _find_sliders(source)
    if not sliders:
        return None
    if "task" in source.roles:
        other = task_codes(source.column("task")) != SLIDER
        source.account.flag(source.table, other, "a table with a column per bin holds sliders only")
    if source.catalogue is None:
        _check_last_bin(source, sliders[-1])
    names = _bin_names(source, sliders)
    for role in ("bin", "other_bin"):
        source.roles.pop(role, None)
    with_numbers = "value" in source.roles and _holds_numbers(source)
    if not with_numbers:
        source.roles.pop("value", None)
    entries = source.melt("wide", sliders, bin=names, task=["slider"] * len(names))
    if not with_numbers:
        return entries
    numbers = source.entries("wide", task=Column.filled("number", len(source.table))).where(source.given("value"))
    return replace(Entries.concat([entries, numbers]), form=entries.form)


def _bin_names(source: Source, sliders: list[int]) -> list[str]:
    """Columns that the caller listed one by one go by that order, if their names say nothing."""
    names = [source.table.header[at] for at in sliders]
    one_by_one = len((source.options.slider_columns or "").split(",")) == len(names)
    if one_by_one and not families(names) and not _labelled(source, names):
        return [str(position + 1) for position in range(len(names))]
    return names


def _check_last_bin(source: Source, last: int) -> None:
    """Reading its blanks as zeros would give an item a bin that it never had."""
    items, blank = source.column("item").distinct(tidy), source.table.columns[last].map(is_missing)
    unused = ~np.isin(items.codes, items.codes[~blank]) & ~items.blank & ~blank.all()
    cause = "this item's last bin is blank throughout, so it may have fewer bins than others; send a bins file"
    source.account.flag(source.table, first_of_each(items.codes, unused), cause, source.table.header[last])


def _holds_numbers(source: Source) -> bool:
    return source.was_named("value") or keyword(source.name("value")) in columns.NUMBER.split()


def _find_sliders(source: Source) -> list[int]:
    if "bin" in source.roles or source.was_named("value") or source.task not in (None, "slider"):
        return []
    names = source.free_names()
    by_label, by_stem = _labelled(source, names), families(names)
    by_stem = {stem: found for stem, found in by_stem.items() if not set(found) <= set(by_label)}
    likely = [found for stem, found in by_stem.items() if stem in _SLIDER_STEMS] + [by_label] * (len(by_label) > 1)
    candidates = likely if likely or "value" in source.roles else list(by_stem.values())
    if not candidates:
        return []
    rivals = [names[found[0]] for found in candidates]
    if "value" in source.roles and not _holds_numbers(source):
        rivals.append(source.name("value"))
    if len(rivals) > 1:
        raise source.refusal(f"the ratings could start at any of {listed(rivals)}; set slider_columns or value_column")
    if source.catalogue is None and candidates[0] is by_label:
        _check_neighbours(source, names, by_label)
    return candidates[0]


def _labelled(source: Source, names: list[str]) -> list[int]:
    known = {loose(bin.label) for bins in source.catalogue.items.values() for bin in bins} if source.catalogue else ()
    return [at for at, name in enumerate(names) if name and (loose(name) in known or labels.span(name))]


def _check_neighbours(source: Source, names: list[str], sliders: list[int]) -> None:
    """With no bins file to miss it, a bin headed `none` or `more` would be lost."""
    for at in np.setdiff1d(np.arange(max(sliders[0] - 1, 0), min(sliders[-1] + 2, len(names))), sliders):
        numeric = source.table.columns[at].map(lambda text: is_missing(text) or numeral(text) is not None).all()
        if numeric and keyword(names[at]) not in _NOT_BINS:
            raise source.refusal(f"the column {shown(names[at])} may be a bin; send a bins file or set slider_columns")
