"""Unused columns that look like the answers that were read, and would be lost."""

import re

from crowdprior.readers.bins import EVERY_ITEM, Catalogue
from crowdprior.readers.bookkeeping import is_time_or_counter
from crowdprior.readers.findings import spelt_out
from crowdprior.readers.names import keyword, spaced
from crowdprior.readers.sheet import Sheet
from crowdprior.readers.slots.headers import Slot, caption


def check_lookalikes(sheet: Sheet, slots: list[Slot], catalogue: Catalogue) -> None:
    if any(slot.item for slot in slots):
        _check_unanswered_items(sheet, slots, catalogue)
    singles = [slot for slot in slots if not slot.bin and not slot.level]
    lookalikes = _in_other_branches(sheet, singles)
    if lookalikes:
        answer_columns = [slot.column for slot in singles]
        ignoring = spelt_out(sheet.ignoring(lookalikes))
        finding = f"{sheet.quoted(lookalikes)} may hold the answers of rows that have none in the columns that are read"
        cause = f"{finding}; they are left out only if you say {ignoring}"
        raise sheet.refusal(cause, [{"value_column": sheet.listing(answer_columns + lookalikes)}])


def _in_other_branches(sheet: Sheet, slots: list[Slot]) -> list[int]:
    """Give the columns that are named or worded like an answer's, and are filled only where that one is not."""
    columns_like: dict[str, list[int]] = {}
    for slot in slots:
        # In a survey, Q1 and Q2 are two questions. Where rows name the item, slider and slider_2 are one.
        name = spaced(sheet.names[slot.column]) if slot.item else _letters(sheet.names[slot.column])
        for key in filter(None, [name, caption(sheet, slot.column)]):
            columns_like.setdefault(key, []).append(slot.column)
    in_header = any(slot.item for slot in slots)
    read = {slot.column for slot in slots}
    found = []
    for position, name in sheet.free().items():
        if position in read or is_time_or_counter(name):
            continue
        without_suffix = re.sub(r"( \w{1,2}|(?<=[a-z]{2})[0-9])$", "", spaced(name))
        keys = [caption(sheet, position), without_suffix, "" if in_header else _letters(name)]
        originals = [original for key in keys for original in columns_like.get(key, ())]
        if not originals or sheet.numeric(position) != sheet.numeric(originals[0]):
            continue
        filled = sheet.given(position)
        if filled.any() and not (filled & sheet.given(*originals)).any():
            found.append(position)
    return found


def _letters(name: str) -> str:
    return re.sub("[0-9]", "", keyword(name))


def _check_unanswered_items(sheet: Sheet, slots: list[Slot], catalogue: Catalogue) -> None:
    """Refuse to say that nobody answered an item of the bins file, if columns of numbers are named after it."""
    read = {slot.column for slot in slots}
    unanswered = {spaced(name) for name in catalogue.items if name != EVERY_ITEM} - {
        spaced(slot.item) for slot in slots
    }
    # A caller who lists the columns may want only some of the items.
    if sheet.options_found & {"value_column", "slider_columns"}:
        return
    lost = []
    for position, name in sheet.free().items():
        stem, _, _ = spaced(name).rpartition(" ")
        if stem in unanswered and position not in read and not is_time_or_counter(name) and sheet.numeric(position):
            lost.append(position)
    if lost:
        advice = "head an item's sliders as watch_1, watch_2 and so on"
        ignoring = spelt_out(sheet.ignoring(lost))
        cause = f"{sheet.quoted(lost)} may be answers to an item of {catalogue.name}; {advice}, or say {ignoring}"
        raise sheet.refusal(cause)
