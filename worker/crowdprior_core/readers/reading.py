"""From uploaded files, or a JSON body, to a checked study: find the table, unnest, select, assign roles, check."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

from crowdprior import limits
from crowdprior.errors import BadInput, TooLarge
from crowdprior.uploads import Upload
from crowdprior_core.readers import selecting, unnesting
from crowdprior_core.readers.assembling import assemble
from crowdprior_core.readers.bins import EVERY_ITEM, Catalogue, bins_in_options, check_counts, read_bins
from crowdprior_core.readers.checking import Checked, check
from crowdprior_core.readers.columns import BINS, RESPONSES, Vocabulary, find
from crowdprior_core.readers.entries import Entries, Form
from crowdprior_core.readers.findings import Findings, either, listed, refusal, shown
from crowdprior_core.readers.formats import read_tables
from crowdprior_core.readers.formats.records import tabulate
from crowdprior_core.readers.inferring import infer_bins
from crowdprior_core.readers.items import Items, check_spellings, settle_scales, tidied, with_groups, with_items
from crowdprior_core.readers.locating import IN_WORDS
from crowdprior_core.readers.melting import melt
from crowdprior_core.readers.names import keyword, loose, tidy, tidy_id
from crowdprior_core.readers.options import COLUMN_OPTIONS, ReadOptions
from crowdprior_core.readers.sheet import Sheet, assign_roles
from crowdprior_core.readers.slots.finding import find_slots
from crowdprior_core.readers.summary import FileRead, LeftOut, Reading
from crowdprior_core.readers.table import Table, check_values
from crowdprior_core.readers.tasks import name_tasks
from crowdprior_core.readers.values import certainty

_ITEM_KEY = re.compile(r"""\s*\[?\s*\{.*["'](item|tag|stimulus)["']\s*:""")


def read_study(
    responses: Sequence[Upload], bins: Upload | None, options: ReadOptions, participants: Upload | None = None
) -> Reading:
    _check_uploads(responses, [bins, participants])
    known, plain = vocabulary(options), replace(options, sheet=None, rows=None)
    tables = [table for file in responses for table in read_tables(file, known, options)]
    others = [
        read_tables(file, own, plain) if file else [] for file, own in ((bins, Vocabulary(BINS)), (participants, known))
    ]
    for second in (same[1] for same in others if len(same) > 1):
        raise refusal("this has a second header; give the file one", second.name, int(second.row[0]) - 1)
    return _read(tables, *(same[0] if same else None for same in others), options=options)


def read_json_study(responses: Any, bins: Any, options: ReadOptions, participants: Any = None) -> Reading:
    """Read tables that are each a list of row objects or an object of columns."""
    given = {"bins": bins, "participants": participants}
    others = (None if rows is None or rows == [] else tabulate(name, rows) for name, rows in given.items())
    return _read([tabulate("responses", responses).within(options.rows)], *others, options=options)


def vocabulary(options: ReadOptions) -> Vocabulary:
    return Vocabulary(RESPONSES, {role: options.references(f"{role}_column") for role in RESPONSES})


def _check_uploads(responses: Sequence[Upload], others: list[Upload | None]) -> None:
    if not responses:
        raise BadInput("Send at least one file of responses.")
    if len(responses) > limits.UPLOAD_FILES:
        raise TooLarge(f"A study may have {limits.UPLOAD_FILES:,} files. Join them into fewer.")
    if sum(len(file.content) for file in [*responses, *others] if file) > limits.UPLOAD_BYTES:
        raise TooLarge(f"A study's files may hold {limits.UPLOAD_BYTES // 2**20} MiB together.")
    seen: dict[bytes, int] = {}
    for at, file in enumerate(responses if len(responses) > 1 else ()):
        if (first := seen.setdefault(file.content, at)) != at and file.content.strip():
            raise refusal(f"this is a copy of {shown(responses[first].name)}; send it once", file.name)


def _read(
    tables: list[Table], bins: Table | None = None, people: Table | None = None, *, options: ReadOptions
) -> Reading:
    findings, others, catalogue = Findings(), [], Catalogue()
    if (bins_table := bins_in_options(options, bins)) is not None:
        sheet = _sheet(bins_table, ReadOptions(decimal=options.decimal, scale=options.scale), findings)
        catalogue = read_bins(sheet)
        others += [_describe(sheet, "bins")] * (bins is not None)
    if people is not None:
        groups = _read_groups(sheet := _sheet(people, options, findings))
        others.append(_describe(sheet, "participants"))
        options = replace(options, group_column=None)
    forms, files = _read_responses(tables, catalogue, options, findings)
    parts = [
        tidied(selecting.mark_missing(Entries.concat(same), options, findings), findings) for same in forms.values()
    ]
    if people is not None:
        parts = [
            with_groups(replace(part, form=part.form._replace(factor=part.form.factor or "item")), groups, findings)
            for part in parts
        ]
    items: Items = {}
    parts = [with_items(entries, catalogue, items, findings) for entries in parts]
    check_counts(len(items))
    check_spellings(parts, catalogue, findings)
    if not catalogue.items:
        infer_bins(parts, items, options, findings)
    top = certainty(parts, options, findings)
    checked, readings = zip(*(check(entries, items, top, options, findings) for entries in parts), strict=True)
    settle_scales(parts, items, options, findings)
    study, gone = assemble(Checked.concat(checked), items, options, findings)
    bins_by = dict(zip(forms, readings, strict=True))
    findings.remarks += [f"Bins were read as {IN_WORDS[by]}." for by in readings if by == "index0"]
    used = {name for item in study.items for name in (item.name, item.name.rpartition("/")[0], *item.name.split("/"))}
    if unused := len(catalogue.items.keys() - used - {EVERY_ITEM}):
        findings.remarks.append(f"Left out items of the bins file that nobody answered: {unused}.")
    described = [file | {"bins_by": bins_by[form]} for form, file in files] + others
    return Reading(study, described, findings.left_out, list(dict.fromkeys(findings.remarks)), gone)


def _read_groups(sheet: Sheet) -> dict[str, str]:
    """Give each participant's group. The column of ids may have its usual name here, and another in the responses."""
    sheet.options = ReadOptions(sheet.options.participant_column, group_column=sheet.options.group_column or "group")
    sheet.one_of_several = True
    assign_roles(sheet, {role: RESPONSES[role] for role in ("participant", "group")})
    for role in {"participant", "group"} - sheet.roles.keys():
        raise sheet.lacks(role, fixes=either(f"{role}_column", sheet.free().values()))
    who, group = sheet.column("participant").distinct(tidy_id), sheet.column("group").distinct(tidy)
    groups = dict(zip(who.texts[who.codes], group.texts[group.codes], strict=True))
    twice = who.map(groups.__getitem__, object) != group.texts[group.codes]
    sheet.findings.flag(sheet.table, twice, lambda at: f"participant {shown(who.text(at))} is in two groups")
    return groups


def _read_responses(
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
        sheets.append(sheet := _sheet(table, options, findings, len(tables) > 1))
        sheet.bins_file = catalogue.name
        entries = _entries(sheet, catalogue, stem + f" ({stems[stem]})" * (stems[stem] > 1))
        if entries is None:
            continue
        check_values(total := total + len(entries))
        forms.setdefault(entries.form, []).append(entries)
        files.append((entries.form, _describe(sheet, entries.form.layout)))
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
    wanted = [
        {*RESPONSES[role].partition("|")[0].split(), *map(keyword, options.references(f"{role}_column"))}
        for role in ("item", "value")
    ]
    needed = [found for words in wanted if (found := {name for name in fullest if keyword(name) in words})]
    lacking = (any(names.isdisjoint(table.header) for names in needed) for table in tables)
    return [
        lacks and fullest > set(table.header) and bool(_kinds(table))
        for table, lacks in zip(tables, lacking, strict=True)
    ]


def _kinds(table: Table) -> set[str]:
    columns = (
        column for name, column in zip(table.header, table.columns, strict=True) if keyword(name) in selecting.KINDS
    )
    return {text for column in columns for text in column.compact().texts}


def _check_ids(files: Iterable[Entries]) -> None:
    """Refuse an id that is in two files with the same columns, since each batch may count its people from 0."""
    first: dict[object, Entries] = {}
    for entries in files:
        columns = tuple(keyword(name) for _, name in entries.form.columns)
        for name in filter(None, entries.participant.compact().texts):
            if (other := first.setdefault((columns, name), entries)) is not entries:
                cause = f"participant {shown(name)} is also in {other.file.text(0)}, and may be one person or two"
                raise refusal(cause, entries.file.text(0), fixes=either("ids", ["shared", "per_file"]))


def _sheet(table: Table, options: ReadOptions, findings: Findings, several: bool = False) -> Sheet:
    if not len(table):
        raise refusal("there are no rows below the header", table.name)
    if above := list(table.above_header):
        findings.left_out.append(LeftOut(cause="rows above the header", file=table.name, count=len(above), rows=above))
    return Sheet(table, options, findings, several)


def _describe(sheet: Sheet, layout: str) -> FileRead:
    used = sheet.uses | {at: role for role, found in sheet.roles.items() for at in found}
    ignored = [name for at, name in enumerate(sheet.table.header) if at not in used and name]
    roles = {sheet.table.header[at] or f"#{at + 1}": used[at] for at in sorted(used)}
    return FileRead(name=sheet.table.name, layout=layout, rows=sheet.rows, bins_by=None, used=roles, ignored=ignored)
