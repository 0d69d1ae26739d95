"""Check each entry by the rules of its task, and turn its text into numbers."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from crowdprior.bins import Bin
from crowdprior.readers import values
from crowdprior.readers.columns import CHOSEN
from crowdprior.readers.entries import COMPARISON, NUMBER, PROBABILITY, QUANTILE, SLIDER, Entries
from crowdprior.readers.findings import Findings, Fixes, refusal, shown
from crowdprior.readers.items import Items
from crowdprior.readers.locating import locate
from crowdprior.readers.names import is_missing, keyword
from crowdprior.readers.numerals import read_numbers
from crowdprior.readers.options import ReadOptions
from crowdprior.readers.table import Column, Rows, combined, expand, starts_of
from crowdprior.shapes import Floats, Ints, Mask
from crowdprior.study.scale import NOWHERE
from crowdprior.study.tasks import TASKS
from crowdprior.study.tasks.base import Cells


@dataclass(frozen=True)
class Checked(Rows):
    """Entries as numbers. `bin` and `other` count from 0, and are NOWHERE in a row that has none."""

    place: Ints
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
    """Give the entries as numbers, and how bins were named. `certainty` is the rating for a probability of 1."""
    task = entries.tasks
    bins = [items[name].scale.bins for name in entries.item.texts]
    slider = task == SLIDER
    probability = task == PROBABILITY
    quantile = task == QUANTILE

    value = np.full(len(entries), np.nan)
    rated = slider | probability
    value[rated] = values.ratings(entries.where(rated), options, findings)
    if certainty != 1:
        value[probability] = (value[probability] / certainty).round(12)

    if entries.form.doubtful and not entries.bin.blank.all():
        entries = _confirm_numbers(entries, bins, options, findings)
    one_per_bin = slider & (not entries.form.balls)
    padding = slider & np.isnan(value) & entries.form.padded
    bin, other, reading = locate(entries, bins, one_per_bin, padding, options, findings)

    typed = quantile | (task == NUMBER)
    value[typed], bin[typed] = values.amounts(entries.where(typed), bin[typed], bins, options, findings)
    level = np.full(len(entries), np.nan)
    level[quantile] = values.levels(entries.where(quantile))
    _check_rules(
        entries,
        Cells(bin, other, value, level),
        values.beyond_the_scale(value[probability], certainty, options),
        findings,
    )

    checked = Checked(
        file=entries.file,
        row=entries.row,
        place=entries.place,
        participant=entries.participant,
        item=entries.item,
        trial=entries.trial,
        column=entries.column,
        task=task,
        bin=bin,
        other=other,
        value=value,
        level=level,
    )
    checked = checked.where(~slider | (bin != NOWHERE))
    if entries.form.balls and len(checked):
        checked = _count_balls(checked, bins)
    return checked, reading


def _confirm_numbers(
    entries: Entries, bins: list[tuple[Bin, ...]], options: ReadOptions, findings: Findings
) -> Entries:
    """Keep the readings under which every value lies in its bin. With none, the rows may be anything."""
    value = read_numbers(entries.value, options.decimal).value
    no_rows = np.zeros(len(entries), bool)
    outside = {}
    for reading in entries.form.readings:
        attempt = replace(entries, form=entries.form._replace(readings=(reading,)))
        # The faults of an attempt are not the study's, so they go to a collector of their own.
        bin, _, _ = locate(attempt, bins, no_rows, no_rows, options, Findings())
        lower, upper = _bounds(bins, entries.item.codes, bin)
        outside[reading] = ((value < lower) | (value > upper)) & ~entries.bin.blank
    readings = tuple(reading for reading, rows in outside.items() if not rows.any())
    if not readings:
        cause = "this value is not in its bin, so it is not clear that the rows are numbers; sliders need a row per bin"
        fewest = min(outside.values(), key=np.sum)
        findings.flag(entries, fewest, cause, entries.column, [{"task": "number"}])
        findings.stop_at_faults()
    return replace(entries, form=entries.form._replace(readings=readings))


def _bounds(bins: list[tuple[Bin, ...]], item: np.ndarray, bin: Ints) -> tuple[Floats, Floats]:
    """Give the bounds of each row's bin. Where it has none, or there is no bin, no value lies between them."""
    empty = (np.inf, -np.inf)
    extents = []
    for item_bins in bins:
        extents += [one.extent if one.has_bounds else empty for one in item_bins]
    extents.append(empty)
    first_bin = starts_of(np.array([len(item_bins) for item_bins in bins]))
    index = np.where(bin == NOWHERE, len(extents) - 1, first_bin[item] + bin)
    lower, upper = np.array(extents)[index].T
    return lower, upper


def _count_balls(balls: Checked, bins: list[tuple[Bin, ...]]) -> Checked:
    """Turn a row per ball into a row per bin, whose rating is its count."""
    answer, example_rows = combined([balls.participant, balls.item, balls.trial], len(balls))
    bin_counts = np.array([len(item_bins) for item_bins in bins])
    sizes = bin_counts[balls.item.codes[example_rows]]
    answer_of_row, bin = expand(sizes)
    counts = np.bincount(starts_of(sizes)[answer] + balls.bin, minlength=len(bin))
    one_ball_per_trial = len(balls) == len(example_rows) and not balls.trial.blank.all()
    if (counts == 1).all() or one_ball_per_trial:
        cause = "the rows don't look like balls; name their ratings in value_column, or ignore a column of trials"
        raise refusal(cause, balls.file.text(0))
    return replace(balls.take(example_rows[answer_of_row]), bin=bin, value=counts.astype(float))


def _check_rules(entries: Entries, cells: Cells, for_probabilities: Fixes, findings: Findings) -> None:
    """Flag the entries that break a rule of their task."""
    filled = {"bin": ~entries.bin.blank, "other_bin": ~entries.other_bin.blank, "value": _has_value(entries, cells)}
    for code, task in enumerate(TASKS.values()):
        of_task = entries.tasks == code
        if not of_task.any():
            continue
        for bad, role, cause in task.faults(filled, cells):
            fixes = for_probabilities if code == PROBABILITY and role == "value" else ()
            findings.flag(entries, of_task & bad, partial(_quoted, entries, cause), _column_of(entries, role), fixes)


def _has_value(entries: Entries, cells: Cells) -> Mask:
    """Mark the entries with something in their value, whether or not it was read as a number."""
    has_value = ~np.isnan(cells.value)
    unread = ~has_value
    if keyword(entries.form.column("bin") or "") in CHOSEN.split():
        # Beside a column of chosen bins, a comparison's value is some other measure.
        unread &= entries.tasks != COMPARISON
    has_value[unread] = ~entries.value[unread].map(is_missing)
    return has_value


def _column_of(entries: Entries, role: str | None) -> Column | str | None:
    """Name the column to blame for a fault in this role."""
    if role == "value":
        return entries.column
    return entries.form.column(role) if role else role


def _quoted(entries: Entries, cause: str, row: int) -> str:
    return cause.format(value=shown(entries.value.text(row)), bin=shown(entries.bin.text(row)))
