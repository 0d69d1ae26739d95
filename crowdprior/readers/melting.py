"""From a table whose columns have their roles to entries: one for each rating, number or other value."""

import re
from dataclasses import replace
from itertools import chain

import numpy as np
import orjson

from crowdprior.readers.entries import CHOICE, CODES, QUANTILE, SLIDER, UNKNOWN, Entries, Form, task_codes
from crowdprior.readers.findings import either, shown
from crowdprior.readers.formats.records import check_json_size
from crowdprior.readers.names import families, is_missing, keyword, tidy, tidy_id
from crowdprior.readers.numerals import numeral
from crowdprior.readers.options import BINS_BY
from crowdprior.readers.pooling import check_pooling
from crowdprior.readers.sheet import Sheet
from crowdprior.readers.slots.headers import Slot
from crowdprior.readers.table import Column, check_values, combined
from crowdprior.readers.tasks import evident_task
from crowdprior.readers.unnesting import DAMAGED, PACKED, parts_of, spread

_LIKE_IDS = "id$|^(user|ppt|sub|session$|expert|forecaster|rater)|participant|worker|respondent"


def melt(sheet: Sheet, slots: list[Slot], source: str) -> Entries:
    """Give an entry for each row and slot. `source` tells this table from the study's others."""
    table, rows, task = sheet.table, len(sheet.table), slots[0].task if slots else ""
    check_values(rows * len(slots))
    _check_lists(sheet, slots)
    cells = {role: sheet.column(role) for role in ("item", "trial", "task", "bin", "other_bin", "value", "level")}
    if "task" not in sheet.roles:
        cells["task"] = Column.filled(task := task or evident_task(sheet, slots), rows)
    elif task:
        other = task_codes(cells["task"]) != CODES[task]
        sheet.findings.flag(table, other, f"a table with these columns holds the task {task} only")
    tasks = task_codes(cells["task"])
    if QUANTILE not in tasks:
        sheet.drop_roles("level")
    cells |= {"participant": _participants(sheet, source, SLIDER in tasks), "design": _design(sheet)}
    if len({slot.item for slot in slots}) < 2:
        check_pooling(sheet, cells["participant"], [slot.column for slot in slots], tasks)
    cells["column"] = Column.filled(sheet.name("value"), rows)
    entries = Entries(table.file, table.row, _form(sheet, slots, task), **cells)
    if slots != [Slot(at) for at in sheet.roles.get("value", [])[:1]]:
        row, which = spread(np.full(rows, len(slots)))
        said = {role: [getattr(slot, role) for slot in slots] for role in ("task", "item", "level")}
        said["bin"] = [slot.bin.removeprefix("#") for slot in slots]
        said["column"] = [table.header[slot.column] for slot in slots]
        cells = {role: Column.of(texts)[which] for role, texts in said.items() if any(texts)}
        cells["value"] = Column.concat([table.columns[slot.column] for slot in slots])[which * rows + row]
        entries = replace(entries.take(row), **cells)  # type: ignore[arg-type]
        sheet.uses |= {slot.column: slot.task or task or "value" for slot in slots}
    return _unpacked(sheet, entries)


def _form(sheet: Sheet, slots: list[Slot], task: str) -> Form:
    own = all(keyword(sheet.name(role)) == role for role in ("participant", "item", "task", "bin"))
    bins, by = [slot.bin for slot in slots if slot.bin], sheet.options.bins_by
    readings: tuple[str, ...] = (by,) if by and not bins else BINS_BY
    if bins and all(bin.startswith("#") for bin in bins):
        readings = ("index1",)
    elif own and not by:
        # Under our own column names a bin's number counts from 1, whatever else would fit.
        chosen = sheet.column("value")[task_codes(sheet.column("task")) == CHOICE]
        words = Column.concat([sheet.column("bin"), chosen]).map(_is_words)
        readings = ("index1", "label") if words.any() else ("index1",)
    layout = "survey" if any(slot.item for slot in slots) else "wide" if len(slots) > 1 else "own" if own else "long"
    items = sheet.roles.get("item", [])
    named_number = sheet.options.task == "number" or sheet.has_guesses
    return Form(
        layout="qualtrics" if sheet.captions else layout,
        readings=readings,
        semicolons=sheet.table.semicolons,
        columns=tuple(sorted((role, sheet.name(role)) for role in sheet.roles)),
        padded=bool(bins),
        balls=task == "slider" and not slots,
        doubtful=task == "number" and not named_number,
        factor=_factor(sheet, items[0]) if len(items) > 1 else "item" if sheet.options.group_column else "",
        bins_file=sheet.bins_file or "the other files",
    )


def _is_words(text: str) -> bool:
    number = numeral(text)
    return bool(number.unit) if number else not is_missing(text)


def _participants(sheet: Sheet, source: str, sliders: bool) -> Column:
    ids, prefix = sheet.options.ids, f"{source}/" * sheet.one_of_several
    if ids == "per_row":
        return Column.of(f"{prefix}{row}" for row in sheet.table.row.tolist())
    if "participant" in sheet.roles:
        prefix *= ids == "per_file"
        return sheet.column("participant").distinct(lambda text: (name := tidy_id(text)) and prefix + name)
    # Unasked it is safe only with sliders and no trials, where a second person in the file shows as a repeat.
    evident = sliders and "trial" not in sheet.roles and sheet.options.repeats != "true"
    if not sheet.one_of_several or not (evident or ids == "per_file"):
        advice = ", unless each row" + " or each file" * sheet.one_of_several + " is another person"
        named = [at for at in sheet.matching(_LIKE_IDS) if sheet.given(at).any()]
        named.sort(key=lambda at: -len(sheet.table.columns[at].distinct().texts))
        fixes = either("participant_column", map(sheet.reference, named[:3]))
        fixes += either("ids", ["per_file"] * sheet.one_of_several + ["per_row"])
        raise sheet.lacks("participant", advice, fixes)
    sheet.findings.remarks.append("Files with no participant column were each taken as one participant.")
    return Column.filled(source, len(sheet.table))


def _factor(sheet: Sheet, at: int) -> str:
    """Name a factor after its column, as the caller spelt that."""
    role = next(role for role, found in sheet.roles.items() if at in found)
    spelt = (name for name in sheet.references("item_column") if keyword(name) == keyword(sheet.table.header[at]))
    return next(spelt, sheet.reference(at)) if role == "item" else role


def _design(sheet: Sheet) -> Column:
    """Give each row's further factors as a JSON object. A blank condition is none."""
    found = [at for role in ("item", "condition", "group") for at in sheet.roles.get(role, [])[role == "item" :]]
    cells = {at: sheet.table.columns[at].distinct(tidy) for at in found}
    codes, first = combined(list(cells.values()), len(sheet.table))
    names = {at: _factor(sheet, at) for at in cells}
    optional = sheet.roles.get("condition", ())
    designs = (
        {names[at]: c.text(row) for at, c in cells.items() if c.text(row) or at not in optional} for row in first
    )
    return Column(codes, np.array([orjson.dumps(design).decode() for design in designs], object))


def _check_lists(sheet: Sheet, slots: list[Slot]) -> None:
    if copied := [slot.column for slot in slots if slot.column in sheet.copied]:
        raise sheet.refusal(f"the items or bins are in lists, but {sheet.quoted(copied)} has no lists as long")
    if not sheet.copied and not sheet.keys:
        return
    cause = "this is not JSON like the column's other cells, or not a list as long as the others in its row"
    for at in {*chain(*sheet.roles.values()), *(slot.column for slot in slots)}:
        if (damaged := sheet.table.columns[at].map(DAMAGED.__eq__)).any():
            sheet.findings.flag(sheet.table, damaged, cause, sheet.names[at])
            sheet.findings.stop_at_faults()


def _unpacked(sheet: Sheet, entries: Entries) -> Entries:
    """Give an entry to each part of the cells that hold a whole answer: JSON, or ratings between bars or commas."""
    task, whole = entries.tasks, entries.bin.map(is_missing)
    sliders = whole & (task == SLIDER)
    text = "\n".join(entries.value[whole].compact().texts)
    if not PACKED.search(text) and ("bin" in sheet.roles or not sliders.any()):
        return entries
    check_json_size(sheet.table.name, text)
    check_values(text.count("|") + text.count(","))
    cells = Column.concat([entries.value.compact()] * 3)
    count = len(cells.texts) // 3
    # A comma or a space parts ratings, but is inside a number or a label.
    codes = cells.codes[: len(entries)] + count * np.where(sliders, 2, whole)
    used, codes = np.unique(codes, return_inverse=True)
    # With no bins to count them against, 0,5 must not pass for two ratings.
    marks = "|;, " if sheet.bins_file or re.search(",.*,", text) else "|; "
    parts = [parts_of(cells.texts[at], ("", "|", marks)[at // count]) for at in used.tolist()]
    sizes = np.array(list(map(len, parts)), np.int64)
    size, empty = sizes[codes], sliders & entries.value.map(is_missing)
    wrong = np.where(sliders, (size == 1) & ~empty, (size > 1) & (task != QUANTILE) & (task != UNKNOWN))

    def cause(at: int) -> str:
        if sliders[at]:
            return f"{shown(entries.value.text(at))} is not a set of ratings; if it is a number, say so with task"
        path = f"{entries.column.text(at)}.{next(iter(parts[codes[at]]))}"
        return f"{shown(entries.value.text(at))} holds several values; name one in value_column, as in {shown(path)}"

    sheet.findings.leave_out(entries, empty, "slider answers that are blank")
    sheet.findings.flag(entries, wrong, cause, entries.column)
    row, place = spread(np.where(empty | wrong, 0, size))
    part = (np.cumsum(sizes) - sizes)[codes[row]] + place
    names = Column.of(name for found in parts for name in found)[part]
    value = Column.of(value for found in parts for value in found.values())[part]
    by_position = "{" not in text and "bin" not in sheet.roles and not entries.form.padded
    form = entries.form._replace(layout="packed", readings=("index1",) if by_position else BINS_BY)
    entries, keyed = entries.take(row), entries.value.map(lambda text: "{" in text)[row] & (size[row] > 1)
    bin, level = entries.bin.but(sliders[row], names), entries.level.but(keyed, names)
    entries = replace(entries, form=form, value=value, bin=bin, level=level)
    # A form may hold a comment box or a hidden field beside its numbered sliders.
    keys = dict(enumerate(names[sliders[row]].compact().texts))
    other = sliders[row] & names.map(lambda name: not any(map(str.isdigit, name))) & (len(families(keys)) == 1)
    other &= bool(sheet.bins_file)
    sheet.findings.leave_out(entries, other, "other inputs in a form with sliders")
    return entries.where(~other)
