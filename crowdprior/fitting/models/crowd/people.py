"""Single participants, for the checks: the beliefs of those who took part and of new ones, and their answers."""

from typing import Any

import numpy as np

from crowdprior.fitting.chains import Draws
from crowdprior.fitting.models.crowd import indirect, strategies
from crowdprior.fitting.models.crowd.constants import JITTER
from crowdprior.fitting.models.crowd.sample import Sample
from crowdprior.fitting.picked import Picked
from crowdprior.fitting.random import categorical, dirichlet
from crowdprior.priors.summaries import normalised
from crowdprior.shapes import Floats, Ints, Mask
from crowdprior.study.direct import direct_tasks
from crowdprior.study.study import Item
from crowdprior.study.tasks import Answers, Comparisons
from crowdprior.study.tasks.base import Beliefs

# Newcomers are picked from at least this many.
NEWCOMERS = 500
# Comparisons simulated at a time, which bounds the memory.
BLOCK = 1_000_000


def beliefs(sample: Sample, shares: strategies.StrategyShares, count: int, rng: np.random.Generator) -> Picked:
    """A direct answer is the belief. Someone who gave none has that of a participant whom they resemble."""
    people = sample.item.participants
    rows = np.tile(np.searchsorted(sample.who, people), (count, 1))
    if indirect.has_others(sample):
        match = indirect.resemblance(sample, shares)
        each_other_in_each_draw = np.tile(np.arange(len(match.others)), (count, 1))
        matched = Picked(match.chances, each_other_in_each_draw).choose(rng)
        rows[:, np.searchsorted(people, match.others)] = match.rows[matched]
    return Picked(sample.shares, rows)


def newcomers(sample: Sample, q: Floats, rng: np.random.Generator) -> Picked:
    """Give as many new beliefs as the item has participants: each like another participant's, or else a fresh one.

    Never like the participant in whose place they stand, or no answer could get a small p-value beside theirs.
    """
    people = sample.item.participants
    shape = (len(q), len(people))
    if sample.describes == "best_guesses":
        own_draw = np.broadcast_to(np.arange(len(q))[:, None], shape)
        return Picked(np.eye(sample.bin_count), Picked(q, own_draw).choose(rng))

    copies = -(-NEWCOMERS // sample.size)
    lookalikes = _lookalikes(sample, q.mean(axis=0), copies, rng)
    fresh = _fresh_beliefs(sample, q.mean(axis=0), copies, rng)
    original = rng.integers(sample.size, size=shape)
    copy = rng.integers(copies, size=shape)
    is_themselves = sample.who[original] == people
    rows = np.where(is_themselves, len(lookalikes) + copy, copy * sample.size + original)
    return Picked(np.vstack([lookalikes, fresh]), rows)


def _lookalikes(sample: Sample, crowd: Floats, copies: int, rng: np.random.Generator) -> Floats:
    """Copy every belief so many times, with jitter, and rake the copies to the crowd's belief."""
    originals = np.tile(sample.shares, (copies, 1))
    one, another = rng.integers(sample.size, size=(2, len(originals)))
    jittered = originals + JITTER * (sample.shares[one] - sample.shares[another])
    # Zeros stay zeros, since some people rule bins out and others never do.
    jittered = np.where(originals > 0, jittered, 0).clip(min=0)
    raking = crowd / sample.shares.mean(axis=0).clip(min=1e-12)
    return normalised(jittered * raking + 1e-300)


def _fresh_beliefs(sample: Sample, crowd: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Draw from the Dirichlet distribution that disagrees as much as the participants do."""
    average = sample.shares.mean(axis=0)
    disagreement = ((sample.shares - average) ** 2).sum() / max(1 - average @ average, 1e-9)
    concentration = max(sample.size / (disagreement + 0.5 / sample.size) - 1, 0.5)
    return dirichlet(np.tile(concentration * crowd + 1e-9, (count, 1)), rng)


def simulate(item: Item, answers: Answers, people: Picked, draws: Draws, rng: np.random.Generator) -> Any:
    """Give what people with these beliefs would answer in one of an item's tasks."""
    if isinstance(answers, Comparisons):
        return _repeated_comparisons(item, people, draws["choosing"], rng)
    # (draw, answer): the row of the belief behind it.
    rows = people.rows.take(item.rows_of(type(answers)), axis=1)
    if isinstance(answers, Beliefs):
        return Picked(people.table, rows)
    if answers in direct_tasks(item):
        return Picked(people.table, rows).choose(rng)
    return _named_bins(people.table, rows, draws["naming"], rng)


def _repeated_comparisons(item: Item, people: Picked, choosing: Floats, rng: np.random.Generator) -> Mask:
    """Tell, as (draw, comparison), whether the same bin would be chosen again."""
    comparisons = item[Comparisons]
    draw_count = len(choosing)
    # Beliefs that are the same in every draw need their chances worked out only once.
    rows = people.rows[:1] if (people.rows == people.rows[0]).all() else people.rows
    chooser = item.rows_of(Comparisons)
    repeated = np.empty((draw_count, len(comparisons)), bool)
    step = max(1, BLOCK // draw_count)
    for start in range(0, len(comparisons), step):
        block = slice(start, start + step)
        choosers = Picked(people.table, rows.take(chooser[block], axis=1)).compact()
        pair = comparisons.chosen[block], comparisons.other[block]
        by_strategy = strategies.choosing_chances(choosers.table, item.scale, *pair, choosers.rows)
        chances = (by_strategy @ choosing[:, :, None])[..., 0]
        repeated[:, block] = rng.random(chances.shape, np.float32) < chances
    return repeated


def _named_bins(beliefs: Floats, rows: Ints, naming: Floats, rng: np.random.Generator) -> Ints:
    """Draw a strategy for each answer, and then a bin by that strategy."""
    strategy_count = naming.shape[1]
    strategy = categorical(np.broadcast_to(naming[:, None], (*rows.shape, strategy_count)), rng)
    # A row for each belief and strategy.
    table = strategies.naming_chances(beliefs).swapaxes(1, 2).reshape(-1, beliefs.shape[1])
    return Picked(table, strategy_count * rows + strategy).choose(rng)
