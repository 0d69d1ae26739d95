"""One file of responses, with what all layouts do to it."""

from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from crowdprior.errors import BadInput
from crowdprior.shapes import Mask
from crowdprior_core.readers.bins import Catalogue
from crowdprior_core.readers.columns import RESPONSES, find_column
from crowdprior_core.readers.entries import SLIDER, UNKNOWN, Entries, Form, task_codes
from crowdprior_core.readers.findings import Findings, listed, refusal, shown
from crowdprior_core.readers.names import is_missing, keyword
from crowdprior_core.readers.options import BINS_BY, ReadOptions
from crowdprior_core.readers.table import Column, Table, check_size

# The columns in which jsPsych and magpie say what kind of trial a row is.
_KINDS = ("trialtype", "trialname")


@dataclass
class Sheet:
    table: Table
    roles: dict[str, int]
    catalogue: Catalogue | None
    options: ReadOptions
    findings: Findings
    one_of_several: bool
    # Columns that a layout used beside those with a role, and what for.
    also_used: dict[int, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        # Experiments often have a column of this name for their own ends.
        foreign = "task" in self.roles and (task_codes(self.column("task")) == UNKNOWN).all()
        if foreign and not self.options.task_column and (self.options.task or self.find(*_KINDS)):
            del self.roles["task"]

    @property
    def task(self) -> str | None:
        """The task that the caller gave this very file. Among several it is only for those that show none."""
        return None if self.one_of_several else self.options.task

    def was_named(self, role: str) -> bool:
        named = getattr(self.options, f"{role}_column")
        return bool(named) and keyword(named) == keyword(self.name(role))

    def name(self, role: str) -> str:
        return self.table.header[self.roles[role]] if role in self.roles else ""

    def column(self, role: str) -> Column:
        if role in self.roles:
            return self.table.columns[self.roles[role]]
        return Column.filled((self.options.item_name or "") if role == "item" else "", len(self.table))

    def given(self, role: str) -> Mask:
        return ~self.column(role).map(is_missing)

    def find(self, *words: str) -> list[int]:
        return [at for at, name in enumerate(self.table.header) if keyword(name) in words]

    def free_names(self) -> list[str]:
        """The header, with blanks for the columns that have a role."""
        taken = set(self.roles.values())
        return ["" if at in taken else name for at, name in enumerate(self.table.header)]

    def named_sliders(self) -> list[int]:
        """The columns that the slider_columns option picks."""
        found: list[int] = []
        for part in filter(None, map(str.strip, (self.options.slider_columns or "").split(","))):
            pattern = part.casefold().replace("[", "[[]")
            matches = [at for at, name in enumerate(self.free_names()) if fnmatchcase(name.casefold(), pattern)]
            matches = [at for at in matches if self.table.header[at] and at not in self.roles.values()]
            if not (matches := matches or find_column(self.table, part)) and (found or not self.one_of_several):
                raise self.refusal(f"slider_columns has {shown(part)}, but the columns are {listed(self.table.header)}")
            found += matches
        return list(dict.fromkeys(found))

    def refusal(self, cause: str) -> BadInput:
        return refusal(cause, self.table.name)

    def lacks(self, role: str, advice: str = "") -> BadInput:
        return self.refusal(f"no {role} column is among {listed(self.table.header)}; set {role}_column{advice}")

    def leave_out(self, rows: Mask, cause: str) -> None:
        self.findings.leave_out(self.table, rows, cause)
        self.table = self.table.where(~rows)

    def leave_out_other_trials(self, answers: Mask) -> None:
        """Drop instructions and the like. What could be a damaged answer stays, and is refused later."""
        if not (kinds := self.find(*_KINDS)):
            return
        like_an_answer = ~self.column("item").blank
        for at in kinds:
            kind = self.table.columns[at].distinct().codes
            like_an_answer &= np.isin(kind, kind[answers])
            self.also_used[at] = "kind of trial"
        self.leave_out(~answers & ~like_an_answer, "rows of other trials")

    def entries(self, layout: str, readings: tuple[str, ...] = BINS_BY, **cells: Column) -> Entries:
        """An entry per row of the table, from the columns with a role and the `cells` that replace them."""
        if "item" not in self.roles and "item" not in cells and not self.options.item_name:
            raise self.lacks("item", ", or item_name if there is one item")
        cells = {role: self.column(role) for role in RESPONSES} | cells
        if "participant" not in self.roles:
            cells["participant"] = self._participant_from_name(cells["task"])
        columns = tuple(sorted((role, self.name(role)) for role in self.roles))
        form = Form(layout, readings, self.table.semicolons, columns)
        column = Column.filled(self.name("value"), len(self.table))
        return Entries(self.table.file, self.table.row, form, column=column, **cells)

    def melt(self, layout: str, columns: list[int], **per_column: list[str]) -> Entries:
        """An entry per cell of these columns. Each keyword gives a role's text for every column."""
        rows, header = len(self.table), self.table.header
        check_size(self.table.name, rows * len(columns))
        first = {role: Column.filled(texts[0], rows) for role, texts in per_column.items()}
        entries = self.entries(layout, BINS_BY, **first)
        which = np.tile(np.arange(len(columns)), rows)
        row = np.repeat(np.arange(rows), len(columns))
        per_column["column"] = [header[at] for at in columns]
        cells: dict[str, Any] = {role: Column.of(texts)[which] for role, texts in per_column.items()}
        value = Column.concat([self.table.columns[at] for at in columns])[which * rows + row]
        self.also_used |= dict(zip(columns, per_column["task"], strict=True))
        return replace(entries.take(row), value=value, form=replace(entries.form, padded=True), **cells)

    def _participant_from_name(self, tasks: Column) -> Column:
        # Safe only with sliders and no trials, where a second person in the file shows as a repeat.
        if not self.one_of_several or "trial" in self.roles or not (task_codes(tasks) == SLIDER).any():
            raise self.lacks("participant")
        self.findings.remarks.append("Files with no participant column were each taken as one participant.")
        return Column.filled(self.table.name.removesuffix(PurePosixPath(self.table.name).suffix), len(self.table))
