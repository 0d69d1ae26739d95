"""The bins of a study that has no bins file: for each item, those that its sliders name."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from crowdprior.bins import Bin
from crowdprior.readers import labels
from crowdprior.readers.bins import check_counts, disorder
from crowdprior.readers.entries import CHOICE, NUMBER, PROBABILITY, QUANTILE, SLIDER, Entries
from crowdprior.readers.findings import Findings, listed
from crowdprior.readers.items import Items, flag_items
from crowdprior.readers.locating import bin_numbers
from crowdprior.readers.names import flaw
from crowdprior.readers.options import ReadOptions
from crowdprior.readers.table import Column, groups, pairs
from crowdprior.shapes import Floats, Ints, Mask
from crowdprior.study.scale import YES_OR_NO, Scale

BinsOf = dict[str, tuple[Bin, ...]]
# The first bin's number, in a form that can name its bins in this one way only.
_COUNTS_FROM: dict[tuple[str, ...], int] = {("index0",): 0, ("index1",): 1}


def infer_bins(parts: list[Entries], items: Items, options: ReadOptions, findings: Findings) -> Items:
    """Give the items with the bins that their answers show. Where files differ, the first one counts."""
    bins_of: BinsOf = {}
    for entries in parts:
        bins_of = _bins_named(entries, entries.tasks == SLIDER, options, findings) | bins_of
    bins_of |= _without_sliders(parts, bins_of, options, findings)
    bins_of |= _shared_categories(bins_of, items)
    for entries in parts:
        bins_of = _default_bins(entries) | bins_of
    findings.stop_at_faults()
    for entries in parts:
        names = entries.item.texts
        names_a_bin = np.bincount(entries.item.codes, ~entries.bin.blank, len(names)) > 0
        causes = [_fault(bins_of.get(name), needed) for name, needed in zip(names, names_a_bin, strict=True)]
        flag_items(entries, causes, findings)
    findings.stop_at_faults()
    return items | {name: replace(items[name], scale=Scale(bins)) for name, bins in bins_of.items()}


def _default_bins(entries: Entries) -> BinsOf:
    """Give probabilities the bins no and yes. Numbers and quantiles get none, since the fit chooses theirs."""
    bins_of: BinsOf = {}
    for task, bins in ((PROBABILITY, YES_OR_NO.bins), (NUMBER, ()), (QUANTILE, ())):
        without_bin = (entries.tasks == task) & entries.bin.blank
        for name in entries.item[without_bin].compact().texts:
            bins_of.setdefault(name, bins)
    return bins_of


def _shared_categories(bins_of: BinsOf, items: Items) -> BinsOf:
    """Give an item's groups the same categories, whichever of them each group chose."""
    without_group = {}
    categories = defaultdict[str, set[Bin]](set)
    for name, bins in bins_of.items():
        if "group" in items[name].factors and Scale(bins).kind == "categories":
            without_group[name] = name.rpartition("/")[0]
            categories[without_group[name]].update(bins)
    return {name: tuple(sorted(categories[item], key=lambda bin: bin.label)) for name, item in without_group.items()}


def _fault(bins: tuple[Bin, ...] | None, needed: bool) -> str:
    """Say what is wrong with an item's bins, or give "". None is for an item that nothing gave any."""
    if bins is None or (needed and not bins):
        return "has no sliders that would show its bins; send a bins file, or give bin_points or bin_edges"
    faults = disorder(list(bins)) if bins else []
    return next((cause for _, cause in faults), "")


def _without_sliders(parts: list[Entries], known: BinsOf, options: ReadOptions, findings: Findings) -> BinsOf:
    """Give the bins of items with no sliders. Choices show them, and other tasks do if they surely go by index."""
    bins_of: BinsOf = {}
    for entries in parts:
        rows = ~entries.item.isin(known)
        if entries.form.readings not in _COUNTS_FROM:
            rows &= entries.tasks == CHOICE
        for name, bins in _bins_named(entries, rows, options, findings).items():
            bins_of[name] = max(bins, bins_of.get(name, ()), key=len)
    if bins_of:
        findings.remark("With no bins file and no sliders, an item's bins are only those up to the last that was used.")
    return bins_of


def _bins_named(entries: Entries, rows: Mask, options: ReadOptions, findings: Findings) -> BinsOf:
    """Give the bins that these rows name, for each of their items."""
    texts, codes_of = _texts_by_item(entries, rows)
    _, index_of_text = bin_numbers(texts, options.decimal)
    indices_of = {name: index_of_text[codes] for name, codes in codes_of.items()}
    if entries.form.readings in _COUNTS_FROM:
        first_index = _COUNTS_FROM[entries.form.readings]
        return {name: _numbered_bins(indices - first_index + 1) for name, indices in indices_of.items()}
    if entries.form.balls:
        findings.remark("With no bins file, an item's bins are only those that got a ball.")
    if options.bins_by not in ("label", "value") and all(map(_is_a_count, indices_of.values())):
        return {name: _bins_called(indices) for name, indices in indices_of.items()}
    texts_of = {name: list(texts[codes]) for name, codes in codes_of.items()}
    return _labelled_bins(entries, texts_of, options, findings)


def _texts_by_item(entries: Entries, rows: Mask) -> tuple[np.ndarray, dict[str, Ints]]:
    """Give the distinct texts by which these rows name bins, and which of those texts each item has."""
    cells = Column.concat([entries.bin[rows], entries.other_bin[rows]]).distinct()
    item_of_cell = np.tile(entries.item.codes[rows], 2)
    filled = ~cells.blank
    _, item_codes, text_codes = pairs(item_of_cell[filled], cells.codes[filled])
    check_counts(bins=np.bincount(item_codes).max(initial=0))
    names = entries.item.texts
    by_item = zip(names, groups(item_codes, len(names)), strict=True)
    return cells.texts, {name: text_codes[mentions] for name, mentions in by_item if len(mentions)}


def _bins_called(numbers: Floats) -> tuple[Bin, ...]:
    """Make bins with these numbers as labels, and no bounds. Positions or amounts, their order is the same."""
    return tuple(Bin(str(int(number))) for number in np.unique(numbers))


def _numbered_bins(numbers: Floats) -> tuple[Bin, ...]:
    """Make the bins from 1 to the highest of these numbers."""
    count = np.nanmax(numbers, initial=0)
    check_counts(bins=count)
    return tuple(Bin(str(number)) for number in range(1, int(count) + 1))


def _is_a_count(numbers: Floats) -> bool:
    """Tell whether the numbers run from 0 or 1 in steps of 1."""
    numbers = np.unique(numbers)
    return numbers[0] in (0, 1) and bool((np.diff(numbers) == 1).all())


def _labelled_bins(
    entries: Entries, texts_of: dict[str, list[str]], options: ReadOptions, findings: Findings
) -> BinsOf:
    """Make bins of labels: with the bounds that they show, or else as categories where those are meant."""
    bins_of = {}
    causes = {}
    with_choices = set(entries.item[entries.tasks == CHOICE].compact().texts)
    for name, texts in texts_of.items():
        usable = not any(map(flaw, texts))
        bounded = labels.bins_from_labels(texts, options.decimal) if usable else None
        categories = options.scale == "categories" or (name in with_choices and not options.scale)
        if bounded:
            bins_of[name] = tuple(sorted(bounded, key=lambda bin: bin.extent))
        elif usable and categories:
            bins_of[name] = tuple(map(Bin, sorted(texts)))
        else:
            advice = "send a bins file or bin_labels, or set scale=categories"
            unclear = [text for text in texts if not labels.span(text)] or texts
            causes[name] = f"has the bins {listed(unclear)}, whose bounds and order are not clear; {advice}"
    flag_items(entries, [causes.get(name, "") for name in entries.item.texts], findings)
    return bins_of
