"""The entries' participants and items, by their tidied names, and each item's scale and factors."""

from dataclasses import replace
from typing import Any, cast

import numpy as np
import orjson

from crowdprior.readers.bins import EVERY_ITEM, Catalogue, check_counts
from crowdprior.readers.entries import CHOICE, NUMBER, PROBABILITY, QUANTILE, UNKNOWN, Entries
from crowdprior.readers.findings import Findings, listed, shown
from crowdprior.readers.names import flaw, loose, tidy, tidy_bin, tidy_id
from crowdprior.readers.options import ReadOptions
from crowdprior.readers.table import Column, first_of_each, pairs
from crowdprior.shapes import Mask
from crowdprior.study.scale import YES_OR_NO, Scale
from crowdprior.study.study import Item
from crowdprior.study.tasks import TASKS

# Each item with its scale and factors, and no answers yet.
Items = dict[str, Item]

_TIDY = {"participant": tidy_id, "item": tidy, "trial": tidy_id, "bin": tidy_bin, "other_bin": tidy_bin}


def tidied(entries: Entries, findings: Findings) -> Entries:
    """Tidy the names, and drop the rows that don't say who answered what, which are faults."""
    entries = replace(entries, **{role: getattr(entries, role).distinct(way) for role, way in _TIDY.items()})
    # A choice is often in the column that holds every other task's value.
    if (chosen := (entries.tasks == CHOICE) & entries.bin.blank).any():
        value = entries.value.distinct(tidy_bin)
        entries = replace(entries, bin=entries.bin.but(chosen, value), value=entries.value.but(chosen, entries.bin))
    bad = entries.tasks == UNKNOWN
    if bad.any():
        names = ",".join(f"{name}=TASK" for name in entries.task[bad].distinct().texts[:6])
        cause = f"not one of {listed(list(TASKS))}; say which it is with task_names={names}, or leave it out with where"
        task, column = entries.task, entries.form.column("task")
        findings.flag(entries, bad, lambda at: f"the task is {shown(task.text(at))}, {cause}", column)
    for role in ("participant", "item"):
        bad |= _flag_names(entries, role, getattr(entries, role), findings)
    return entries.where(~bad)


def with_groups(entries: Entries, groups: dict[str, str], findings: Findings) -> Entries:
    """Make each participant's group one more factor."""
    group = entries.participant.distinct(lambda who: groups.get(who, ""))
    cause = "participant {} has no group in the participants file"
    first = first_of_each(entries.participant.codes, group.blank)
    findings.flag(entries, first, lambda at: cause.format(shown(entries.participant.text(at))))
    codes, designs, levels = pairs(entries.design.codes, group.codes)
    both = zip(entries.design.texts[designs], group.texts[levels], strict=True)
    texts = [orjson.dumps(orjson.loads(design) | {"group": level}).decode() for design, level in both]
    form = entries.form._replace(factor=entries.form.factor or "item")
    return replace(entries, form=form, design=Column(codes, np.array(texts, object))).where(~group.blank)


def with_items(entries: Entries, catalogue: Catalogue, items: Items, findings: Findings) -> Entries:
    """Give items their full names, which join their factors, and put them in `items` with the catalogue's bins."""
    codes, firsts, designs = pairs(entries.item.codes, (design := entries.design.distinct()).codes)
    check_counts(len(firsts))
    only_rated = np.bincount(codes, entries.tasks != PROBABILITY) == 0
    found = [
        _item(entries, entries.item.texts[first], orjson.loads(design.texts[own]), catalogue)
        for first, own in zip(firsts, designs, strict=True)
    ]
    causes, unbinned = [], None
    for at, (item, known) in enumerate(found):
        if only_rated[at] and known in (None, EVERY_ITEM):
            item, known = replace(item, scale=YES_OR_NO), EVERY_ITEM
        if known is None and catalogue.items:
            unbinned = _unbinned(entries, codes, catalogue, {k for _, k in found}) if unbinned is None else unbinned
            findings.remarks.append("Items that are not in the bins file get their bins from the fit.")
        other = items.setdefault(item.name, item)
        lacking = (f"has no {name}" for name, level in item.factors.items() if not level)
        if {".", ".."} & {*item.name.split("/")}:
            causes.append("cannot be part of an address, where . and .. have a meaning; rename it")
        elif cause := flaw(item.name) or next(lacking, ""):
            causes.append(cause)
        elif known is None and unbinned is not None and not unbinned[at]:
            causes.append(f"is not in the bins file, which has {listed(list(catalogue.items), 6)}")
        else:
            causes.append("names two different items" * ((other.scale, other.factors) != (item.scale, item.factors)))
    entries = replace(entries, item=Column(codes, np.array([item.name for item, _ in found], object)))
    entries = entries.where(~flag_items(entries, causes, findings))
    return replace(entries, item=entries.item.distinct())


def settle_scales(parts: list[Entries], items: Items, options: ReadOptions, findings: Findings) -> None:
    """Give bins that are only labels the scale that the caller stated, and probabilities theirs."""
    for name, item in items.items():
        stated = None if item.scale.kind == "numbers" else item.scale.stated or cast(Any, options.scale)
        items[name] = replace(item, scale=Scale(item.scale.bins, stated))
    for entries in parts:
        causes = dict.fromkeys(entries.item.texts, "")
        for item in map(items.__getitem__, entries.item[entries.tasks == PROBABILITY].compact().texts):
            labels = [loose(bin.label) for bin in item.scale.bins]
            if item.scale.key == YES_OR_NO.key or labels in (["no", "yes"], ["0", "1"]):
                items[item.name] = replace(item, scale=YES_OR_NO)
            else:
                causes[item.name] = "has probabilities, so its bins must be 'no' and 'yes', in that order"
        flag_items(entries, list(causes.values()), findings)


def check_spellings(parts: list[Entries], catalogue: Catalogue, findings: Findings) -> None:
    """A slip of the shift key must not split an item in two."""
    first: dict[str, str] = {}

    def cause(name: str) -> str:
        other = first.setdefault("/".join(map(loose, name.split("/"))), name)
        # The bins file may list both, and so say that they differ.
        fine = other == name or {name, other} <= catalogue.items.keys()
        return "" if fine else f"is also spelt {shown(other)}; use one spelling"

    for entries in parts:
        flag_items(entries, list(map(cause, entries.item.texts)), findings)


def flag_items(entries: Entries, causes: list[str], findings: Findings) -> Mask:
    """Tell each item's fault, if it has one, at its first row. Gives all the rows of those items."""
    items = entries.item
    bad = items.spread(np.array(list(map(bool, causes)), bool))
    first = first_of_each(items.codes, bad)
    findings.flag(entries, first, lambda at: f"item {shown(items.text(at))} {causes[items.codes[at]]}")
    return bad


def _flag_names(entries: Entries, role: str, names: Column, findings: Findings) -> Mask:
    if (bad := names.map(flaw)).any():
        once = first_of_each(pairs(entries.file.codes, entries.row)[0], bad)
        findings.flag(entries, once, lambda at: f"the {role} {flaw(names.text(at))}", entries.form.column(role))
    return bad


def _item(entries: Entries, first: str, design: dict[str, str], catalogue: Catalogue) -> tuple[Item, str | None]:
    """Give the item, and its name in the catalogue: that of its first factors, as many as may be, or of any one."""
    levels, known = [first, *design.values()], None
    runs = [slice(0, end) for end in range(len(levels), 0, -1)] + [slice(at, at + 1) for at in range(1, len(levels))]
    for run in runs if entries.form.factor else runs[: len(levels)]:
        if (known := catalogue.find("/".join(levels[run]))) is not None:
            spelt = known.split("/") if len(levels[run]) > 1 else [known]
            levels[run] = spelt if known and len(spelt) == len(levels[run]) else levels[run]
            break
    factors = catalogue.factors.get(known or "", {})
    # A condition alone adds no factors, since they are part of a dataset's id.
    if entries.form.factor or (factors and design):
        factors = (factors or {entries.form.factor: levels[0]}) | dict(zip(design, levels[1:], strict=True))
    scale = Scale() if known is None else Scale(catalogue.items[known], catalogue.scales.get(known))
    return Item("/".join(levels), scale, {}, factors), known


def _unbinned(entries: Entries, item: np.ndarray, catalogue: Catalogue, used: set[str | None]) -> Mask:
    """Mark the items that need no bins, and are no slip of the pen: several answered them, and no bins are spare."""
    binned = np.bincount(item, ~np.isin(entries.tasks, (NUMBER, QUANTILE)) | ~entries.bin.blank) > 0
    return ~binned & (np.bincount(pairs(item, entries.participant.codes)[1]) > 1) & (catalogue.items.keys() <= used)
