"""Columns whose headers end in a quantile's level, such as Q5th, 95% or price_p05."""

import re

import numpy as np

from crowdprior.readers.findings import either, listed
from crowdprior.readers.numerals import read_numbers
from crowdprior.readers.sheet import Sheet
from crowdprior.readers.slots.headers import Slot
from crowdprior.readers.values import level_in


def quantile_slots(sheet: Sheet) -> list[Slot]:
    named = sheet.roles.get("value", []) if "value_column" in sheet.named else []
    slots = _with_levels(sheet, named or list(sheet.free()))
    stems: dict[str, list[Slot]] = {}
    for slot in slots:
        stems.setdefault(slot.item, []).append(slot)
    # Q1, Q2 and Q3 are quartiles or questions, and not the first three percentiles.
    likely = [own for own in stems.values() if max(level_in(slot.level) for slot in own) >= 0.2]
    unclear = len(stems) > 1 if sheet.has_item else "" in stems
    if slots and (unclear or len(likely) < len(stems) or len(slots) < len(named)):
        choices = [sheet.listing(slot.column for slot in own) for own in likely if sheet.has_item]
        cause = "it is not clear which columns are an item's quantiles; head them as 5% or price_95%"
        raise sheet.refusal(cause, either("value_column", choices))
    return [slot._replace(item="") if sheet.has_item else slot for slot in slots]


def check_not_quantiles(sheet: Sheet) -> None:
    """Refuse to take 5%, 50% and 95% for bins if most rows rise along them."""
    slots = [slot for slot in _with_levels(sheet, list(sheet.free())) if not slot.item and not slot.level.isdecimal()]
    slots.sort(key=lambda slot: level_in(slot.level))
    if len(slots) > 1 and level_in(slots[-1].level) >= 0.5:
        values = [read_numbers(sheet.table.columns[slot.column][:200], None).value for slot in slots]
        if (np.diff(values, axis=0) < 0).any(axis=0).sum() < len(values[0]) / 4:
            cause = f"the columns {listed([slot.level for slot in slots])} rise like quantiles"
            raise sheet.refusal(cause, either("task", ["quantile", "slider"]))


def _with_levels(sheet: Sheet, found: list[int]) -> list[Slot]:
    slots = []
    for at in found:
        title = sheet.keys.get(at, sheet.names[at])
        stem, level = ("", title) if level_in(title) > 0 else re.split(r"[ _](?=[^ _]*$)", f" {title}")
        if 0 < level_in(level) < 1:
            slots.append(Slot(at, "quantile", stem.strip(), level=level))
    return slots
