"""From uploaded files, or a JSON body, to a checked study."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from crowdprior import limits
from crowdprior.errors import BadInput, TooLarge
from crowdprior.readers import selecting
from crowdprior.readers.assembling import assemble
from crowdprior.readers.bins import EVERY_ITEM, Catalogue, bins_in_options, check_counts, read_bins
from crowdprior.readers.checking import Checked, check
from crowdprior.readers.columns import BINS, RESPONSES, Vocabulary
from crowdprior.readers.entries import Entries
from crowdprior.readers.findings import Findings, either, refusal, shown
from crowdprior.readers.formats import read_tables
from crowdprior.readers.formats.records import tabulate
from crowdprior.readers.inferring import infer_bins
from crowdprior.readers.items import Items, check_spellings, settle_scales, tidied, with_groups, with_items
from crowdprior.readers.locating import IN_WORDS
from crowdprior.readers.names import tidy, tidy_id
from crowdprior.readers.options import ReadOptions
from crowdprior.readers.responses import describe, open_sheet, read_responses
from crowdprior.readers.sheet import Sheet, assign_roles
from crowdprior.readers.summary import Reading
from crowdprior.readers.table import Table
from crowdprior.readers.values import certainty
from crowdprior.uploads import Upload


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
        sheet = open_sheet(bins_table, ReadOptions(decimal=options.decimal, scale=options.scale), findings)
        catalogue = read_bins(sheet)
        others += [describe(sheet, "bins")] * (bins is not None)
    if people is not None:
        groups = _read_groups(sheet := open_sheet(people, options, findings))
        others.append(describe(sheet, "participants"))
        options = replace(options, group_column=None)
    forms, files = read_responses(tables, catalogue, options, findings)
    parts = [selecting.mark_missing(Entries.concat(same), options, findings) for same in forms.values()]
    parts = [tidied(entries, findings) for entries in parts]
    if people is not None:
        parts = [with_groups(entries, groups, findings) for entries in parts]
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
    for role in ("participant", "group"):
        if role not in sheet.roles:
            raise sheet.lacks(role, fixes=either(f"{role}_column", sheet.free().values()))
    who, group = sheet.column("participant").distinct(tidy_id), sheet.column("group").distinct(tidy)
    groups = dict(zip(who.texts[who.codes], group.texts[group.codes], strict=True))
    twice = who.map(groups.__getitem__, object) != group.texts[group.codes]
    sheet.findings.flag(sheet.table, twice, lambda at: f"participant {shown(who.text(at))} is in two groups")
    return groups
