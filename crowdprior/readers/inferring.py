"""The bins of a study that has no bins file: for each item, those that its sliders name."""

from collections import defaultdict
from collections.abc import Container
from dataclasses import replace
from itertools import chain

import numpy as np

from crowdprior.bins import Bin
from crowdprior.readers import labels
from crowdprior.readers.bins import check_counts, disorder
from crowdprior.readers.entries import CHOICE, NUMBER, PROBABILITY, QUANTILE, SLIDER, Entries
from crowdprior.readers.findings import Findings, listed
from crowdprior.readers.items import Items, flag_items
from crowdprior.readers.locating import bin_numbers
from crowdprior.readers.names import flaw
from crowdprior.readers.options import ReadOptions, joined
from crowdprior.readers.summary import Inference
from crowdprior.readers.table import Column, groups, pairs
from crowdprior.shapes import Floats, Mask
from crowdprior.study.scale import YES_OR_NO, Scale

BinsOf = dict[str, tuple[Bin, ...]]
FROM_CHOICES = "With no bins file and no sliders, an item's bins are only those up to the last that was used."
FROM_BALLS = "With no bins file, an item's bins are only those that got a ball."
LABELS_OFFERED = 30
# The readings of a form that can name its bins in one way only, by counting.
_BY_INDEX = (("index0",), ("index1",))


def infer_bins(
    parts: list[Entries], items: Items, options: ReadOptions, findings: Findings
) -> tuple[Items, dict[str, Inference]]:
    """Give the items with the bins that their answers show, and how those were inferred that rest on what was chosen.

    Where files differ, the first one counts.
    """
    bins_of: BinsOf = {}
    inferred: dict[str, Inference] = {}
    for entries in parts:
        named = _bins_named(entries, entries.tasks == SLIDER, options, findings)
        if entries.form.balls:
            findings.remark(FROM_BALLS, entries.participant)
            inferred |= {name: _inference(entries, options) for name in named if name not in bins_of}
        bins_of = named | bins_of
    with_sliders = set(bins_of)
    for entries in parts:
        rows = _showing_bins(entries) & ~entries.item.isin(with_sliders)
        findings.remark(FROM_CHOICES, entries.participant[rows])
        for name, bins in _bins_named(entries, rows, options, findings).items():
            if name not in bins_of or len(bins) >= len(bins_of[name]):
                bins_of[name] = bins
                inferred[name] = _inference(entries, options)
    bins_of |= shared_categories(bins_of, items)
    for entries in parts:
        bins_of = _default_bins(entries) | bins_of
    findings.stop_at_faults()
    for entries in parts:
        names = entries.item.texts
        names_a_bin = np.bincount(entries.item.codes, ~entries.bin.blank, len(names)) > 0
        causes = [_fault(bins_of.get(name), bool(needed)) for name, needed in zip(names, names_a_bin, strict=True)]
        flag_items(entries, causes, findings, _sharing_labels(entries, options) if any(causes) else ())
    findings.stop_at_faults()
    return items | {name: replace(items[name], scale=Scale(bins)) for name, bins in bins_of.items()}, inferred


def _sharing_labels(entries: Entries, options: ReadOptions) -> list[dict[str, str]]:
    """Offer to give all items the labels that any of them has, if those are a few words or ranges."""
    texts = sorted(filter(None, Column.concat([entries.bin, entries.other_bin]).distinct().texts))
    if len(texts) > LABELS_OFFERED or any(map(str.isdecimal, texts)) or options.scale == "ordered":
        return []
    bounded = labels.bins_from_labels(texts, options.decimal)
    if bounded:
        texts = [bin.label for bin in sorted(bounded, key=lambda bin: bin.extent)]
    return [{"bin_labels": joined(texts)}] if texts else []


def _default_bins(entries: Entries) -> BinsOf:
    """Give probabilities the bins no and yes. Numbers and quantiles get none, since the fit chooses theirs."""
    bins_of: BinsOf = {}
    for task, bins in ((PROBABILITY, YES_OR_NO.bins), (NUMBER, ()), (QUANTILE, ())):
        without_bin = (entries.tasks == task) & entries.bin.blank
        for name in entries.item[without_bin].compact().texts:
            bins_of.setdefault(name, bins)
    return bins_of


def shared_categories(bins_of: BinsOf, items: Items) -> BinsOf:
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


def _showing_bins(entries: Entries) -> Mask:
    """Mark the rows that show the bins of an item with no sliders: choices, and others if they surely go by index."""
    names_a_bin = ~entries.bin.blank
    if entries.form.readings in _BY_INDEX:
        return names_a_bin
    return names_a_bin & (entries.tasks == CHOICE)


def _inference(entries: Entries, options: ReadOptions) -> Inference:
    bins_by = options.bins_by if options.bins_by in ("label", "value") else None
    if entries.form.readings in _BY_INDEX:
        (bins_by,) = entries.form.readings
    return Inference(bins_by=bins_by, scale=options.scale, decimal=options.decimal)


def _bins_named(entries: Entries, rows: Mask, options: ReadOptions, findings: Findings) -> BinsOf:
    """Give the bins that these rows name, for each of their items."""
    texts_of = _texts_by_item(entries, rows)
    with_choices = set(entries.item[entries.tasks == CHOICE].compact().texts)
    bins_of = bins_from_texts(texts_of, with_choices, _inference(entries, options))
    causes = {name: unclear_bins(texts) for name, texts in texts_of.items() if name not in bins_of}
    flag_items(entries, [causes.get(name, "") for name in entries.item.texts], findings)
    return bins_of


def bins_from_texts(texts_of: dict[str, list[str]], with_choices: Container[str], how: Inference) -> BinsOf:
    """Give each item the bins that its answers name in these texts. An item whose bins are unclear gets none."""
    all_texts = Column.of(chain.from_iterable(texts_of.values())).texts
    _, indices = bin_numbers(all_texts, how["decimal"])
    index_of = dict(zip(all_texts, indices, strict=True))
    indices_of = {name: np.array([index_of[text] for text in texts]) for name, texts in texts_of.items()}
    if how["bins_by"] == "index0":
        return {name: _numbered_bins(indices + 1) for name, indices in indices_of.items()}
    if how["bins_by"] == "index1":
        return {name: _numbered_bins(indices) for name, indices in indices_of.items()}
    if not how["bins_by"] and all(map(_is_a_count, indices_of.values())):
        return {name: _bins_called(indices) for name, indices in indices_of.items()}
    labelled = {name: _labelled_bins(texts, name in with_choices, how) for name, texts in texts_of.items()}
    return {name: bins for name, bins in labelled.items() if bins}


def unclear_bins(texts: list[str]) -> str:
    """Word the fault of an item whose answers name bins in these texts."""
    unclear = [text for text in texts if not labels.span(text)] or texts
    advice = "send a bins file or bin_labels, or set scale=categories"
    return f"has the bins {listed(unclear)}, whose bounds and order are not clear; {advice}"


def _texts_by_item(entries: Entries, rows: Mask) -> dict[str, list[str]]:
    """Give the distinct texts by which these rows name each item's bins."""
    cells = Column.concat([entries.bin[rows], entries.other_bin[rows]]).distinct()
    item_of_cell = np.tile(entries.item.codes[rows], 2)
    filled = ~cells.blank
    _, item_codes, text_codes = pairs(item_of_cell[filled], cells.codes[filled])
    check_counts(bins=np.bincount(item_codes).max(initial=0))
    names = entries.item.texts
    by_item = zip(names, groups(item_codes, len(names)), strict=True)
    return {name: list(cells.texts[text_codes[mentions]]) for name, mentions in by_item if len(mentions)}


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


def _labelled_bins(texts: list[str], has_choices: bool, how: Inference) -> tuple[Bin, ...]:
    """Make bins of labels: with the bounds that they show, or else as categories where those are meant."""
    if any(map(flaw, texts)):
        return ()
    bounded = labels.bins_from_labels(texts, how["decimal"])
    if bounded:
        return tuple(sorted(bounded, key=lambda bin: bin.extent))
    if how["scale"] == "categories" or (has_choices and not how["scale"]):
        return tuple(map(Bin, sorted(texts)))
    return ()
