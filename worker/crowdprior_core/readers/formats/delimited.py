"""CSV and TSV, with any usual separator and anything above the header."""

import contextlib
import csv
import io
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from crowdprior import limits
from crowdprior.errors import BadInput, TooLarge
from crowdprior_core.readers.columns import Vocabulary
from crowdprior_core.readers.findings import refusal
from crowdprior_core.readers.names import tidy
from crowdprior_core.readers.table import Column, Table, check_size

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
    filled_above: list[int]


def find_header(text: str, vocabulary: Vocabulary) -> Header:
    """The first of the rows that name most of the columns we look for, and of those the fullest."""
    head = text[:HEAD_CHARACTERS]
    separators = [separator for separator in SEPARATORS if separator in head] or [","]
    candidates = (header for separator in separators for header in _candidates(head, separator, vocabulary))
    nothing = Header(0, [], ",", 1, 0, [])
    return max(candidates, key=lambda h: (h.score, sum(map(bool, h.cells)), -h.row), default=nothing)


def read(name: str, text: str, vocabulary: Vocabulary) -> Table:
    header = find_header(text, vocabulary)
    if not header.cells:
        raise refusal(f"no header of column names is within its first {HEADER_WITHIN_ROWS} rows", name)
    if len(text) > limits.CELLS and text.count(header.separator) > limits.CELLS:
        raise TooLarge(f"{name} has more than {limits.CELLS:,} cells. Send only the part of the study that you fit.")
    lines = max((text.count(end) for end in "\r\n" if end in text), default=0)
    check_size(name, lines - header.row, len(header.cells))
    try:
        *columns, spare = (column[1:] for column in _parse(text[header.offset :].encode(), header, lines))
    except (pd.errors.ParserError, pd.errors.EmptyDataError) as error:
        raise _parser_fault(name, str(error), header) from error
    rows = np.arange(len(spare)) + header.row + 1
    if not (fits := spare.blank).all():
        raise refusal(_TOO_LONG, name, int(rows[~fits][0]))
    names, semicolons = [tidy(cell) for cell in header.cells], header.separator == ";"
    table = Table(Column.filled(name, len(rows)), rows, name, names, columns, semicolons, header.filled_above)
    return table.without_empty_rows()


def _candidates(head: str, separator: str, vocabulary: Vocabulary) -> Iterator[Header]:
    lines, offset = io.StringIO(head, newline=""), 0
    filled: list[int] = []
    # Only a huge cell stops this reader, and the header is not below one.
    with contextlib.suppress(csv.Error):
        for row, cells in enumerate(csv.reader(lines, delimiter=separator, skipinitialspace=True), 1):
            if row > HEADER_WITHIN_ROWS or lines.tell() == HEAD_CHARACTERS:
                return
            if any(cell.strip() for cell in cells):
                yield Header(vocabulary.score(cells), cells, separator, row, offset, list(filled))
                filled.append(row)
            offset = lines.tell()


def _parse(content: bytes, header: Header, lines: int) -> list[Column]:
    """The header's columns and a spare one, which shows the rows that are too long."""

    def frame(dtype: Any, rows: int | None = None) -> list[pd.Series]:
        table = pd.read_csv(
            io.BytesIO(content),
            sep=header.separator,
            names=range(len(header.cells) + 1),
            dtype=dtype,
            nrows=rows,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
        return [column for _, column in table.items()]

    if lines <= SAMPLE_ROWS:
        return [Column.of(cells.to_numpy()) for cells in frame(object)]
    # Categories are quickest where texts repeat, and very slow where they don't.
    varied = [cells.nunique() > 0.95 * SAMPLE_ROWS for cells in frame(object, SAMPLE_ROWS)]
    return [_column(cells) for cells in frame({at: object if v else "category" for at, v in enumerate(varied)})]


def _column(cells: pd.Series) -> Column:
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return Column(cells.cat.codes.to_numpy(), cells.cat.categories.to_numpy(object))
    return Column(np.arange(len(cells), dtype=np.int32), cells.to_numpy())


def _parser_fault(name: str, message: str, header: Header) -> BadInput:
    if long := re.search(r"fields in line (\d+)", message):
        return refusal(_TOO_LONG, name, header.row + int(long[1]) - 1)
    if unclosed := re.search(r"EOF inside string starting at row (\d+)", message):
        return refusal("a quotation mark is never closed", name, header.row + int(unclosed[1]))
    return refusal(f"this cannot be read as a table ({message.strip()})", name)
