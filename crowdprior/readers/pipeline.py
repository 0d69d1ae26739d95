"""The steps from a study's tables to the study."""

from dataclasses import replace

from crowdprior.readers import plugin_trials, requiring
from crowdprior.readers.assembling import assemble
from crowdprior.readers.bin_options import bins_in_options, open_bins
from crowdprior.readers.bins import EVERY_ITEM, Catalogue, check_counts, read_bins
from crowdprior.readers.checking import Checked, check
from crowdprior.readers.columns import find
from crowdprior.readers.entries import Entries
from crowdprior.readers.findings import Findings
from crowdprior.readers.inferring import infer_bins
from crowdprior.readers.items import check_spellings, settle_scales, tidied, with_items
from crowdprior.readers.locating import IN_WORDS
from crowdprior.readers.missing import mark_missing
from crowdprior.readers.options import ReadOptions
from crowdprior.readers.participants import People, read_people, with_groups
from crowdprior.readers.response_times import median_times, with_times_marked
from crowdprior.readers.responses import by_form, read_responses
from crowdprior.readers.sheet import describe
from crowdprior.readers.sources import Tables
from crowdprior.readers.spellings import with_one_spelling
from crowdprior.readers.summary import FileRead, Inference, Reading
from crowdprior.readers.table import Table
from crowdprior.readers.unused import check_unused
from crowdprior.readers.values import certainty


def read_tables(tables: Tables, options: ReadOptions, findings: Findings) -> Reading:
    """Read a study, or refuse it with fixes that have yet to be tried."""
    findings.passed("tables")
    findings.leave_out_sheets(tables.unread_sheets)
    options = plugin_trials.for_plugin_files(tables.responses, options)
    catalogue, other_files = _read_catalogue(tables.bins, options, findings)
    tables_read, sheets = read_responses(tables.responses, catalogue, options, findings, _has_groups(tables, options))
    findings.passed("columns")
    listed_items = [name for name in catalogue.items if name != EVERY_ITEM]
    recorded_bins = (
        None if catalogue.items else plugin_trials.bins_in_trials([read.sheet for read in tables_read], findings)
    )
    if recorded_bins is not None:
        catalogue = read_bins(open_bins(recorded_bins, replace(options, decimal="point"), findings))
    verdicts = [verdict for sheet in sheets for verdict in sheet.verdicts]
    people = None
    if tables.people is not None and tables_read:
        for_people = options if _has_groups(tables, options) else replace(options, group_column=None)
        people = read_people(tables.people, sheets, for_people, findings)
        verdicts += people.verdicts
        other_files.append(people.file)

    # Files of one form are read as one part from here on.
    parts = [Entries.concat(same_form) for same_form in by_form(tables_read)]
    forms = [entries.form for entries in parts]
    screening = requiring.screen(verdicts, parts, options, findings)
    if not parts:
        raise findings.no_answers()
    parts = [_answers(entries, screening.failed, people, options, findings) for entries in parts]
    parts = with_one_spelling(parts)

    parts, items = with_items(parts, catalogue, findings)
    check_counts(items=len(items))
    check_spellings(parts, catalogue, findings)
    findings.passed("items")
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
    findings.passed("values")
    all_rows = Checked.concat(checked)
    study, gone = assemble(all_rows, items, options, findings)
    check_unused([sheet for sheet, _ in tables_read], all_rows, items, findings)

    # Bins that the answers name keep their numbers as labels, so nothing need be said of them.
    if "index0" in bins_by.values() and (catalogue.items or options.bins_by):
        findings.remark(f"Bins were read as {IN_WORDS['index0']}.")
    files = []
    for sheet, entries in tables_read:
        file = describe(with_times_marked(sheet), entries.form.layout)
        file["bins_by"] = bins_by[entries.form]
        files.append(file)
    return Reading(
        study,
        files=files + other_files,
        left_out=findings.left_out,
        note_sources=findings.note_sources(listed_items),
        gone=gone,
        inferred_bins=inferred,
        required=screening.rules,
        unchecked=screening.unchecked,
        response_times=median_times([sheet for sheet, _ in tables_read], study),
    )


def _has_groups(tables: Tables, options: ReadOptions) -> bool:
    """Tell whether the groups are to come from the participants file. One that only serves `require` has none."""
    if tables.people is None:
        return False
    return not options.require or bool(find(tables.people.header, options.group_column or "group"))


def _answers(
    entries: Entries, failed: set[str], people: People | None, options: ReadOptions, findings: Findings
) -> Entries:
    """Keep the entries that are answers, by participants who meet `require`, and give them their groups."""
    if failed:
        entries = entries.where(~entries.participant.isin(failed))
    entries = mark_missing(entries, options, findings)
    entries = tidied(entries, findings)
    if people is None or people.group_of is None:
        return entries
    return with_groups(entries, people.group_of, findings)


def _read_catalogue(bins: Table | None, options: ReadOptions, findings: Findings) -> tuple[Catalogue, list[FileRead]]:
    """Give the bins from their file or from the options, and how the file was read if there is one."""
    table = bins_in_options(options, bins)
    if table is None:
        return Catalogue(), []
    sheet = open_bins(table, options, findings)
    files = [] if bins is None else [describe(sheet, "bins")]
    return read_bins(sheet), files
