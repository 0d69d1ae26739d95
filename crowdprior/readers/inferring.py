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
from crowdprior.shapes import Floats, Mask
from crowdprior.study.scale import YES_OR_NO, Scale

BinsOf = dict[str, tuple[Bin, ...]]
_COUNTS_FROM: dict[tuple[str, ...], int] = {("index0",): 0, ("index1",): 1}


def infer_bins(parts: list[Entries], items: Items, options: ReadOptions, findings: Findings) -> None:
    bins_of: BinsOf = {}
    for entries in parts:
        bins_of = _bins_named(entries, entries.tasks == SLIDER, options, findings) | bins_of
    bins_of |= _without_sliders(parts, bins_of, options, findings)
    _share_categories(bins_of, items)
    for entries in parts:
        for task, bins in ((PROBABILITY, YES_OR_NO.bins), (NUMBER, ()), (QUANTILE, ())):
            unbinned = entries.item[(entries.tasks == task) & entries.bin.blank].compact().texts
            bins_of = dict.fromkeys(unbinned, bins) | bins_of
    findings.stop_at_faults()
    for entries in parts:
        binned = np.bincount(entries.item.codes, ~entries.bin.blank, len(entries.item.texts)) > 0
        causes = [_fault(bins_of.get(name), needed) for name, needed in zip(entries.item.texts, binned, strict=True)]
        flag_items(entries, causes, findings)
    findings.stop_at_faults()
    items |= {name: replace(items[name], scale=Scale(bins)) for name, bins in bins_of.items()}


def _share_categories(bins_of: BinsOf, items: Items) -> None:
    """Give an item's groups the same categories, whichever of them each group chose."""
    wholes = {name: name.rpartition("/")[0] for name in bins_of if "group" in items[name].factors}
    wholes = {name: whole for name, whole in wholes.items() if Scale(bins_of[name]).kind == "categories"}
    seen = defaultdict[str, set[Bin]](set)
    for name, whole in wholes.items():
        seen[whole].update(bins_of[name])
    bins_of |= {name: tuple(sorted(seen[whole], key=lambda bin: bin.label)) for name, whole in wholes.items()}


def _fault(bins: tuple[Bin, ...] | None, needed: bool) -> str:
    if not bins:
        cause = "has no sliders that would show its bins; send a bins file, or give bin_points or bin_edges"
        return cause if needed or bins is None else ""
    return next((cause for _, cause in disorder(list(bins))), "")


def _without_sliders(parts: list[Entries], known: BinsOf, options: ReadOptions, findings: Findings) -> BinsOf:
    """Numbers and comparisons show an item's bins only where these are sure to be given by index."""
    bins_of: BinsOf = {}
    for entries in parts:
        unknown = entries.item.map(lambda name: name not in known)
        unknown &= (entries.form.readings in _COUNTS_FROM) | (entries.tasks == CHOICE)
        for name, bins in _bins_named(entries, unknown, options, findings).items():
            bins_of[name] = max(bins, bins_of.get(name, ()), key=len)
    if bins_of:
        remark = "With no bins file and no sliders, an item's bins are only those up to the last that was used."
        findings.remarks.append(remark)
    return bins_of


def _bins_named(entries: Entries, rows: Mask, options: ReadOptions, findings: Findings) -> BinsOf:
    """The bins that these rows name, for each of their items."""
    cells = Column.concat([entries.bin[rows], entries.other_bin[rows]]).distinct()
    filled, names = ~cells.blank, entries.item.texts
    _, items, codes = pairs(np.tile(entries.item.codes[rows], 2)[filled], cells.codes[filled])
    check_counts(0, np.bincount(items).max(initial=0))
    _, numbers = bin_numbers(cells.texts, options.decimal)
    named = {name: codes[at] for name, at in zip(names, groups(items, len(names)), strict=True) if len(at)}
    if (start := _COUNTS_FROM.get(entries.form.readings)) is not None:
        return {name: _numbered_bins(numbers[at] - start + 1) for name, at in named.items()}
    if entries.form.balls:
        findings.remarks.append("With no bins file, an item's bins are only those that got a ball.")
    if options.bins_by not in ("label", "value") and all(_is_a_count(numbers[at]) for at in named.values()):
        # Positions or amounts, their order is the same. They get no bounds, and keep their numbers as labels.
        return {name: tuple(Bin(str(int(n))) for n in np.unique(numbers[at])) for name, at in named.items()}
    return _labelled_bins(entries, {name: list(cells.texts[at]) for name, at in named.items()}, options, findings)


def _numbered_bins(numbers: Floats) -> tuple[Bin, ...]:
    count = np.nanmax(numbers, initial=0)
    check_counts(0, count)
    return tuple(Bin(str(number + 1)) for number in range(int(count)))


def _is_a_count(numbers: Floats) -> bool:
    numbers = np.unique(numbers)
    return numbers[0] in (0, 1) and bool((np.diff(numbers) == 1).all())


def _labelled_bins(entries: Entries, named: dict[str, list[str]], options: ReadOptions, findings: Findings) -> BinsOf:
    bins_of, causes = {}, {}
    chosen = set(entries.item[entries.tasks == CHOICE].compact().texts)
    for name, texts in named.items():
        if not any(map(flaw, texts)) and (bins := labels.bins_from_labels(texts, options.decimal)):
            bins_of[name] = tuple(sorted(bins, key=lambda bin: bin.extent))
        elif not any(map(flaw, texts)) and (options.scale == "categories" or (name in chosen and not options.scale)):
            bins_of[name] = tuple(map(Bin, sorted(texts)))
        else:
            advice = "send a bins file or bin_labels, or set scale=categories"
            unclear = [text for text in texts if not labels.span(text)] or texts
            causes[name] = f"has the bins {listed(unclear)}, whose bounds and order are not clear; {advice}"
    flag_items(entries, [causes.get(name, "") for name in entries.item.texts], findings)
    return bins_of
