"""What turns up while a study is read: faults, which are reported together, and rows that are left out."""

import shlex
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice, zip_longest

import numpy as np

from crowdprior import limits
from crowdprior.errors import BadInput, Fault
from crowdprior.readers.notes import NOBODY, NoteSources
from crowdprior.readers.summary import LeftOut
from crowdprior.readers.table import Column, Rows, Table
from crowdprior.shapes import Mask

ROWS_NAMED = 5
# Each fix is a set of options that may get a file past a refusal. It is tried before it is offered.
Fixes = Sequence[dict[str, str]]


@dataclass(frozen=True)
class FaultGroup:
    """The faults of one cause: how many there are, and the first few, so that a thousand don't hide another cause."""

    count: int
    first: list[Fault]


@dataclass(frozen=True)
class Findings:
    """The collector that every step of one reading adds to."""

    faults: list[FaultGroup] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    # For each note, how many of each participant's rows led to it.
    counted: dict[str, Counter[str]] = field(default_factory=dict)
    remarks: dict[str, Counter[str]] = field(default_factory=dict)
    remarks_on_all: list[str] = field(default_factory=list)
    # The stages that the reading got past.
    stages: list[str] = field(default_factory=list)

    def flag(
        self,
        rows: Rows,
        bad: Mask,
        cause: str | Callable[[int], str],
        column: str | Column | None = None,
        fixes: Fixes = (),
    ) -> None:
        """Record a fault in each bad row. `cause` and `column` are the same for all rows, or are given per row."""
        if not bad.any():
            return
        first = []
        for row in np.flatnonzero(bad)[: limits.FAULTS_REPORTED].tolist():
            column_name = column.text(row) if isinstance(column, Column) else column
            text = cause if isinstance(cause, str) else cause(row)
            first.append(Fault(text, rows.file.text(row), int(rows.row[row]), column_name, list(fixes)))
        self.faults.append(FaultGroup(int(bad.sum()), first))

    def flag_rows(self, table: Table, cause_in_row: Mapping[int, str], column: str | None = None) -> None:
        """Record a fault in each of these rows, with that row's own cause."""
        bad = np.isin(np.arange(len(table)), list(cause_in_row))
        self.flag(table, bad, lambda row: cause_in_row[row], column)

    def leave_out(self, rows: Rows, dropped: Mask, cause: str, participant: Column) -> None:
        """Count, file by file, the rows that the caller drops. `participant` says whose each row is."""
        if not dropped.any():
            return
        self.count(f"Left out {cause}", participant[dropped])
        files = rows.file[dropped].distinct()
        row_numbers = rows.row[dropped]
        for code, name in enumerate(files.texts):
            in_file = row_numbers[files.codes == code]
            first = np.unique(in_file)[: limits.FAULTS_REPORTED].tolist()
            self.left_out.append(LeftOut(cause=cause, file=name, count=len(in_file), rows=first))

    def leave_out_titles(self, table: Table) -> None:
        """Count the rows above a table's header."""
        rows = list(table.above_header)
        if rows:
            self.left_out.append(LeftOut(cause="rows above the header", file=table.name, count=len(rows), rows=rows))
            self.count("Left out rows above the header", Column.filled(NOBODY, len(rows)))

    def leave_out_sheets(self, row_counts: dict[str, int]) -> None:
        """List the sheets of workbooks that were not read."""
        cause = "rows of sheets that were not read"
        for name, count in row_counts.items():
            self.left_out.append(LeftOut(cause=cause, file=name, count=count, rows=[1]))
            self.count(f"Left out {cause}", Column.filled(NOBODY, count))

    def count(self, text: str, participant: Column) -> None:
        """Add these participants' rows to a note that ends in a count."""
        if len(participant):
            self.counted.setdefault(text, Counter()).update(participant.counts())

    def remark(self, text: str, participant: Column | None = None) -> None:
        """Add a note for the user. One that only some answers lead to has the `participant` of each."""
        rows_of = {NOBODY: 1} if participant is None else participant.counts()
        if rows_of:
            self.remarks.setdefault(text, Counter()).update(rows_of)

    def note_sources(self, listed_items: Iterable[str]) -> NoteSources:
        counted = {text: dict(rows_of) for text, rows_of in self.counted.items()}
        remarks = {text: dict(rows_of) for text, rows_of in self.remarks.items()}
        return NoteSources(
            counted=counted, remarks=remarks, listed_items=list(listed_items), remarks_on_all=self.remarks_on_all
        )

    def passed(self, stage: str) -> None:
        if not self.faults:
            self.stages.append(stage)

    def no_answers(self) -> BadInput:
        """Make the refusal for a study of which nothing is left. Faults, which may be the reason, come first."""
        self.stop_at_faults()
        causes = ", ".join(text.removeprefix("Left out ") for text in self.counted)
        if causes:
            return BadInput(f"The study has no answers after leaving out {causes}.")
        return BadInput("The study has no answers.")

    def stop_at_faults(self) -> None:
        """Refuse the study if it has faults."""
        if self.faults:
            raise Unread(self.faults[: limits.FAULTS_REPORTED])


class Unread(BadInput):
    """A refusal that still has its faults by cause, so that their fixes can be tried."""

    def __init__(self, groups: list[FaultGroup]) -> None:
        worded = refusal_of(groups)
        super().__init__(worded.detail, worded.faults)
        self.groups = groups


def refusal(cause: str, file: str | None, row: int | None = None, fixes: Fixes = ()) -> BadInput:
    """Make the error for a fault that reading cannot go past."""
    return Unread([FaultGroup(1, [Fault(cause, file, row, None, list(fixes))])])


def refusal_of(groups: list[FaultGroup]) -> BadInput:
    """Word a refusal, with a line for each cause."""
    groups = [FaultGroup(group.count, list(map(_with_advice, group.first))) for group in groups]
    groups.sort(key=lambda group: _place(group.first[0]))
    # The causes take turns, so that each has its share of the faults that are reported.
    rounds = zip_longest(*(group.first for group in groups))
    in_turn = (fault for fault in chain.from_iterable(rounds) if fault)
    reported = sorted(islice(in_turn, limits.FAULTS_REPORTED), key=_place)
    return BadInput("\n".join(map(_line, groups)), reported)


def either(option: str, values: Iterable[str]) -> list[dict[str, str]]:
    """Give a fix for each of these values of one option."""
    return [{option: value} for value in values]


def shown(text: str) -> str:
    """Quote a user's text for a message, cut short if it is long."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listed(texts: list[str], most: int = 12) -> str:
    """Quote the first few of a user's texts for a message."""
    first = ", ".join(map(shown, texts[:most]))
    return f"{first}, ..." if len(texts) > most else first


def _with_advice(fault: Fault) -> Fault:
    """Put a fault's fixes, and what each gave, at the end of its cause."""
    if not fault.fixes:
        return fault
    alternatives = []
    for fix, outcome in zip_longest(fault.fixes, fault.outcomes):
        alternatives.append(f"{spelt_out(fix)} ({outcome})" if outcome else spelt_out(fix))
    return replace(fault, cause=f"{fault.cause}; set {' or '.join(alternatives)}")


def spelt_out(fix: dict[str, str]) -> str:
    """Write a fix's options, quoted so that they can be pasted into a command."""
    settings = []
    for option, text in fix.items():
        settings += [f"{option}={shlex.quote(line)}" for line in text.splitlines()]
    return " with ".join(settings)


def _place(fault: Fault) -> tuple[str, int]:
    return fault.file or "", fault.row or 0


def _line(group: FaultGroup) -> str:
    example = group.first[0]
    if group.count == 1:
        return f"{example}."
    rows = dict.fromkeys(str(fault.row) for fault in group.first if fault.file == example.file)
    first_rows = ", ".join(islice(rows, ROWS_NAMED))
    return f"{example}. In all, {group.count:,} like this, first in rows {first_rows}."
