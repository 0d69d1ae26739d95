"""What turns up while a study is read: faults, which are reported together, and rows that are left out."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import chain, islice, zip_longest

import numpy as np

from crowdprior import limits
from crowdprior.errors import BadInput, Fault
from crowdprior.shapes import Mask
from crowdprior_core.readers.summary import LeftOut
from crowdprior_core.readers.table import Column, Rows

FAULTS_IN_DETAIL = 5


@dataclass
class Findings:
    # A list per kind of fault, so that a thousand of one kind don't hide another.
    faults: list[list[Fault]] = field(default_factory=list)
    fault_count: int = 0
    left_out: list[LeftOut] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)

    def flag(
        self, rows: Rows, bad: Mask, cause: str | Callable[[int], str], column: str | Column | None = None
    ) -> None:
        def fault(at: int) -> Fault:
            name = column.text(at) if isinstance(column, Column) else column
            return Fault(cause if isinstance(cause, str) else cause(at), rows.file.text(at), int(rows.row[at]), name)

        if bad.any():
            self.faults.append([fault(at) for at in np.flatnonzero(bad)[: limits.FAULTS_REPORTED].tolist()])
            self.fault_count += int(bad.sum())

    def add(self, fault: Fault) -> None:
        self.faults.append([fault])
        self.fault_count += 1

    def leave_out(self, rows: Rows, dropped: Mask, cause: str) -> None:
        if not dropped.any():
            return
        files, numbers = rows.file[dropped].distinct(), rows.row[dropped]
        for code, name in enumerate(files.texts):
            found = numbers[files.codes == code]
            first = np.unique(found)[: limits.FAULTS_REPORTED].tolist()
            self.left_out.append(LeftOut(cause=cause, file=name, count=len(found), rows=first))

    def stop_at_faults(self) -> None:
        if self.faults:
            in_turn = filter(None, chain.from_iterable(zip_longest(*self.faults)))
            raise _refusal(list(islice(in_turn, limits.FAULTS_REPORTED)), self.fault_count)


def refusal(cause: str, file: str, row: int | None = None) -> BadInput:
    """For a fault that reading cannot go past."""
    return _refusal([Fault(cause, file, row)], 1)


def shown(text: str) -> str:
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listed(texts: list[str], most: int = 12) -> str:
    return ", ".join(map(shown, texts[:most])) + (", ..." if len(texts) > most else "")


def _refusal(faults: list[Fault], count: int) -> BadInput:
    def place(fault: Fault) -> tuple[str, int]:
        return fault.file or "", fault.row or 0

    first = sorted(faults[:FAULTS_IN_DETAIL], key=place)
    more = f" And {count - len(first):,} more." if count > len(first) else ""
    return BadInput(" ".join(f"{fault}." for fault in first) + more, sorted(faults, key=place))
