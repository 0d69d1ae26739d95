"""From checked rows to a dataset: ratings gathered into whole answers, and everything put in one order."""

from dataclasses import dataclass, replace

import numpy as np

from crowdprior.dataset.account import Account, listed, shown
from crowdprior.dataset.checking import Checked
from crowdprior.dataset.entries import COMPARISON, NUMBER, SLIDER
from crowdprior.dataset.items import BinsOf
from crowdprior.dataset.study import Comparisons, Dataset, Floats, Ints, Item, Numbers, Sliders
from crowdprior.dataset.table import Column, Mask, Rows, first_of_each, groups, pairs
from crowdprior.errors import BadInput


@dataclass(frozen=True)
class Histograms(Rows):
    """A row per slider answer. Its ratings are a run of a flat array."""

    participant: Ints
    item: Ints
    start: Ints


def assemble(rows: Checked, bins_of: BinsOf, blank_slider: str | None, account: Account) -> tuple[Dataset, list[str]]:
    """The dataset, and the participants of whom nothing is left."""
    rows = replace(rows, participant=rows.participant.distinct(), item=rows.item.distinct())
    sliders, numbers, comparisons = (rows.where(rows.task == task) for task in (SLIDER, NUMBER, COMPARISON))
    histograms, ratings = _histograms(sliders, bins_of, blank_slider, account)
    names = rows.participant.texts
    kept = np.zeros(len(names), bool)
    kept[np.concatenate([histograms.participant, numbers.participant.codes, comparisons.participant.codes])] = True
    if not kept.any():
        causes = ", ".join(dict.fromkeys(part.cause for part in account.left_out))
        raise BadInput(f"The study has no answers after leaving out {causes}.")
    order = sorted(np.flatnonzero(kept).tolist(), key=names.__getitem__)
    rank = np.zeros(len(names), np.int64)
    rank[order] = np.arange(len(order))
    codes = (histograms.item, numbers.item.codes, comparisons.item.codes)
    items = [
        Item(
            name,
            bins_of[name],
            _sliders(histograms.take(slid), ratings, len(bins_of[name]), rank),
            _numbers(numbers.take(given), rank),
            _comparisons(comparisons.take(compared), rank),
        )
        for name, slid, given, compared in zip(
            rows.item.texts, *(groups(code, len(rows.item.texts)) for code in codes), strict=True
        )
    ]
    answered = sorted((item for item in items if item.tasks), key=lambda item: item.name)
    return Dataset(tuple(names[order]), tuple(answered)), sorted(names[~kept])


def _histograms(
    rows: Checked, bins_of: BinsOf, blank_slider: str | None, account: Account
) -> tuple[Histograms, Floats]:
    sizes = np.array([len(bins_of[name]) for name in rows.item.texts], np.int64)
    answer, participant, item = _answers(rows, sizes)
    size = sizes[item]
    start = np.cumsum(size) - size
    slot = start[answer] + rows.bin
    if size.sum() != len(rows) or not np.bincount(slot, minlength=len(rows)).all():
        _flag_incomplete(rows, answer, slot, size, bins_of, account)
    blanks = np.bincount(answer[np.isnan(rows.value)], minlength=len(size))
    unanswered = blanks == np.bincount(answer, minlength=len(size))
    if blank_slider is None and blanks.any():
        cause = "the slider is blank or NA, which may mean zero or no answer; set blank_slider to 'zero' or 'skip'"
        account.flag(rows, np.isnan(rows.value) & ~unanswered[answer], cause, rows.column)
    account.stop_at_faults()
    ratings, source = np.empty(len(rows)), np.empty(len(rows), np.int64)
    ratings[slot], source[slot] = np.nan_to_num(rows.value), np.arange(len(rows))
    histograms = Histograms(rows.file[source[start]], rows.row[source[start]], participant, item, start)
    keep = np.ones(len(size), bool)
    for cause, dropped in {
        "slider answers that are blank": unanswered,
        "slider answers with a blank slider": (blanks > 0) & (blank_slider == "skip"),
        "slider answers that are all zeros": np.add.reduceat(ratings, start) == 0,
    }.items():
        account.leave_out(histograms, dropped & keep, cause)
        keep &= ~dropped
    if zeros := blanks[keep].sum():
        account.remarks.append(f"Blank sliders read as zero: {zeros}.")
    return histograms.where(keep), ratings


def _answers(rows: Checked, sizes: Ints) -> tuple[Ints, Ints, Ints]:
    """Which answer each rating belongs to, and each answer's participant and item."""
    cell, participant, item = pairs(rows.participant.codes, rows.item.codes)
    repeated = np.bincount(cell, minlength=len(item)) > sizes[item]
    if not repeated.any():
        return cell, participant, item
    # Trials matter only among repeats, since some experiments count every slider as a trial.
    answer, cell, _ = pairs(cell, np.where(repeated[cell], rows.trial.distinct().codes, 0))
    return answer, participant[cell], item[cell]


def _flag_incomplete(rows: Checked, answer: Ints, slot: Ints, size: Ints, bins_of: BinsOf, account: Account) -> None:
    def whose(at: int) -> str:
        return f"participant {shown(rows.participant.text(at))} on item {shown(rows.item.text(at))}"

    def repeats(at: int) -> str:
        first, label = int(np.argmax(slot == slot[at])), bins_of[rows.item.text(at)][rows.bin[at]].label
        place = f"{rows.file.text(first)}, row {rows.row[first]}"
        return f"a duplicate slider for bin {shown(label)} by {whose(at)} (see {place}); repeats need a trial column"

    def lacks(at: int) -> str:
        has = set(rows.bin[answer == answer[at]])
        missing = [bin.label for number, bin in enumerate(bins_of[rows.item.text(at)]) if number not in has]
        return f"the sliders of {whose(at)} are missing the bins {listed(missing, 6)}"

    # A row that was refused for another cause is missing too, which would only confuse.
    lone = not account.faults
    fresh = first_of_each(slot, np.ones(len(rows), bool))
    account.flag(rows, ~fresh, repeats)
    short: Mask = np.bincount(answer[fresh]) < size
    account.flag(rows, first_of_each(answer, short[answer] & lone), lacks)


def _sliders(histograms: Histograms, flat: Floats, bins: int, rank: Ints) -> Sliders:
    who, ratings = rank[histograms.participant], flat[histograms.start[:, None] + np.arange(bins)]
    order = np.argsort(who)
    if (np.diff(who[order]) == 0).any():
        order = np.lexsort((*ratings.T[::-1], who))
    return Sliders(who[order], ratings[order])


def _numbers(rows: Checked, rank: Ints) -> Numbers:
    return Numbers(*_in_order(rows.participant, rank, rows.bin, rows.value))


def _comparisons(rows: Checked, rank: Ints) -> Comparisons:
    return Comparisons(*_in_order(rows.participant, rank, rows.bin, rows.other))


def _in_order(participant: Column, rank: Ints, *arrays: np.ndarray) -> list[np.ndarray]:
    arrays = (rank[participant.codes], *arrays)
    order = np.lexsort(arrays[::-1])
    return [array[order] for array in arrays]
