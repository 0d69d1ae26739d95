"""The entries' participants and items, by their tidied names, and each item's scale and factors."""

from dataclasses import replace
from typing import Any, NamedTuple, cast

import numpy as np
import orjson

from crowdprior.readers.bins import EVERY_ITEM, Catalogue, check_counts
from crowdprior.readers.entries import CHOICE, NUMBER, PROBABILITY, QUANTILE, UNKNOWN, Entries
from crowdprior.readers.findings import Findings, Fixes, listed, shown
from crowdprior.readers.names import flaw, loose, tidy, tidy_bin, tidy_id
from crowdprior.readers.options import ReadOptions
from crowdprior.readers.table import Column, first_of_each, pairs
from crowdprior.shapes import Ints, Mask
from crowdprior.study.scale import YES_OR_NO, Scale
from crowdprior.study.study import Item
from crowdprior.study.tasks import TASKS

# Each item with its scale and factors, and no answers yet.
Items = dict[str, Item]


class ItemMatch(NamedTuple):
    """An item, and its name in the catalogue, which is None if it is not there."""

    item: Item
    listed_as: str | None


def tidied(entries: Entries, findings: Findings) -> Entries:
    """Tidy the names, and drop the rows that don't say who answered what, which are faults."""
    entries = replace(
        entries,
        participant=entries.participant.distinct(tidy_id),
        item=entries.item.distinct(tidy),
        trial=entries.trial.distinct(tidy_id),
        bin=entries.bin.distinct(tidy_bin),
        other_bin=entries.other_bin.distinct(tidy_bin),
    )
    entries = _choices_as_bins(entries)
    bad = _flag_unknown_tasks(entries, findings)
    bad |= _flag_names(entries, "participant", entries.participant, findings)
    bad |= _flag_names(entries, "item", entries.item, findings)
    return entries.where(~bad)


def with_items(parts: list[Entries], catalogue: Catalogue, findings: Findings) -> tuple[list[Entries], Items]:
    """Give items their full names, which join their factors, and their bins from the catalogue."""
    items: Items = {}
    named_parts = []
    for entries in parts:
        codes, matches = _match_items(entries, catalogue)
        may_lack_bins = _may_lack_bins(entries, codes, matches, catalogue)
        if catalogue.items:
            unlisted = np.array([match.listed_as is None for match in matches], bool)[codes]
            findings.remark(
                "Items that are not in the bins file get their bins from the fit.", entries.participant[unlisted]
            )
        causes = []
        for (item, listed_as), excused in zip(matches, may_lack_bins, strict=True):
            namesake = items.setdefault(item.name, item)
            lacks_bins = listed_as is None and not excused
            causes.append(_item_fault(item, namesake, lacks_bins, catalogue))
        names = np.array([match.item.name for match in matches], object)
        entries = replace(entries, item=Column(codes, names))
        entries = entries.where(~flag_items(entries, causes, findings))
        named_parts.append(replace(entries, item=entries.item.distinct()))
    return named_parts, items


def settle_scales(parts: list[Entries], items: Items, options: ReadOptions, findings: Findings) -> Items:
    """Give bins that are only labels the scale that the caller stated, and probabilities theirs."""
    settled = {name: with_stated_scale(item, options.scale) for name, item in items.items()}
    for entries in parts:
        causes = dict.fromkeys(entries.item.texts, "")
        for name in entries.item[entries.tasks == PROBABILITY].compact().texts:
            if _is_yes_or_no(settled[name].scale):
                settled[name] = replace(settled[name], scale=YES_OR_NO)
            else:
                causes[name] = "has probabilities, so its bins must be 'no' and 'yes', in that order"
        flag_items(entries, list(causes.values()), findings)
    return settled


def check_spellings(parts: list[Entries], catalogue: Catalogue, findings: Findings) -> None:
    """Flag items whose names differ only in case or spacing. A slip of the shift key must not split an item in two."""
    first_spelling: dict[str, str] = {}
    for entries in parts:
        causes = []
        for name in entries.item.texts:
            loose_name = "/".join(map(loose, name.split("/")))
            other = first_spelling.setdefault(loose_name, name)
            # The bins file may list both, and so say that they differ.
            fine = other == name or (name in catalogue.items and other in catalogue.items)
            causes.append("" if fine else f"is also spelt {shown(other)}; use one spelling")
        flag_items(entries, causes, findings)


def flag_items(entries: Entries, causes: list[str], findings: Findings, fixes: Fixes = ()) -> Mask:
    """Flag each item's fault at its first row, and mark all its rows. `causes` go by item code, with "" for none."""
    items = entries.item
    bad = items.spread(np.array([bool(cause) for cause in causes], bool))
    first = first_of_each(items.codes, bad)
    findings.flag(entries, first, lambda row: f"item {shown(items.text(row))} {causes[items.codes[row]]}", fixes=fixes)
    return bad


def _choices_as_bins(entries: Entries) -> Entries:
    """Move a choice to the bin, if it is in the column that holds every other task's value."""
    misplaced = (entries.tasks == CHOICE) & entries.bin.blank
    if not misplaced.any():
        return entries
    bin = entries.bin.but(misplaced, entries.value.distinct(tidy_bin))
    return replace(entries, bin=bin, value=entries.value.but(misplaced, entries.bin))


def _flag_unknown_tasks(entries: Entries, findings: Findings) -> Mask:
    unknown = entries.tasks == UNKNOWN
    if unknown.any():
        names = ",".join(f"{name}=TASK" for name in entries.task[unknown].distinct().texts[:6])
        advice = f"say which it is with task_names={names}, or leave it out with where"

        def cause(row: int) -> str:
            return f"the task is {shown(entries.task.text(row))}, not one of {listed(list(TASKS))}; {advice}"

        findings.flag(entries, unknown, cause, entries.form.column("task"))
    return unknown


def _flag_names(entries: Entries, role: str, names: Column, findings: Findings) -> Mask:
    """Flag the cells that cannot be a name, once for each row of a file, and mark their entries."""
    bad = names.map(flaw)
    if bad.any():
        file_row, _, _ = pairs(entries.file.codes, entries.row)
        once = first_of_each(file_row, bad)
        findings.flag(entries, once, lambda row: f"the {role} {flaw(names.text(row))}", entries.form.column(role))
    return bad


def _match_items(entries: Entries, catalogue: Catalogue) -> tuple[Ints, list[ItemMatch]]:
    """Make an item of each combination of factors. Give each entry's item code, and the items."""
    design = entries.design.distinct()
    codes, name_codes, design_codes = pairs(entries.item.codes, design.codes)
    check_counts(items=len(name_codes))
    only_probabilities = np.bincount(codes, entries.tasks != PROBABILITY) == 0
    matches = []
    for code, name in enumerate(entries.item.texts[name_codes]):
        further_factors = orjson.loads(design.texts[design_codes[code]])
        match = _match_item(name, further_factors, entries.form.factor, catalogue)
        if only_probabilities[code] and match.listed_as in (None, EVERY_ITEM):
            match = ItemMatch(replace(match.item, scale=YES_OR_NO), EVERY_ITEM)
        matches.append(match)
    return codes, matches


def _match_item(name: str, design: dict[str, str], first_factor: str, catalogue: Catalogue) -> ItemMatch:
    levels, listed_as = _look_up([name, *design.values()], catalogue, by_any_factor=bool(first_factor))
    factors = catalogue.factors.get(listed_as or "", {})
    # A condition alone adds no factors, since they are part of a dataset's id.
    if first_factor or (factors and design):
        first = factors or {first_factor: levels[0]}
        factors = first | dict(zip(design, levels[1:], strict=True))
    scale = Scale() if listed_as is None else catalogue.scales[listed_as]
    return ItemMatch(Item("/".join(levels), scale, {}, factors), listed_as)


def _look_up(levels: list[str], catalogue: Catalogue, by_any_factor: bool) -> tuple[list[str], str | None]:
    """Find an item in the catalogue by as many of its first levels as may be, or else by any one.

    Give the levels as the catalogue spells them, and the name that it has.
    """
    runs = [slice(0, end) for end in range(len(levels), 0, -1)]
    if by_any_factor:
        runs += [slice(start, start + 1) for start in range(1, len(levels))]
    for run in runs:
        sought = levels[run]
        listed_as = catalogue.find("/".join(sought))
        if listed_as is None:
            continue
        spelt = listed_as.split("/") if len(sought) > 1 else [listed_as]
        if listed_as != EVERY_ITEM and len(spelt) == len(sought):
            levels = levels[: run.start] + spelt + levels[run.stop :]
        return levels, listed_as
    return levels, None


def _may_lack_bins(entries: Entries, codes: Ints, matches: list[ItemMatch], catalogue: Catalogue) -> Mask:
    """Mark the items that need no bins, and are no slip of the pen: several answered them, and no bins are spare."""
    names_found = {match.listed_as for match in matches}
    if not catalogue.items or None not in names_found:
        return np.ones(len(matches), bool)
    row_needs_bins = ~np.isin(entries.tasks, (NUMBER, QUANTILE)) | ~entries.bin.blank
    needs_bins = np.bincount(codes, row_needs_bins) > 0
    _, item_of_pair, _ = pairs(codes, entries.participant.codes)
    answered_by_several = np.bincount(item_of_pair) > 1
    no_spare_bins = catalogue.items.keys() <= names_found
    return ~needs_bins & answered_by_several & no_spare_bins


def _item_fault(item: Item, namesake: Item, lacks_bins: bool, catalogue: Catalogue) -> str:
    """Say what is wrong with an item, or give "". `namesake` is the first item that had its name."""
    if {".", ".."}.intersection(item.name.split("/")):
        return "cannot be part of an address, where . and .. have a meaning; rename it"
    if flaw(item.name):
        return flaw(item.name)
    for factor, level in item.factors.items():
        if not level:
            return f"has no {factor}"
    if lacks_bins:
        return f"is not in the bins file, which has {listed(list(catalogue.items), 6)}"
    if namesake.scale != item.scale or namesake.factors != item.factors:
        return "names two different items"
    return ""


def with_stated_scale(item: Item, scale: str | None) -> Item:
    """Give an item whose bins are only labels the option `scale`, unless its bins file stated one."""
    stated = None
    if item.scale.kind != "numbers":
        stated = item.scale.stated or cast(Any, scale)
    return replace(item, scale=replace(item.scale, stated=stated))


def _is_yes_or_no(scale: Scale) -> bool:
    labels = [loose(bin.label) for bin in scale.bins]
    return scale.key == YES_OR_NO.key or labels in (["no", "yes"], ["0", "1"])
