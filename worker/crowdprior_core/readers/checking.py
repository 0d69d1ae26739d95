"""Check each entry by the rules of its task, and turn its text into numbers."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from crowdprior.shapes import Floats, Ints
from crowdprior_core.readers import values
from crowdprior_core.readers.columns import CHOSEN
from crowdprior_core.readers.entries import COMPARISON, NUMBER, PROBABILITY, QUANTILE, SLIDER, Entries
from crowdprior_core.readers.findings import Findings, shown
from crowdprior_core.readers.items import BinsOf
from crowdprior_core.readers.locating import locate
from crowdprior_core.readers.names import is_missing, keyword
from crowdprior_core.readers.options import ReadOptions
from crowdprior_core.readers.table import Column, Rows
from crowdprior_core.study.scale import NOWHERE
from crowdprior_core.study.tasks import TASKS
from crowdprior_core.study.tasks.base import Cells


@dataclass(frozen=True)
class Checked(Rows):
    participant: Column
    item: Column
    trial: Column
    column: Column
    task: Ints
    bin: Ints
    other: Ints
    # NaN where the cell was blank.
    value: Floats
    level: Floats


def check(
    entries: Entries, bins_of: BinsOf, certainty: int, options: ReadOptions, findings: Findings
) -> tuple[Checked, str | None]:
    """Give the entries as numbers, and how bins were named."""
    task, bins = entries.tasks, [bins_of[name] for name in entries.item.texts]
    slider, chance, quantile = task == SLIDER, task == PROBABILITY, task == QUANTILE
    rated, typed = slider | chance, quantile | (task == NUMBER)
    value, level = np.full((2, len(entries)), np.nan)
    value[rated] = values.ratings(entries.where(rated), options, findings)
    if certainty != 1:
        value[chance] = (value[chance] / certainty).round(12)
    spare = slider & np.isnan(value) & entries.form.padded
    bin, other, reading = locate(entries, bins, slider, spare, options, findings)
    value[typed], bin[typed] = values.amounts(entries.where(typed), bin[typed], bins, options, findings)
    level[quantile] = values.levels(entries.where(quantile))
    _check_rules(entries, task, Cells(bin, other, value, level), findings)
    names = (entries.participant, entries.item, entries.trial, entries.column)
    checked = Checked(entries.file, entries.row, *names, task, bin, other, value, level)
    return checked.where(~slider | (bin != NOWHERE)), reading


def _check_rules(entries: Entries, task: Ints, cells: Cells, findings: Findings) -> None:
    filled = {"bin": ~entries.bin.blank, "other_bin": ~entries.other_bin.blank, "value": ~np.isnan(cells.value)}
    # Beside a column of chosen bins, a value that was not read as a number is some other measure.
    unread = ~filled["value"] & ~((task == COMPARISON) & (keyword(entries.form.column("bin") or "") in CHOSEN.split()))
    filled["value"][unread] = ~entries.value[unread].map(is_missing)
    for code, kind in enumerate(TASKS.values()):
        for bad, role, cause in kind.faults(filled, cells) if (own := task == code).any() else ():
            column = entries.column if role == "value" else role and entries.form.column(role)
            findings.flag(entries, own & bad, partial(_quoted, entries, cause), column)


def _quoted(entries: Entries, cause: str, at: int) -> str:
    return cause.format(value=shown(entries.value.text(at)), bin=shown(entries.bin.text(at)))
