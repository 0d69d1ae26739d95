"""From a table whose columns have their roles to entries: one for each rating, number or other value."""

from dataclasses import replace

import numpy as np
import orjson

from crowdprior.errors import BadInput
from crowdprior.readers.bookkeeping import is_time_or_counter
from crowdprior.readers.columns import is_like_a_persons_id
from crowdprior.readers.entries import CHOICE, CODES, QUANTILE, SLIDER, Entries, Form, task_codes
from crowdprior.readers.findings import either
from crowdprior.readers.names import is_missing, keyword, tidy_level
from crowdprior.readers.numerals import numeral
from crowdprior.readers.options import BINS_BY
from crowdprior.readers.plugin_trials import factor_name
from crowdprior.readers.pooling import check_pooling
from crowdprior.readers.sheet import Sheet
from crowdprior.readers.slots.headers import Slot
from crowdprior.readers.slots.intervals import level_cells
from crowdprior.readers.table import Column, check_values, combined, expand
from crowdprior.readers.tasks import evident_task
from crowdprior.readers.unnesting import DAMAGED
from crowdprior.readers.unpacking import unpack


def melt(sheet: Sheet, slots: list[Slot]) -> tuple[Sheet, Entries]:
    """Give an entry for each row and slot, and the sheet with those columns used."""
    table = sheet.table
    check_values(len(table) * len(slots))
    _check_lists(sheet, slots)
    table_task, task_column = _tasks(sheet, slots)
    tasks = task_codes(task_column)
    stated_levels = sheet.options.level_names()
    level = sheet.column("level").distinct(lambda text: stated_levels.get(keyword(text), text))
    if QUANTILE not in tasks:
        sheet = sheet.without_roles("level")
    _check_participants(sheet, slots, has_sliders=SLIDER in tasks)
    participant = sheet.participants()
    if sheet.items_in_header < 2:
        check_pooling(sheet, participant, [slot.column for slot in slots], tasks)
    entries = Entries(
        file=table.file,
        row=table.row,
        form=_form(sheet, slots, table_task),
        place=np.arange(len(table), dtype=np.int32),
        participant=participant,
        item=sheet.column("item") if _has_our_names(sheet) else sheet.column("item").distinct().distinct(tidy_level),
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
    if any(slot.confidence is not None for slot in slots):
        levels = Column.concat([level_cells(sheet, slot) for slot in slots])
        columns["level"] = levels[slot_number * len(entries) + row]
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
    roles = ("participant", "item", "task", "bin")
    return sheet.from_plugin or all(keyword(sheet.name(role)) == role for role in roles)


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


def _check_participants(sheet: Sheet, slots: list[Slot], has_sliders: bool) -> None:
    """Refuse a table that does not say who answered, unless it can only be one person's file."""
    if "participant" in sheet.roles or sheet.options.ids == "per_row":
        return
    # Unasked it is safe only with sliders and no trials, where a second person in the file shows as a repeat.
    safe_unasked = has_sliders and "trial" not in sheet.roles and sheet.options.repeats != "true"
    if not sheet.one_of_several or not (safe_unasked or sheet.options.ids == "per_file"):
        raise _lacks_participant(sheet, slots)
    sheet.findings.remark("Files with no participant column were each taken as one participant.")


def _lacks_participant(sheet: Sheet, slots: list[Slot]) -> BadInput:
    """Offer the columns that could be ids. Only if none is, each file or each row may be a person."""
    ids = _possible_ids(sheet, slots)
    fixes = either("participant_column", map(sheet.reference, ids[:3]))
    has_a_row_per_slider = "bin" in sheet.roles and "value" in sheet.roles
    is_a_log_of_trials = has_a_row_per_slider or (sheet.one_of_several and "item" in sheet.roles)
    items_differ_by_row = "item" in sheet.roles and sheet.once_each("item", "bin") and len(sheet.table) > 1
    if sheet.one_of_several and (items_differ_by_row or not ids):
        fixes.append({"ids": "per_file"})
    if not ids and not is_a_log_of_trials and not items_differ_by_row and not _may_hide_ids(sheet):
        fixes.append({"ids": "per_row"})
    whose = "each row or each file" if sheet.one_of_several else "each row"
    return sheet.lacks("participant", f", unless {whose} is another person", fixes)


def _possible_ids(sheet: Sheet, slots: list[Slot]) -> list[int]:
    """Give the columns that tell most people apart: of those named like ids, or else of those that cross the items."""
    answer_columns = {slot.column for slot in slots}
    filled = [position for position in sheet.free() if position not in answer_columns and sheet.given(position).any()]
    counts = {position: len(sheet.cells(position).distinct().texts) for position in filled}
    if not sheet.one_of_several:
        filled = [position for position in filled if counts[position] > 1]
    # PsychoPy gives every file the session 001.
    numbered_sessions = [
        position for position in sheet.called("session") if counts.get(position) == 1 and sheet.numeric(position)
    ]
    like_ids = [position for position in filled if is_like_a_persons_id(sheet.names[position])]
    candidates = [position for position in like_ids if position not in numbered_sessions]
    # One that differs in every row counts the rows, if another does not.
    recurring = [position for position in candidates if counts[position] < len(sheet.table)]
    if "item" in sheet.roles and not sheet.one_of_several:
        crossing = [
            position
            for position in filled
            if 1 < counts[position] < len(sheet.table) and _crosses_items(sheet, position)
        ]
        candidates = recurring or crossing or candidates
    most = max((counts[position] for position in candidates), default=0)
    return [position for position in candidates if counts[position] == most]


def _crosses_items(sheet: Sheet, position: int) -> bool:
    """Tell whether each level of a column has each item just once, or has one run of rows with several items."""
    name = sheet.names[position]
    if is_time_or_counter(name) and sheet.numeric(position):
        return False
    cells = sheet.cells(position).distinct()
    if _is_in_runs(cells) and not sheet.determine([cells], sheet.column("item")):
        return True
    return sheet.with_role("participant", [position]).once_each("participant", "item", "condition", "bin", "level")


def _may_hide_ids(sheet: Sheet) -> bool:
    """Tell whether a column of words has several runs of rows within an item, as people's repeated answers would."""
    if "item" not in sheet.roles:
        return False
    for position in sheet.free():
        cells = sheet.cells(position).distinct()
        recurs = 2 * len(cells.texts) <= len(cells)
        if sheet.numeric(position) or not recurs or not _is_in_runs(cells):
            continue
        if not sheet.determine([sheet.column("item")], cells):
            return True
    return False


def _is_in_runs(cells: Column) -> bool:
    """Tell whether a column has more than three levels, and each stands in one run of rows."""
    run_count = 1 + int(np.count_nonzero(np.diff(cells.codes)))
    return 3 < run_count == len(cells.texts)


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
    if sheet.from_plugin:
        return factor_name(sheet.table.header[position])
    for name in sheet.references("item_column"):
        if keyword(name) == keyword(sheet.table.header[position]):
            return name
    return sheet.reference(position)


def _design(sheet: Sheet) -> Column:
    """Give each row's further factors as a JSON object. A blank condition is none, as is our plugin's blank factor."""
    positions = sheet.positions("item")[1:] + sheet.positions("condition", "group")
    levels = {position: sheet.cells(position).distinct(tidy_level) for position in positions}
    names = {position: _factor_name(sheet, position) for position in positions}
    optional = sheet.positions("condition")
    codes, example_rows = combined(list(levels.values()), len(sheet.table))
    designs = []
    for row in example_rows:
        design = {}
        for position, column in levels.items():
            level = column.text(row)
            is_none = is_missing(level) if position in optional else sheet.from_plugin and not level
            if not is_none:
                design[names[position]] = level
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
