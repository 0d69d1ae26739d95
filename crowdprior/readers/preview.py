"""A file's header and first rows, for someone who has yet to say which column is what."""

import csv
import io
from itertools import islice
from typing import TypedDict

from crowdprior.errors import BadInput
from crowdprior.readers.columns import reference_to
from crowdprior.readers.formats import File, delimited
from crowdprior.readers.options import ReadOptions
from crowdprior.readers.sources import vocabulary
from crowdprior.uploads import Upload


class Preview(TypedDict):
    """`rows` has each row's cells under its number. A column with no name of its own is named by position, as #3."""

    name: str
    header: list[str]
    rows: dict[int, list[str]]


def preview(file: Upload, options: ReadOptions, rows: int = 8) -> Preview:
    """Show a file even if it is no study, or a damaged table. What is neither text nor a workbook is refused."""
    try:
        header, cells = _from_table(file, options, rows)
    except BadInput:
        header, cells = _from_lines(file, options, rows)
    names = [reference_to(header, position) for position in range(len(header))]
    return Preview(name=file.name, header=names, rows=cells)


def _from_table(file: Upload, options: ReadOptions, rows: int) -> tuple[list[str], dict[int, list[str]]]:
    table = File(*file).tables(vocabulary(options), options)[0].take(slice(rows))
    cells = {}
    for row, number_in_file in enumerate(table.row.tolist()):
        cells[number_in_file] = [column.text(row) for column in table.columns]
    return table.header, cells


def _from_lines(file: Upload, options: ReadOptions, rows: int) -> tuple[list[str], dict[int, list[str]]]:
    text = File(*file).text(vocabulary(options), options)[: csv.field_size_limit()]
    header = delimited.find_header(text, vocabulary(options), options.rows)
    lines = csv.reader(io.StringIO(text[header.offset :], newline=""), delimiter=header.separator)
    below_header = islice(lines, 1, rows + 1)
    return header.cells, dict(enumerate(below_header, start=header.row + 1))
