"""Results of PCIbex, which names its columns in comments, again wherever they change."""

import re

import numpy as np

from crowdprior.readers.findings import refusal
from crowdprior.readers.names import tidy
from crowdprior.readers.table import Column, Table, check_size

_SIGNATURE = "\n# Columns below this comment are as follows:"
_COLUMN = re.compile(r"# ([0-9]{1,4})\. (.*?)\.?")
_LAST = "Comments"


def is_ibex(text: str) -> bool:
    return _SIGNATURE in "\n" + text[:5_000]


def read(name: str, text: str) -> Table:
    """Give one table, with a column for each name that the comments give."""
    lines = text.split("\n")
    check_size(name, len(lines))
    # A spreadsheet may have saved it again, with another separator and with empty cells at the end of each row.
    separator = max(",;\t", key=text.count)
    lines = [line.strip().rstrip(separator) for line in lines]
    names: tuple[str, ...] = ()
    header: dict[str, None] = {}
    rows = {}
    for number, line in enumerate(lines, 1):
        column = _COLUMN.fullmatch(line)
        if column:
            # A comment renames the columns from its own onwards.
            names = (*names[: int(column[1]) - 1], tidy(column[2]))
            header[names[-1]] = None
        elif names and line and not line.startswith(("#", '"#')):
            cells = line.split(separator)
            if len(cells) > len(names):
                raise refusal("the row has more cells than the comments above it name", name, number)
            rows[number] = dict(zip(names, cells, strict=False))
    check_size(name, len(rows), len(header))
    in_order = sorted(header, key=lambda column: column == _LAST)
    # A comma inside a cell is written %2C.
    columns = [Column.of(row.get(column, "").replace("%2C", ",") for row in rows.values()) for column in in_order]
    return Table(Column.filled(name, len(rows)), np.array(list(rows), np.int64), name, in_order, columns)
