"""One item's rows in the tables of single participants. Their text is escaped, and an empty cell is None.

They come from the direct answers, so both models give the same ones, but for the crowd's part in a mixed belief.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from crowdprior.escaping import escape
from crowdprior.priors.direct import DirectAnswers, Roster
from crowdprior.priors.individuals.measures import entropy, mixed, moments_of_bin_numbers, moments_of_values
from crowdprior.priors.item import FittedItem
from crowdprior.shapes import Describes, Floats, Ints

MEASURES = ("mean", "sd", "mean_bin", "sd_bin", "entropy")
INDIVIDUAL_COLUMNS: dict[str, type] = {
    "participant": str,
    "item": str,
    **dict.fromkeys(MEASURES, float),
    "flagged": bool,
    "flags": str,
    "describes": str,
    "note": str,
}
BELIEF_COLUMNS: dict[str, type] = {
    "participant": str,
    "item": str,
    "bin": int,
    "label": str,
    "lower": float,
    "upper": float,
    "own": float,
    "mixed": float,
    "describes": str,
}
# Why cells are empty.
ONLY_INDIRECTLY = "Answered only in a less direct task."
OPEN_BIN = "A bin is open: give lowest or highest for mean and sd."
NO_BOUNDS = "The bins are on no number line."
NO_ORDER = "Categories have no order."
BEST_GUESSES = "Numbers and choices show no own uncertainty."


class Measured(NamedTuple):
    """An item's direct answers, summed up."""

    who: Ints
    # (who, measure), NaN where the answers give none.
    values: Floats
    describes: Describes
    note: str


def individual_rows(item: FittedItem, roster: Roster) -> Iterator[list[Any]]:
    """Give a row for everyone who answered the item. An end that does not suit it is refused before the first."""
    answers = _direct_answers(item)
    measured = _measured(item, answers) if answers else None
    return _individual_rows(item, roster, measured)


def _individual_rows(item: FittedItem, roster: Roster, measured: Measured | None) -> Iterator[list[Any]]:
    values_of = dict(zip(measured.who.tolist(), measured.values, strict=True)) if measured else {}
    for number in roster.answered[item.name].tolist():
        participant = roster.ids[number]
        flags = roster.flags.get(participant, ())
        if measured and number in values_of:
            cells = [None if math.isnan(value) else value for value in values_of[number].tolist()]
            ending = [measured.describes, measured.note]
        else:
            cells = [None] * len(MEASURES)
            ending = ["", ONLY_INDIRECTLY]
        yield [escape(participant), escape(item.name), *cells, bool(flags), " ".join(flags), *ending]


def _measured(item: FittedItem, answers: DirectAnswers) -> Measured:
    measures = {"entropy": entropy(answers.shares)}
    notes = []
    of_values = moments_of_values(item.name, answers, **item.reach)
    if of_values:
        measures["mean"], measures["sd"] = of_values
    if answers.scale != "categories":
        measures["mean_bin"], measures["sd_bin"] = moments_of_bin_numbers(answers.shares)
    if not of_values:
        notes.append({"numbers": OPEN_BIN, "ordered": NO_BOUNDS, "categories": NO_ORDER}[answers.scale])
    if answers.describes == "best_guesses":
        # Their 0 would pass for certainty.
        measures = {name: values for name, values in measures.items() if name in ("mean", "mean_bin")}
        notes.append(BEST_GUESSES)

    empty = np.full(len(answers.who), np.nan)
    values = np.column_stack([measures.get(name, empty) for name in MEASURES])
    return Measured(answers.who, values, answers.describes, " ".join(notes))


def belief_rows(item: FittedItem, roster: Roster, crowd_share: float) -> Iterator[list[Any]]:
    """Give a row for each bin and everyone who answered the item. With no direct answer, `mixed` is the crowd's."""
    answers = _direct_answers(item)
    shares_of = dict(zip(answers.who.tolist(), answers.shares, strict=True)) if answers else {}
    crowd = np.array(item.served["probabilities"])
    name = escape(item.name)
    bins = []
    for bin_number, bin in enumerate(item.served["bins"], 1):
        bins.append([bin_number, escape(bin["label"]), bin["lower"], bin["upper"]])

    for number in roster.answered[item.name].tolist():
        participant = escape(roster.ids[number])
        if answers and number in shares_of:
            own = shares_of[number].tolist()
            mixture = mixed(shares_of[number], crowd, crowd_share)
            describes: str = answers.describes
        else:
            own = [None] * len(bins)
            mixture = crowd
            describes = ""
        for bin_cells, own_share, mixed_share in zip(bins, own, mixture.tolist(), strict=True):
            yield [participant, name, *bin_cells, own_share, mixed_share, describes]


def _direct_answers(item: FittedItem) -> DirectAnswers | None:
    has_only_comparisons = item.served["tasks"] == ["comparison"]
    return None if has_only_comparisons else item.origin.direct_answers(item.served)
