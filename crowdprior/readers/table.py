"""Cells as text, whatever the file's format, held so that work on a cell is done once per distinct text."""

import re
import sys
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import PurePosixPath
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
    def of(cls, cells: Iterable[str]) -> Column:
        code_of: dict[str, int] = {}
        # A text that is new gets the next code.
        codes = np.fromiter((code_of.setdefault(cell, len(code_of)) for cell in cells), np.int32)
        return cls(codes, np.array(list(code_of), object), all_used=True)

    @classmethod
    def filled(cls, text: str, length: int) -> Column:
        """Make a column with the same text in every row."""
        return cls(np.zeros(length, np.int8), np.array([text], object), all_used=length > 0)

    @classmethod
    def concat(cls, columns: Sequence[Column]) -> Column:
        columns = [column for column in columns if len(column)] or columns
        if len(columns) == 1:
            return columns[0]
        starts = np.cumsum([0] + [len(column.texts) for column in columns[:-1]], dtype=np.int32)
        codes = [column.codes + start for column, start in zip(columns, starts, strict=True)]
        return cls(np.concatenate(codes), np.concatenate([column.texts for column in columns]))

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Any) -> Column:
        return Column(self.codes[rows], self.texts)

    def but(self, rows: Mask, other: Column) -> Column:
        """Take these rows' cells from the other column."""
        other_codes = other.codes + np.int64(len(self.texts))
        return Column(np.where(rows, other_codes, self.codes), np.concatenate([self.texts, other.texts]))

    def per_row(self) -> NDArray[np.object_]:
        """Give every row's text."""
        return self.texts[self.codes]

    def text(self, row: int) -> str:
        return self.texts[self.codes[row]]

    def spread(self, per_text: NDArray) -> NDArray:
        """Turn a value per text into a value per row."""
        if len(per_text) and (per_text == per_text[0]).all():
            return np.full(len(self), per_text[0])
        return per_text.take(self.codes)

    def compact(self) -> Column:
        """Drop the texts that no row uses."""
        if self.all_used:
            return self
        codes, used = _renumbered(self.codes, len(self.texts))
        return Column(codes.astype(np.int32), self.texts[used], all_used=True)

    def map(self, function: Callable[[str], Any], dtype: DTypeLike = bool) -> NDArray:
        """Give the function's value for each row. It is called once per text, and maybe on unused texts too."""
        few_texts = len(self.texts) * 100 < len(self)
        column = self if few_texts else self.compact()
        per_text = np.fromiter(map(function, column.texts), dtype, len(column.texts))
        return column.spread(per_text)

    def isin(self, texts: Container[str]) -> Mask:
        """Mark the rows that hold one of these texts."""
        return self.map(texts.__contains__)

    def distinct(self, tidy: Callable[[str], str] = str) -> Column:
        """Tidy the texts and merge those that are then the same, so that equal cells have equal codes."""
        column = self.compact()
        merged = Column.of(map(tidy, column.texts))
        none_merged = len(merged.texts) == len(column.texts)
        codes = column.codes if none_merged else column.spread(merged.codes)
        return Column(codes, merged.texts, all_used=True)

    def counts(self) -> dict[str, int]:
        """Count the rows that hold each text."""
        column = self.distinct()
        return dict(zip(column.texts, np.bincount(column.codes).tolist(), strict=True))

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
        """Give the rows at these indices, or in this slice."""
        return replace(self, **{name: getattr(self, name)[rows] for name in self._per_row_fields()})

    def where(self, keep: Mask) -> Self:
        return self if keep.all() else self.take(np.flatnonzero(keep))

    @classmethod
    def concat(cls, parts: Sequence[Self]) -> Self:
        """Join the parts' rows. Fields that are not per row come from the first part."""
        first = parts[0]
        if len(parts) == 1:
            return first
        joined: dict[str, Any] = {}
        for name in first._per_row_fields():
            pieces = [getattr(part, name) for part in parts]
            joined[name] = Column.concat(pieces) if isinstance(pieces[0], Column) else np.concatenate(pieces)
        return replace(first, **joined)

    def _per_row_fields(self) -> list[str]:
        return [field.name for field in fields(self) if isinstance(getattr(self, field.name), Column | np.ndarray)]


@dataclass(frozen=True)
class Table(Rows):
    """A file's cells under its header. `above_header` has the numbers of the rows that were passed over."""

    name: str
    header: list[str]
    columns: list[Column]
    # Semicolons hint at a spreadsheet that writes 1.200 for twelve hundred.
    semicolons: bool = False
    above_header: Sequence[int] = ()
    # What it is called as one participant's file, if that is not its name without the ending.
    title: str = ""

    @property
    def stem(self) -> str:
        return self.title or self.name.removesuffix(PurePosixPath(self.name).suffix)

    def take(self, rows: Any) -> Self:
        # Thousands of columns that count as absent may be one blank column, which must stay one.
        distinct = {id(column): column for column in self.columns}
        taken = {key: column[rows] for key, column in distinct.items()}
        return replace(super().take(rows), columns=[taken[id(column)] for column in self.columns])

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
    """Number the distinct pairs of two arrays of codes. Give each row's number, then each pair's two codes."""
    first_count = int(first.max(initial=0)) + 1
    second_count = int(second.max(initial=0)) + 1
    joint = first * np.int64(second_count) + second
    possible = first_count * second_count
    # A table of all possible pairs is quicker than hashing, while it is small.
    if possible <= 4 * len(joint):
        codes, distinct = _renumbered(joint, possible)
    else:
        codes, distinct = pd.factorize(joint)
    return codes, distinct // second_count, distinct % second_count


def count_pairs(first: np.ndarray, second: np.ndarray) -> int:
    """Count the distinct pairs of two arrays of codes."""
    _, first_of_pair, _ = pairs(first, second)
    return len(first_of_pair)


def combined(columns: list[Column], length: int) -> tuple[Ints, Ints]:
    """Give a code per row for its cells in all these columns, and a row that has each code."""
    codes = np.zeros(length, np.int64)
    for column in columns:
        codes, _, _ = pairs(codes, column.codes)
    example_rows = np.zeros(codes.max(initial=-1) + 1, np.int64)
    example_rows[codes] = np.arange(length)
    return codes, example_rows


def _renumbered(codes: np.ndarray, count: int) -> tuple[Ints, Ints]:
    """Close the gaps among codes below `count`. Give the new codes, and the old code of each."""
    codes = codes.astype(np.intp, copy=False)
    used = np.zeros(count, bool)
    used[codes] = True
    if not used.all():
        new_code = np.cumsum(used) - 1
        codes = new_code.take(codes)
    return codes, np.flatnonzero(used)


def first_of_each(codes: np.ndarray, among: Mask) -> Mask:
    """Mark the first of these rows with each code, so that a fault shared by many rows is told once."""
    rows = np.flatnonzero(among)
    _, first_index = np.unique(codes[rows], return_index=True)
    first = np.zeros(len(codes), bool)
    first[rows[first_index]] = True
    return first


def groups(codes: np.ndarray, count: int) -> list[Ints]:
    """Give the rows that have each code from 0 to count - 1."""
    in_order = np.argsort(codes, kind="stable")
    ends = np.cumsum(np.bincount(codes, minlength=count))
    return np.split(in_order, ends)[:count]


def starts_of(sizes: Ints) -> Ints:
    """Give where each block starts, if blocks of these sizes are laid end to end."""
    return np.cumsum(sizes) - sizes


def expand(sizes: Ints) -> tuple[Ints, Ints]:
    """Make `sizes[i]` rows of row i. Give each new row's old row and its place: [2, 1] gives [0, 0, 1], [0, 1, 0]."""
    check_values(int(sizes.sum()))
    row = np.repeat(np.arange(len(sizes)), sizes)
    place = np.arange(len(row)) - starts_of(sizes)[row]
    return row, place


def row_range(rows: str | None) -> tuple[int, int]:
    """Give the first and last row of the option `rows`, such as 2-40."""
    match = re.fullmatch(r" *([0-9]{1,9}) *[-–:] *([0-9]{0,9}) *", rows or "1-")
    if not match:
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
