"""From uploaded files, or a JSON body, to a checked study."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from crowdprior import limits
from crowdprior.dataset.account import Account, refusal, shown
from crowdprior.dataset.assembling import assemble
from crowdprior.dataset.bins import EVERY_ITEM, Catalogue, check_counts, read_bins
from crowdprior.dataset.checking import Checked, check
from crowdprior.dataset.columns import BINS, Vocabulary, check_named
from crowdprior.dataset.entries import Entries, Form
from crowdprior.dataset.formats import read_table
from crowdprior.dataset.formats.records import tabulate
from crowdprior.dataset.inferring import infer_bins
from crowdprior.dataset.items import BinsOf, check_spellings, tidied, with_items
from crowdprior.dataset.layouts import read_entries
from crowdprior.dataset.layouts.source import Source
from crowdprior.dataset.locating import IN_WORDS
from crowdprior.dataset.options import ReadOptions
from crowdprior.dataset.summary import FileRead, LeftOut, Reading
from crowdprior.dataset.table import Table, check_size
from crowdprior.errors import BadInput, TooLarge


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes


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
    account = Account()
    catalogue, bins_read = _read_bins(bins, options, account) if bins is not None else (None, None)
    forms, files = _read_responses(tables, several, catalogue, options, account)
    bins_of: BinsOf = {}
    parts = [with_items(tidied(Entries.concat(same), account), catalogue, bins_of, account) for same in forms.values()]
    check_counts(len({name for entries in parts for name in entries.item.texts}))
    check_spellings(parts, catalogue, account)
    if catalogue is None:
        bins_of = infer_bins(parts, options, account)
    checked, readings = zip(*(check(entries, bins_of, options, account) for entries in parts), strict=True)
    dataset, gone = assemble(Checked.concat(checked), bins_of, options.blank_slider, account)
    bins_by = dict(zip(forms, readings, strict=True))
    account.remarks += [f"Bins were read as {IN_WORDS[by]}." for by in readings if by == "index0"]
    used = {name for item in dataset.items for name in (item.name, item.name.rpartition("/")[0])}
    if catalogue and (unused := len(catalogue.items.keys() - used - {EVERY_ITEM})):
        account.remarks.append(f"Left out items of the bins file that nobody answered: {unused}.")
    described = [replace(file, bins_by=bins_by[form]) for form, file in files] + ([bins_read] if bins_read else [])
    return Reading(dataset, described, account.left_out, list(dict.fromkeys(account.remarks)), gone)


def _read_bins(table: Table, options: ReadOptions, account: Account) -> tuple[Catalogue, FileRead]:
    _begin(table, account)
    roles = Vocabulary(BINS).roles(table)
    catalogue = read_bins(table, roles, options.decimal, account)
    return catalogue, _describe(table, "bins", {at: role for role, at in roles.items()})


def _read_responses(
    tables: Iterable[Table],
    several: bool,
    catalogue: Catalogue | None,
    options: ReadOptions,
    account: Account,
) -> tuple[dict[Form, list[Entries]], list[tuple[Form, FileRead]]]:
    vocabulary = Vocabulary.for_responses(options)
    forms: dict[Form, list[Entries]] = {}
    files, headers, total = [], {}, 0
    for table in tables:
        _begin(table, account)
        headers[table.name] = table.header
        if not several:
            check_named(vocabulary, headers)
        source = Source(table, vocabulary.roles(table), catalogue, options, account, several)
        entries = read_entries(source)
        check_size("The study", total := total + len(entries))
        forms.setdefault(entries.form, []).append(entries)
        used = {at: role for role, at in source.roles.items()} | source.also_used
        files.append((entries.form, _describe(table, entries.form.layout, used)))
    check_named(vocabulary, headers)
    return forms, files


def _begin(table: Table, account: Account) -> None:
    if not len(table):
        raise refusal("there are no rows below the header", table.name)
    if above := list(table.above_header):
        account.left_out.append(LeftOut("rows above the header", table.name, len(above), above))


def _describe(table: Table, layout: str, used: dict[int, str]) -> FileRead:
    ignored = [name for at, name in enumerate(table.header) if at not in used and name]
    return FileRead(table.name, layout, len(table), None, {table.header[at]: used[at] for at in sorted(used)}, ignored)
