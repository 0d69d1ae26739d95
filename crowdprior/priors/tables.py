"""Tidy tables, as CSV or as a DataFrame."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from crowdprior.escaping import csv_bytes, escape
from crowdprior.extras import extra

if TYPE_CHECKING:
    import pandas as pd

Row = dict[str, Any]
# Columns of numbers that may be empty throughout.
MAY_BE_EMPTY = ("lower", "upper", "mean_slider", "mean_width", "value")


@dataclass(frozen=True)
class TidyTable:
    columns: list[str]
    rows: list[list[Any]]

    @classmethod
    def of(cls, entries: Iterable[tuple[Row, Mapping[str, str]]]) -> Self:
        """Make a table from rows with their factors. These come last, and are renamed where a name is taken."""
        entries = list(entries)
        columns = all_keys(row for row, _ in entries)
        factors = all_keys(levels for _, levels in entries)
        rows = []
        for row, levels in entries:
            cells = [row.get(column) for column in columns]
            factor_cells = [levels.get(factor) for factor in factors]
            rows.append(cells + factor_cells)
        return cls(columns + factor_columns(factors, columns), rows)

    def to_csv(self) -> bytes:
        """Write the table, with its text safe to open in a spreadsheet."""
        return csv_bytes(escaped(self.columns), map(escaped, self.rows))

    def to_frame(self) -> pd.DataFrame:
        """Give the table as a DataFrame, in which an empty column of numbers is still numeric."""
        frame = extra("pandas").DataFrame(self.rows, columns=self.columns)
        empty_columns = [name for name in MAY_BE_EMPTY if name in frame and frame[name].isna().all()]
        return frame.astype(dict.fromkeys(empty_columns, float))


def all_keys(mappings: Iterable[Mapping[str, Any]]) -> list[str]:
    """List each key once, in order of first appearance."""
    return list(dict.fromkeys(chain.from_iterable(mappings)))


def factor_columns(factors: Iterable[str], other_columns: Collection[str]) -> list[str]:
    """Name a column for each factor."""
    return [f"factor_{factor}" if factor in other_columns else factor for factor in factors]


def escaped(row: Iterable[Any]) -> list[Any]:
    """Make a row's text safe to open in a spreadsheet."""
    return [escape(cell) if isinstance(cell, str) else cell for cell in row]


def bin_columns(bins: Iterable[Mapping[str, Any]]) -> list[Row]:
    """Give each bin's number, counted from 1, with its label and bounds."""
    return [{"bin": number, **bin} for number, bin in enumerate(bins, 1)]


def estimate_rows(answer: Mapping[str, Any]) -> Iterator[Row]:
    """Give a row for each number that an answer or a contrast estimates: one, or one for each level or bin."""
    if "bins" in answer:
        row_labels = bin_columns(answer["bins"])
    elif "p" in answer:
        row_labels = [{"p": float(level)} for level in answer["p"]]
    else:
        row_labels = [{}]

    numbers = {
        "mean": answer.get("mean"),
        "probability": answer.get("probabilities"),
        "hdi_lower": answer["hdi"]["lower"],
        "hdi_upper": answer["hdi"]["upper"],
        "hdi_mass": answer["hdi"]["mass"],
        "probability_greater": answer.get("probability_greater"),
    }
    columns = {name: values for name, values in numbers.items() if values is not None}
    # Broadcasting repeats a single number, such as the HDI's mass, on every row.
    table = np.column_stack(np.broadcast_arrays(*columns.values())).tolist()
    for labels, cells in zip(row_labels, table, strict=True):
        yield labels | dict(zip(columns, cells, strict=True))
