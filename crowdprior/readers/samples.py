"""A small part of a large study, on which many fixes can be tried quickly."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from crowdprior.errors import Fault
from crowdprior.readers.columns import RESPONSES, find, is_like_a_persons_id
from crowdprior.readers.names import keyword
from crowdprior.readers.options import ReadOptions
from crowdprior.readers.sources import Tables
from crowdprior.readers.table import Table

MOST_CELLS = 40_000
LEAST_ROWS = 40
LEAST_PARTICIPANTS = 4
MOST_TABLES = 12


def cell_count(tables: Tables) -> int:
    """Measure the work of a reading. A column costs as much as some hundred cells, however short it is."""
    return sum((len(table) + 100) * len(table.columns) for table in tables.responses)


def sample(tables: Tables, options: ReadOptions, faults: Sequence[Fault]) -> Tables:
    """Keep the first files and participants, and those with these faults. A small study comes back as it is."""
    at_fault = {fault.file for fault in faults[:MOST_TABLES]}
    first = tables.responses[:MOST_TABLES]
    kept = first + [table for table in tables.responses[MOST_TABLES:] if table.name in at_fault][:MOST_TABLES]
    cut = [_first_people(table, MOST_CELLS // len(kept), options, faults) for table in kept]
    if sum(map(len, cut)) == sum(map(len, tables.responses)):
        return tables
    return replace(tables, responses=cut)


def _first_people(table: Table, cells: int, options: ReadOptions, faults: Sequence[Fault]) -> Table:
    row_count = max(cells // max(len(table.columns), 1), LEAST_ROWS)
    if len(table) <= row_count:
        return table
    keep = np.isin(table.row, [fault.row for fault in faults if fault.file == table.name and fault.row])
    position = _id_column(table, options)
    if position is None:
        keep[:row_count] = True
    else:
        # Whole participants, since a part of an answer would be refused.
        ids = table.columns[position].codes
        rows_each = np.bincount(ids)
        _, first_rows = np.unique(ids, return_index=True)
        in_order = ids[np.sort(first_rows)]
        count = max(np.searchsorted(rows_each[in_order].cumsum(), row_count), LEAST_PARTICIPANTS)
        keep = np.isin(ids, [*in_order[:count], *np.unique(ids[keep])[:LEAST_PARTICIPANTS]])
        keep &= keep.cumsum() <= 10 * row_count
    table = table.where(keep)
    return replace(table, columns=[column.compact() for column in table.columns])


def _id_column(table: Table, options: ReadOptions) -> int | None:
    keywords = [keyword(name) for name in table.header]
    named = find(table.header, options.participant_column or "")
    usual = [keywords.index(name) for name in RESPONSES["participant"].split() if name in keywords]
    like_ids = [position for position, name in enumerate(table.header) if is_like_a_persons_id(name)]
    return next(iter(named + usual + like_ids), None)
