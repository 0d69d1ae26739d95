"""From uploaded files, or a JSON body, to a checked study."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from crowdprior import limits
from crowdprior.errors import BadInput, TooLarge
from crowdprior.uploads import Upload
from crowdprior_core.readers.assembling import assemble
from crowdprior_core.readers.bins import EVERY_ITEM, Catalogue, check_counts, read_bins
from crowdprior_core.readers.checking import Checked, check
from crowdprior_core.readers.columns import BINS, Vocabulary, check_named
from crowdprior_core.readers.entries import Entries, Form
from crowdprior_core.readers.findings import Findings, refusal, shown
from crowdprior_core.readers.formats import read_table
from crowdprior_core.readers.formats.records import tabulate
from crowdprior_core.readers.inferring import infer_bins
from crowdprior_core.readers.items import BinsOf, check_spellings, designs, tidied, with_items
from crowdprior_core.readers.layouts import read_entries
from crowdprior_core.readers.layouts.sheet import Sheet
from crowdprior_core.readers.locating import IN_WORDS
from crowdprior_core.readers.options import ReadOptions
from crowdprior_core.readers.summary import FileRead, LeftOut, Reading
from crowdprior_core.readers.table import Table, check_size
from crowdprior_core.readers.values import certainty


def read_study(responses: Sequence[Upload], bins: Upload | None, options: ReadOptions) -> Reading:
    _check_uploads(responses, bins)
    vocabulary = Vocabulary.for_responses(options)
    tables = (read_table(file.name, file.content, vocabulary, options) for file in responses)
    any_sheet = replace(options, sheet=None)
    bins_table = read_table(bins.name, bins.content, Vocabulary(BINS), any_sheet) if bins else None
    return _read(tables, len(responses) > 1, bins_table, options)


def read_json_study(responses: Any, bins: Any, options: ReadOptions) -> Reading:
    """Each of the two is a list of row objects or an object of columns."""
    bins_table = None if bins is None or bins == [] else tabulate("bins", bins)
    return _read([tabulate("responses", responses)], False, bins_table, options)


def _check_uploads(responses: Sequence[Upload], bins: Upload | None) -> None:
    if not responses:
        raise BadInput("Send at least one file of responses.")
    if len(responses) > limits.UPLOAD_FILES:
        raise TooLarge(f"A study may have {limits.UPLOAD_FILES:,} files. Join them into fewer.")
    if sum(len(file.content) for file in [*responses, bins] if file) > limits.UPLOAD_BYTES:
        raise TooLarge(f"A study's files may hold {limits.UPLOAD_BYTES // 2**20} MiB together.")
    if len(responses) > 1:
        seen: dict[bytes, int] = {}
        for at, file in enumerate(responses):
            if (first := seen.setdefault(file.content, at)) != at and file.content.strip():
                raise refusal(f"this is a copy of {shown(responses[first].name)}; send it once", file.name)


def _read(tables: Iterable[Table], several: bool, bins: Table | None, options: ReadOptions) -> Reading:
    findings = Findings()
    catalogue, bins_read = _read_bins(bins, options, findings) if bins is not None else (None, None)
    forms, files = _read_responses(tables, several, catalogue, options, findings)
    bins_of: BinsOf = {}
    parts = [
        with_items(tidied(Entries.concat(same), findings), catalogue, bins_of, findings) for same in forms.values()
    ]
    check_counts(len({name for entries in parts for name in entries.item.texts}))
    check_spellings(parts, catalogue, findings)
    if catalogue is None:
        bins_of = infer_bins(parts, options, findings)
    items, top = designs(parts, bins_of, catalogue, options, findings), certainty(parts, options, findings)
    checked, readings = zip(*(check(entries, bins_of, top, options, findings) for entries in parts), strict=True)
    study, gone = assemble(Checked.concat(checked), items, options.blank_slider, findings)
    bins_by = dict(zip(forms, readings, strict=True))
    findings.remarks += [f"Bins were read as {IN_WORDS[by]}." for by in readings if by == "index0"]
    used = {name for item in study.items for name in (item.name, item.name.rpartition("/")[0])}
    if catalogue and (unused := len(catalogue.items.keys() - used - {EVERY_ITEM})):
        findings.remarks.append(f"Left out items of the bins file that nobody answered: {unused}.")
    described = [file | {"bins_by": bins_by[form]} for form, file in files] + ([bins_read] if bins_read else [])
    return Reading(study, described, findings.left_out, list(dict.fromkeys(findings.remarks)), gone)


def _read_bins(table: Table, options: ReadOptions, findings: Findings) -> tuple[Catalogue, FileRead]:
    _begin(table, findings)
    roles = Vocabulary(BINS).roles(table)
    catalogue = read_bins(table, roles, options, findings)
    return catalogue, _describe(table, "bins", {at: role for role, at in roles.items()})


def _read_responses(
    tables: Iterable[Table],
    several: bool,
    catalogue: Catalogue | None,
    options: ReadOptions,
    findings: Findings,
) -> tuple[dict[Form, list[Entries]], list[tuple[Form, FileRead]]]:
    vocabulary = Vocabulary.for_responses(options)
    forms: dict[Form, list[Entries]] = {}
    files, headers, total = [], {}, 0
    for table in tables:
        _begin(table, findings)
        headers[table.name] = table.header
        if not several:
            check_named(vocabulary, headers)
        sheet = Sheet(table, vocabulary.roles(table), catalogue, options, findings, several)
        entries = read_entries(sheet)
        check_size("The study", total := total + len(entries))
        forms.setdefault(entries.form, []).append(entries)
        used = {at: role for role, at in sheet.roles.items()} | sheet.also_used
        files.append((entries.form, _describe(table, entries.form.layout, used)))
    check_named(vocabulary, headers)
    return forms, files


def _begin(table: Table, findings: Findings) -> None:
    if not len(table):
        raise refusal("there are no rows below the header", table.name)
    if above := list(table.above_header):
        findings.left_out.append(LeftOut(cause="rows above the header", file=table.name, count=len(above), rows=above))


def _describe(table: Table, layout: str, used: dict[int, str]) -> FileRead:
    ignored = [name for at, name in enumerate(table.header) if at not in used and name]
    roles = {table.header[at]: used[at] for at in sorted(used)}
    return FileRead(name=table.name, layout=layout, rows=len(table), bins_by=None, used=roles, ignored=ignored)
