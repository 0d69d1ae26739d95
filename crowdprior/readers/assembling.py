"""From checked rows to a study: ratings gathered into whole answers, and everything put in one order."""

from dataclasses import replace

import numpy as np
import pandas as pd

from crowdprior.readers.checking import Checked
from crowdprior.readers.entries import QUANTILE, SLIDER
from crowdprior.readers.findings import Findings, either, listed, shown
from crowdprior.readers.items import Items
from crowdprior.readers.options import ReadOptions
from crowdprior.readers.table import first_of_each, groups, pairs, starts_of
from crowdprior.shapes import Ints, Mask
from crowdprior.study.study import Item, Study
from crowdprior.study.tasks import TASKS, Sliders
from crowdprior.study.tasks.base import Cells
from crowdprior.study.tasks.quantile import go_backwards


def assemble(rows: Checked, designs: Items, options: ReadOptions, findings: Findings) -> tuple[Study, list[str]]:
    """Give the study, and the participants of whom nothing is left."""
    rows = replace(rows, participant=rows.participant.distinct(), item=rows.item.distinct())
    kept_by_task = [np.flatnonzero(rows.task == code) for code in range(len(TASKS))]
    quantiles = kept_by_task[QUANTILE]
    kept_by_task[QUANTILE] = quantiles[_rising(rows.take(quantiles), findings)]
    sliders = rows.task == SLIDER
    kept_by_task[SLIDER] = kept_by_task[SLIDER][_whole_answers(rows.where(sliders), designs, options, findings)]

    names = rows.participant.texts
    has_answers = np.zeros(len(names), bool)
    for task_rows in kept_by_task:
        has_answers[rows.participant.codes[task_rows]] = True
    if not has_answers.any():
        raise findings.no_answers()
    # In a study, a participant's number is their place in the order of names.
    by_name = sorted(np.flatnonzero(has_answers).tolist(), key=lambda code: names[code])
    number_of = np.zeros(len(names), np.int64)
    number_of[by_name] = np.arange(len(by_name))

    items = _with_answers(rows, kept_by_task, number_of, designs)
    answered = sorted((item for item in items if item.tasks), key=lambda item: item.name)
    return Study(tuple(names[by_name]), tuple(answered)), sorted(names[~has_answers])


def _with_answers(rows: Checked, kept_by_task: list[Ints], number_of: Ints, designs: Items) -> list[Item]:
    """Give each item its answers to each task. `number_of` turns a participant's code into their number."""
    items = [designs[name] for name in rows.item.texts]
    for task, task_rows in zip(TASKS.values(), kept_by_task, strict=True):
        if not len(task_rows):
            continue
        for code, of_item in enumerate(groups(rows.item.codes[task_rows], len(items))):
            if not len(of_item):
                continue
            taken = task_rows[of_item]
            participant = number_of[rows.participant.codes[taken]]
            if task is Sliders:
                # A blank slider that was kept is a zero. Sliders are most rows, so their empty cells are not copied.
                cells = Cells.of(value=np.nan_to_num(rows.value[taken], copy=False))
            else:
                cells = Cells(rows.bin[taken], rows.other[taken], rows.value[taken], rows.level[taken])
            answers = task.from_cells(participant, cells, len(items[code].scale))
            items[code] = items[code].having(answers)
    return items


def _rising(rows: Checked, findings: Findings) -> Mask:
    """Mark the quantiles that are kept: those of answers that don't fall as the level rises."""
    answer, _, _ = pairs(rows.participant.codes, rows.item.codes)
    _, level_code = np.unique(rows.level, return_inverse=True)
    answer_and_level, _, _ = pairs(answer, level_code)
    twice = ~first_of_each(answer_and_level, np.ones(len(rows), bool)) & ~np.isnan(rows.level)
    findings.flag(rows, twice, lambda row: f"{_whose(rows, row)} gives the level {rows.level[row]:g} twice")
    backwards = go_backwards(answer, rows.level, rows.value)
    findings.leave_out(rows, backwards, "quantiles in answers that go backwards", rows.participant)
    return ~backwards


def _whole_answers(rows: Checked, items: Items, options: ReadOptions, findings: Findings) -> Ints:
    """Give the slider rows that are kept, an answer at a time with its bins in order."""
    bin_counts = np.array([len(items[name].scale) for name in rows.item.texts], np.int64)
    answer, item_of_answer = _answers(rows, bin_counts, repeats=options.repeats == "true")
    size = bin_counts[item_of_answer]
    start = starts_of(size)
    # With the answers laid end to end, every place must have exactly one rating.
    place = start[answer] + rows.bin
    if size.sum() != len(rows) or not np.bincount(place, minlength=len(rows)).all():
        _flag_incomplete(rows, answer, place, size, items, findings)

    blank = np.isnan(rows.value)
    blank_count = np.bincount(answer[blank], minlength=len(size))
    all_blank = blank_count == np.bincount(answer, minlength=len(size))
    if options.blank_slider is None and blank_count.any():
        cause = "the slider is blank or NA, which may mean zero or no answer"
        findings.flag(rows, blank & ~all_blank[answer], cause, rows.column, either("blank_slider", ["zero", "skip"]))
    findings.stop_at_faults()

    row_at = np.empty(len(rows), np.int64)
    row_at[place] = np.arange(len(rows))
    first_rows = rows.take(row_at[start])
    reasons_to_drop = {
        "slider answers that are blank": all_blank,
        "slider answers with a blank slider": (blank_count > 0) & (options.blank_slider == "skip"),
        "slider answers that are all zeros": np.bincount(answer[rows.value > 0], minlength=len(size)) == 0,
    }
    keep = np.ones(len(size), bool)
    for cause, dropped in reasons_to_drop.items():
        findings.leave_out(first_rows, dropped & keep, cause, first_rows.participant)
        keep &= ~dropped
    findings.count("Blank sliders read as zero", rows.participant[blank & keep[answer]])
    return row_at[np.repeat(keep, size)]


def _answers(rows: Checked, bin_counts: Ints, repeats: bool) -> tuple[Ints, Ints]:
    """Tell which answer each rating belongs to, and each answer's item."""
    answer, _, item = pairs(rows.participant.codes, rows.item.codes)
    repeated = np.bincount(answer, minlength=len(item)) > bin_counts[item]
    if not repeated.any():
        return answer, item
    # Trials matter only among repeats, since some experiments count every slider as a trial.
    trial = np.where(repeated[answer], rows.trial.distinct().codes, 0)
    answer, split_from, _ = pairs(answer, trial)
    item = item[split_from]
    if repeats:
        # The second rating of a bin belongs to the second answer, and so on.
        turn = pd.Series(answer).groupby([answer, rows.bin]).cumcount().to_numpy()
        answer, split_from, _ = pairs(answer, turn)
        item = item[split_from]
    return answer, item


def _whose(rows: Checked, row: int) -> str:
    return f"participant {shown(rows.participant.text(row))} on item {shown(rows.item.text(row))}"


def _flag_incomplete(rows: Checked, answer: Ints, place: Ints, size: Ints, items: Items, findings: Findings) -> None:
    """Flag the sliders that an answer has twice, and the answers that lack some."""

    def duplicate(row: int) -> str:
        first = int(np.argmax(place == place[row]))
        label = items[rows.item.text(row)].scale.bins[rows.bin[row]].label
        earlier = f"{rows.file.text(first)}, row {rows.row[first]}"
        advice = "add to item_column any column that tells these apart, unless they are repeats"
        return f"a duplicate slider for bin {shown(label)} by {_whose(rows, row)} (see {earlier}); {advice}"

    def incomplete(row: int) -> str:
        rated = set(rows.bin[answer == answer[row]])
        bins = items[rows.item.text(row)].scale.bins
        missing = [bin.label for number, bin in enumerate(bins) if number not in rated]
        return f"the sliders of {_whose(rows, row)} are missing the bins {listed(missing, 6)}"

    had_faults = bool(findings.faults)
    first_in_place = first_of_each(place, np.ones(len(rows), bool))
    findings.flag(rows, ~first_in_place, duplicate, fixes=[{"repeats": "true"}])
    # A row that was refused for another cause is missing too, which would only confuse.
    if not had_faults:
        too_short = np.bincount(answer[first_in_place]) < size
        findings.flag(rows, first_of_each(answer, too_short[answer]), incomplete)
