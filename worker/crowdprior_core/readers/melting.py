"""From a table whose columns have their roles to entries: one for each rating, number or other value."""

import re
from dataclasses import replace

import numpy as np
import orjson

from crowdprior_core.readers import columns
from crowdprior_core.readers.entries import CHOICE, QUANTILE, SLIDER, UNKNOWN, Entries, Form, task_codes
from crowdprior_core.readers.findings import either, listed, shown
from crowdprior_core.readers.formats.records import check_json_size
from crowdprior_core.readers.names import families, is_missing, keyword, tidy, tidy_id
from crowdprior_core.readers.numerals import numeral
from crowdprior_core.readers.options import BINS_BY, split
from crowdprior_core.readers.questions import Slot
from crowdprior_core.readers.sheet import Sheet
from crowdprior_core.readers.table import Column, check_values, combined
from crowdprior_core.readers.unnesting import UNEVEN, parts_of, spread
from crowdprior_core.study.tasks import TASKS

_PACKED = re.compile(r"^ *[\[{]|\|", re.MULTILINE)


def name_tasks(sheet: Sheet) -> None:
    """Put our names for the lab's in the task column, or find that the lab has that column for its own ends."""
    if "task" not in sheet.roles:
        return
    ours = {keyword(name): task for name, _, task in (part.rpartition("=") for part in split(sheet.options.task_names))}
    (at,), task = sheet.roles["task"], sheet.options.task
    sheet.table.columns[at] = tasks = sheet.column("task").distinct(lambda text: ours.get(keyword(text), text))
    foreign = (task_codes(tasks) == UNKNOWN).all() and (task or sheet.called("trialtype", "trialname"))
    if foreign and "task_column" not in sheet.named:
        sheet.uses.setdefault(sheet.roles.pop("task")[0], "foreign task")


def melt(sheet: Sheet, slots: list[Slot], source: str) -> Entries:
    """Give an entry for each row and slot. `source` tells this table from the study's others."""
    table, rows = sheet.table, len(sheet.table)
    check_values(rows * len(slots))
    cells = {role: sheet.column(role) for role in ("item", "trial", "task", "bin", "other_bin", "value", "level")}
    task = "" if "task" in sheet.roles or (slots and all(slot.task for slot in slots)) else _task(sheet, slots)
    cells["task"] = Column.filled(task, rows) if task else cells["task"]
    if "task" in sheet.roles and slots and slots[0].task:
        other = task_codes(cells["task"]) != list(TASKS).index(slots[0].task)
        sheet.findings.flag(table, other, f"a table with these columns holds the task {slots[0].task} only")
    if QUANTILE not in task_codes(cells["task"]):
        sheet.roles.pop("level", None)
    _check_lists(sheet, slots)
    who = _participants(
        sheet,
        source,
        task or "".join(slot.task for slot in slots[:1]) or "slider" * (SLIDER in task_codes(cells["task"])),
    )
    column = Column.filled(sheet.name("value"), rows)
    entries = Entries(
        table.file, table.row, _form(sheet, slots, task), who, design=_design(sheet), column=column, **cells
    )
    if slots and slots != [Slot(sheet.roles.get("value", [-1])[0])]:
        row, which = spread(np.full(rows, len(slots)))
        said = {role: [getattr(slot, role) for slot in slots] for role in Slot._fields[1:]}
        said |= {
            "bin": [bin.removeprefix("#") for bin in said["bin"]],
            "column": [table.header[s.column] for s in slots],
        }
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
        readings = (
            ("index1", "label") if Column.concat([sheet.column("bin"), chosen]).map(_is_words).any() else ("index1",)
        )
    layout = "survey" if any(slot.item for slot in slots) else "wide" if len(slots) > 1 else "own" if own else "long"
    names = tuple(sorted((role, sheet.name(role)) for role in sheet.roles))
    balls = task == "slider" and not slots
    doubtful = (
        task == "number" and not sheet.options.task and keyword(sheet.name("value")) not in columns.NUMBER.split()
    )
    factorial = len(sheet.roles.get("item", ())) > 1 or bool(sheet.options.group_column)
    return Form(
        "qualtrics" if sheet.captions else layout,
        readings,
        sheet.table.semicolons,
        names,
        bool(bins),
        balls,
        doubtful,
        factorial,
        sheet.bins_file or "the other files",
    )


def _is_words(text: str) -> bool:
    number = numeral(text)
    return bool(number.unit) if number else not is_missing(text)


def _participants(sheet: Sheet, source: str, task: str) -> Column:
    ids, prefix = sheet.options.ids, f"{source}/" * sheet.one_of_several
    if ids == "per_row":
        return Column.of(f"{prefix}{row}" for row in sheet.table.row.tolist())
    if "participant" in sheet.roles:
        return sheet.column("participant").distinct(
            lambda text: (name := tidy_id(text)) and prefix * (ids == "per_file") + name
        )
    # Unasked it is safe only with sliders and no trials, where a second person in the file shows as a repeat.
    evident = task == "slider" and "trial" not in sheet.roles and sheet.options.repeats != "true"
    if not sheet.one_of_several or not (evident or ids == "per_file"):
        advice = ", unless each row" + " or each file" * sheet.one_of_several + " is another person"
        raise sheet.lacks("participant", advice, either("ids", ["per_file"] * sheet.one_of_several + ["per_row"]))
    sheet.findings.remarks.append("Files with no participant column were each taken as one participant.")
    return Column.filled(source, len(sheet.table))


def _design(sheet: Sheet) -> Column:
    """Give each row's further factors as a JSON object. A blank condition is none."""
    found = [at for role in ("item", "condition", "group") for at in sheet.roles.get(role, [])[role == "item" :]]
    cells = {at: sheet.table.columns[at].distinct(tidy) for at in found}
    codes, first = combined(list(cells.values()), len(sheet.table))
    names = {at: "group" if at in sheet.roles.get("group", ()) else sheet.reference(at) for at in cells}
    optional = sheet.roles.get("condition", ())
    designs = (
        {names[at]: c.text(row) for at, c in cells.items() if c.text(row) or at not in optional} for row in first
    )
    return Column(codes, np.array([orjson.dumps(design).decode() for design in designs], object))


def _task(sheet: Sheet, slots: list[Slot]) -> str:
    """Tell the task of rows that don't say it. Among several files the option is for those that show none."""
    stated, has_bins, name = sheet.options.task, sheet.given("bin").any(), keyword(sheet.name("value"))
    keys = [
        sheet.table.columns[at] for role in ("participant", "item", "condition") for at in sheet.roles.get(role, [])
    ]
    once = sheet.options.ids == "per_row" or len(
        combined([key.distinct() for key in keys], len(sheet.table))[1]
    ) == len(sheet.table)
    if not once and stated not in (None, "slider") and "item" not in sheet.roles and sheet.options.item_name:
        _check_one_item(sheet)
    if stated and not sheet.one_of_several:
        return stated
    if sheet.given("other_bin").any():
        return "comparison"
    texts = [text for slot in slots if not has_bins for text in sheet.table.columns[slot.column].compact().texts]
    if stated != "quantile" and any(_PACKED.search(text) and len(parts_of(text)) > 1 for text in texts):
        return "slider"
    if has_bins and name:
        return "number" if once else "slider"
    # Several rows each may be ratings whose bin column went unrecognised, and as numbers would give a wrong prior.
    like_numbers = name in (*columns.NUMBER.split(), "value", "response", "answer")
    if once and like_numbers and (not stated or (stated == "slider" and any(map(numeral, texts)))):
        return "number"
    if stated or "level_column" in sheet.named or keyword(sheet.name("level")) in ("quantile", "percentile"):
        return stated or "quantile"
    lists = any(len(parts_of(text, ";,")) > 2 for text in texts[:50])
    tasks = ["choice", "slider"] if has_bins else ["slider"] if lists else ["number", "probability", "choice"]
    other = (
        "comparisons need other_bin_column" if has_bins else "if they are an answer's sliders, name their bin_column"
    )
    cause = "the rows don't say what their task is" + f"; a participant has several for an item, and {other}" * (
        not once
    )
    raise sheet.refusal(cause, either("task", ["quantile"] * ("level" in sheet.roles) + tasks))


def _check_one_item(sheet: Sheet) -> None:
    """Refuse to pool as one item what a column of words tells apart."""
    who = sheet.column("participant").distinct()
    for at in sheet.free():
        cells = sheet.table.columns[at].distinct()
        varies = len(combined([who, cells], len(who))[1]) > len(who.texts)
        if varies and 2 * len(cells.texts) <= len(cells) and not sheet.numeric(at):
            cause = f"item_name would pool the rows for {listed([*cells.texts], 4)}"
            raise sheet.refusal(cause, [{"item_column": sheet.reference(at)}, sheet.ignoring([at])])


def _check_lists(sheet: Sheet, slots: list[Slot]) -> None:
    if copied := [sheet.names[slot.column] for slot in slots if slot.column in sheet.copied]:
        raise sheet.refusal(f"the items or bins are in lists, but {listed(copied)} has no lists of the same length")
    for at in sheet.taken() | {slot.column for slot in slots} if sheet.copied else ():
        uneven = sheet.table.columns[at].map(UNEVEN.__eq__)
        sheet.findings.flag(sheet.table, uneven, "this is not a list as long as the others in its row", sheet.names[at])
    if sheet.copied:
        sheet.findings.stop_at_faults()


def _unpacked(sheet: Sheet, entries: Entries) -> Entries:
    """Give an entry to each part of the cells that hold a whole answer: JSON, or ratings between bars or commas."""
    task, whole = entries.tasks, entries.bin.map(is_missing)
    sliders = whole & (task == SLIDER)
    text = "\n".join(entries.value[whole].compact().texts)
    if not _PACKED.search(text) and ("bin" in sheet.roles or not sliders.any()):
        return entries
    check_json_size(sheet.table.name, text)
    check_values(text.count("|") + text.count(","))
    cells = Column.concat([entries.value.compact()] * 3)
    count = len(cells.texts) // 3
    # A comma or a space parts ratings, but is inside a number or a label.
    codes = cells.codes[: len(entries)] + count * np.where(sliders, 2, whole)
    used, codes = np.unique(codes, return_inverse=True)
    parts = [parts_of(cells.texts[at], ("", "|", "|;, ")[at // count]) for at in used.tolist()]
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
