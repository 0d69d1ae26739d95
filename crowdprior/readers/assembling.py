"""From checked rows to a study: ratings gathered into whole answers, and everything put in one order."""

from dataclasses import replace

import numpy as np
import pandas as pd

from crowdprior.readers.checking import Checked
from crowdprior.readers.entries import QUANTILE, SLIDER
from crowdprior.readers.findings import Findings, either, listed, shown
from crowdprior.readers.items import Items
from crowdprior.readers.options import ReadOptions
from crowdprior.readers.table import first_of_each, groups, pairs
from crowdprior.shapes import Ints, Mask
from crowdprior.study.study import Study
from crowdprior.study.tasks import TASKS
from crowdprior.study.tasks.base import Cells
from crowdprior.study.tasks.quantile import go_backwards


def assemble(rows: Checked, designs: Items, options: ReadOptions, findings: Findings) -> tuple[Study, list[str]]:
    """Give the study, and the participants of whom nothing is left."""
    rows = replace(rows, participant=rows.participant.distinct(), item=rows.item.distinct())
    by_task = [np.flatnonzero(rows.task == code) for code in range(len(TASKS))]
    by_task[QUANTILE] = by_task[QUANTILE][_rising(rows.take(by_task[QUANTILE]), findings)]
    by_task[SLIDER] = by_task[SLIDER][_whole_answers(rows.where(rows.task == SLIDER), designs, options, findings)]
    names, who = rows.participant.texts, rows.participant.codes
    kept = np.bincount(who[np.concatenate(by_task)], minlength=len(names)) > 0
    if not kept.any():
        raise findings.no_answers()
    order = sorted(np.flatnonzero(kept).tolist(), key=names.__getitem__)
    rank = np.zeros(len(names), np.int64)
    rank[order] = np.arange(len(order))
    value = np.where((rows.task == SLIDER) & np.isnan(rows.value), 0, rows.value)
    items = [designs[name] for name in rows.item.texts]
    for kind, own in zip(TASKS.values(), by_task, strict=True):
        for number, at in enumerate(own[part] for part in groups(rows.item.codes[own], len(items)) if len(own)):
            if not len(at):
                continue
            cells = Cells.of(bin=rows.bin[at], other_bin=rows.other[at], value=value[at], level=rows.level[at])
            items[number] = items[number].having(kind.from_cells(rank[who[at]], cells, len(items[number].scale)))
    answered = sorted((item for item in items if item.tasks), key=lambda item: item.name)
    return Study(tuple(names[order]), tuple(answered)), sorted(names[~kept])


def _rising(rows: Checked, findings: Findings) -> Mask:
    """Mark the quantiles that are kept."""
    answer = pairs(rows.participant.codes, rows.item.codes)[0]
    slot = pairs(answer, np.unique(rows.level, return_inverse=True)[1])[0]
    twice = ~first_of_each(slot, np.ones(len(rows), bool)) & ~np.isnan(rows.level)
    findings.flag(rows, twice, lambda at: f"{_whose(rows, at)} gives the level {rows.level[at]:g} twice")
    backwards = go_backwards(answer, rows.level, rows.value)
    findings.leave_out(rows, backwards, "quantiles in answers that go backwards")
    return ~backwards


def _whole_answers(rows: Checked, items: Items, options: ReadOptions, findings: Findings) -> Ints:
    """Give the slider rows that are kept, an answer at a time with its bins in order."""
    sizes = np.array([len(items[name].scale) for name in rows.item.texts], np.int64)
    blank_slider = options.blank_slider
    answer, item = _answers(rows, sizes, options.repeats == "true")
    size = sizes[item]
    start = np.cumsum(size) - size
    slot = start[answer] + rows.bin
    if size.sum() != len(rows) or not np.bincount(slot, minlength=len(rows)).all():
        _flag_incomplete(rows, answer, slot, size, items, findings)
    blanks = np.bincount(answer[np.isnan(rows.value)], minlength=len(size))
    unanswered = blanks == np.bincount(answer, minlength=len(size))
    if blank_slider is None and blanks.any():
        cause = "the slider is blank or NA, which may mean zero or no answer"
        fixes = either("blank_slider", ["zero", "skip"])
        findings.flag(rows, np.isnan(rows.value) & ~unanswered[answer], cause, rows.column, fixes)
    findings.stop_at_faults()
    order = np.empty(len(rows), np.int64)
    order[slot] = np.arange(len(rows))
    keep, firsts = np.ones(len(size), bool), rows.take(order[start])
    for cause, dropped in {
        "slider answers that are blank": unanswered,
        "slider answers with a blank slider": (blanks > 0) & (blank_slider == "skip"),
        "slider answers that are all zeros": np.bincount(answer[rows.value > 0], minlength=len(size)) == 0,
    }.items():
        findings.leave_out(firsts, dropped & keep, cause)
        keep &= ~dropped
    if zeros := blanks[keep].sum():
        findings.remarks.append(f"Blank sliders read as zero: {zeros}.")
    return order[np.repeat(keep, size)]


def _answers(rows: Checked, sizes: Ints, repeats: bool) -> tuple[Ints, Ints]:
    """Tell which answer each rating belongs to, and each answer's item."""
    cell, _, item = pairs(rows.participant.codes, rows.item.codes)
    repeated = np.bincount(cell, minlength=len(item)) > sizes[item]
    if not repeated.any():
        return cell, item
    # Trials matter only among repeats, since some experiments count every slider as a trial.
    answer, cell, _ = pairs(cell, np.where(repeated[cell], rows.trial.distinct().codes, 0))
    item = item[cell]
    if repeats:
        turn = pd.Series(answer).groupby([answer, rows.bin]).cumcount().to_numpy()
        answer, cell, _ = pairs(answer, turn)
        item = item[cell]
    return answer, item


def _whose(rows: Checked, at: int) -> str:
    return f"participant {shown(rows.participant.text(at))} on item {shown(rows.item.text(at))}"


def _flag_incomplete(rows: Checked, answer: Ints, slot: Ints, size: Ints, items: Items, findings: Findings) -> None:
    def repeats(at: int) -> str:
        first, label = int(np.argmax(slot == slot[at])), items[rows.item.text(at)].scale.bins[rows.bin[at]].label
        place = f"{rows.file.text(first)}, row {rows.row[first]}"
        advice = "add to item_column any column that tells these apart, unless they are repeats"
        return f"a duplicate slider for bin {shown(label)} by {_whose(rows, at)} (see {place}); {advice}"

    def lacks(at: int) -> str:
        has = set(rows.bin[answer == answer[at]])
        missing = [bin.label for number, bin in enumerate(items[rows.item.text(at)].scale.bins) if number not in has]
        return f"the sliders of {_whose(rows, at)} are missing the bins {listed(missing, 6)}"

    # A row that was refused for another cause is missing too, which would only confuse.
    lone = not findings.faults
    fresh = first_of_each(slot, np.ones(len(rows), bool))
    findings.flag(rows, ~fresh, repeats, fixes=[{"repeats": "true"}])
    short: Mask = np.bincount(answer[fresh]) < size
    findings.flag(rows, first_of_each(answer, short[answer] & lone), lacks)
