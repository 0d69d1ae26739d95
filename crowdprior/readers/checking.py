"""Check each entry by the rules of its task, and turn its text into numbers."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from crowdprior.bins import Bin
from crowdprior.readers import values
from crowdprior.readers.columns import CHOSEN
from crowdprior.readers.entries import COMPARISON, NUMBER, PROBABILITY, QUANTILE, SLIDER, Entries
from crowdprior.readers.findings import Findings, refusal, shown
from crowdprior.readers.items import Items
from crowdprior.readers.locating import locate
from crowdprior.readers.names import is_missing, keyword
from crowdprior.readers.numerals import read_numbers
from crowdprior.readers.options import ReadOptions
from crowdprior.readers.table import Column, Rows, combined
from crowdprior.readers.unnesting import spread
from crowdprior.shapes import Floats, Ints
from crowdprior.study.scale import NOWHERE
from crowdprior.study.tasks import TASKS
from crowdprior.study.tasks.base import Cells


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
    entries: Entries, items: Items, certainty: int, options: ReadOptions, findings: Findings
) -> tuple[Checked, str | None]:
    """Give the entries as numbers, and how bins were named."""
    task, bins = entries.tasks, [items[name].scale.bins for name in entries.item.texts]
    slider, chance, quantile = task == SLIDER, task == PROBABILITY, task == QUANTILE
    rated, typed = slider | chance, quantile | (task == NUMBER)
    value, level = np.full((2, len(entries)), np.nan)
    value[rated] = values.ratings(entries.where(rated), options, findings)
    if certainty != 1:
        value[chance] = (value[chance] / certainty).round(12)
    spare = slider & np.isnan(value) & entries.form.padded
    if entries.form.doubtful and not entries.bin.blank.all():
        entries = _confirm_numbers(entries, bins, options, findings)
    bin, other, reading = locate(entries, bins, slider & (not entries.form.balls), spare, options, findings)
    value[typed], bin[typed] = values.amounts(entries.where(typed), bin[typed], bins, options, findings)
    level[quantile] = values.levels(entries.where(quantile))
    _check_rules(entries, task, Cells(bin, other, value, level), findings)
    names = (entries.participant, entries.item, entries.trial, entries.column)
    checked = Checked(entries.file, entries.row, *names, task, bin, other, value, level)
    checked = checked.where(~slider | (bin != NOWHERE))
    return _count_balls(checked, bins) if entries.form.balls and len(checked) else checked, reading


def _confirm_numbers(
    entries: Entries, bins: list[tuple[Bin, ...]], options: ReadOptions, findings: Findings
) -> Entries:
    """Keep the readings under which every value lies in its bin. With none, the rows may be anything."""
    value, nobody = read_numbers(entries.value, options.decimal).value, np.zeros(len(entries), bool)
    nowhere = (np.inf, -np.inf)
    extents = np.array([bin.extent if bin.has_bounds else nowhere for own in bins for bin in own] + [nowhere])
    start, outside = np.cumsum([0, *map(len, bins)])[entries.item.codes], {}
    for reading in entries.form.readings:
        form = entries.form._replace(readings=(reading,))
        bin = locate(replace(entries, form=form), bins, nobody, nobody, options, Findings())[0]
        lower, upper = extents[np.where(bin == NOWHERE, -1, start + bin)].T
        outside[reading] = ((value < lower) | (value > upper)) & ~entries.bin.blank
    if not (readings := tuple(reading for reading, rows in outside.items() if not rows.any())):
        cause = "this value is not in its bin, so it is not clear that the rows are numbers; sliders need a row per bin"
        findings.flag(entries, min(outside.values(), key=np.sum), cause, entries.column, [{"task": "number"}])
        findings.stop_at_faults()
    return replace(entries, form=entries.form._replace(readings=readings))


def _count_balls(balls: Checked, bins: list[tuple[Bin, ...]]) -> Checked:
    """Turn a row per ball into a row per bin, whose rating is its count."""
    answer, first = combined([balls.participant, balls.item, balls.trial], len(balls))
    sizes = np.array(list(map(len, bins)))[balls.item.codes[first]]
    row, bin = spread(sizes)
    counts = np.bincount((np.cumsum(sizes) - sizes)[answer] + balls.bin, minlength=len(row))
    if (counts == 1).all() or (len(balls) == len(first) and not balls.trial.blank.all()):
        cause = "the rows don't look like balls; name their ratings in value_column, or ignore a column of trials"
        raise refusal(cause, balls.file.text(0))
    return replace(balls.take(first[row]), bin=bin, value=counts.astype(float))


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
