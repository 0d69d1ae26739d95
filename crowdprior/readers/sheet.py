"""A table and what is known so far of its columns. Each step of reading takes a `Sheet` and gives a new one."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np

from crowdprior.errors import BadInput
from crowdprior.readers.columns import NUMBER, find, reference_to
from crowdprior.readers.conditions import Condition
from crowdprior.readers.findings import Findings, Fixes, listed, refusal, shown
from crowdprior.readers.names import is_missing, keyword, tidy_id
from crowdprior.readers.notes import NOBODY
from crowdprior.readers.numerals import numeral
from crowdprior.readers.options import ReadOptions, joined
from crowdprior.readers.summary import FileRead
from crowdprior.readers.table import Column, Table, combined, count_pairs
from crowdprior.shapes import Mask

# How many of a column's distinct texts are looked at to tell what it holds.
TEXTS_SAMPLED = 50
ROWS_SAMPLED = 500


class Verdict(NamedTuple):
    """The participants who have a cell in the column of one rule of `require`, and those of them who fail it."""

    rule: str
    judged: set[str]
    failed: set[str]
    # The distinct texts in their cells.
    texts: set[str]


class Subquestion(NamedTuple):
    """A column that is one slider of a question, though its name is not the question's with a number."""

    question: str
    number: int
    label: str


@dataclass(frozen=True)
class Sheet:
    """Columns are known by their position, from 0. Steps add columns at the end, so a position never changes."""

    table: Table
    options: ReadOptions
    # The study's collector of faults and notes, which all its sheets share.
    findings: Findings
    # Each column's name, or "" if the column counts as absent.
    names: Sequence[str]
    rows_in_file: int
    one_of_several: bool = False
    bins_file: str = ""
    # What tells this table from the study's others.
    source: str = ""
    # The columns of each role, such as participant or value.
    roles: Mapping[str, list[int]] = field(default_factory=dict)
    # What columns were used for, beside those with a role.
    uses: Mapping[int, str] = field(default_factory=dict)
    # The options that found their columns here.
    options_found: frozenset[str] = frozenset()
    # The values of `where` that are here.
    where_found: frozenset[str] = frozenset()
    # For columns that came out of JSON cells, their keys.
    json_keys: Mapping[int, str] = field(default_factory=dict)
    # Columns whose cells were copied to each row of a list beside them.
    copied: frozenset[int] = frozenset()
    # The question that a survey tool wrote under each column's name.
    captions: Sequence[str] = ()
    # Columns that were stacked only to be checked, and can take no role.
    stacked_beside: Sequence[int] = ()
    # How many items the headers name.
    items_in_header: int = 0
    # Whether a participants file gives the groups.
    groups_elsewhere: bool = False
    subquestions: Mapping[int, Subquestion] = field(default_factory=dict)
    verdicts: Sequence[Verdict] = ()
    # Whether the answers are trials of our own jsPsych plugin, and whether the study has only simulated ones.
    from_plugin: bool = False
    all_simulated: bool = False

    # New sheets

    def with_role(self, role: str, positions: list[int]) -> Self:
        return replace(self, roles={**self.roles, role: positions})

    def without_roles(self, *dropped: str) -> Self:
        return replace(self, roles={role: found for role, found in self.roles.items() if role not in dropped})

    def with_use(self, positions: Iterable[int], use: str) -> Self:
        return replace(self, uses={**self.uses, **dict.fromkeys(positions, use)})

    def with_option_found(self, option: str, positions: list[int]) -> Self:
        """Record that an option found columns here, if it found any."""
        return replace(self, options_found=self.options_found | {option}) if positions else self

    def with_cells(self, position: int, cells: Column) -> Self:
        columns = list(self.table.columns)
        columns[position] = cells
        return replace(self, table=replace(self.table, columns=columns))

    def with_name(self, position: int, name: str) -> Self:
        names = list(self.names)
        names[position] = name
        return replace(self, names=names)

    def without_columns(self, positions: Iterable[int]) -> Self:
        names = list(self.names)
        for position in positions:
            names[position] = ""
        return replace(self, names=names)

    def without_rows(self, rows: Mask, cause: str) -> Self:
        """Leave these rows out, and count them under this cause."""
        if not rows.any():
            return self
        self.findings.leave_out(self.table, rows, cause, self.participants())
        return replace(self, table=self.table.where(~rows))

    # Finding columns

    def references(self, option: str) -> list[str]:
        """Give the names in an option. One that is a column's whole name is not split at its commas."""
        whole = getattr(self.options, option)
        return [whole] if whole in self.names else self.options.references(option)

    def picked(self, option: str, taken: Iterable[int] = ()) -> list[int]:
        """Give the columns that an option names, in its order. A pattern passes over those that are `taken`."""
        taken = set(taken)
        picked: list[int] = []
        absent = []
        for reference in self.references(option):
            matches = find(self.names, reference)
            if "*" in reference:
                matches = [position for position in matches if position not in taken]
            if not matches:
                absent.append(reference)
            picked += matches
        may_match_in_part = option in ("ignore_columns", "where")
        meant_for_another_file = self.one_of_several and (not picked or may_match_in_part)
        if absent and not meant_for_another_file:
            raise self.refusal(f"{option} has {shown(absent[0])}, but the columns are {listed(self.table.header)}")
        return list(dict.fromkeys(picked))

    def positions(self, *roles: str) -> list[int]:
        """Give all the columns that have these roles."""
        return [position for role in roles for position in self.roles.get(role, ())]

    def called(self, *keywords: str) -> list[int]:
        return [position for position, name in enumerate(self.names) if keyword(name) in keywords]

    def matching(self, pattern: str) -> list[int]:
        """Give the free columns whose keywords match a regular expression."""
        return [position for position, name in self.free().items() if re.search(pattern, keyword(name))]

    def present(self) -> list[int]:
        """Give the columns that have cells of their own. Those that were stacked into others have none."""
        return sorted(
            {
                *self.stacked_beside,
                *self.positions(*self.roles),
                *filter(self.names.__getitem__, range(len(self.names))),
            }
        )

    def conditions_on(self, position: int) -> list[Condition]:
        """Give the conditions of `where` that are about this column."""
        return [rule for rule in self.options.conditions() if position in find(self.names, rule.column)]

    def taken(self) -> set[int]:
        """Give the columns that have a role or another use."""
        return {*self.positions(*self.roles), *self.uses}

    def free(self) -> dict[int, str]:
        """Give the names, by position, of the columns that nothing has used yet."""
        taken = self.taken()
        return {position: name for position, name in enumerate(self.names) if name and position not in taken}

    def unused(self) -> dict[int, str]:
        """Give the columns that may tell answers apart: the free ones, and those by which rows were only dropped."""
        chosen = [rule.column for rule in self.options.conditions() if rule.sign == "="]
        settled = {*self.positions(*self.roles), *(position for name in chosen for position in find(self.names, name))}
        filters = [position for position, use in self.uses.items() if use == "where" and position not in settled]
        ignored = {position for name in self.references("ignore_columns") for position in find(self.table.header, name)}
        others = [position for position in [*filters, *self.stacked_beside] if position not in ignored]
        return self.free() | {position: self.table.header[position] for position in others}

    # What columns hold

    def cells(self, position: int) -> Column:
        return self.table.columns[position]

    def name(self, role: str) -> str:
        """Give the header of a role's first column, or "" if it has none."""
        return self.table.header[self.roles[role][0]] if role in self.roles else ""

    def column(self, role: str) -> Column:
        """Give the cells of a role's first column. With no such column they are blank, or the option item_name."""
        if role in self.roles:
            return self.cells(self.roles[role][0])
        if role == "item" and self.options.item_name:
            return Column.filled(self.options.item_name, len(self.table))
        return Column.filled("", len(self.table))

    def participants(self) -> Column:
        """Give each row's participant: from its column, or else from the row's number or the file's name."""
        ids = self.options.ids
        prefix = f"{self.source}/" if self.one_of_several and ids in ("per_row", "per_file") else ""

        def full_id(text: str) -> str:
            name = tidy_id(text)
            return prefix + name if name else NOBODY

        if ids == "per_row":
            return Column.of(f"{prefix}{row}" for row in self.table.row.tolist())
        if "participant" in self.roles:
            return self.column("participant").distinct(full_id)
        return Column.filled(self.source if self.one_of_several else NOBODY, len(self.table))

    @property
    def has_item(self) -> bool:
        return "item" in self.roles or bool(self.options.item_name)

    @property
    def has_guesses(self) -> bool:
        """Tell whether the value column's name says that it holds numbers, and no ratings."""
        return keyword(self.name("value")) in NUMBER.split()

    def once_each(self, *roles: str) -> bool:
        """Tell whether no two rows are the same in all these roles."""
        if self.options.ids == "per_row":
            return True
        columns = [self.cells(position).distinct() for position in self.positions(*roles)]
        _, distinct_rows = combined(columns, len(self.table))
        return len(distinct_rows) == len(self.table)

    def given(self, *positions: int) -> Mask:
        """Mark the rows with something in any of these columns."""
        found = np.zeros(len(self.table), bool)
        for position in positions:
            found |= ~self.cells(position).map(is_missing)
        return found

    def filled(self, role: str) -> Mask:
        """Mark the rows with something in a role's first column."""
        return self.given(*self.positions(role)[:1])

    def sample(self, position: int) -> list[str]:
        """Give a column's first distinct texts, without the missing values."""
        return [text for text in self.cells(position).compact().texts[:TEXTS_SAMPLED] if not is_missing(text)]

    def has_few_levels(self, position: int, most: int) -> bool:
        """Tell, from rows at even steps, whether a column may have no more than so many levels and a blank."""
        step = len(self.table) // ROWS_SAMPLED + 1
        return len(set(self.cells(position)[::step].per_row())) <= most + 1

    def determine(self, keys: list[Column], column: Column, rows: Mask | slice = slice(None)) -> bool:
        """Tell whether those of these rows that agree in all the keys also agree in the column."""
        cells = column[rows].distinct()
        codes, example_rows = combined([key[rows].distinct() for key in keys], len(cells))
        return count_pairs(codes, cells.codes) == len(example_rows)

    def numeric(self, position: int) -> bool:
        """Tell whether most of what a column holds, going by its first texts, is numbers."""
        texts = self.sample(position)
        numbers = sum(numeral(text) is not None for text in texts)
        return numbers > len(texts) / 2

    # Wording for refusals and their fixes

    def reference(self, position: int) -> str:
        """Name a column in a way that an option would take."""
        name = self.names[position]
        # Columns that were joined into one go by the name that they share.
        return name if name and self.names.count(name) == 1 else reference_to(self.table.header, position)

    def listing(self, positions: Iterable[int]) -> str:
        """Name several columns in a way that an option would take."""
        return joined(map(self.reference, positions))

    def ignoring(self, positions: Iterable[int]) -> dict[str, str]:
        """Give the fix that adds these columns to ignore_columns."""
        lists = [self.options.ignore_columns, self.listing(positions)]
        return {"ignore_columns": ",".join(filter(None, lists))}

    def keeping(self, position: int, *values: str) -> dict[str, str]:
        """Give the fix that keeps only the rows with one of these values in a column."""
        conditions = [f"{self.reference(position)}={value}" for value in values]
        return {"where": "\n".join(filter(None, [self.options.where, *conditions]))}

    def quoted(self, positions: Iterable[int]) -> str:
        return listed([self.names[position] or self.table.header[position] for position in positions])

    def refusal(self, cause: str, fixes: Fixes = ()) -> BadInput:
        return refusal(cause, self.table.name, fixes=fixes)

    def lacks(self, role: str, advice: str = "", fixes: Fixes = ()) -> BadInput:
        """Make the refusal for a role that no column has."""
        present = [name for name in self.names if name]
        return self.refusal(f"no {role} column is among {listed(present)}; name it in {role}_column{advice}", fixes)


def open_sheet(
    table: Table, options: ReadOptions, findings: Findings, one_of_several: bool = False, bins_file: str = ""
) -> Sheet:
    """Start reading a table."""
    if not len(table):
        raise refusal("there are no rows below the header", table.name)
    findings.leave_out_titles(table)
    return Sheet(table, options, findings, tuple(table.header), len(table), one_of_several, bins_file)


def describe(sheet: Sheet, layout: str) -> FileRead:
    """Say which columns of a sheet that has been read were used for what, and which were ignored."""
    header = sheet.table.header
    uses = dict(sheet.uses)
    for role, positions in sheet.roles.items():
        uses |= dict.fromkeys(positions, role)
    used = {header[position] or f"#{position + 1}": uses[position] for position in sorted(uses)}
    ignored = [name for position, name in enumerate(header) if name and position not in uses]
    return FileRead(
        name=sheet.table.name, layout=layout, rows=sheet.rows_in_file, bins_by=None, used=used, ignored=ignored
    )
