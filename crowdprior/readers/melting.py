"""From a table whose columns have their roles to entries: one for each rating, number or other value."""

from dataclasses import replace

import numpy as np
import orjson

from crowdprior.errors import BadInput
from crowdprior.readers.entries import CHOICE, CODES, QUANTILE, SLIDER, Entries, Form, task_codes
from crowdprior.readers.findings import either
from crowdprior.readers.names import is_missing, keyword, tidy
from crowdprior.readers.numerals import numeral
from crowdprior.readers.options import BINS_BY
from crowdprior.readers.pooling import check_pooling
from crowdprior.readers.sheet import Sheet
from crowdprior.readers.slots.headers import Slot
from crowdprior.readers.table import Column, check_values, combined, expand
from crowdprior.readers.tasks import evident_task
from crowdprior.readers.unnesting import DAMAGED
from crowdprior.readers.unpacking import unpack

_LIKE_IDS = "id$|^(user|ppt|sub|session$|expert|forecaster|rater)|participant|worker|respondent"


def melt(sheet: Sheet, slots: list[Slot]) -> tuple[Sheet, Entries]:
    """Give an entry for each row and slot, and the sheet with those columns used."""
    table = sheet.table
    check_values(len(table) * len(slots))
    _check_lists(sheet, slots)
    table_task, task_column = _tasks(sheet, slots)
    tasks = task_codes(task_column)
    level = sheet.column("level")
    if QUANTILE not in tasks:
        sheet = sheet.without_roles("level")
    _check_participants(sheet, has_sliders=SLIDER in tasks)
    participant = sheet.participants()
    if len({slot.item for slot in slots}) < 2:
        check_pooling(sheet, participant, [slot.column for slot in slots], tasks)
    entries = Entries(
        file=table.file,
        row=table.row,
        form=_form(sheet, slots, table_task),
        participant=participant,
        item=sheet.column("item"),
        design=_design(sheet),
        trial=sheet.column("trial"),
        task=task_column,
        bin=sheet.column("bin"),
        other_bin=sheet.column("other_bin"),
        value=sheet.column("value"),
        level=level,
        column=Column.filled(sheet.name("value"), len(table)),
    )
    only_the_value_column = [Slot(position) for position in sheet.positions("value")[:1]]
    if slots != only_the_value_column:
        entries = _one_per_slot(sheet, entries, slots)
        uses = {slot.column: slot.task or table_task or "value" for slot in slots}
        sheet = replace(sheet, uses={**sheet.uses, **uses})
    return sheet, unpack(sheet, entries)


def _tasks(sheet: Sheet, slots: list[Slot]) -> tuple[str, Column]:
    """Give the task of the whole table, which is "" if each row may have another, and each row's task."""
    task = slots[0].task if slots else ""
    if "task" not in sheet.roles:
        task = task or evident_task(sheet, slots)
        return task, Column.filled(task, len(sheet.table))
    if task:
        of_another_task = task_codes(sheet.column("task")) != CODES[task]
        sheet.findings.flag(sheet.table, of_another_task, f"a table with these columns holds the task {task} only")
    return task, sheet.column("task")


def _one_per_slot(sheet: Sheet, entries: Entries, slots: list[Slot]) -> Entries:
    """Repeat each row for every slot, with that slot's value and whatever its header says."""
    row, slot_number = expand(np.full(len(entries), len(slots)))
    from_headers = {
        "task": [slot.task for slot in slots],
        "item": [slot.item for slot in slots],
        "level": [slot.level for slot in slots],
        "bin": [slot.bin.removeprefix("#") for slot in slots],
        "column": [sheet.table.header[slot.column] for slot in slots],
    }
    columns = {role: Column.of(texts)[slot_number] for role, texts in from_headers.items() if any(texts)}
    end_to_end = Column.concat([sheet.cells(slot.column) for slot in slots])
    columns["value"] = end_to_end[slot_number * len(entries) + row]
    return replace(entries.take(row), **columns)  # type: ignore[arg-type]


def _form(sheet: Sheet, slots: list[Slot], task: str) -> Form:
    said_to_be_numbers = sheet.options.task == "number" or sheet.has_guesses
    return Form(
        layout=_layout(sheet, slots),
        readings=_possible_readings(sheet, slots),
        semicolons=sheet.table.semicolons,
        columns=tuple(sorted((role, sheet.name(role)) for role in sheet.roles)),
        padded=any(slot.bin for slot in slots),
        balls=task == "slider" and not slots,
        doubtful=task == "number" and not said_to_be_numbers,
        factor=_first_factor(sheet),
        bins_file=sheet.bins_file or "the other files",
    )


def _has_our_names(sheet: Sheet) -> bool:
    return all(keyword(sheet.name(role)) == role for role in ("participant", "item", "task", "bin"))


def _layout(sheet: Sheet, slots: list[Slot]) -> str:
    if sheet.captions:
        return "qualtrics"
    if any(slot.item for slot in slots):
        return "survey"
    if len(slots) > 1:
        return "wide"
    return "own" if _has_our_names(sheet) else "long"


def _possible_readings(sheet: Sheet, slots: list[Slot]) -> tuple[str, ...]:
    """Give the ways in which this table may name its bins."""
    header_bins = [slot.bin for slot in slots if slot.bin]
    stated = sheet.options.bins_by
    if header_bins and all(bin.startswith("#") for bin in header_bins):
        return ("index1",)
    if _has_our_names(sheet) and not stated:
        # Under our own column names a bin's number counts from 1, whatever else would fit.
        chosen = sheet.column("value")[task_codes(sheet.column("task")) == CHOICE]
        has_labels = Column.concat([sheet.column("bin"), chosen]).map(_is_words).any()
        return ("index1", "label") if has_labels else ("index1",)
    if stated and not header_bins:
        return (stated,)
    return BINS_BY


def _is_words(text: str) -> bool:
    number = numeral(text)
    return bool(number.unit) if number else not is_missing(text)


def _check_participants(sheet: Sheet, has_sliders: bool) -> None:
    """Refuse a table that does not say who answered, unless it can only be one person's file."""
    if "participant" in sheet.roles or sheet.options.ids == "per_row":
        return
    # Unasked it is safe only with sliders and no trials, where a second person in the file shows as a repeat.
    safe_unasked = has_sliders and "trial" not in sheet.roles and sheet.options.repeats != "true"
    if not sheet.one_of_several or not (safe_unasked or sheet.options.ids == "per_file"):
        raise _lacks_participant(sheet)
    sheet.findings.remark("Files with no participant column were each taken as one participant.")


def _lacks_participant(sheet: Sheet) -> BadInput:
    """Offer the columns that are named like ids, those with most distinct values first."""
    like_ids = [position for position in sheet.matching(_LIKE_IDS) if sheet.given(position).any()]
    like_ids.sort(key=lambda position: -len(sheet.cells(position).distinct().texts))
    fixes = either("participant_column", map(sheet.reference, like_ids[:3]))
    if sheet.one_of_several:
        fixes += either("ids", ["per_file", "per_row"])
        return sheet.lacks("participant", ", unless each row or each file is another person", fixes)
    return sheet.lacks("participant", ", unless each row is another person", [*fixes, {"ids": "per_row"}])


def _first_factor(sheet: Sheet) -> str:
    """Name the items' first factor, if the caller gave them factors."""
    item_columns = sheet.positions("item")
    if len(item_columns) > 1:
        return _factor_name(sheet, item_columns[0])
    return "item" if sheet.options.group_column else ""


def _factor_name(sheet: Sheet, position: int) -> str:
    """Name a factor after its role, or one of several item columns as the caller spelt it."""
    role = next(role for role, positions in sheet.roles.items() if position in positions)
    if role != "item":
        return role
    for name in sheet.references("item_column"):
        if keyword(name) == keyword(sheet.table.header[position]):
            return name
    return sheet.reference(position)


def _design(sheet: Sheet) -> Column:
    """Give each row's further factors as a JSON object. A blank condition is none."""
    positions = sheet.positions("item")[1:] + sheet.positions("condition", "group")
    levels = {position: sheet.cells(position).distinct(tidy) for position in positions}
    names = {position: _factor_name(sheet, position) for position in positions}
    optional = sheet.positions("condition")
    codes, example_rows = combined(list(levels.values()), len(sheet.table))
    designs = []
    for row in example_rows:
        design = {}
        for position, column in levels.items():
            if column.text(row) or position not in optional:
                design[names[position]] = column.text(row)
        designs.append(orjson.dumps(design).decode())
    return Column(codes, np.array(designs, object))


def _check_lists(sheet: Sheet, slots: list[Slot]) -> None:
    """Refuse answers that were copied along a list, and damaged JSON in any column that is used."""
    answer_columns = [slot.column for slot in slots]
    copied = [position for position in answer_columns if position in sheet.copied]
    if copied:
        raise sheet.refusal(f"the items or bins are in lists, but {sheet.quoted(copied)} has no lists as long")
    if not sheet.copied and not sheet.json_keys:
        return
    cause = "this is not JSON like the column's other cells, or not a list as long as the others in its row"
    for position in {*sheet.positions(*sheet.roles), *answer_columns}:
        damaged = sheet.cells(position).isin({DAMAGED})
        if damaged.any():
            sheet.findings.flag(sheet.table, damaged, cause, sheet.names[position])
            sheet.findings.stop_at_faults()
