"""Which bin a cell means: by index from 0 or 1, by label, or by a value in it. One reading holds for all cells."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from crowdprior.bins import Bin
from crowdprior.errors import BadInput
from crowdprior.readers import labels
from crowdprior.readers.bins import check_counts
from crowdprior.readers.entries import Entries
from crowdprior.readers.findings import Findings, either, listed, refusal, shown
from crowdprior.readers.items import flag_items
from crowdprior.readers.names import loose, numbered
from crowdprior.readers.numerals import read_numbers
from crowdprior.readers.options import ReadOptions
from crowdprior.readers.table import Column, groups, pairs
from crowdprior.shapes import Floats, Ints, Mask
from crowdprior.study.scale import NOWHERE, Scale

IN_WORDS = {"index0": "counted from 0", "index1": "counted from 1", "label": "by label", "value": "by value"}


@dataclass(frozen=True)
class Mentions:
    """Each distinct way in which the file names a bin of an item."""

    item: Ints
    text: np.ndarray
    amount: Floats
    index: Floats
    # How many rows need it to be a bin, and whether sliders are among those that have it.
    weight: Ints
    slider: Mask
    bins: Sequence[tuple[Bin, ...]]
    # Whether many values may stand for one bin.
    balls: bool

    def read(self, reading: str) -> Ints:
        found = np.full(len(self.item), NOWHERE)
        for bins, at in zip(self.bins, groups(self.item, len(self.bins)), strict=True):
            if reading == "label":
                found[at] = labels.find_labels(self.text[at].tolist(), bins)
            elif reading == "value":
                found[at] = Scale(bins).bin_of(self.amount[at])
            else:
                index = self.index[at] - (reading == "index1")
                found[at] = np.where((index % 1 == 0) & (index >= 0) & (index < len(bins)), index, NOWHERE)
        return np.where(self.text == "", NOWHERE, found)

    def misses(self, reading: str, found: Ints) -> float:
        """How many rows speak against a reading that nobody asked for."""
        known = (found != NOWHERE) & (self.weight > 0)
        if reading == "value" and not self.balls:
            # Nearly any index is also a value in some bin, but a file has only one value to stand for each bin.
            bins = pairs(self.item[known], found[known])[0]
            known[known] = np.bincount(bins)[bins] == 1
        return self.weight[~known].sum()

    def covers(self, found: Ints) -> bool:
        """Whether every bin of an item with sliders has one."""
        known = self.slider & (found != NOWHERE)
        covered = np.bincount(pairs(self.item[known], found[known])[1], minlength=len(self.bins))
        return all(covered[item] == len(self.bins[item]) for item in np.unique(self.item[self.slider]))


def locate(
    entries: Entries, bins: list[tuple[Bin, ...]], slider: Mask, spare: Mask, options: ReadOptions, findings: Findings
) -> tuple[Ints, Ints, str | None]:
    """Each row's bin and other bin, and the reading. `bins` go by item code; `spare` rows may name no bin."""
    compared = np.flatnonzero(~entries.other_bin.blank)
    cells = Column.concat([entries.bin, entries.other_bin[compared]]).distinct()
    row = np.concatenate([np.arange(len(entries)), compared])
    mention, item, code = pairs(entries.item.codes.take(row), cells.codes)
    if entries.form.readings != ("value",) and not entries.form.balls:
        # Room for a second spelling of every bin.
        check_counts(0, np.bincount(item).max(initial=0) // 2)
    text, (amounts, indices) = cells.texts[code], bin_numbers(cells.texts, options.decimal)
    own, rated = mention[: len(entries)], np.zeros(len(item), bool)
    weight = (np.bincount(mention) - np.bincount(own[spare], minlength=len(item))) * (text != "")
    rated[own[slider]] = True
    mentions = Mentions(item, text, amounts[code], indices[code], weight, rated, bins, entries.form.balls)
    _check_sizes(mentions, entries, own, slider, findings)
    reading, found = _choose(mentions, entries, row, mention, options)
    bin, other = found.take(own), np.full(len(entries), NOWHERE)
    other[compared] = found[mention[len(entries) :]]
    for role, located in (("bin", bin), ("other_bin", other)):
        _flag_unknown(entries, role, (located == NOWHERE) & ~spare, bins, reading, findings)
    return bin, other, reading if weight.any() else None


def bin_numbers(texts: np.ndarray, decimal: str | None) -> tuple[Floats, Floats]:
    """Each text as an amount, and as an index, which has no unit. `bin1` and `bin2` count if all share one stem."""
    numbers, _, units = read_numbers(Column(np.arange(len(texts)), texts), decimal)
    names = {at: numbered(texts[at]) for at in np.flatnonzero(np.isnan(numbers))}
    parts = {at: name for at, name in names.items() if name and not labels.span(texts[at])}
    if len({loose(stem) for stem, _ in parts.values()}) == 1:
        numbers[list(parts)] = [number for _, number in parts.values()]
    return numbers, np.where(units.blank, numbers, np.nan)


def _check_sizes(mentions: Mentions, entries: Entries, own: Ints, slider: Mask, findings: Findings) -> None:
    """Blame the bins where all of an item's answers have another number of sliders."""
    size = np.array(list(map(len, mentions.bins)), int)
    named, filled = (
        np.bincount(mentions.item, rows, len(size)).astype(int)
        for rows in (mentions.slider, mentions.slider & (mentions.weight > 0))
    )
    here = np.where(filled > size, filled, np.minimum(named, size))
    if not (odd := (named > 0) & (here != size)).any():
        return
    cell, _, item = pairs(entries.participant.codes[slider], entries.item.codes[slider])
    odd &= np.bincount(item, np.bincount(pairs(cell, own[slider])[1]) != named[item], len(size)) == 0
    causes = [
        f"has {has} sliders here and {bins} bins in {entries.form.bins_file}" * bad
        for has, bins, bad in zip(here, size, odd.tolist(), strict=True)
    ]
    if flag_items(entries, causes, findings).any():
        findings.stop_at_faults()


def _choose(mentions: Mentions, entries: Entries, row: Ints, mention: Ints, options: ReadOptions) -> tuple[str, Ints]:
    found = {reading: mentions.read(reading) for reading in entries.form.readings}
    misses = {reading: mentions.misses(reading, found[reading]) for reading in found}
    ranked = sorted(found, key=lambda reading: (misses[reading], reading != "index1"))
    fitting = [reading for reading in ranked if not misses[reading]]
    fitting = [reading for reading in fitting if mentions.covers(found[reading])] or fitting
    if options.bins_by in fitting:
        fitting = [options.bins_by]
    if not fitting:
        # The faults are those of the nearest miss, which must have some.
        best = next(r for r in ranked if r != "value" or len(ranked) == 1 or _has_unknown(mentions, found[r]))
        return best, found[best]
    for rival in fitting[1:]:
        differ = (found[fitting[0]] != found[rival]) & (mentions.weight > 0)
        if differ.any():
            at = int(np.argmax(differ[mention]))
            raise _undecided(mentions, {r: found[r] for r in fitting}, mention[at], entries, row[at])
    return fitting[0], found[fitting[0]]


def _has_unknown(mentions: Mentions, found: Ints) -> bool:
    return bool(mentions.weight[found == NOWHERE].any())


def _undecided(mentions: Mentions, found: dict[str, Ints], at: int, entries: Entries, row: int) -> BadInput:
    bins = mentions.bins[mentions.item[at]]
    meanings = " or ".join(f"{shown(bins[bin[at]].label)} {IN_WORDS[reading]}" for reading, bin in found.items())
    cause = f"bin {shown(mentions.text[at])} of item {shown(entries.item.text(row))} may be {meanings}"
    return refusal(cause, entries.file.text(row), int(entries.row[row]), either("bins_by", found))


def _flag_unknown(
    entries: Entries, role: str, nowhere: Mask, bins: list[tuple[Bin, ...]], reading: str, findings: Findings
) -> None:
    cells: Column = getattr(entries, role)

    def cause(at: int) -> str:
        names = [bin.label for bin in bins[entries.item.codes[at]]]
        has = f"its {len(names)} bins are {IN_WORDS[reading]}" if "index" in reading else f"it has {listed(names, 6)}"
        return f"item {shown(entries.item.text(at))} has no bin {shown(cells.text(at))}: {has}"

    if (unknown := nowhere & ~cells.blank).any():
        fixes = either("bins_by", ["index0"] * (reading == "index1" and "0" in cells[unknown].compact().texts))
        findings.flag(entries, unknown, cause, entries.form.column(role) or entries.column, fixes)
