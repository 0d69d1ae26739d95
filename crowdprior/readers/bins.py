"""The bins file: each item's bins, checked."""

import re
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from crowdprior import limits
from crowdprior.bins import Bin
from crowdprior.errors import TooLarge
from crowdprior.readers import labels
from crowdprior.readers.columns import BINS, usual_names
from crowdprior.readers.findings import Findings, listed, refusal, shown
from crowdprior.readers.formats.records import tabulate
from crowdprior.readers.names import flaw, loose, tidy
from crowdprior.readers.numerals import read_numbers
from crowdprior.readers.options import SCALES, ReadOptions, split
from crowdprior.readers.sheet import Sheet, assign_roles
from crowdprior.readers.table import Column, Table, groups
from crowdprior.shapes import Floats
from crowdprior.study.writing import FACTOR

EVERY_ITEM = ""
_RANGE = re.compile(r"-?[0-9]{1,15}(\.[0-9]+)?(:-?[0-9]{1,15}(\.[0-9]{1,9})?){1,2}")
_OPEN = {"lower": ("-inf", "-infinity", "-∞"), "upper": ("inf", "+inf", "infinity", "∞")}


@dataclass(frozen=True)
class Catalogue:
    """Each item's bins, stated scale and factors. A file with no item column gives the same ones to EVERY_ITEM."""

    name: str = ""
    items: dict[str, tuple[Bin, ...]] = field(default_factory=dict)
    scales: dict[str, Any] = field(default_factory=dict)
    factors: dict[str, dict[str, str]] = field(default_factory=dict)

    def find(self, name: str) -> str | None:
        """Give the item as the bins file spells it."""
        return next((own for own in (name, EVERY_ITEM) if own in self.items), self._by_loose_name.get(loose(name)))

    @property
    def contents(self) -> str:
        return f"{self.name} has only {listed([*self.items], 6)}" if self.items else "no bins were given for it"

    @cached_property
    def labels(self) -> set[str]:
        return {loose(bin.label) for bins in self.items.values() for bin in bins}

    @cached_property
    def _by_loose_name(self) -> dict[str, str | None]:
        found: dict[str, str | None] = {}
        for name in self.items:
            found[loose(name)] = None if loose(name) in found else name
        return found


def bins_in_options(options: ReadOptions, file: Table | None) -> Table | None:
    """Give the bins file, or the one that bin_points, bin_edges and bin_labels stand for."""
    texts = {name: getattr(options, name) for name in ("bin_points", "bin_edges", "bin_labels")}
    given = {name: _listed(name, text) for name, text in texts.items() if text}
    if not given:
        return file
    name, edges = " and ".join(given), given.get("bin_edges", [])
    if file is not None or {"bin_points", "bin_edges"} <= given.keys():
        raise refusal("give the bins in one way: as a file, as points or as edges", name)
    columns = {"label": given["bin_labels"]} if "bin_labels" in given else {}
    if points := given.get("bin_points") or edges:
        columns |= {"lower": edges[:-1] if edges else points, "upper": edges[1:] if edges else points}
    return tabulate(name, columns)


def _listed(option: str, text: str) -> list[str]:
    """Split a list, in which a range such as 0:100:5 stands for its numbers."""
    found: list[str] = []
    for part in split(text):
        if not _RANGE.fullmatch(part) or (option == "bin_labels" and part != text):
            found.append(part)
            continue
        first, last, step = [*map(Decimal, part.split(":")), Decimal(1)][:3]
        if step <= 0 or last <= first or (last - first) % step:
            raise refusal(f"{shown(part)} must be FROM:TO or FROM:TO:STEP, with steps that end at TO", option)
        check_counts(0, len(found) + (steps := int((last - first) / step)))
        found += [f"{(first + at * step).normalize():f}" for at in range(steps + 1)]
    return found


def read_bins(sheet: Sheet) -> Catalogue:
    assign_roles(sheet, BINS, nameable=False)
    table, roles, findings, decimal = sheet.table, sheet.roles, sheet.findings, sheet.options.decimal
    if sheet.called(*usual_names("participant")) and "lower" not in roles:
        raise sheet.refusal("this was sent as the bins, but has participants; send it as the responses")
    if ("lower" in roles) != ("upper" in roles) or not roles.keys() & {"bin", "label", "lower"}:
        cause = f"a bins file has the columns item, bin, label, lower and upper; this has {listed(table.header)}"
        raise sheet.refusal(cause)
    cells = {role: sheet.column(role).distinct(tidy) for role in BINS}
    items, names = cells["item"], cells["label"]
    check_counts(len(items.texts), np.bincount(items.codes).max())
    if "item" in roles:
        findings.flag(table, items.map(flaw), lambda at: f"the item's name {flaw(items.text(at))}")
    findings.flag(table, names.map(flaw) & ~names.blank, lambda at: f"the label {flaw(names.text(at))}")
    number, lower, upper = (_numbers(table, role, cells[role], decimal, findings) for role in ("bin", "lower", "upper"))
    findings.stop_at_faults()
    stated = cells["scale"].distinct(str.lower)
    # A column of this name may be the lab's own.
    if stated.map(SCALES.__contains__).any():
        findings.flag(table, ~stated.map(("", *SCALES).__contains__), f"the scale is one of {listed(list(SCALES))}")
    factors = {name.removeprefix(FACTOR): at for at, name in enumerate(table.header) if name.startswith(FACTOR)}
    catalogue = Catalogue(table.name)
    causes: dict[int, str] = {}
    for item, rows in zip(items.texts, groups(items.codes, len(items.texts)), strict=True):
        rows = rows[np.argsort(number[rows], kind="stable")]
        levels = {name: tidy(table.columns[at].text(rows[0])) for name, at in factors.items()}
        catalogue.factors[item] = {name: level for name, level in levels.items() if level}
        catalogue.scales[item] = next((text for at in rows if (text := stated.text(at)) in SCALES), None)
        if len(rows) == 1 and all(cells[role][rows].blank.all() for role in ("bin", "label", "lower", "upper")):
            catalogue.items[item] = ()
            continue
        bins = [_bin(names.text(at), lower[at], upper[at], place) for place, at in enumerate(rows, 1)]
        categories = "categories" in (sheet.options.scale, catalogue.scales[item])
        if "lower" not in roles and not names[rows].blank.any() and not categories:
            bins = labels.bins_from_labels([bin.label for bin in bins], decimal) or bins
        faults = (_misnumbered(number[rows]) if "bin" in roles else []) or disorder(bins)
        causes |= {rows[at]: f"{f'item {shown(item)}' if item else 'every item'} {cause}" for at, cause in faults}
        catalogue.items[item] = tuple(bins)
    findings.flag(table, np.isin(np.arange(len(table)), list(causes)), causes.__getitem__)
    findings.stop_at_faults()
    return catalogue


def check_counts(items: int, bins: float = 0) -> None:
    if items > limits.ITEMS:
        raise TooLarge(f"The study has more than {limits.ITEMS:,} items. Check its item column, or split it.")
    if bins > limits.BINS_PER_ITEM:
        raise TooLarge(f"An item has more than {limits.BINS_PER_ITEM:,} bins. Check the bin column, or merge bins.")


def disorder(bins: list[Bin]) -> list[tuple[int, str]]:
    """What is wrong with an item's bins, each with the position of the bin at fault."""
    if len(bins) < 2:
        return [(0, "has one bin, and needs at least two")]
    if faults := [(at, bin) for at, bin in enumerate(bins) if labels.backwards(bin)]:
        return [(at, f"has a bin {shown(bin.label)} whose lower bound is above its upper") for at, bin in faults]
    bounded = [(at, bin) for at, bin in enumerate(bins) if bin.has_bounds]
    return [
        (at, f"has bins that overlap or don't rise in order: {_described(first)}, then {_described(second)}")
        for (_, first), (at, second) in pairwise(bounded)
        if labels.clash((first, second))
    ]


def _numbers(table: Table, role: str, cells: Column, decimal: str | None, findings: Findings) -> Floats:
    cells = cells.distinct(lambda text: "" if text.lower() in _OPEN.get(role, ()) else text)
    parsed = read_numbers(cells, decimal, semicolons=table.semicolons)
    findings.flag(table, ~parsed.flaw.blank, lambda at: f"{shown(cells.text(at))} {parsed.flaw.text(at)}", role)
    return parsed.value


def _bin(label: str, lower: float, upper: float, place: int) -> Bin:
    bin = Bin.between(lower, upper)
    return replace(bin, label=label or (bin.label if bin.has_bounds else str(place)))


def _described(bin: Bin) -> str:
    return f"{shown(bin.label)} ({Bin.between(bin.lower, bin.upper).label})"


def _misnumbered(numbers: Floats) -> list[tuple[int, str]]:
    for at in np.flatnonzero(numbers != np.arange(1, len(numbers) + 1)).tolist():
        found = "an empty one" if np.isnan(numbers[at]) else f"{numbers[at]:g}"
        return [(at, f"must have its bins numbered from 1, each once, but has {found} in place of {at + 1}")]
    return []
