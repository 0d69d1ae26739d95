"""Unused columns that tell an item's answers apart, and so may be factors of the item."""

from collections import Counter
from itertools import islice

import numpy as np

from crowdprior.errors import BadInput
from crowdprior.readers.columns import starred
from crowdprior.readers.entries import COMPARISON, SLIDER
from crowdprior.readers.findings import FIXES_OFFERED, Fixes, either, listed
from crowdprior.readers.names import tidy
from crowdprior.readers.selecting import KINDS
from crowdprior.readers.sheet import Sheet
from crowdprior.readers.table import Column, combined, pairs
from crowdprior.shapes import Ints, Mask

LEVELS_OFFERED = 3
_BOUNDS = "^(lb|ub|(bin)?(lower|upper)(bound)?|bin(min|max))$"


def check_pooling(sheet: Sheet, who: Column, answers: list[int], tasks: Ints) -> None:
    _check_repeats(sheet, who, answers, tasks)
    _check_bounds(sheet, tasks == SLIDER)


def _check_bounds(sheet: Sheet, sliders: Mask) -> None:
    """Refuse to pool sliders by their bin's number where the rows give that bin different bounds."""
    bounds = sheet.matching(_BOUNDS) if "bin" in sheet.roles else []
    for at in bounds:
        rows, cells = sliders & sheet.given(at), sheet.table.columns
        key = _columns(sheet, "item", "condition", "bin")
        if _count([*key, cells[at]], rows) > _count(key, rows):
            others = sorted(sheet.free().keys() - set(bounds), key=lambda other: _count([cells[other]], rows))
            factors = (o for o in others if _count([*key, cells[o]], rows) == _count([*key, cells[o], cells[at]], rows))
            fixes = [_with_factors(sheet, [other]) for other in islice(factors, 1)]
            cause = f"{sheet.quoted([at])} differs for one bin of an item, so its sliders are on different bins"
            raise sheet.refusal(cause, [*fixes, sheet.ignoring(bounds)])


def _count(columns: list[Column], rows: Mask) -> int:
    return len(combined([column[rows].distinct() for column in columns], rows.sum())[1])


def _columns(sheet: Sheet, *roles: str) -> list[Column]:
    return [sheet.table.columns[at] for role in roles for at in sheet.roles.get(role, ())]


def _with_factors(sheet: Sheet, factors: list[int]) -> dict[str, str]:
    return {"item_column": sheet.listing(sheet.roles.get("item", []) + factors)}


def _check_repeats(sheet: Sheet, who: Column, answers: list[int], tasks: Ints) -> None:
    """Refuse to take for repeats the answers that unused columns tell apart, such as those for calm and for storm."""
    free = [at for at in sheet.free() if at not in answers]
    if not free or sheet.options.repeats == "true":
        return
    rows, sliders = sheet.given(*answers) if answers else sheet.filled("bin"), SLIDER in tasks
    # A person has many rows for one item in comparisons and balls, so there only item_name is doubted.
    many_each = (tasks == COMPARISON) | ((tasks == SLIDER) & (not answers))
    rows &= ~many_each | ("item" not in sheet.roles)
    columns = [who, *_columns(sheet, "item", "condition", "task", "level", *["bin"] * (sliders and bool(answers)))]
    answer, first = combined([column[rows].distinct() for column in columns], rows.sum())
    if len(first) == len(answer):
        return
    # Numbers mostly count the repeats. They are offered only where these would be refused anyway.
    if not answers or (tasks != SLIDER).any() or "trial" in sheet.roles:
        free = [at for at in free if not sheet.numeric(at)]
    if factors := _factors(sheet, free, rows, answer)[0]:
        levels = [*sheet.table.columns[factors[0]][rows].distinct(tidy).texts]
        fixes = [_with_factors(sheet, factors)]
        if len(factors) == 1 and len(levels) <= LEVELS_OFFERED:
            fixes += [sheet.keeping(factors[0], level) for level in levels]
        cause = f"one item would pool answers that differ in {sheet.quoted(factors)}, such as {listed(levels, 4)}"
        raise sheet.refusal(cause, [*fixes, {"repeats": "true"}])


def lacks_item(sheet: Sheet, otherwise: Fixes = ()) -> BadInput:
    """Offer the columns that could name items: lists and numbered columns of words, or what varies within a person."""
    words = [at for at in sheet.free() if not sheet.numeric(at) and sheet.given(at).any()]
    choices = [sheet.reference(at) for at in words if sheet.table.columns[at].text(0).startswith('["')]
    patterns = Counter(starred(sheet.names[at]) for at in words)
    choices += [pattern for pattern, count in patterns.items() if count > 1 and "value" not in sheet.roles]
    if not choices and not sheet.once_each("participant"):
        rows = sheet.given(*sheet.roles.get("value", filter(sheet.numeric, sheet.free())))
        answer = combined([sheet.column(role)[rows].distinct() for role in ("participant", "bin")], rows.sum())[0]
        factors, complete = _factors(sheet, words, rows, answer)
        if not factors and "participant" in sheet.roles:
            factors, complete = _factors(sheet, list(sheet.free()), rows, answer)
        choices = [sheet.listing(factors)] if factors and complete else list(map(sheet.reference, factors))
        # The item may also differ only from person to person.
        others = sorted(set(words) - {*factors, *sheet.called(*KINDS)})
        levels = {at: _count([sheet.table.columns[at]], rows) for at in others}
        choices += [sheet.reference(at) for at, count in levels.items() if 1 < count <= rows.sum() / 2]
    fixes = either("item_column", choices[: FIXES_OFFERED - len(otherwise)])
    # With no ids, the rows may still be a person each.
    fixes += otherwise if not fixes or "participant" not in sheet.roles else ()
    advice = ", or give item_name if there is one item. If each item has its own columns, give the task, and name"
    return sheet.lacks("item", f"{advice} the columns after the items of a bins file or list them", fixes)


def _factors(sheet: Sheet, free: list[int], rows: Mask, answer: Ints) -> tuple[list[int], bool]:
    """Pick the few columns that best tell apart rows with the same `answer`, and say whether they tell all apart."""
    cells = {at: sheet.table.columns[at][rows].distinct(tidy) for at in free}

    def parts(at: int) -> int:
        return len(pairs(answer, cells[at].codes)[1])

    # A factor's levels recur, unlike times and comments.
    alone = answer.max(initial=0) == 0
    free = [at for at in free if 2 * len(cells[at].texts) <= (len(answer) if alone else parts(at))]
    factors = []
    while free:
        best = max(free, key=lambda at: (parts(at), -len(cells[at].texts)))
        if parts(best) == len(np.unique(answer)):
            break
        factors.append(best)
        answer = pairs(answer, cells[best].codes)[0]
    return sorted(factors), len(np.unique(answer)) == len(answer)
