"""What turns up while a study is read: faults, which are reported together, and rows that are left out."""

import shlex
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, zip_longest

import numpy as np

from crowdprior import limits
from crowdprior.errors import BadInput, Fault
from crowdprior.readers.summary import LeftOut
from crowdprior.readers.table import Column, Rows
from crowdprior.shapes import Mask

ROWS_NAMED = 5
FIXES_OFFERED = 6
Fixes = Sequence[dict[str, str]]


@dataclass
class Findings:
    # For each cause its count and its first faults, so that a thousand of one kind don't hide another.
    faults: list[tuple[int, list[Fault]]] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)

    def flag(
        self,
        rows: Rows,
        bad: Mask,
        cause: str | Callable[[int], str],
        column: str | Column | None = None,
        fixes: Fixes = (),
    ) -> None:
        def fault(at: int) -> Fault:
            name = column.text(at) if isinstance(column, Column) else column
            text = cause if isinstance(cause, str) else cause(at)
            return _fault(text, rows.file.text(at), int(rows.row[at]), name, fixes)

        if bad.any():
            first = np.flatnonzero(bad)[: limits.FAULTS_REPORTED].tolist()
            self.faults.append((int(bad.sum()), list(map(fault, first))))

    def leave_out(self, rows: Rows, dropped: Mask, cause: str) -> None:
        if not dropped.any():
            return
        files, numbers = rows.file[dropped].distinct(), rows.row[dropped]
        for code, name in enumerate(files.texts):
            found = numbers[files.codes == code]
            first = np.unique(found)[: limits.FAULTS_REPORTED].tolist()
            self.left_out.append(LeftOut(cause=cause, file=name, count=len(found), rows=first))

    def no_answers(self) -> BadInput:
        self.stop_at_faults()
        causes = ", ".join(dict.fromkeys(part["cause"] for part in self.left_out))
        return BadInput(f"The study has no answers{causes and ' after leaving out '}{causes}.")

    def stop_at_faults(self) -> None:
        """Refuse the study if it has faults, with a line for each cause."""
        if not self.faults:
            return
        causes = sorted(self.faults[: limits.FAULTS_REPORTED], key=lambda cause: _place(cause[1][0]))
        in_turn = filter(None, chain.from_iterable(zip_longest(*(faults for _, faults in causes))))
        faults = sorted(islice(in_turn, limits.FAULTS_REPORTED), key=_place)
        raise BadInput("\n".join(_line(*cause) for cause in causes), faults)


def refusal(cause: str, file: str | None, row: int | None = None, fixes: Fixes = ()) -> BadInput:
    """Make the error for a fault that reading cannot go past."""
    fault = _fault(cause, file, row, None, fixes)
    return BadInput(f"{fault}.", [fault])


def either(option: str, values: Iterable[str]) -> list[dict[str, str]]:
    return [{option: value} for value in values]


def shown(text: str) -> str:
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listed(texts: list[str], most: int = 12) -> str:
    return ", ".join(map(shown, texts[:most])) + (", ..." if len(texts) > most else "")


def _fault(cause: str, file: str | None, row: int | None, column: str | None, fixes: Fixes) -> Fault:
    """Spell the fixes out after the cause, quoted so that they can be pasted into a command."""
    fixes = list(fixes[:FIXES_OFFERED])
    settings = ([f"{name}={shlex.quote(v)}" for name, text in fix.items() for v in text.splitlines()] for fix in fixes)
    advice = " or ".join(map(" with ".join, settings))
    return Fault(f"{cause}; set {advice}" if fixes else cause, file, row, column, fixes)


def _place(fault: Fault) -> tuple[str, int]:
    return fault.file or "", fault.row or 0


def _line(count: int, faults: list[Fault]) -> str:
    rows = list(dict.fromkeys(str(fault.row) for fault in faults if fault.file == faults[0].file))[:ROWS_NAMED]
    return f"{faults[0]}." + f" In all, {count:,} like this, first in rows {', '.join(rows)}." * (count > 1)
