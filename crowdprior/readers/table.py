"""Cells as text, whatever the file's format, held so that work on a cell is done once per distinct text."""

import re
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import DTypeLike, NDArray

from crowdprior import limits
from crowdprior.errors import BadInput, TooLarge
from crowdprior.shapes import Ints, Mask


@dataclass(frozen=True)
class Column:
    """Row i holds texts[codes[i]]. Texts may be repeated or unused, except straight after `distinct`."""

    codes: NDArray[np.integer]
    texts: NDArray[np.object_]
    # Whether every text is known to be used, which saves a pass over the rows.
    all_used: bool = False

    @classmethod
    def of(cls, cells: Iterable[str]) -> "Column":
        seen: dict[str, int] = {}
        codes = np.fromiter((seen.setdefault(cell, len(seen)) for cell in cells), np.int32)
        return cls(codes, np.array(list(seen), object), True)

    @classmethod
    def filled(cls, text: str, length: int) -> "Column":
        return cls(np.zeros(length, np.int8), np.array([text], object), length > 0)

    @classmethod
    def concat(cls, columns: Sequence["Column"]) -> "Column":
        columns = [column for column in columns if len(column)] or columns
        if len(columns) == 1:
            return columns[0]
        starts = np.cumsum([0] + [len(column.texts) for column in columns[:-1]], dtype=np.int32)
        codes = [column.codes + start for column, start in zip(columns, starts, strict=True)]
        return cls(np.concatenate(codes), np.concatenate([column.texts for column in columns]))

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Any) -> "Column":
        return Column(self.codes[rows], self.texts)

    def but(self, rows: Mask, other: "Column") -> "Column":
        """Take these rows' cells from the other column."""
        codes = np.where(rows, other.codes + np.int64(len(self.texts)), self.codes)
        return Column(codes, np.r_[self.texts, other.texts])

    def text(self, row: int) -> str:
        return self.texts[self.codes[row]]

    def spread(self, per_text: NDArray) -> NDArray:
        """From a value per text to a value per row."""
        alike = len(per_text) and (per_text == per_text[0]).all()
        return np.full(len(self), per_text[0]) if alike else per_text.take(self.codes)

    def compact(self) -> "Column":
        if self.all_used:
            return self
        codes, used = _renumbered(self.codes, len(self.texts))
        return Column(codes, self.texts[used], True)

    def map(self, function: Callable[[str], Any], dtype: DTypeLike = bool) -> NDArray:
        """The function's value for each row. It may be called on unused texts too."""
        column = self if len(self.texts) * 100 < len(self) else self.compact()
        return column.spread(np.fromiter(map(function, column.texts), dtype, len(column.texts)))

    def distinct(self, tidy: Callable[[str], str] = str) -> "Column":
        """The tidied texts, each once, in order of first use in `texts`."""
        column = self.compact()
        merged = Column.of(map(tidy, column.texts))
        same = len(merged.texts) == len(column.texts)
        return Column(column.codes if same else column.spread(merged.codes), merged.texts, True)

    @property
    def blank(self) -> Mask:
        return self.map(lambda text: not text.strip())


@dataclass(frozen=True)
class Rows:
    """Columns and arrays of one length, and where each row came from."""

    file: Column
    row: Ints

    def __len__(self) -> int:
        return len(self.row)

    def take(self, rows: Any) -> Self:
        return replace(self, **{name: getattr(self, name)[rows] for name in self._parallel()})

    def where(self, keep: Mask) -> Self:
        return self if keep.all() else self.take(np.flatnonzero(keep))

    @classmethod
    def concat(cls, parts: Sequence[Self]) -> Self:
        def join(values: list[Any]) -> Any:
            return Column.concat(values) if isinstance(values[0], Column) else np.concatenate(values)

        if len(parts) == 1:
            return parts[0]
        return replace(parts[0], **{name: join([getattr(p, name) for p in parts]) for name in parts[0]._parallel()})

    def _parallel(self) -> list[str]:
        return [field.name for field in fields(self) if isinstance(getattr(self, field.name), Column | np.ndarray)]


@dataclass(frozen=True)
class Table(Rows):
    name: str
    header: list[str]
    columns: list[Column]
    # Semicolons hint at a spreadsheet that writes 1.200 for twelve hundred.
    semicolons: bool = False
    above_header: Sequence[int] = ()

    def take(self, rows: Any) -> Self:
        return replace(super().take(rows), columns=[column[rows] for column in self.columns])

    def within(self, rows: str | None) -> Self:
        first, last = row_range(rows)
        return self.where((self.row >= first) & (self.row <= last))

    def without_empty_rows(self) -> Self:
        empty = np.ones(len(self), bool)
        for column in self.columns:
            if empty.any():
                empty &= column.blank
        return self.where(~empty)


def pairs(first: np.ndarray, second: np.ndarray) -> tuple[Ints, Ints, Ints]:
    """A code per row for its pair of codes, then each distinct pair's two parts."""
    size = int(second.max(initial=0)) + 1
    joint, possible = first * np.int64(size) + second, (int(first.max(initial=0)) + 1) * size
    codes, distinct = _renumbered(joint, possible) if possible <= 4 * len(joint) else pd.factorize(joint)
    return codes, distinct // size, distinct % size


def combined(columns: list[Column], length: int) -> tuple[Ints, Ints]:
    """Give a code per row for its cells in all these columns, and a row that has each code."""
    codes = np.zeros(length, np.int64)
    for column in columns:
        codes = pairs(codes, column.codes)[0]
    row = np.zeros(codes.max(initial=-1) + 1, np.int64)
    row[codes] = np.arange(length)
    return codes, row


def _renumbered(codes: np.ndarray, count: int) -> tuple[Ints, Ints]:
    """Codes with no gaps, and the old code of each."""
    codes = codes.astype(np.intp, copy=False)
    used = np.zeros(count, bool)
    used[codes] = True
    return codes if used.all() else (np.cumsum(used) - 1).take(codes), np.flatnonzero(used)


def first_of_each(codes: np.ndarray, among: Mask) -> Mask:
    """Marks one row per code, so that a fault shared by many rows is told once."""
    first = np.zeros(len(codes), bool)
    rows = np.flatnonzero(among)
    first[rows[np.unique(codes[rows], return_index=True)[1]]] = True
    return first


def groups(codes: np.ndarray, count: int) -> list[Ints]:
    """The rows that have each code from 0 to count - 1."""
    return np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes, minlength=count)))[:count]


def row_range(rows: str | None) -> tuple[int, int]:
    if not (match := re.fullmatch(r" *([0-9]{1,9}) *[-–:] *([0-9]{0,9}) *", rows or "1-")):
        raise BadInput.of_field("rows", "must be a range such as 2-40, or 2- for all from row 2")
    return int(match[1]), int(match[2] or sys.maxsize)


def check_values(count: int) -> None:
    if count > limits.VALUES_PER_STUDY:
        cause = f"{count:,} ratings, numbers or other values, and may have {limits.VALUES_PER_STUDY:,}"
        raise TooLarge(f"The study has at least {cause}. Send only the part that you fit.")


def check_size(name: str, rows: int, columns: int = 1) -> None:
    sizes = {"rows": (rows, limits.ROWS), "columns": (columns, limits.COLUMNS), "cells": (rows * columns, limits.CELLS)}
    for what, (size, limit) in sizes.items():
        if size > limit:
            raise TooLarge(f"{name} has more than {limit:,} {what}. Send only the part of the study that you fit.")
