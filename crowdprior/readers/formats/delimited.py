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
    """A row that may be the header, as one separator splits it."""

    # How many roles its cells name.
    score: int
    cells: list[str]
    separator: str
    # Its number in the file, from 1, and the index of its first character.
    row: int
    offset: int
    # The fullness of each row above it that is not empty.
    above: dict[int, int]


def find_header(text: str, vocabulary: Vocabulary, rows: str | None = None) -> Header:
    """Find the row that names most of the columns we look for. A tie goes to the fullest row, and then to the first."""
    first_row = row_range(rows)[0] if rows else None
    head = text if first_row else text[:HEAD_CHARACTERS]
    separators = [separator for separator in SEPARATORS if separator in head] or [","]
    candidates: list[Header] = []
    for separator in separators:
        candidates += _candidates(head, separator, vocabulary, first_row)
    if not candidates:
        return Header(score=0, cells=[], separator=",", row=1, offset=0, above={})
    candidates = [header for header in candidates if not _is_an_answer(header, vocabulary)]
    return max(candidates, key=lambda header: (header.score, _fullness(header.cells), -header.row))


def _is_an_answer(row: Header, vocabulary: Vocabulary) -> bool:
    """Tell whether a row with numbers, below one that is as full, only happens to hold a word such as `Other`."""
    if not row.score or max(row.above.values(), default=0) < max(2, _fullness(row.cells)):
        return False
    has_numbers = any(cell[:1].isdecimal() for cell in row.cells)
    is_weak = row.score == 1 or not vocabulary.first_choices().score(row.cells)
    return has_numbers and is_weak and not vocabulary.score(row.cells[:1])


def read(name: str, text: str, vocabulary: Vocabulary, rows: str | None) -> list[Table]:
    """Give the table below the header, or several if the header comes again."""
    _, last_row = row_range(rows)
    header = find_header(text, vocabulary, rows)
    if not header.cells or last_row < header.row:
        within = f"rows {rows}" if rows else f"first {HEADER_WITHIN_ROWS} rows"
        raise refusal(f"no header of column names is within its {within}", name)
    _check_no_rival(name, header)
    if len(text) > limits.CELLS and text.count(header.separator) > limits.CELLS:
        raise TooLarge(f"{name} has more than {limits.CELLS:,} cells. Send only the part of the study that you fit.")
    lines_below = min(_count_lines(text), last_row) - header.row
    columns = _parse(name, text[header.offset :], header, lines_below, width=len(header.cells) + 1)
    row_count = len(columns[0])
    unnamed = Table(
        file=Column.filled(name, row_count),
        row=np.arange(row_count) + header.row,
        name=name,
        header=[""] * len(columns),
        columns=columns,
        semicolons=header.separator == ";",
    )
    first_table, *others = _sections(unnamed.without_empty_rows(), header, vocabulary)
    return [replace(first_table, above_header=list(header.above)), *others]


def _check_no_rival(name: str, header: Header) -> None:
    """Refuse to pass over a well-filled row above a header that names fewer than two of our columns."""
    well_filled = max(2, _fullness(header.cells) / 2)
    rivals = [row for row, fullness in header.above.items() if fullness > well_filled]
    if rivals and header.score < 2:
        fixes = either("rows", [f"{rivals[0]}-", f"{header.row}-"])
        raise refusal(f"row {rivals[0]} or row {header.row} could be the header", name, fixes=fixes)


def _count_lines(text: str) -> int:
    # Looking for a character is much quicker than counting it.
    line_ends = [text.count(end) for end in "\r\n" if end in text]
    return max(line_ends, default=0) + 1


def _fullness(cells: list[str]) -> int:
    """Count a row's filled cells. The first always counts, since R leaves the first name blank."""
    return 1 + sum(map(bool, cells[1:]))


def _candidates(head: str, separator: str, vocabulary: Vocabulary, first_row: int | None) -> Iterator[Header]:
    """Give each row that is not empty among the first rows, or only `first_row` if the caller gave that."""
    lines = io.StringIO(head, newline="")
    offset = 0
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


def _sections(table: Table, header: Header, vocabulary: Vocabulary) -> list[Table]:
    """Split the rows at each header, since exports that were joined may each have their columns in another order."""
    starts = _header_rows(table, header, vocabulary)
    if len(starts) > limits.UPLOAD_FILES:
        raise TooLarge(f"{table.name} joins more than {limits.UPLOAD_FILES:,} tables. Give it one header.")
    _check_no_titles(table, starts)
    sections = []
    for start, end in pairwise([*starts, len(table)]):
        names = _cells_in(table, start)
        width = len(header.cells)
        if start > 0:
            width = 1 + max(position for position, name in enumerate(names) if name)
        section = table.take(slice(start + 1, end))
        fits = np.all([column.blank for column in section.columns[width:]], axis=0)
        if not fits.all():
            raise refusal(_TOO_LONG, table.name, int(section.row[~fits][0]))
        columns = [column.compact() for column in section.columns[:width]]
        sections.append(replace(section, header=names[:width], columns=columns))
    return sections


def _cells_in(table: Table, row: int) -> list[str]:
    return [tidy(column.text(row)) for column in table.columns]


def _header_rows(table: Table, header: Header, vocabulary: Vocabulary) -> list[int]:
    """Give the first row, and the later ones that repeat its names for as many roles."""
    names = {tidy(name).casefold() for name in header.cells if re.search(r"[^\W\d]", name)}

    def is_name(text: str) -> bool:
        return text.casefold() in names

    # The first columns narrow the search cheaply.
    likely = np.flatnonzero(np.any([column.map(is_name) for column in table.columns[:4]], axis=0))
    name_counts = np.sum([column[likely].map(is_name) for column in table.columns], axis=0)
    repeats = []
    for row in likely[(name_counts > 1) & (likely > 0)].tolist():
        names_in_row = [cell for cell in _cells_in(table, row) if is_name(cell)]
        if vocabulary.score(names_in_row) >= header.score:
            repeats.append(row)
    # A row straight below a header is none: there Qualtrics has its captions, many of which are the names again.
    later_headers = [row for before, row in pairwise([0, *repeats]) if row > before + 1]
    return [0, *later_headers]


def _check_no_titles(table: Table, starts: list[int]) -> None:
    """Refuse a later table that has a title, a row of one cell, above it. It may be about something else."""
    titles = []
    last_rows = []
    for start in starts[1:]:
        above = start - 1
        if sum(map(bool, _cells_in(table, above))) == 1:
            titles.append(above)
            last_rows.append(above - 1)
        else:
            last_rows.append(above)
    if not titles:
        return
    last_rows.append(len(table) - 1)
    ranges = [f"{table.row[start]}-{table.row[last]}" for start, last in zip(starts, last_rows, strict=True)]
    cause = "another table starts here, under a title; send one at a time"
    raise refusal(cause, table.name, int(table.row[titles[0]]), either("rows", ranges))


def _parse(name: str, text: str, header: Header, lines: int, width: int) -> list[Column]:
    """Give the header and the rows below it, with at least one spare column, which shows the rows that are too long."""
    check_size(name, lines - 1, width - 1)
    try:
        return _read_columns(text.encode(), header.separator, lines, width)
    except (pd.errors.ParserError, pd.errors.EmptyDataError) as error:
        long_row = re.search(r"fields in line \d+, saw (\d+)", str(error))
        if long_row:
            wider = max(int(long_row[1]) + 1, width * 3 // 2)
            return _parse(name, text, header, lines, wider)
        unclosed = re.search(r"EOF inside string starting at row (\d+)", str(error))
        if unclosed:
            raise refusal("a quotation mark is never closed", name, header.row + int(unclosed[1])) from error
        raise refusal(f"this cannot be read as a table ({str(error).strip()})", name) from error


def _read_columns(content: bytes, separator: str, lines: int, width: int) -> list[Column]:
    def read_csv(dtype: Any, rows: int) -> list[pd.Series]:
        frame = pd.read_csv(
            io.BytesIO(content),
            sep=separator,
            names=range(width),
            dtype=dtype,
            nrows=rows,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
        return [cells for _, cells in frame.items()]

    if lines <= SAMPLE_ROWS:
        return [Column.of(cells.to_numpy()) for cells in read_csv(object, lines + 1)]
    # Categories are quickest where texts repeat, and very slow where they don't.
    dtypes = {}
    for position, sample in enumerate(read_csv(object, SAMPLE_ROWS)):
        all_differ = sample.nunique() > 0.95 * SAMPLE_ROWS
        dtypes[position] = object if all_differ else "category"
    return [_column(cells) for cells in read_csv(dtypes, lines + 1)]


def _column(cells: pd.Series) -> Column:
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return Column(cells.cat.codes.to_numpy(), cells.cat.categories.to_numpy(object))
    return Column(np.arange(len(cells), dtype=np.int32), cells.to_numpy())
