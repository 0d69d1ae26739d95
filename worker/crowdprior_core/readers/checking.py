"""Check each entry by the rules of its task, and turn its text into numbers."""

from collections import Counter
from dataclasses import dataclass
from functools import partial

import numpy as np

from crowdprior.bins import Bin
from crowdprior.shapes import Floats, Ints, Mask
from crowdprior_core.readers import labels
from crowdprior_core.readers.columns import CHOSEN
from crowdprior_core.readers.entries import COMPARISON, NUMBER, SLIDER, Entries, task_codes
from crowdprior_core.readers.findings import Findings, shown
from crowdprior_core.readers.items import BinsOf
from crowdprior_core.readers.locating import locate
from crowdprior_core.readers.names import is_missing, keyword
from crowdprior_core.readers.numerals import read_numbers
from crowdprior_core.readers.options import ReadOptions
from crowdprior_core.readers.table import Column, Rows, groups
from crowdprior_core.study.scale import NOWHERE, Scale
from crowdprior_core.study.tasks import TASKS
from crowdprior_core.study.tasks.base import Cells


@dataclass(frozen=True)
class Checked(Rows):
    participant: Column
    item: Column
    trial: Column
    column: Column
    task: Ints
    bin: Ints
    other: Ints
    # NaN where the cell was blank.
    value: Floats


def check(entries: Entries, bins_of: BinsOf, options: ReadOptions, findings: Findings) -> tuple[Checked, str | None]:
    """Give the entries that have a bin, and how bins were named."""
    task, bins = task_codes(entries.task), [bins_of[name] for name in entries.item.texts]
    slider, number = task == SLIDER, task == NUMBER
    value = np.full(len(entries), np.nan)
    value[slider], blank = _ratings(entries.where(slider), options, findings)
    spare = np.zeros(len(entries), bool)
    spare[slider] = blank & entries.form.padded
    bin, other, reading = locate(entries, bins, slider, spare, options, findings)
    value[number], bin[number] = _numbers(entries.where(number), bin[number], bins, options, findings)
    _check_rules(entries, task, Cells.of(bin=bin, other_bin=other, value=value), findings)
    names = (entries.participant, entries.item, entries.trial, entries.column)
    return Checked(entries.file, entries.row, *names, task, bin, other, value).where(bin != NOWHERE), reading


def _check_rules(entries: Entries, task: Ints, cells: Cells, findings: Findings) -> None:
    filled = {"bin": ~entries.bin.blank, "other_bin": ~entries.other_bin.blank, "value": ~np.isnan(cells.value)}
    # Beside a column of chosen bins, a value that was not read as a number is some other measure.
    unread = ~filled["value"] & ~((task == COMPARISON) & (keyword(entries.form.column("bin") or "") in CHOSEN.split()))
    filled["value"][unread] = ~entries.value[unread].map(is_missing)
    for code, kind in enumerate(TASKS.values()):
        for bad, role, cause in kind.faults(filled, cells) if (own := task == code).any() else ():
            column = entries.column if role == "value" else role and entries.form.column(role)
            findings.flag(entries, own & bad, partial(_quoted, entries, cause), column)


def _quoted(entries: Entries, cause: str, at: int) -> str:
    return cause.format(value=shown(entries.value.text(at)), bin=shown(entries.bin.text(at)))


def _ratings(rows: Entries, options: ReadOptions, findings: Findings) -> tuple[Floats, Mask]:
    parsed = read_numbers(rows.value, options.decimal, semicolons=rows.form.semicolons)

    def flag(bad: Mask, flaw: str = "") -> None:
        findings.flag(
            rows, bad, lambda at: f"the rating {shown(rows.value.text(at))} {flaw or parsed.flaw.text(at)}", rows.column
        )

    flawed = ~parsed.flaw.blank
    flag(flawed)
    flag(~flawed & parsed.unit.map(lambda unit: unit not in ("", "%")), "is not a number")
    # The study is refused already, and must not be refused again for a blank.
    return np.where(flawed, 1, parsed.value), np.isnan(parsed.value) & ~flawed


def _numbers(
    rows: Entries, given: Ints, bins: list[tuple[Bin, ...]], options: ReadOptions, findings: Findings
) -> tuple[Floats, Ints]:
    parsed = read_numbers(rows.value, options.decimal, typed=True, semicolons=rows.form.semicolons)
    flawed, blank, unbinned = ~parsed.flaw.blank, np.isnan(parsed.value), rows.bin.blank
    findings.flag(rows, flawed, lambda at: f"{shown(rows.value.text(at))} {parsed.flaw.text(at)}", rows.column)
    found = given.copy()
    for item, at in enumerate(groups(rows.item.codes, len(bins))):
        if len(at):
            found[at] = np.where(unbinned[at], Scale(bins[item]).bin_of(parsed.value[at]), given[at])
            _check_units(rows, at, parsed.unit, bins[item], findings)

    def outside(at: int) -> str:
        value, item = shown(rows.value.text(at)), shown(rows.item.text(at))
        if all(bin.has_bounds for bin in bins[rows.item.codes[at]]):
            return f"{value} is outside all bins of item {item}"
        return f"{value} cannot be binned, as the bins of item {item} have no bounds; give them in a bins file"

    findings.flag(rows, unbinned & ~blank & (found == NOWHERE), outside, rows.column)
    return parsed.value, found


def _check_units(rows: Entries, at: Ints, units: Column, bins: tuple[Bin, ...], findings: Findings) -> None:
    """Units are dropped, which is right only if an item's numbers and bins all have the same one."""
    typed = Counter(filter(None, units.texts[units.codes[at]]))
    if not typed:
        return
    usual = min(labels.units([bin.label for bin in bins]), default=typed.most_common(1)[0][0])
    rows, units = rows.take(at), units[at]
    cause = f"is in another unit than the item's, which is {shown(usual)}"
    other = units.map(lambda unit: unit not in ("", usual))
    findings.flag(rows, other, lambda row: f"{shown(rows.value.text(row))} {cause}", rows.column)
    findings.remarks.append("Some numbers were typed with a unit, which was taken to be that of their item's bins.")
