"""From uploaded files, or a JSON body, to a checked study."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from crowdprior import limits
from crowdprior.errors import BadInput, TooLarge
from crowdprior.readers.assembling import assemble
from crowdprior.readers.bin_options import bins_in_options
from crowdprior.readers.bins import EVERY_ITEM, Catalogue, check_counts, read_bins
from crowdprior.readers.checking import Checked, check
from crowdprior.readers.columns import BINS, RESPONSES, Vocabulary
from crowdprior.readers.entries import Entries
from crowdprior.readers.findings import Findings, refusal, shown
from crowdprior.readers.formats import read_tables
from crowdprior.readers.formats.records import tabulate
from crowdprior.readers.inferring import infer_bins
from crowdprior.readers.items import check_spellings, settle_scales, tidied, with_items
from crowdprior.readers.locating import IN_WORDS
from crowdprior.readers.missing import mark_missing
from crowdprior.readers.options import ReadOptions
from crowdprior.readers.participants import read_groups, with_groups
from crowdprior.readers.responses import by_form, read_responses
from crowdprior.readers.roles import assign_roles
from crowdprior.readers.sheet import describe, open_sheet
from crowdprior.readers.summary import FileRead, Inference, Reading
from crowdprior.readers.table import Table
from crowdprior.readers.values import certainty
from crowdprior.uploads import Upload


def read_study(
    responses: Sequence[Upload], bins: Upload | None, options: ReadOptions, participants: Upload | None = None
) -> Reading:
    """Read a study from its files, or refuse it with the cause and the place."""
    _check_uploads(responses, [bins, participants])
    known_names = vocabulary(options)
    tables = []
    for file in responses:
        tables += read_tables(file, known_names, options)
    # The options sheet and rows are about the responses alone.
    whole_file = replace(options, sheet=None, rows=None)
    bins_tables = read_tables(bins, Vocabulary(BINS), whole_file) if bins else []
    people_tables = read_tables(participants, known_names, whole_file) if participants else []
    return _read(tables, _only_table(bins_tables), _only_table(people_tables), options)


def read_json_study(responses: Any, bins: Any, options: ReadOptions, participants: Any = None) -> Reading:
    """Read tables that are each a list of row objects or an object of columns."""
    table = tabulate("responses", responses).within(options.rows)
    return _read([table], _json_table("bins", bins), _json_table("participants", participants), options)


def vocabulary(options: ReadOptions) -> Vocabulary:
    """Give the column names by which the header of a file of responses is recognised."""
    return Vocabulary(RESPONSES, {role: options.references(f"{role}_column") for role in RESPONSES})


def _read(tables: list[Table], bins: Table | None, people: Table | None, options: ReadOptions) -> Reading:
    findings = Findings()
    catalogue, other_files = _read_catalogue(bins, options, findings)
    group_of = None
    if people is not None:
        group_of, people_file = read_groups(people, options, findings)
        other_files.append(people_file)
        options = replace(options, group_column=None)
    tables_read = read_responses(tables, catalogue, options, findings)

    # Files of one form are read as one part from here on.
    parts = [Entries.concat(same_form) for same_form in by_form(tables_read)]
    forms = [entries.form for entries in parts]
    parts = [mark_missing(entries, options, findings) for entries in parts]
    parts = [tidied(entries, findings) for entries in parts]
    if group_of is not None:
        parts = [with_groups(entries, group_of, findings) for entries in parts]

    parts, items = with_items(parts, catalogue, findings)
    check_counts(items=len(items))
    check_spellings(parts, catalogue, findings)
    inferred: dict[str, Inference] = {}
    if not catalogue.items:
        items, inferred = infer_bins(parts, items, options, findings)

    certain = certainty(parts, options, findings)
    checked = []
    bins_by = {}
    for form, entries in zip(forms, parts, strict=True):
        rows, bins_by[form] = check(entries, items, certain, options, findings)
        checked.append(rows)
    items = settle_scales(parts, items, options, findings)
    study, gone = assemble(Checked.concat(checked), items, options, findings)

    # Bins that the answers name keep their numbers as labels, so nothing need be said of them.
    if "index0" in bins_by.values() and (catalogue.items or options.bins_by):
        findings.remark(f"Bins were read as {IN_WORDS['index0']}.")
    files = []
    for sheet, entries in tables_read:
        file = describe(sheet, entries.form.layout)
        file["bins_by"] = bins_by[entries.form]
        files.append(file)
    note_sources = findings.note_sources(name for name in catalogue.items if name != EVERY_ITEM)
    return Reading(study, files + other_files, findings.left_out, note_sources, gone, inferred)


def _read_catalogue(bins: Table | None, options: ReadOptions, findings: Findings) -> tuple[Catalogue, list[FileRead]]:
    """Give the bins from their file or from the options, and how the file was read if there is one."""
    table = bins_in_options(options, bins)
    if table is None:
        return Catalogue(), []
    sheet = open_sheet(table, ReadOptions(decimal=options.decimal, scale=options.scale), findings)
    sheet = assign_roles(sheet, BINS, nameable=False)
    files = [] if bins is None else [describe(sheet, "bins")]
    return read_bins(sheet), files


def _only_table(tables: list[Table]) -> Table | None:
    if len(tables) > 1:
        second = tables[1]
        raise refusal("this has a second header; give the file one", second.name, int(second.row[0]) - 1)
    return tables[0] if tables else None


def _json_table(name: str, rows: Any) -> Table | None:
    if rows is None or rows == []:
        return None
    return tabulate(name, rows)


def _check_uploads(responses: Sequence[Upload], others: list[Upload | None]) -> None:
    if not responses:
        raise BadInput("Send at least one file of responses.")
    if len(responses) > limits.UPLOAD_FILES:
        raise TooLarge(f"A study may have {limits.UPLOAD_FILES:,} files. Join them into fewer.")
    if sum(len(file.content) for file in [*responses, *others] if file) > limits.UPLOAD_BYTES:
        raise TooLarge(f"A study's files may hold {limits.UPLOAD_BYTES // 2**20} MiB together.")
    if len(responses) > 1:
        _check_no_copies(responses)


def _check_no_copies(responses: Sequence[Upload]) -> None:
    name_of: dict[bytes, str] = {}
    for file in responses:
        if file.content in name_of and file.content.strip():
            raise refusal(f"this is a copy of {shown(name_of[file.content])}; send it once", file.name)
        name_of[file.content] = file.name
