"""A file's header and first rows, for someone who has yet to say which column is what."""

import csv
import io
from itertools import islice
from typing import TypedDict

from crowdprior.errors import BadInput
from crowdprior.readers.formats import delimited, read_tables, text_of
from crowdprior.readers.options import ReadOptions
from crowdprior.readers.reading import vocabulary
from crowdprior.uploads import Upload


class Preview(TypedDict):
    """`rows` has each row's cells under its number. A column with no name of its own is named by position, as #3."""

    name: str
    header: list[str]
    rows: dict[int, list[str]]


def preview(file: Upload, options: ReadOptions, rows: int = 8) -> Preview:
    """Show a file even if it is no study, or a damaged table. What is neither text nor a workbook is refused."""
    try:
        table = read_tables(file, vocabulary(options), options)[0].take(slice(rows))
        header = table.header
        cells = {int(row): [column.text(at) for column in table.columns] for at, row in enumerate(table.row)}
    except BadInput:
        text = text_of(file, vocabulary(options), options)[: csv.field_size_limit()]
        found = delimited.find_header(text, vocabulary(options), options.rows)
        lines = csv.reader(io.StringIO(text[found.offset :], newline=""), delimiter=found.separator)
        header, cells = found.cells, dict(enumerate(islice(lines, 1, rows + 1), found.row + 1))
    names = [name if name and header.count(name) == 1 else f"#{at}" for at, name in enumerate(header, 1)]
    return Preview(name=file.name, header=names, rows=cells)
