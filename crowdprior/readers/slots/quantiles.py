"""Columns whose headers end in a quantile's level, such as Q5th, 95% or price_p05."""

import numpy as np

from crowdprior.readers.findings import either, listed
from crowdprior.readers.names import keyword
from crowdprior.readers.numerals import read_numbers
from crowdprior.readers.sheet import Sheet
from crowdprior.readers.slots.headers import Slot, title
from crowdprior.readers.slots.intervals import interval_slots, intervals
from crowdprior.readers.values import level_in


def quantile_slots(sheet: Sheet) -> list[Slot]:
    """Find the columns of quantiles. What stands before a level is the item, unless the rows name theirs."""
    named = sheet.positions("value") if "value_column" in sheet.options_found else []
    # A column called `estimate` may stand between `low` and `high`.
    positions = named or sorted([*sheet.free(), *sheet.positions("value")])
    slots = [] if sheet.options.levels else _with_levels(sheet, positions)
    if all(keyword(slot.level) == "median" for slot in slots):
        slots = interval_slots(sheet, positions) or slots
    if not slots:
        return []
    by_stem: dict[str, list[Slot]] = {}
    for slot in slots:
        by_stem.setdefault(slot.item, []).append(slot)
    # Q1, Q2 and Q3 are quartiles or questions, and not the first three percentiles.
    likely = [same_stem for same_stem in by_stem.values() if not all(_level(slot) < 0.2 for slot in same_stem)]
    columns_used = {slot.column for slot in slots} | {slot.confidence for slot in slots if slot.confidence in named}
    item_unclear = len(by_stem) > 1 if sheet.has_item else "" in by_stem
    if item_unclear or len(likely) < len(by_stem) or len(columns_used) < len(named):
        fixes = []
        if sheet.has_item:
            for same_stem in likely:
                fixes.append({"value_column": sheet.listing(slot.column for slot in same_stem)})
        cause = "it is not clear which columns are an item's quantiles; head them as 5% or price_95%"
        raise sheet.refusal(cause, fixes)
    if sheet.has_item:
        return [slot._replace(item="") for slot in slots]
    return slots


def check_not_quantiles(sheet: Sheet, has_bins: bool) -> None:
    """Refuse to take 5%, 50% and 95% for bins if most rows rise along them."""
    slots = [slot for slot in _with_levels(sheet, list(sheet.free())) if not slot.item]
    slots.sort(key=_level)
    if len(slots) < 2 or _level(slots[-1]) < 0.5:
        return
    # Bare numbers are rather bins, unless they lie round the median as 5, 50 and 95 do.
    levels = np.array([_level(slot) for slot in slots])
    are_bare = any(slot.level.isdecimal() for slot in slots)
    if are_bare and (has_bins or not np.allclose(levels + levels[::-1], 1)):
        return
    values = np.array([read_numbers(sheet.cells(slot.column)[:200], None).value for slot in slots])
    row_falls = (np.diff(values, axis=0) < 0).any(axis=0)
    if row_falls.sum() < row_falls.size / 4:
        may_be_ratings = not (values > 100).any()
        cause = f"the columns {listed([slot.level for slot in slots])} rise like quantiles"
        raise sheet.refusal(cause, either("task", ["quantile", "slider"] if may_be_ratings else ["quantile"]))


def possible_quantiles(sheet: Sheet) -> list[dict[str, str]]:
    """Offer the task quantile, if some headers look like levels or like the ends of intervals."""
    positions = [position for position in sheet.free() if sheet.numeric(position)]
    with_levels = [slot for slot in _with_levels(sheet, positions) if _level(slot) >= 0.5]
    looks_so = with_levels or intervals(sheet, positions)
    return [{"task": "quantile"}] if looks_so and not sheet.options.task else []


def _level(slot: Slot) -> float:
    return level_in(slot.level)


def _with_levels(sheet: Sheet, positions: list[int]) -> list[Slot]:
    """Give a slot for each of these columns whose header ends in a level."""
    slots = []
    for position in positions:
        stem, level = _split_level(title(sheet, position))
        if 0 < level_in(level) < 1:
            slots.append(Slot(position, "quantile", item=stem, level=level))
    return slots


def _split_level(header: str) -> tuple[str, str]:
    """Split a header at its last space or underscore, unless the whole of it is a level."""
    if level_in(header) > 0:
        return "", header
    last_break = max(header.rfind(" "), header.rfind("_"))
    if last_break < 0:
        return "", header
    return header[:last_break].strip(), header[last_break + 1 :]
