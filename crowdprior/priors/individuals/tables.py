"""The two tables of single participants, as CSV and as DataFrames."""

import io
from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from marshmallow import Schema, fields
from marshmallow.validate import Range

from crowdprior.errors import NoSuchItem
from crowdprior.escaping import csv_bytes, unescape
from crowdprior.extras import extra
from crowdprior.priors.individuals import rows
from crowdprior.priors.individuals.measures import CROWD_SHARE
from crowdprior.priors.item import FittedItem
from crowdprior.priors.origin import Origin
from crowdprior.priors.queries import ChosenQuery, EndsQuery, about
from crowdprior.priors.reaches import with_reaches
from crowdprior.priors.tables import all_keys, escaped, factor_columns
from crowdprior.shapes import ServedPrior

if TYPE_CHECKING:
    import pandas as pd

INDIVIDUALS = "individuals.csv"
BELIEFS = "beliefs.csv"
# A table can have millions of rows, so it is written this many at a time.
ROWS_PER_BLOCK = 20_000


class IndividualsQuery(EndsQuery, ChosenQuery):
    pass


class BeliefsQuery(ChosenQuery):
    crowd_share = fields.Float(
        load_default=CROWD_SHARE, validate=Range(0, 1), metadata=about("The crowd's share in the column mixed.")
    )


class OwnersTable(NamedTuple):
    description: str
    query: type[Schema]
    # Each column's type. The items' factors follow, as text.
    columns: dict[str, type]
    # One item's rows, from the item, the roster and the query.
    rows: Callable[..., Iterator[list[Any]]]


OWNERS_TABLES = {
    INDIVIDUALS: OwnersTable(
        "A row for each participant and item: their expected value, standard deviation, entropy and flags.",
        IndividualsQuery,
        rows.INDIVIDUAL_COLUMNS,
        rows.individual_rows,
    ),
    BELIEFS: OwnersTable(
        "A row for each participant, item and bin: their own belief, and that mixed with the crowd's prior.",
        BeliefsQuery,
        rows.BELIEF_COLUMNS,
        rows.belief_rows,
    ),
}


def csv_blocks(
    file: str, served: Mapping[str, ServedPrior], origin: Origin, query: Mapping[str, Any]
) -> Iterator[bytes]:
    """Write a table for a checked query, a block at a time. Any refusal comes at once, before the first block."""
    table = OWNERS_TABLES[file]
    roster = origin.roster()
    parameters = dict(query)
    items = []
    for name in dict.fromkeys(parameters.pop("item", served)):
        if name not in served:
            raise NoSuchItem.among(name, served)
        items.append(FittedItem(served[name], origin))
    items, parameters = with_reaches(items, parameters)
    rows_by_item = [table.rows(item, roster, **parameters) for item in items]
    factors = all_keys(item.factors for item in items)

    def blocks() -> Iterator[bytes]:
        yield csv_bytes(escaped([*table.columns, *factor_columns(factors, table.columns)]))
        for item, item_rows in zip(items, rows_by_item, strict=True):
            levels = escaped(map(item.factors.get, factors))
            for first_row in item_rows:
                further_rows = islice(item_rows, ROWS_PER_BLOCK - 1)
                yield csv_bytes(first_row + levels, (row + levels for row in further_rows))

    return blocks()


def read_frame(file: str, content: bytes) -> pd.DataFrame:
    """Read a table back. Ids, items and levels stay text, so that "007" and "NA" are as they were."""
    pandas = extra("pandas")
    header = pandas.read_csv(io.BytesIO(content), nrows=0).columns
    types = {name: OWNERS_TABLES[file].columns.get(name, str) for name in header}
    frame = pandas.read_csv(io.BytesIO(content), dtype=types, keep_default_na=False, na_values=[""])
    for name in header:
        if types[name] is str and frame[name].notna().any():
            texts = frame[name].dropna().unique()
            frame[name] = frame[name].map({text: unescape(text) for text in texts})
    return frame.rename(columns=unescape)
