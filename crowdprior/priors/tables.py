"""Tidy tables, as CSV or as a DataFrame."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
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
        own = list({column: None for row, _ in entries for column in row})
        factors = list({factor: None for _, levels in entries for factor in levels})
        return cls(
            [*own, *(f"factor_{factor}" if factor in own else factor for factor in factors)],
            [[*map(row.get, own), *map(levels.get, factors)] for row, levels in entries],
        )

    def to_csv(self) -> bytes:
        """Write the table, with its text safe to open in a spreadsheet."""
        rows = ([escape(cell) if isinstance(cell, str) else cell for cell in row] for row in self.rows)
        return csv_bytes(map(escape, self.columns), rows)

    def to_frame(self) -> "pd.DataFrame":
        frame = extra("pandas").DataFrame(self.rows, columns=self.columns)
        return frame.astype({name: float for name in MAY_BE_EMPTY if name in frame and frame[name].isna().all()})


def bin_columns(bins: Iterable[Mapping[str, Any]]) -> list[Row]:
    """Give each bin's number, counted from 1, with its label and bounds."""
    return [{"bin": number, **bin} for number, bin in enumerate(bins, 1)]


def estimate_rows(answer: Mapping[str, Any]) -> Iterator[Row]:
    """Give a row for each number that an answer or a contrast estimates: one, or one for each level or bin."""
    places = bin_columns(answer["bins"]) if "bins" in answer else [{"p": float(p)} for p in answer.get("p", ())]
    numbers = {
        "mean": answer.get("mean"),
        "probability": answer.get("probabilities"),
        "hdi_lower": answer["hdi"]["lower"],
        "hdi_upper": answer["hdi"]["upper"],
        "hdi_mass": answer["hdi"]["mass"],
        "probability_greater": answer.get("probability_greater"),
    }
    columns = {name: values for name, values in numbers.items() if values is not None}
    values = np.column_stack(np.broadcast_arrays(*columns.values())).tolist()
    return (place | dict(zip(columns, row, strict=True)) for place, row in zip(places or [{}], values, strict=True))
