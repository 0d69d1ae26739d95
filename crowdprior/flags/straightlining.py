"""Answers that ignore the question: sliders left as they were, and one answer given to every item."""

from collections.abc import Hashable

import numpy as np

from crowdprior.shapes import Floats, Ints, Mask
from crowdprior.study.study import Item, Study
from crowdprior.study.tasks import Answers, Choices, Numbers, Probabilities, Quantiles, Sliders

# Sliders are level if the lowest is this share of the highest, since a page may make people nudge each one.
NEARLY_LEVEL = 0.9
# They are at their default if this share of them stand at the very middle of the scale.
MOSTLY_UNMOVED = 0.8
# One answer to everything needs this many items, and this small a chance among the others' answers.
FEWEST_ITEMS = 3
SAME_BY_CHANCE = 0.001


def level_sliders(study: Study) -> dict[int, str]:
    """Give the reason for each participant who left most of their slider answers level, by their index."""
    all_sliders = [item[Sliders] for item in study.items if item[Sliders]]
    top = max((sliders.ratings.max() for sliders in all_sliders), default=0)
    answer_count = np.zeros(len(study.participants), int)
    level_count = np.zeros(len(study.participants), int)
    for sliders in all_sliders:
        is_level = _is_level(sliders.ratings, top)
        # Where most people answer so, as for a fair die, it is what they believe.
        if is_level.mean() <= 0.5:
            np.add.at(answer_count, sliders.participant, 1)
            np.add.at(level_count, sliders.participant[is_level], 1)
    causes = {}
    for number in np.flatnonzero(level_count > answer_count / 2).tolist():
        always = level_count[number] == answer_count[number]
        how_often = "every answer" if always else f"{level_count[number]} of {answer_count[number]} answers"
        causes[number] = f"left the sliders level or at their default in {how_often}"
    return causes


def same_answers(study: Study) -> dict[int, str]:
    """Give the reason for each participant who gave one answer to all the items of a task, by their index."""
    causes = {}
    for kind in (Sliders, Numbers, Probabilities, Choices, Quantiles):
        items = [item for item in study.items if item[kind]]
        if len(items) >= FEWEST_ITEMS:
            for number, item_count in _straightliners(items, kind, len(study.participants)).items():
                causes[number] = f"gave the same answer to all {item_count} items, in the {kind.words.plural}"
    return causes


def _is_level(ratings: Floats, top: float) -> Mask:
    nearly_level = ratings.min(axis=1) >= NEARLY_LEVEL * ratings.max(axis=1)
    at_default = (ratings == top / 2).mean(axis=1) >= MOSTLY_UNMOVED
    return nearly_level | at_default


def _straightliners(items: list[Item], kind: type[Answers], people: int) -> dict[int, int]:
    """Find who gave one answer throughout where the others' answers make that unlikely, and to how many items."""
    code_of: dict[Hashable, int] = {}
    first_code = np.full(people, -1)
    varies = np.zeros(people, bool)
    item_count = np.zeros(people, int)
    log_chance = np.zeros(people)
    log_rarest = np.zeros(people)
    for item in items:
        who = item[kind].who
        codes = np.array([code_of.setdefault(answer, len(code_of)) for answer in _whole_answers(item[kind])])
        first_code[who] = np.where(item_count[who] == 0, codes, first_code[who])
        varies[who] |= codes != first_code[who]
        item_count[who] += 1
        log_share = np.log(_share_of_others(codes))
        log_chance[who] += log_share
        log_rarest[who] = np.minimum(log_rarest[who], log_share)

    asked_enough = item_count >= FEWEST_ITEMS
    never_varies = asked_enough & ~varies
    # Where most people keep to one answer, the items do not call for different ones.
    if never_varies.sum() > asked_enough.sum() / 2:
        return {}
    # An unusual answer is no fault, so one is free. What counts is the chance that all the rest match it.
    is_unlikely = log_chance - log_rarest < np.log(SAME_BY_CHANCE)
    return {number: int(item_count[number]) for number in np.flatnonzero(never_varies & is_unlikely).tolist()}


def _whole_answers(answers: Answers) -> list[bytes]:
    """Give all that each participant said to an item, as bytes that are equal for equal answers."""
    columns = dict(answers.arrays)
    del columns["participant"]
    if isinstance(answers, Numbers):
        # The same number falls in different bins of different items.
        columns["bin"] = np.where(np.isnan(answers.value), answers.bin, 0)
    rows = np.column_stack(list(columns.values()))
    starts = np.searchsorted(answers.participant, answers.who).tolist()
    ends = [*starts[1:], len(rows)]
    return [rows[start:end].tobytes() for start, end in zip(starts, ends, strict=True)]


def _share_of_others(codes: Ints) -> Floats:
    """Give the share of the others who gave each answer too, with half a participant added so that it is never 0."""
    _, code_of_row, counts = np.unique(codes, return_inverse=True, return_counts=True)
    others = counts[code_of_row] - 1
    return (others + 0.5) / (len(codes) - 0.5)
