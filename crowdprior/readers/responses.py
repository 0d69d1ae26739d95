"""A study's tables of responses, each taken through the steps: unnest, assign roles, select, and melt into entries."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import PurePosixPath

from crowdprior.readers import selecting, unnesting
from crowdprior.readers.bins import Catalogue
from crowdprior.readers.columns import RESPONSES, find, usual_names
from crowdprior.readers.entries import Entries, Form
from crowdprior.readers.findings import Findings, either, listed, refusal, shown
from crowdprior.readers.melting import melt
from crowdprior.readers.names import keyword, loose, tidy_id
from crowdprior.readers.options import COLUMN_OPTIONS, ReadOptions
from crowdprior.readers.sheet import Sheet, assign_roles
from crowdprior.readers.slots.finding import find_slots
from crowdprior.readers.summary import FileRead, LeftOut
from crowdprior.readers.table import Table, check_values
from crowdprior.readers.tasks import name_tasks

_ITEM_KEY = re.compile(r"""\s*\[?\s*\{.*["'](item|tag|stimulus)["']\s*:""")


def read_responses(
    tables: list[Table], catalogue: Catalogue, options: ReadOptions, findings: Findings
) -> tuple[dict[Form, list[Entries]], list[tuple[Form, FileRead]]]:
    forms: dict[Form, list[Entries]] = {}
    files, sheets, total, stems = [], [], 0, Counter[str]()
    unfinished = _may_be_unfinished(tables, options)
    answered: set[str] = set()
    for table, doubtful in sorted(zip(tables, unfinished, strict=True), key=lambda pair: pair[1]):
        if doubtful and not _kinds(table) & answered:
            findings.leave_out(table, table.row > 0, "rows of files with no answers")
            continue
        stems[stem := table.name.removesuffix(PurePosixPath(table.name).suffix)] += 1
        sheets.append(sheet := open_sheet(table, options, findings, len(tables) > 1))
        sheet.bins_file = catalogue.name
        entries = _entries(sheet, catalogue, stem + f" ({stems[stem]})" * (stems[stem] > 1))
        if entries is None:
            continue
        check_values(total := total + len(entries))
        forms.setdefault(entries.form, []).append(entries)
        files.append((entries.form, describe(sheet, entries.form.layout)))
        answered |= _kinds(sheet.table)
    # A misspelt option must not fall back on another column.
    for option in COLUMN_OPTIONS:
        if getattr(options, option) and not any(option in sheet.named for sheet in sheets):
            cause = f"{option} has {shown(getattr(options, option))}, but the columns are {listed(tables[0].header)}"
            raise refusal(cause, tables[0].name)
    for name, value, _ in options.conditions():
        if not any(loose(tidy_id(value)) in sheet.met for sheet in sheets):
            has = [text for at in find(sheets[0].names, name) for text in sheets[0].table.columns[at].texts]
            raise refusal(f"where has {shown(value)}, but {shown(name)} has {listed(has)}", tables[0].name)
    if not forms:
        raise findings.no_answers()
    if not options.ids:
        _check_ids(entries for same in forms.values() for entries in same)
    return forms, files


def _entries(sheet: Sheet, catalogue: Catalogue, source: str) -> Entries | None:
    """Take one table through the steps. None is left of one whose rows are all left out."""
    if sheet.called("lower") and sheet.called("upper") and not sheet.called(*RESPONSES["participant"].split()):
        raise sheet.refusal("this looks like a bins file; send it as bins, not among the responses")
    selecting.take_captions(sheet)
    unnesting.open_paths(sheet)
    selecting.select_columns(sheet)
    unnesting.stack_groups(sheet)
    assign_roles(sheet, RESPONSES)
    _check_header(sheet)
    unnesting.spread_lists(sheet)
    selecting.select_rows(sheet)
    if not len(sheet.table):
        return None
    if not sheet.has_item or (sheet.name("item") == "stimulus" and sheet.column("item").blank.all()):
        # The items may be inside the cells, as keys or under one.
        inside = [at for at in sheet.free() if _ITEM_KEY.match(sheet.table.columns[at].text(0))]
        for at in inside + sheet.roles.get("value", []) * ("value_column" not in sheet.named):
            unnesting.open_column(sheet, at, mixed=True)
        for at in sheet.roles.get("item", []) if sheet.keys else ():
            sheet.names[at] = ""
        assign_roles(sheet, RESPONSES)
        unnesting.spread_lists(sheet)
    name_tasks(sheet)
    slots = find_slots(sheet, catalogue)
    selecting.select_answers(sheet, [slot.column for slot in slots], any(slot.item for slot in slots))
    return melt(sheet, slots, source) if len(sheet.table) else None


def _check_header(sheet: Sheet) -> None:
    """Refuse a file with no header, whose first answers would be lost once its columns are given by position."""
    for role in sheet.roles.keys() & {"participant", "item"}:
        name, by_position = sheet.name(role), "#" in (getattr(sheet.options, f"{role}_column") or "")
        if by_position and name and (name.isdecimal() or name in sheet.column(role).compact().texts):
            raise sheet.refusal(f"the first row has the {role} {shown(name)}; put a header of column names above it")


def _may_be_unfinished(tables: list[Table], options: ReadOptions) -> list[bool]:
    """Mark the files of people who may have left before the first answer, so that its columns were never made."""
    fullest = set(max(tables, key=lambda table: len(table.header)).header)
    wanted = [{*usual_names(role), *map(keyword, options.references(f"{role}_column"))} for role in ("item", "value")]
    needed = [found for words in wanted if (found := {name for name in fullest if keyword(name) in words})]
    shorter = (table if fullest > set(table.header) and _kinds(table) else None for table in tables)
    return [table is not None and any(names.isdisjoint(table.header) for names in needed) for table in shorter]


def _kinds(table: Table) -> set[str]:
    found = (at for at, name in enumerate(table.header) if keyword(name) in selecting.KINDS)
    return {text for at in found for text in table.columns[at].compact().texts}


def _check_ids(files: Iterable[Entries]) -> None:
    """Refuse an id that is in two files with the same columns, since each batch may count its people from 0."""
    first: dict[object, Entries] = {}
    for entries in files:
        columns = tuple(keyword(name) for _, name in entries.form.columns)
        for name in filter(None, entries.participant.compact().texts):
            if (other := first.setdefault((columns, name), entries)) is not entries:
                cause = f"participant {shown(name)} is also in {other.file.text(0)}, and may be one person or two"
                raise refusal(cause, entries.file.text(0), fixes=either("ids", ["shared", "per_file"]))


def open_sheet(table: Table, options: ReadOptions, findings: Findings, several: bool = False) -> Sheet:
    if not len(table):
        raise refusal("there are no rows below the header", table.name)
    if above := list(table.above_header):
        findings.left_out.append(LeftOut(cause="rows above the header", file=table.name, count=len(above), rows=above))
    return Sheet(table, options, findings, several)


def describe(sheet: Sheet, layout: str) -> FileRead:
    used = sheet.uses | {at: role for role, found in sheet.roles.items() for at in found}
    ignored = [name for at, name in enumerate(sheet.table.header) if at not in used and name]
    roles = {sheet.table.header[at] or f"#{at + 1}": used[at] for at in sorted(used)}
    return FileRead(name=sheet.table.name, layout=layout, rows=sheet.rows, bins_by=None, used=roles, ignored=ignored)
