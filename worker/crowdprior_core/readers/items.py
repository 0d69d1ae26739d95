"""The entries' participants and items, by their tidied names, and each item's bins from the bins file."""

from dataclasses import replace

import numpy as np

from crowdprior.bins import Bin
from crowdprior.shapes import Mask
from crowdprior_core.readers.bins import Catalogue, check_counts
from crowdprior_core.readers.entries import UNKNOWN, Entries, task_codes
from crowdprior_core.readers.findings import Findings, listed, shown
from crowdprior_core.readers.names import flaw, loose, tidy, tidy_bin, tidy_id
from crowdprior_core.readers.table import Column, first_of_each, pairs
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
    found = [_item(item, condition, catalogue, bins_of) for item, condition in named]
    entries = replace(entries, item=Column(codes, np.array([name for name, _ in found], object)))
    entries = entries.where(~flag_items(entries, [cause for _, cause in found], findings))
    return replace(entries, item=entries.item.distinct())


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


def _item(item: str, condition: str, catalogue: Catalogue | None, bins_of: BinsOf) -> tuple[str, str]:
    """The full name, and what is wrong with it."""
    suffix = f"/{condition}" if condition else ""
    name = item + suffix
    if flaw(name):
        return name, flaw(name)
    if catalogue is None:
        return name, ""
    if known := catalogue.find(item):
        name = known + suffix
    elif known := catalogue.find(name):
        name = known
    else:
        return name, f"is not in the bins file, which has {listed(list(catalogue.items), 6)}"
    same = bins_of.setdefault(name, catalogue.bins(known)) == catalogue.bins(known)
    return name, "" if same else "names two items with different bins"
