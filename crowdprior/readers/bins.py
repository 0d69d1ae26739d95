"""The bins file: each item's bins, checked."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from crowdprior import limits
from crowdprior.bins import Bin
from crowdprior.errors import TooLarge
from crowdprior.readers import labels
from crowdprior.readers.columns import BINS, usual_names
from crowdprior.readers.findings import listed, shown
from crowdprior.readers.names import flaw, loose, tidy
from crowdprior.readers.numerals import read_numbers
from crowdprior.readers.options import SCALES
from crowdprior.readers.sheet import Sheet
from crowdprior.readers.table import Column, Table, groups
from crowdprior.shapes import Floats, Ints, Mask
from crowdprior.study.scale import Scale
from crowdprior.study.writing import FACTOR

EVERY_ITEM = ""
# How a bound is written that leaves a bin open.
_OPEN = {"lower": ("-inf", "-infinity", "-∞"), "upper": ("inf", "+inf", "infinity", "∞")}
# Each cause with the place, among an item's bins, of the one at fault.
type Faults = list[tuple[int, str]]


@dataclass(frozen=True)
class Catalogue:
    """Each item's scale and factors. A file with no item column gives the same ones to EVERY_ITEM."""

    name: str = ""
    scales: dict[str, Scale] = field(default_factory=dict)
    factors: dict[str, dict[str, str]] = field(default_factory=dict)

    @cached_property
    def items(self) -> dict[str, tuple[Bin, ...]]:
        """Each item's bins."""
        return {name: scale.bins for name, scale in self.scales.items()}

    def find(self, name: str) -> str | None:
        """Give the item as the bins file spells it, or None if the file has no bins for it."""
        if name in self.items:
            return name
        if EVERY_ITEM in self.items:
            return EVERY_ITEM
        return self._by_loose_name.get(loose(name))

    @property
    def contents(self) -> str:
        return f"{self.name} has only {listed([*self.items], 6)}" if self.items else "no bins were given for it"

    @cached_property
    def labels(self) -> set[str]:
        return {loose(bin.label) for bins in self.items.values() for bin in bins}

    @cached_property
    def _by_loose_name(self) -> dict[str, str | None]:
        """A loose spelling that two items share names neither."""
        names: dict[str, str | None] = {}
        for name in self.items:
            names[loose(name)] = None if loose(name) in names else name
        return names


@dataclass(frozen=True)
class BinRows:
    """The columns of a bins file, parsed. A number is NaN where its cell is blank or leaves the bin open."""

    item: Column
    label: Column
    scale: Column
    unit: Column
    number: Floats
    lower: Floats
    upper: Floats
    reach: Floats
    # Whether a row says nothing of a bin, and so only names its item.
    only_item: Mask


def read_bins(sheet: Sheet) -> Catalogue:
    """Read a bins file whose columns have their roles."""
    _check_columns(sheet)
    parsed = _parse(sheet)
    scale_of = {}
    factors_of = {}
    cause_in_row: dict[int, str] = {}
    for item, rows in zip(parsed.item.texts, groups(parsed.item.codes, len(parsed.item.texts)), strict=True):
        rows = rows[np.argsort(parsed.number[rows], kind="stable")]
        factors_of[item] = _factors(sheet.table, rows[0])
        scale_of[item], faults = _item_scale(sheet, parsed, rows)
        subject = f"item {shown(item)}" if item else "every item"
        for place, cause in faults:
            cause_in_row[rows[place]] = f"{subject} {cause}"
    sheet.findings.flag_rows(sheet.table, cause_in_row)
    sheet.findings.stop_at_faults()
    return Catalogue(sheet.table.name, scale_of, factors_of)


def check_counts(items: int = 0, bins: float | np.integer = 0) -> None:
    if items > limits.ITEMS:
        raise TooLarge(f"The study has more than {limits.ITEMS:,} items. Check its item column, or split it.")
    if bins > limits.BINS_PER_ITEM:
        raise TooLarge(f"An item has more than {limits.BINS_PER_ITEM:,} bins. Check the bin column, or merge bins.")


def disorder(bins: list[Bin]) -> Faults:
    """Say what is wrong with an item's bins."""
    if len(bins) < 2:
        return [(0, "has one bin, and needs at least two")]
    faults = []
    for place, bin in enumerate(bins):
        if labels.backwards(bin):
            faults.append((place, f"has a bin {shown(bin.label)} whose lower bound is above its upper"))
    if faults:
        return faults
    bounded = [place for place, bin in enumerate(bins) if bin.has_bounds]
    for before, place in pairwise(bounded):
        if labels.clash(bins[before], bins[place]):
            both = f"{_described(bins[before])}, then {_described(bins[place])}"
            faults.append((place, f"has bins that overlap or don't rise in order: {both}"))
    return faults


def _check_columns(sheet: Sheet) -> None:
    roles = sheet.roles.keys()
    if sheet.called(*usual_names("participant")) and "lower" not in roles:
        raise sheet.refusal("this was sent as the bins, but has participants; send it as the responses")
    has_one_bound_only = ("lower" in roles) != ("upper" in roles)
    gives_units = {"item", "unit"} <= roles
    if has_one_bound_only or (roles.isdisjoint({"bin", "label", "lower"}) and not gives_units):
        header = listed(sheet.table.header)
        raise sheet.refusal(f"a bins file has the columns item, bin, label, lower and upper; this has {header}")


def _parse(sheet: Sheet) -> BinRows:
    """Parse and check each cell by itself."""
    table = sheet.table
    findings = sheet.findings
    cells = {role: sheet.column(role).distinct(tidy) for role in BINS}
    item = cells["item"]
    label = cells["label"]
    check_counts(items=len(item.texts), bins=np.bincount(item.codes).max())
    if "item" in sheet.roles:
        findings.flag(table, item.map(flaw), lambda row: f"the item's name {flaw(item.text(row))}")
    findings.flag(table, label.map(flaw) & ~label.blank, lambda row: f"the label {flaw(label.text(row))}")
    unit = cells["unit"]
    findings.flag(table, unit.map(flaw) & ~unit.blank, lambda row: f"the unit {flaw(unit.text(row))}")
    number = _numbers(sheet, "bin", cells["bin"])
    lower = _numbers(sheet, "lower", cells["lower"])
    upper = _numbers(sheet, "upper", cells["upper"])
    reach = _numbers(sheet, "reach", cells["reach"])
    findings.stop_at_faults()
    scale = cells["scale"].distinct(str.lower)
    # A column of this name may be the lab's own.
    if scale.isin(SCALES).any():
        findings.flag(table, ~scale.isin(("", *SCALES)), f"the scale is one of {listed(list(SCALES))}")
    only_item = cells["bin"].blank & label.blank & cells["lower"].blank & cells["upper"].blank
    return BinRows(item, label, scale, unit, number, lower, upper, reach, only_item)


def _numbers(sheet: Sheet, role: str, cells: Column) -> Floats:
    cells = cells.distinct(lambda text: "" if text.lower() in _OPEN.get(role, ()) else text)
    parsed = read_numbers(cells, sheet.options.decimal, semicolons=sheet.table.semicolons)

    def cause(row: int) -> str:
        return f"{shown(cells.text(row))} {parsed.flaw.text(row)}"

    sheet.findings.flag(sheet.table, ~parsed.flaw.blank, cause, role)
    return parsed.value


def _factors(table: Table, row: int) -> dict[str, str]:
    """Give the levels that a row has in the columns of factors."""
    levels = {}
    for name, column in zip(table.header, table.columns, strict=True):
        if name.startswith(FACTOR):
            levels[name.removeprefix(FACTOR)] = tidy(column.text(row))
    return {factor: level for factor, level in levels.items() if level}


def _item_scale(sheet: Sheet, parsed: BinRows, rows: Ints) -> tuple[Scale, Faults]:
    """Make an item's scale of its rows, and say what is wrong with them."""
    stated: Any = next((text for text in parsed.scale[rows].per_row() if text in SCALES), None)
    bins: list[Bin] = []
    bin_faults: Faults = []
    if len(rows) > 1 or not parsed.only_item[rows[0]]:
        bins = _item_bins(sheet, parsed, rows, stated)
        misnumbered = _misnumbered(parsed.number[rows]) if "bin" in sheet.roles else []
        bin_faults = misnumbered or disorder(bins)
    unit, unit_faults = _unit(list(parsed.unit[rows].per_row()))
    reach, reach_faults = _reach(bins, parsed.reach[rows])
    return Scale(tuple(bins), stated, unit, **reach), bin_faults or unit_faults or reach_faults


def _item_bins(sheet: Sheet, parsed: BinRows, rows: Ints, scale: str | None) -> list[Bin]:
    """Make a bin of each row. A file with no bounds gets them from its labels, if these show them."""
    bins = []
    for number, row in enumerate(rows, 1):
        bin = Bin.between(parsed.lower[row], parsed.upper[row])
        default_label = bin.label if bin.has_bounds else str(number)
        bins.append(replace(bin, label=parsed.label.text(row) or default_label))
    categories = "categories" in (sheet.options.scale, scale)
    if "lower" in sheet.roles or categories or parsed.label[rows].blank.any():
        return bins
    return labels.bins_from_labels([bin.label for bin in bins], sheet.options.decimal) or bins


def _unit(units: list[str]) -> tuple[str, Faults]:
    """Give the unit that stands on any or all of an item's rows."""
    unit = next(filter(None, units), "")
    for place, other in enumerate(units):
        if other and loose(other) != loose(unit):
            return unit, [(place, f"has two units, {shown(unit)} and {shown(other)}; give all its bounds in one")]
    return unit, []


def _reach(bins: list[Bin], reaches: Floats) -> tuple[dict[str, float], Faults]:
    """Give how far an item's open bins go, as `lowest` and `highest`."""
    found: dict[str, float] = {}
    for place in np.flatnonzero(~np.isnan(reaches)).tolist():
        reach = float(reaches[place])
        # A spreadsheet's user may fill a reach down all the item's rows.
        meant = [bins[place]] if bins and bins[place].is_open else [bin for bin in bins if bin.is_open]
        if not meant:
            return found, [(place, "has a reach, but no open bin; leave the reach empty, or the bound that is open")]
        holding = [bin for bin in meant if bin.extent[0] < reach < bin.extent[1]]
        if not holding or abs(reach) > limits.MAGNITUDE:
            return found, [(place, f"has the reach {reach:g}, which must lie inside its bin {_described(meant[-1])}")]
        end = "lowest" if holding[0].lower is None else "highest"
        if found.setdefault(end, reach) != reach:
            return found, [(place, f"has two reaches for its {end} bin, {found[end]:g} and {reach:g}")]
    return found, []


def _described(bin: Bin) -> str:
    return f"{shown(bin.label)} ({Bin.between(bin.lower, bin.upper).label})"


def _misnumbered(numbers: Floats) -> Faults:
    """Give the first place, if any, at which an item's sorted bin numbers are not 1, 2, 3 and so on."""
    wrong = np.flatnonzero(numbers != np.arange(1, len(numbers) + 1))
    if not len(wrong):
        return []
    place = int(wrong[0])
    found = "an empty one" if np.isnan(numbers[place]) else f"{numbers[place]:g}"
    return [(place, f"must have its bins numbered from 1, each once, but has {found} in place of {place + 1}")]
