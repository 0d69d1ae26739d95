"""What every layout ends in: a row per rating, number or comparison, still as the file's text."""

from dataclasses import dataclass

import numpy as np

from crowdprior.dataset.names import keyword
from crowdprior.dataset.study import TASKS, Ints
from crowdprior.dataset.table import Column, Rows

SLIDER, NUMBER, COMPARISON = range(len(TASKS))
UNKNOWN = -1

_TASKS = {
    word: task
    for task, words in {
        SLIDER: "slider sliders histogram binnedhistogram",
        NUMBER: "number numbers givenumber giveanumber",
        COMPARISON: "comparison comparisons pairedcomparison",
    }.items()
    for word in words.split()
}


@dataclass(frozen=True)
class Form:
    """Files of one form are read as one, so that a file per participant cannot each count bins in its own way."""

    layout: str
    # The ways in which its bins may be named.
    readings: tuple[str, ...]
    semicolons: bool
    columns: tuple[tuple[str, str], ...]
    # Whether an item with fewer bins than the others has empty cells for the rest.
    padded: bool = False

    def column(self, role: str) -> str | None:
        return dict(self.columns).get(role)


@dataclass(frozen=True)
class Entries(Rows):
    form: Form
    participant: Column
    item: Column
    condition: Column
    trial: Column
    task: Column
    bin: Column
    other_bin: Column
    value: Column
    # The name of the column that each value stood in.
    column: Column


def task_codes(tasks: Column) -> Ints:
    return tasks.map(lambda text: _TASKS.get(keyword(text), UNKNOWN), np.int8)
