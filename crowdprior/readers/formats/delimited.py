"""CSV and TSV, with any usual separator and anything above the header."""

import contextlib
import csv
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from crowdprior import limits
from crowdprior.errors import TooLarge
from crowdprior.readers.columns import Vocabulary
from crowdprior.readers.findings import either, refusal
from crowdprior.readers.names import tidy
from crowdprior.readers.table import Column, Table, check_size, row_range

SEPARATORS = ",;\t|"
HEADER_WITHIN_ROWS = 50
HEAD_CHARACTERS = 2**20
SAMPLE_ROWS = 2_000
_TOO_LONG = "the row has more cells than the header; put quotes around a cell that holds the separator, such as 12,5"


class Header(NamedTuple):
    score: int
    cells: list[str]
    separator: str
    row: int
    offset: int
    # The fullness of each row above it that is not empty.
    above: dict[int, int]


def find_header(text: str, vocabulary: Vocabulary, rows: str | None = None) -> Header:
    """Find the first of the rows that name most of the columns we look for, and of those the fullest."""
    first_row = row_range(rows)[0] if rows else None
    head = text if first_row else text[:HEAD_CHARACTERS]
    separators = [separator for separator in SEPARATORS if separator in head] or [","]
    candidates = (header for separator in separators for header in _candidates(head, separator, vocabulary, first_row))
    nothing = Header(0, [], ",", 1, 0, {})
    return max(candidates, key=lambda h: (h.score, _fullness(h.cells), -h.row), default=nothing)


def read(name: str, text: str, vocabulary: Vocabulary, rows: str | None) -> list[Table]:
    last = row_range(rows)[1]
    header = find_header(text, vocabulary, rows)
    if not header.cells or last < header.row:
        within = f"rows {rows}" if rows else f"first {HEADER_WITHIN_ROWS} rows"
        raise refusal(f"no header of column names is within its {within}", name)
    rivals = [row for row, full in header.above.items() if full > max(2, _fullness(header.cells) / 2)]
    if rivals and header.score < 2:
        fixes = either("rows", [f"{rivals[0]}-", f"{header.row}-"])
        raise refusal(f"row {rivals[0]} or row {header.row} could be the header", name, fixes=fixes)
    if len(text) > limits.CELLS and text.count(header.separator) > limits.CELLS:
        raise TooLarge(f"{name} has more than {limits.CELLS:,} cells. Send only the part of the study that you fit.")
    lines = min(max((text.count(end) for end in "\r\n" if end in text), default=0) + 1, last) - header.row
    columns = _parse(name, text[header.offset :], header, lines, len(header.cells) + 1)
    numbers, names = np.arange(len(columns[0])) + header.row, [""] * len(columns)
    table = Table(Column.filled(name, len(numbers)), numbers, name, names, columns, header.separator == ";")
    first_table, *others = _sections(table.without_empty_rows(), header, vocabulary)
    return [replace(first_table, above_header=list(header.above)), *others]


def _fullness(cells: list[str]) -> int:
    # R leaves the first name blank.
    return 1 + sum(map(bool, cells[1:]))


def _candidates(head: str, separator: str, vocabulary: Vocabulary, first_row: int | None) -> Iterator[Header]:
    lines, offset = io.StringIO(head, newline=""), 0
    above: dict[int, int] = {}
    # Only a huge cell stops this reader, and the header is not below one.
    with contextlib.suppress(csv.Error):
        for row, cells in enumerate(csv.reader(lines, delimiter=separator, skipinitialspace=True), 1):
            if row > (first_row or HEADER_WITHIN_ROWS) or lines.tell() == HEAD_CHARACTERS:
                return
            if row >= (first_row or 1) and any(cell.strip() for cell in cells):
                yield Header(vocabulary.score(cells), cells, separator, row, offset, dict(above))
                above[row] = _fullness(cells)
                # What Qualtrics writes below its header is no rival to it.
                if "ResponseId" in cells:
                    return
            offset = lines.tell()


def _sections(table: Table, header: Header, vocabulary: Vocabulary) -> Iterator[Table]:
    """Split the rows at each header, since exports that were joined may each have their columns in another order."""

    def cells(row: int) -> list[str]:
        return [tidy(column.text(row)) for column in table.columns]

    def known(text: str) -> bool:
        return text.casefold() in names

    names = {tidy(name).casefold() for name in header.cells if re.search(r"[^\W\d]", name)}
    likely = np.flatnonzero(np.any([column.map(known) for column in table.columns[:4]], axis=0))
    counts = np.sum([column[likely].map(known) for column in table.columns], axis=0)
    rows = likely[(counts > 1) & (likely > 0)].tolist()
    again = [row for row in rows if vocabulary.score(list(filter(known, cells(row)))) >= header.score]
    # Under its names Qualtrics has their captions, many of which are the same.
    starts = [0, *(row for before, row in pairwise([0, *again]) if row > before + 1)]
    if len(starts) > limits.UPLOAD_FILES:
        raise TooLarge(f"{table.name} joins more than {limits.UPLOAD_FILES:,} tables. Give it one header.")
    if titled := [row for row in starts[1:] if sum(map(bool, cells(row - 1))) == 1]:
        ends = [table.row[row - 1 - (row in titled)] for row in starts[1:]] + [table.row[-1]]
        fixes = either("rows", (f"{table.row[start]}-{end}" for start, end in zip(starts, ends, strict=True)))
        cause = "another table starts here, under a title; send one at a time"
        raise refusal(cause, table.name, int(table.row[titled[0] - 1]), fixes)
    for start, end in pairwise([*starts, len(table)]):
        own, part = cells(start), table.take(slice(start + 1, end))
        width = max(at + 1 for at, name in enumerate(own) if name) if start else len(header.cells)
        if not (fits := np.all([column.blank for column in part.columns[width:]], axis=0)).all():
            raise refusal(_TOO_LONG, table.name, int(part.row[~fits][0]))
        yield replace(part, header=own[:width], columns=[column.compact() for column in part.columns[:width]])


def _parse(name: str, text: str, header: Header, lines: int, width: int) -> list[Column]:
    """Give the header and the rows below it, with at least one spare column, which shows the rows that are too long."""
    check_size(name, lines - 1, width - 1)
    content = text.encode()

    def frame(dtype: Any, rows: int = lines + 1) -> list[pd.Series]:
        spelling: dict[str, Any] = {"sep": header.separator, "skip_blank_lines": False, "skipinitialspace": True}
        table = pd.read_csv(
            io.BytesIO(content), names=range(width), dtype=dtype, nrows=rows, na_filter=False, **spelling
        )
        return [column for _, column in table.items()]

    try:
        if lines <= SAMPLE_ROWS:
            return [Column.of(cells.to_numpy()) for cells in frame(object)]
        # Categories are quickest where texts repeat, and very slow where they don't.
        varied = [cells.nunique() > 0.95 * SAMPLE_ROWS for cells in frame(object, SAMPLE_ROWS)]
        return [_column(cells) for cells in frame({at: object if v else "category" for at, v in enumerate(varied)})]
    except (pd.errors.ParserError, pd.errors.EmptyDataError) as error:
        if long := re.search(r"fields in line \d+, saw (\d+)", str(error)):
            return _parse(name, text, header, lines, max(int(long[1]) + 1, width * 3 // 2))
        if unclosed := re.search(r"EOF inside string starting at row (\d+)", str(error)):
            raise refusal("a quotation mark is never closed", name, header.row + int(unclosed[1])) from error
        raise refusal(f"this cannot be read as a table ({str(error).strip()})", name) from error


def _column(cells: pd.Series) -> Column:
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return Column(cells.cat.codes.to_numpy(), cells.cat.categories.to_numpy(object))
    return Column(np.arange(len(cells), dtype=np.int32), cells.to_numpy())
