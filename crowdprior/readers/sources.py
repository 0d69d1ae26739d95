"""A study's uploads as tables: its responses, its bins and its participants."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from crowdprior import limits
from crowdprior.errors import BadInput, TooLarge
from crowdprior.readers.columns import BINS, RESPONSES, Vocabulary
from crowdprior.readers.findings import refusal, shown
from crowdprior.readers.formats import File, workbook
from crowdprior.readers.formats.records import tabulate
from crowdprior.readers.options import ReadOptions
from crowdprior.readers.plugin_trials import plugin_rows
from crowdprior.readers.table import Table
from crowdprior.uploads import Upload

# The options that change how a file becomes a table.
TABLE_OPTIONS = ("rows", "sheet", "encoding")


@dataclass(frozen=True)
class Tables:
    responses: list[Table]
    bins: Table | None
    people: Table | None
    # The sheets of workbooks that are none of these, each with its count of rows.
    unread_sheets: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Files:
    responses: list[File]
    bins: File | None
    people: File | None

    @classmethod
    def of(cls, responses: Sequence[Upload], bins: Upload | None, people: Upload | None) -> Files:
        _check_uploads(responses, [bins, people])
        return cls(
            [File(*file) for file in responses], File(*bins) if bins else None, File(*people) if people else None
        )

    def tables(self, options: ReadOptions) -> Tables:
        known_names = vocabulary(options)
        responses = []
        unmarked = []
        for file in self.responses:
            in_file = file.tables(known_names, options)
            responses += in_file
            # Our experiment's file may well come twice, from its host and by mail. It is counted once, later.
            if not any(plugin_rows(table).any() for table in in_file):
                unmarked.append(file)
        _check_no_copies(unmarked)
        # The options sheet and rows are about the responses alone.
        whole_file = replace(options, sheet=None, rows=None)
        bins_file = self.bins or self._workbook_with_bins(options)
        bins = bins_file.tables(Vocabulary(BINS), whole_file) if bins_file else []
        people = self.people.tables(known_names, whole_file) if self.people else []

        read = {table.name for table in responses + bins + people}
        unread: dict[str, int] = {}
        for file in self.responses:
            if len(file.sheets) > 1:
                row_counts = {file.sheet_name(title): text.count("\n") for title, text in file.sheets.items()}
                unread |= {name: count for name, count in row_counts.items() if name not in read}
        return Tables(responses, _only_table(bins), _only_table(people), unread)

    def _workbook_with_bins(self, options: ReadOptions) -> File | None:
        """Give the workbook whose sheet called bins is to be used, unless the options give the bins."""
        if options.bin_points or options.bin_edges or options.bin_labels:
            return None
        by_content = {}
        for file in self.responses:
            title = workbook.bins_sheet(file.sheets)
            if title and title != options.sheet:
                by_content[file.sheets[title]] = file
        if len(by_content) > 1:
            first, second, *_ = by_content.values()
            raise refusal(f"its sheet of bins differs from that in {first.name}; send one bins file", second.name)
        return next(iter(by_content.values()), None)


def json_tables(responses: Any, bins: Any, people: Any, options: ReadOptions) -> Tables:
    """Make tables of JSON values that are each a list of row objects or an object of columns."""
    table = tabulate("responses", responses).within(options.rows)
    return Tables([table], _json_table("bins", bins), _json_table("participants", people))


def vocabulary(options: ReadOptions) -> Vocabulary:
    """Give the column names by which the header of a file of responses is recognised."""
    return Vocabulary(RESPONSES, {role: options.references(f"{role}_column") for role in RESPONSES})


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


def _check_no_copies(responses: Sequence[File]) -> None:
    name_of: dict[bytes, str] = {}
    for file in responses:
        if file.content in name_of and file.content.strip():
            raise refusal(f"this is a copy of {shown(name_of[file.content])}; send it once", file.name)
        name_of[file.content] = file.name
