"""Single participants, for the checks: the beliefs of those who took part and of new ones, and their answers."""

from typing import Any

import numpy as np

from crowdprior.fitting.chains import Draws
from crowdprior.fitting.models.crowd import links, weighting
from crowdprior.fitting.models.crowd.sample import Sample
from crowdprior.fitting.picked import Picked
from crowdprior.fitting.random import categorical, dirichlet
from crowdprior.priors.summaries import normalised
from crowdprior.shapes import Floats
from crowdprior.study.tasks import Comparisons
from crowdprior.study.tasks.base import Beliefs

# How far a newcomer strays from the answer they copy, as a share of the difference between two others.
JITTER = 0.3
# Newcomers are picked from at least this many.
NEWCOMERS = 500


def beliefs(sample: Sample, strategies: list[Floats], count: int, rng: np.random.Generator) -> Picked:
    """A direct answer is the belief. Someone who gave none has that of a participant whom they resemble."""
    people = sample.item.participants
    rows = np.tile(np.searchsorted(sample.who, people), (count, 1))
    if len(sample.who) < len(people):
        others, linked, alike = weighting.resemblance(sample, *strategies)
        chosen = Picked(alike, np.tile(np.arange(len(others)), (count, 1))).choose(rng)
        rows[:, np.searchsorted(people, others)] = linked[chosen]
    return Picked(sample.by_bin, rows)


def newcomers(sample: Sample, q: Floats, rng: np.random.Generator) -> Picked:
    """Give as many new beliefs as the item has participants: each like another participant's, or else a fresh one.

    Never like the participant in whose place they stand, or nobody could look odd beside them.
    """
    people, shares, size = sample.item.participants, sample.by_bin, sample.size
    if sample.describes == "best_guesses":
        return Picked(np.eye(q.shape[1]), Picked(q, np.arange(len(q))[:, None].repeat(len(people), 1)).choose(rng))
    copies, average, crowd = -(-NEWCOMERS // size), shares.mean(axis=0), q.mean(axis=0)
    model, (plus, minus) = np.tile(shares, (copies, 1)), rng.integers(size, size=(2, copies * size))
    # Zeros stay zeros, since some people rule bins out and others never do.
    varied = np.where(model > 0, model + JITTER * (shares[plus] - shares[minus]), 0).clip(0)
    table = normalised(varied * (crowd / average.clip(1e-12)) + 1e-300)
    # A fresh belief comes from the Dirichlet that disagrees as much as the participants do.
    disagreement = ((shares - average) ** 2).sum() / max(1 - average @ average, 1e-9)
    concentration = max(size / (disagreement + 0.5 / size) - 1, 0.5)
    fresh = dirichlet(np.tile(concentration * crowd + 1e-9, (copies, 1)), rng)
    # A participant's own place among the copies goes to the fresh belief.
    picks, copy = (rng.integers(most, size=(len(q), len(people))) for most in (size, copies))
    is_own = (picks == np.searchsorted(sample.who, people)) & np.isin(people, sample.who)
    return Picked(np.vstack([table, fresh]), np.where(is_own, len(table) + copy, copy * size + picks))


def simulate(sample: Sample, people: Picked, draws: Draws, rng: np.random.Generator) -> dict[str, Any]:
    item, again = sample.item, dict[str, Any]()
    for task, answers in item.answers.items():
        rows = people.rows[:, item.rows_of(type(answers))]
        if isinstance(answers, Beliefs):
            again[task] = Picked(people.table, rows)
        elif isinstance(answers, Comparisons):
            chances = links.choosing_chances(people.table, item.scale, answers.chosen, answers.other, rows)
            again[task] = rng.random(rows.shape) < np.vecdot(chances, draws["choosing"][:, None])
        elif answers in sample.direct:
            again[task] = Picked(people.table, rows).choose(rng)
        else:
            strategy = categorical(np.broadcast_to(draws["naming"][:, None], (*rows.shape, 3)), rng)
            table = links.naming_chances(people.table).swapaxes(1, 2).reshape(-1, len(item.scale))
            again[task] = Picked(table, 3 * rows + strategy).choose(rng)
    return again
