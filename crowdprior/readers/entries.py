"""What every layout ends in: a row per rating, number or comparison, still as the file's text."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from crowdprior.readers.findings import shown
from crowdprior.readers.names import keyword
from crowdprior.readers.table import Column, Rows
from crowdprior.shapes import Ints
from crowdprior.study.tasks import TASKS

CODES = {task: code for code, task in enumerate(TASKS)}
SLIDER = CODES["slider"]
NUMBER = CODES["number"]
COMPARISON = CODES["comparison"]
PROBABILITY = CODES["probability"]
CHOICE = CODES["choice"]
QUANTILE = CODES["quantile"]
UNKNOWN = -1


def _codes_by_word() -> dict[str, int]:
    codes = {}
    for task, kind in TASKS.items():
        for word in (task, kind.words.plural, *kind.words.aliases.split()):
            codes[word] = CODES[task]
    return codes


_CODE_OF_WORD = _codes_by_word()


class Form(NamedTuple):
    """Files of one form are read as one, so that a file per participant cannot each count bins in its own way."""

    layout: str
    # The ways in which its bins may be named.
    readings: tuple[str, ...]
    semicolons: bool
    # Each role with the name of its column.
    columns: tuple[tuple[str, str], ...]
    # Whether an item with fewer bins than the others has empty cells for the rest.
    padded: bool
    # Whether each row is one ball of a histogram.
    balls: bool
    # Whether a bin and a value were taken for a number with no word from the caller.
    doubtful: bool
    # The name of the items' first factor, if the caller gave them factors.
    factor: str
    bins_file: str

    def column(self, role: str) -> str | None:
        return dict(self.columns).get(role)


@dataclass(frozen=True)
class Entries(Rows):
    """A row for each value, with who gave it and for what."""

    form: Form
    # Its row among those of all the tables, from 0, where the columns that were not used can be looked up.
    place: Ints
    participant: Column
    item: Column
    # The item's further factors, as a JSON object.
    design: Column
    trial: Column
    task: Column
    bin: Column
    other_bin: Column
    value: Column
    level: Column
    # The name of the column that each value stood in.
    column: Column

    @cached_property
    def tasks(self) -> Ints:
        return task_codes(self.task)

    def quoting(self, cause: str | Column, before: str = "") -> Callable[[int], str]:
        """Word a fault as a row's value and its cause, for `Findings.flag`."""

        def wording(row: int) -> str:
            text = cause if isinstance(cause, str) else cause.text(row)
            return f"{before}{shown(self.value.text(row))} {text}"

        return wording


def task_codes(tasks: Column) -> Ints:
    """Give the code of the task that each cell names, or UNKNOWN."""
    return tasks.map(lambda text: _CODE_OF_WORD.get(keyword(text), UNKNOWN), np.int8)
