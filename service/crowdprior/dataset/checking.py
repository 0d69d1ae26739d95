"""Check each entry by the rules of its task, and turn its text into numbers."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from crowdprior.dataset import labels
from crowdprior.dataset.account import Account, shown
from crowdprior.dataset.bins import has_bounds
from crowdprior.dataset.columns import CHOSEN
from crowdprior.dataset.entries import COMPARISON, NUMBER, SLIDER, Entries, task_codes
from crowdprior.dataset.items import BinsOf
from crowdprior.dataset.locating import NOWHERE, bin_of_value, locate
from crowdprior.dataset.names import is_missing, keyword
from crowdprior.dataset.numerals import read_numbers
from crowdprior.dataset.options import ReadOptions
from crowdprior.dataset.study import Bin, Floats, Ints
from crowdprior.dataset.table import Column, Mask, Rows, groups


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


def check(entries: Entries, bins_of: BinsOf, options: ReadOptions, account: Account) -> tuple[Checked, str | None]:
    """The entries that have a bin, and how bins were named."""
    task, bins = task_codes(entries.task), [bins_of[name] for name in entries.item.texts]
    slider, number = task == SLIDER, task == NUMBER
    value = np.full(len(entries), np.nan)
    value[slider], blank = _ratings(entries.where(slider), options, account)
    spare = np.zeros(len(entries), bool)
    spare[slider] = blank & entries.form.padded
    bin, other, reading = locate(entries, bins, slider, spare, options, account)
    value[number], bin[number] = _numbers(entries.where(number), bin[number], bins, options, account)
    _check_cells(entries, task, account)
    same = (task == COMPARISON) & (bin == other) & (bin != NOWHERE)
    account.flag(entries, same, lambda at: f"bin {shown(entries.bin.text(at))} is compared with itself")
    names = (entries.participant, entries.item, entries.trial, entries.column)
    return Checked(entries.file, entries.row, *names, task, bin, other, value).where(bin != NOWHERE), reading


def _check_cells(entries: Entries, task: Ints, account: Account) -> None:
    compared, no_bin, no_other = task == COMPARISON, entries.bin.blank, entries.other_bin.blank
    account.flag(entries, (task == SLIDER) & no_bin, "a slider needs a bin", entries.form.column("bin"))
    account.flag(entries, compared & (no_bin | no_other), "a comparison needs the chosen bin and the other bin")
    account.flag(entries, ~compared & ~no_other, "only a comparison has another bin", entries.form.column("other_bin"))
    if keyword(entries.form.column("bin") or "") not in CHOSEN.split():
        # The value may say which side won, and to ignore it would turn half the comparisons round.
        rows = entries.where(compared)
        cause = "a comparison has no value: its bin is the one that was chosen"
        account.flag(rows, ~rows.value.map(is_missing), cause, rows.column)


def _ratings(rows: Entries, options: ReadOptions, account: Account) -> tuple[Floats, Mask]:
    parsed = read_numbers(rows.value, options.decimal, semicolons=rows.form.semicolons)

    def flag(bad: Mask, flaw: str = "") -> None:
        account.flag(
            rows, bad, lambda at: f"the rating {shown(rows.value.text(at))} {flaw or parsed.flaw.text(at)}", rows.column
        )

    flawed = ~parsed.flaw.blank
    flag(flawed)
    flag(parsed.value < 0, "is negative")
    flag(~flawed & parsed.unit.map(lambda unit: unit not in ("", "%")), "is not a number")
    # The study is refused already, and must not be refused again for a blank.
    return np.where(flawed, 1, parsed.value), np.isnan(parsed.value) & ~flawed


def _numbers(
    rows: Entries, given: Ints, bins: list[tuple[Bin, ...]], options: ReadOptions, account: Account
) -> tuple[Floats, Ints]:
    parsed = read_numbers(rows.value, options.decimal, typed=True, semicolons=rows.form.semicolons)
    flawed, blank, unbinned = ~parsed.flaw.blank, np.isnan(parsed.value), rows.bin.blank
    account.flag(rows, flawed, lambda at: f"{shown(rows.value.text(at))} {parsed.flaw.text(at)}", rows.column)
    account.flag(rows, blank & unbinned & ~flawed, "a number needs a value or a bin", rows.column)
    found = given.copy()
    for item, at in enumerate(groups(rows.item.codes, len(bins))):
        if len(at):
            found[at] = np.where(unbinned[at], bin_of_value(parsed.value[at], bins[item]), given[at])
            _check_units(rows, at, parsed.unit, bins[item], account)

    def outside(at: int) -> str:
        value, item = shown(rows.value.text(at)), shown(rows.item.text(at))
        if all(map(has_bounds, bins[rows.item.codes[at]])):
            return f"{value} is outside all bins of item {item}"
        return f"{value} cannot be binned, as the bins of item {item} have no bounds; give them in a bins file"

    account.flag(rows, unbinned & ~blank & (found == NOWHERE), outside, rows.column)
    return parsed.value, found


def _check_units(rows: Entries, at: Ints, units: Column, bins: tuple[Bin, ...], account: Account) -> None:
    """Units are dropped, which is right only if an item's numbers and bins all have the same one."""
    typed = Counter(filter(None, units.texts[units.codes[at]]))
    if not typed:
        return
    usual = min(labels.units([bin.label for bin in bins]), default=typed.most_common(1)[0][0])
    rows, units = rows.take(at), units[at]
    cause = f"is in another unit than the item's, which is {shown(usual)}"
    other = units.map(lambda unit: unit not in ("", usual))
    account.flag(rows, other, lambda row: f"{shown(rows.value.text(row))} {cause}", rows.column)
    account.remarks.append("Some numbers were typed with a unit, which was taken to be that of their item's bins.")
