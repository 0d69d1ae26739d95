"""Stan's data: how well each estimate predicts people who were left out, and each strategy their answers."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from crowdprior.priors.summaries import evenly, normalised
from crowdprior.shapes import Floats, Ints
from crowdprior_core.fitting.models.crowd.estimates import ESTIMATES, Estimates
from crowdprior_core.fitting.models.crowd.links import STRATEGY_PRIOR, choosing_chances, naming_chances
from crowdprior_core.fitting.models.crowd.panels import Panel
from crowdprior_core.study.tasks import Comparisons, Numbers

FOLDS = 30
# Neighbouring bins err together, so a slider answer counts as this many independent numbers, whatever its length.
FREEDOM = 8
# More rows would slow every step of the sampler, and hardly sharpen a handful of shares.
MOST_LEFT_OUT = 1000
MOST_ANSWERS = 200


def predictions(estimates: Estimates, participants: int) -> Iterator[tuple[Floats, Floats]]:
    """Per item, the members' shares, and (estimate, member, bin) worked out without that member.

    A participant is left out of every item at once. Otherwise their own answers to similar items would predict
    them, and borrowing would look better than it is.
    """
    # Shuffled, since labs deal out their conditions in turn.
    fold = np.random.default_rng(0).permutation(participants) % FOLDS
    # Not quite 0, so that an item whose members all share a fold can still serve as a peer.
    weights = np.where(fold == np.arange(FOLDS)[:, None], 1e-12, 1)
    own = {panel: normalised(weights[:, panel.members]) for panel in estimates.panels}
    for panel, values in estimates.given(weights, own):
        folds = fold[panel.members]
        if np.ptp(folds):
            yield panel.shares, (values + (panel.expected_stranger(values) - values) / panel.size)[:, folds]


def slider_evidence(estimates: Estimates, participants: int) -> dict[str, Any]:
    size = len(ESTIMATES) if estimates.panels else 1
    errors, cells = np.zeros((size, size)), 1
    for shares, predicted in predictions(estimates, participants):
        errors += np.tensordot(predicted - shares, predicted - shares, axes=([1, 2], [1, 2]))
        cells += len(shares)
    # The added 0.01 keeps the noise above 0 when everyone agrees.
    return {"E": size, "errors": errors, "noise": (errors[0, 0] + 0.01) / (cells * FREEDOM)}


def best_guess_evidence(estimates: Estimates, participants: int) -> dict[str, Any]:
    size = len(ESTIMATES) if estimates.panels else 1
    rows = [(predicted * shares).sum(axis=2).T for shares, predicted in predictions(estimates, participants)]
    left_out = _at_most(rows, MOST_LEFT_OUT, size)
    return {"G": size, "L": len(left_out), "left_out": left_out}


def link_evidence(panels: Sequence[Panel]) -> dict[str, Any]:
    numbers = [_number_rows(panel) for panel in panels if not panel.best_guesses and len(panel.item[Numbers])]
    choices = [_choice_rows(panel) for panel in panels if panel.size and len(panel.item[Comparisons])]
    naming = STRATEGY_PRIOR if numbers else np.ones(1)
    choosing = STRATEGY_PRIOR if any(len(panel.item[Comparisons]) for panel in panels) else np.ones(1)
    named, chose = _at_most(numbers, MOST_ANSWERS, len(naming)), _at_most(choices, MOST_ANSWERS, len(choosing))
    return {
        **{"A": len(naming), "N": len(named), "numbers": named, "naming_prior": naming},
        **{"B": len(choosing), "C": len(chose), "choices": chose, "choosing_prior": choosing},
    }


def _number_rows(panel: Panel) -> Floats:
    numbers = panel.item[Numbers]
    return _own_or_average(panel, numbers.participant, naming_chances(panel.shares), numbers.bin)


def _choice_rows(panel: Panel) -> Floats:
    pairs = panel.item[Comparisons]
    kept = evenly(len(pairs), MOST_ANSWERS)
    chances = choosing_chances(panel.shares[:, None], pairs.chosen[kept], pairs.other[kept])
    return _own_or_average(panel, pairs.participant[kept], chances, np.arange(len(kept)))


def _own_or_average(panel: Panel, who: Ints, chances: Floats, answer: Ints) -> Floats:
    """From (member, answer, strategy): a member's own chances, and the members' average for anyone else."""
    member = np.searchsorted(panel.members, who).clip(max=panel.size - 1)
    return np.where((panel.members[member] == who)[:, None], chances[member, answer], chances.mean(axis=0)[answer])


def _at_most(parts: list[Floats], most: int, width: int) -> Floats:
    rows = np.vstack([np.empty((0, width)), *parts])
    return rows[evenly(len(rows), most)]
