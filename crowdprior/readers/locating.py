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
    """Each distinct way in which the file names a bin of an item. The arrays have one value per mention."""

    item: Ints
    text: np.ndarray
    # The text as a number, and as a number with no unit. NaN where it is none.
    amount: Floats
    index: Floats
    # How many rows need it to be a bin.
    weight: Ints
    # Whether sliders are among the rows that have it.
    slider: Mask
    # The bins of each item, by its code.
    bins: Sequence[tuple[Bin, ...]]
    # Whether many values may stand for one bin.
    balls: bool

    def read(self, reading: str) -> Ints:
        """Give each mention's bin under a reading, or NOWHERE."""
        found = np.full(len(self.item), NOWHERE)
        for bins, of_item in zip(self.bins, groups(self.item, len(self.bins)), strict=True):
            if reading == "label":
                found[of_item] = labels.find_labels(self.text[of_item].tolist(), bins)
            elif reading == "value":
                found[of_item] = Scale(bins).bin_of(self.amount[of_item])
            else:
                first_index = 1 if reading == "index1" else 0
                index = self.index[of_item] - first_index
                is_a_bin = (index % 1 == 0) & (index >= 0) & (index < len(bins))
                found[of_item] = np.where(is_a_bin, index, NOWHERE)
        return np.where(self.text == "", NOWHERE, found)

    def misses(self, reading: str, found: Ints) -> float:
        """Count the rows that speak against a reading."""
        fits = (found != NOWHERE) & (self.weight > 0)
        if reading == "value" and not self.balls:
            # Nearly any index is also a value in some bin, but a file has only one value to stand for each bin.
            item_and_bin, _, _ = pairs(self.item[fits], found[fits])
            alone_in_bin = np.bincount(item_and_bin)[item_and_bin] == 1
            fits[fits] = alone_in_bin
        return float(self.weight[~fits].sum())

    def covers(self, found: Ints) -> bool:
        """Tell whether every bin of an item with sliders has one."""
        located = self.slider & (found != NOWHERE)
        _, item_of_bin, _ = pairs(self.item[located], found[located])
        bins_covered = np.bincount(item_of_bin, minlength=len(self.bins))
        return all(bins_covered[item] == len(self.bins[item]) for item in np.unique(self.item[self.slider]).tolist())


def locate(
    entries: Entries, bins: list[tuple[Bin, ...]], slider: Mask, padding: Mask, options: ReadOptions, findings: Findings
) -> tuple[Ints, Ints, str | None]:
    """Give each row's bin and other bin, and the reading. `bins` go by item code; `padding` rows may name no bin."""
    # The cells that name bins: every entry's bin, and then the other bins of comparisons.
    compared = np.flatnonzero(~entries.other_bin.blank)
    cells = Column.concat([entries.bin, entries.other_bin[compared]]).distinct()
    row_of_cell = np.concatenate([np.arange(len(entries)), compared])
    mention_of_cell, item, text_code = pairs(entries.item.codes.take(row_of_cell), cells.codes)
    bin_mention, other_mention = np.split(mention_of_cell, [len(entries)])
    if entries.form.readings != ("value",) and not entries.form.balls:
        # Room for a second spelling of every bin.
        check_counts(bins=np.bincount(item).max(initial=0) // 2)

    text = cells.texts[text_code]
    amounts, indices = bin_numbers(cells.texts, options.decimal)
    weight = np.bincount(mention_of_cell) - np.bincount(bin_mention[padding], minlength=len(item))
    weight[text == ""] = 0
    in_sliders = np.zeros(len(item), bool)
    in_sliders[bin_mention[slider]] = True
    mentions = Mentions(
        item, text, amounts[text_code], indices[text_code], weight, in_sliders, bins, entries.form.balls
    )
    _check_sizes(mentions, entries, bin_mention, slider, findings)
    reading, found = _choose(mentions, entries, row_of_cell, mention_of_cell, options)

    bin = found.take(bin_mention)
    other = np.full(len(entries), NOWHERE)
    other[compared] = found[other_mention]
    _flag_unknown(entries, "bin", (bin == NOWHERE) & ~padding, bins, reading, findings)
    _flag_unknown(entries, "other_bin", (other == NOWHERE) & ~padding, bins, reading, findings)
    names_any_bin = weight.any()
    return bin, other, (reading if names_any_bin else None)


def bin_numbers(texts: np.ndarray, decimal: str | None) -> tuple[Floats, Floats]:
    """Read each text as an amount, and as an index, which has no unit. `bin1` and `bin2` count if all share a stem."""
    amounts, _, units = read_numbers(Column(np.arange(len(texts)), texts), decimal)
    stems = set()
    number_in_name = {}
    for code in np.flatnonzero(np.isnan(amounts)):
        parts = numbered(texts[code])
        if parts and not labels.span(texts[code]):
            stem, number_in_name[code] = parts
            stems.add(loose(stem))
    if len(stems) == 1:
        amounts[list(number_in_name)] = list(number_in_name.values())
    return amounts, np.where(units.blank, amounts, np.nan)


def _check_sizes(mentions: Mentions, entries: Entries, bin_mention: Ints, slider: Mask, findings: Findings) -> None:
    """Blame the bins where all of an item's answers have another number of sliders."""
    item_count = len(mentions.bins)
    bin_count = np.array([len(bins) for bins in mentions.bins], int)
    named = np.bincount(mentions.item[mentions.slider], minlength=item_count)
    filled = np.bincount(mentions.item[mentions.slider & (mentions.weight > 0)], minlength=item_count)
    # Blank sliders past an item's last bin are only padding.
    slider_count = np.where(filled > bin_count, filled, np.minimum(named, bin_count))
    mismatched = (named > 0) & (slider_count != bin_count)
    if not mismatched.any():
        return
    answer, _, item_of_answer = pairs(entries.participant.codes[slider], entries.item.codes[slider])
    _, answer_of_slider, _ = pairs(answer, bin_mention[slider])
    answer_differs = np.bincount(answer_of_slider) != named[item_of_answer]
    all_answers_alike = np.bincount(item_of_answer[answer_differs], minlength=item_count) == 0
    causes = [""] * item_count
    for item in np.flatnonzero(mismatched & all_answers_alike):
        causes[item] = f"has {slider_count[item]} sliders here and {bin_count[item]} bins in {entries.form.bins_file}"
    if flag_items(entries, causes, findings).any():
        findings.stop_at_faults()


def _choose(
    mentions: Mentions, entries: Entries, row_of_cell: Ints, mention_of_cell: Ints, options: ReadOptions
) -> tuple[str, Ints]:
    """Give the reading that fits and each mention's bin under it. Refuse if two fit and disagree."""
    found = {reading: mentions.read(reading) for reading in entries.form.readings}
    misses = {reading: mentions.misses(reading, found[reading]) for reading in found}
    # Counting from 1 wins a tie.
    ranked = sorted(found, key=lambda reading: (misses[reading], reading != "index1"))
    fitting = [reading for reading in ranked if not misses[reading]]
    fitting = [reading for reading in fitting if mentions.covers(found[reading])] or fitting
    if options.bins_by in fitting:
        fitting = [options.bins_by]
    if not fitting:
        nearest = _nearest_miss(mentions, ranked, found)
        return nearest, found[nearest]
    best, *rivals = fitting
    for rival in rivals:
        disputed = (found[best] != found[rival]) & (mentions.weight > 0)
        if disputed.any():
            cell = int(np.argmax(disputed[mention_of_cell]))
            possible = {reading: found[reading] for reading in fitting}
            raise _undecided(mentions, possible, mention_of_cell[cell], entries, row_of_cell[cell])
    return best, found[best]


def _nearest_miss(mentions: Mentions, ranked: list[str], found: dict[str, Ints]) -> str:
    """Choose the reading whose faults are told. By value every cell may have a bin, which would leave none to tell."""
    nearest = ranked[0]
    has_faults = mentions.weight[found[nearest] == NOWHERE].any()
    if nearest == "value" and not has_faults and len(ranked) > 1:
        return ranked[1]
    return nearest


def _undecided(mentions: Mentions, found: dict[str, Ints], mention: int, entries: Entries, row: int) -> BadInput:
    bins = mentions.bins[mentions.item[mention]]
    meanings = []
    for reading, bin_of in found.items():
        label = bins[bin_of[mention]].label
        meanings.append(f"{shown(label)} {IN_WORDS[reading]}")
    subject = f"bin {shown(mentions.text[mention])} of item {shown(entries.item.text(row))}"
    cause = f"{subject} may be {' or '.join(meanings)}"
    return refusal(cause, entries.file.text(row), int(entries.row[row]), either("bins_by", found))


def _flag_unknown(
    entries: Entries, role: str, nowhere: Mask, bins: list[tuple[Bin, ...]], reading: str, findings: Findings
) -> None:
    """Flag the cells that are filled, and name no bin of their item."""
    cells: Column = getattr(entries, role)
    unknown = nowhere & ~cells.blank
    if not unknown.any():
        return

    def cause(row: int) -> str:
        names = [bin.label for bin in bins[entries.item.codes[row]]]
        problem = f"item {shown(entries.item.text(row))} has no bin {shown(cells.text(row))}"
        if reading in ("index0", "index1"):
            return f"{problem}: its {len(names)} bins are {IN_WORDS[reading]}"
        return f"{problem}: it has {listed(names, 6)}"

    may_count_from_0 = reading == "index1" and "0" in cells[unknown].compact().texts
    fixes = [{"bins_by": "index0"}] if may_count_from_0 else []
    findings.flag(entries, unknown, cause, entries.form.column(role) or entries.column, fixes)
