"""The entries' participants and items, by their tidied names, and each item's bins from the bins file."""

from dataclasses import replace
from typing import Any, cast

import numpy as np

from crowdprior.bins import Bin
from crowdprior.shapes import Mask
from crowdprior_core.readers.bins import EVERY_ITEM, Catalogue, check_counts
from crowdprior_core.readers.entries import CHOICE, NUMBER, PROBABILITY, QUANTILE, UNKNOWN, Entries, task_codes
from crowdprior_core.readers.findings import Findings, listed, shown
from crowdprior_core.readers.names import flaw, loose, tidy, tidy_bin, tidy_id
from crowdprior_core.readers.options import ReadOptions
from crowdprior_core.readers.table import Column, first_of_each, pairs
from crowdprior_core.study.scale import YES_OR_NO, Scale
from crowdprior_core.study.study import Item
from crowdprior_core.study.tasks import TASKS

BinsOf = dict[str, tuple[Bin, ...]]

_TOTALS = {"total", "totals", "sum", "mean", "average", "median"}
_TIDY = {
    "participant": tidy_id,
    "item": tidy,
    "condition": tidy,
    "trial": tidy_id,
    "bin": tidy_bin,
    "other_bin": tidy_bin,
}


def tidied(entries: Entries, findings: Findings) -> Entries:
    """Without the rows that don't say who answered what, which are faults."""
    entries = replace(entries, **{role: getattr(entries, role).distinct(way) for role, way in _TIDY.items()})
    # A choice is often in the column that holds every other task's value.
    chosen = (entries.tasks == CHOICE) & entries.bin.blank
    if chosen.any():
        value = entries.value.distinct(tidy_bin)
        entries = replace(entries, bin=entries.bin.but(chosen, value), value=entries.value.but(chosen, entries.bin))
    entries = _without_margins(entries, findings)
    bad = task_codes(entries.task) == UNKNOWN
    cause = "the task is {}, not one of " + listed(list(TASKS))
    findings.flag(entries, bad, lambda at: cause.format(shown(entries.task.text(at))), entries.form.column("task"))
    for role in ("participant", "item"):
        bad |= _flag_names(entries, role, getattr(entries, role), findings)
    return entries.where(~bad)


def with_items(entries: Entries, catalogue: Catalogue | None, bins_of: BinsOf, findings: Findings) -> Entries:
    """Give items their full names, item/condition, and put the catalogue's bins for them in `bins_of`."""
    codes, items, conditions = pairs(entries.item.codes, entries.condition.codes)
    check_counts(len(items))
    named = zip(entries.item.texts[items], entries.condition.texts[conditions], strict=True)
    rated = np.bincount(codes, entries.tasks != PROBABILITY) == 0
    found = [_item(*names, chances, catalogue, bins_of) for names, chances in zip(named, rated, strict=True)]
    if (
        catalogue
        and any(cause for _, cause in found)
        and catalogue.items.keys() <= set(map(catalogue.find, entries.item.texts))
    ):
        # No item of the bins file is spare, so one that several people gave numbers for is no slip of the pen.
        binned = np.bincount(codes, ~np.isin(entries.tasks, (NUMBER, QUANTILE)) | ~entries.bin.blank) > 0
        for at in np.flatnonzero(~binned & (np.bincount(pairs(codes, entries.participant.codes)[1]) > 1)):
            if found[at][1].startswith("is not in"):
                found[at], bins_of[found[at][0]] = (found[at][0], ""), ()
                findings.remarks.append("Items that are not in the bins file get their bins from the fit.")
    entries = replace(entries, item=Column(codes, np.array([name for name, _ in found], object)))
    entries = entries.where(~flag_items(entries, [cause for _, cause in found], findings))
    return replace(entries, item=entries.item.distinct())


def designs(
    parts: list[Entries], bins_of: BinsOf, catalogue: Catalogue | None, options: ReadOptions, findings: Findings
) -> dict[str, Item]:
    """Give each item its scale and factors, with no answers yet."""
    items, listed_in = {}, catalogue or Catalogue({})
    for name, bins in bins_of.items():
        stated = listed_in.scales.get(name) or listed_in.scales.get(name.rpartition("/")[0]) or listed_in.scales.get("")
        stated = None if Scale(bins).kind == "numbers" else stated or options.scale
        items[name] = Item(name, Scale(bins, cast(Any, stated)), {}, listed_in.factors.get(name, {}))
    for entries in parts:
        rated = np.bincount(entries.item.codes, entries.tasks == PROBABILITY, len(entries.item.texts)) > 0
        causes = [""] * len(rated)
        for at in np.flatnonzero(rated):
            item = items[entries.item.texts[at]]
            if item.scale.key == YES_OR_NO.key or [loose(bin.label) for bin in item.scale.bins] in (
                ["no", "yes"],
                ["0", "1"],
            ):
                items[item.name] = replace(item, scale=YES_OR_NO)
            else:
                causes[at] = "has probabilities, so its bins must be 'no' and 'yes'; give them an item of their own"
        flag_items(entries, causes, findings)
    return items


def check_spellings(parts: list[Entries], catalogue: Catalogue | None, findings: Findings) -> None:
    """A slip of the shift key must not split an item in two."""
    first: dict[str, str] = {}

    def cause(name: str) -> str:
        other = first.setdefault(loose(name), name)
        # The bins file may list both, and so say that they differ.
        fine = other == name or (catalogue and {name, other} <= catalogue.items.keys())
        return "" if fine else f"is also spelt {shown(other)}; use one spelling"

    for entries in parts:
        flag_items(entries, list(map(cause, entries.item.texts)), findings)


def _without_margins(entries: Entries, findings: Findings) -> Entries:
    """A spreadsheet may have rows with only a remark, which do no harm, and a row of totals, which would."""
    # In a table with a column per bin, the header may give every row an item.
    unplaced = entries.item.blank | entries.form.padded
    if not unplaced.any():
        return entries
    remarks = unplaced & entries.participant.blank & entries.value.blank
    totals = unplaced & entries.participant.map(lambda name: name.lower() in _TOTALS)
    findings.leave_out(entries, _once_per_row(entries, remarks), "rows with no participant and no answer")
    findings.flag(entries, _once_per_row(entries, totals), "this row sums up the others; remove it")
    return entries.where(~remarks & ~totals)


def _once_per_row(entries: Entries, among: Mask) -> Mask:
    return first_of_each(pairs(entries.file.codes, entries.row)[0], among) if among.any() else among


def _flag_names(entries: Entries, role: str, names: Column, findings: Findings) -> Mask:
    bad = names.map(flaw)
    once = _once_per_row(entries, bad)
    findings.flag(entries, once, lambda at: f"the {role} {flaw(names.text(at))}", entries.form.column(role))
    return bad


def flag_items(entries: Entries, causes: list[str], findings: Findings) -> Mask:
    """Tell each item's fault, if it has one, at its first row. Gives all the rows of those items."""
    items = entries.item
    bad = items.spread(np.array(list(map(bool, causes)), bool))
    first = first_of_each(items.codes, bad)
    findings.flag(entries, first, lambda at: f"item {shown(items.text(at))} {causes[items.codes[at]]}")
    return bad


def _item(item: str, condition: str, chances: bool, catalogue: Catalogue | None, bins_of: BinsOf) -> tuple[str, str]:
    """The full name, and what is wrong with it."""
    suffix = f"/{condition}" if condition else ""
    name = item + suffix
    if flaw(name):
        return name, flaw(name)
    if catalogue is None:
        return name, ""
    if chances and (EVERY_ITEM in catalogue.items or not (catalogue.find(item) or catalogue.find(name))):
        bins_of.setdefault(name, YES_OR_NO.bins)
        return name, ""
    if known := catalogue.find(item):
        name = known + suffix
    elif known := catalogue.find(name):
        name = known
    else:
        return name, f"is not in the bins file, which has {listed(list(catalogue.items), 6)}"
    same = bins_of.setdefault(name, catalogue.bins(known)) == catalogue.bins(known)
    return name, "" if same else "names two items with different bins"
