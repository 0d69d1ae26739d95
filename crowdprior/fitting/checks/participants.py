"""Who answers unlike the crowd? Each participant is set beside new ones who are asked the same questions."""

from functools import cache

import numpy as np
import scipy

from crowdprior.fitting.checks.predictions import upper_tail
from crowdprior.fitting.checks.shapes import Identity, Participant
from crowdprior.shapes import Floats
from crowdprior.study.scale import Scale
from crowdprior.study.tasks import Answers

FLAG_LEVEL = 0.01
# More than this share of the participants are a part of the crowd, however far they are from the rest.
CAMP = 0.2


class Distances:
    """Adds up each participant's distances from the crowd over items and tasks."""

    def __init__(self, names: tuple[str, ...], draws: int) -> None:
        self.names = names
        # (study, participant). Study 0 is the real one, and each draw gives a replicated one.
        self.totals = np.zeros((1 + draws, len(names)))
        self.answered = np.zeros(len(names), bool)

    def add(self, answers: Answers, scale: Scale, q: Floats, replicated: Floats) -> None:
        """Add the distances in one item's task, standardised so that every item and task weighs the same.

        `q` is the posterior mean of Q, and `replicated` has new participants' distances from it: (draw, participant).
        """
        as_one_draw = answers.given(scale)[None]
        real = answers.by_participant(answers.distances(as_one_draw, q, scale), axis=1)
        distances = np.vstack([real, replicated])
        distances -= distances.mean(axis=0)
        self.totals[:, answers.who] += distances / max(distances.std(), 1e-9)
        self.answered[answers.who] = True

    def judge(self) -> tuple[list[Participant], float]:
        """Give each participant's z-score and p-value, and how much wider real participants spread than new ones."""
        indices = np.flatnonzero(self.answered)
        totals = self.totals[:, indices]
        replicated_totals = totals[1:]
        scores = (totals - replicated_totals.mean(axis=0)) / replicated_totals.std(axis=0).clip(min=1e-3)
        # Each replicated study is centred and scaled as the real one is, which keeps the p-values true.
        scores -= np.median(scores, axis=1, keepdims=True)
        spread = _overdispersion(scores)
        scores /= spread

        real_scores = scores[0]
        p_values = upper_tail(real_scores, scores[1:])
        participants: list[Participant] = [
            {**identity(self.names, index), "distance": distance, "p": round(p, 4), "flagged": p <= FLAG_LEVEL}
            for index, distance, p in zip(
                indices.tolist(), real_scores.round(2).tolist(), p_values.tolist(), strict=True
            )
        ]
        real_spread = float(spread[0, 0])
        return participants, round(real_spread, 2)


@cache
def label(number: int) -> str:
    """Name a participant as a spreadsheet names its columns (A … Z, AA …), since a number could be taken for an id."""
    leading, last = divmod(number - 1, 26)
    last_letter = chr(ord("A") + last)
    if leading:
        return label(leading) + last_letter
    return last_letter


def identity(names: tuple[str, ...], index: int) -> Identity:
    """Give the three ways to name the participant at this index of the study's ids."""
    return {"number": index + 1, "id": names[index], "label": label(index + 1)}


def _overdispersion(scores: Floats) -> Floats:
    """Measure how many times wider than a standard normal each study's scores lie, as (study, 1). It is at least 1.

    Real people keep their habits and opinions from item to item and simulated ones do not, so real totals spread wider.
    That is no reason to exclude anyone. A quantile measures it, so that those furthest out do not count.
    """
    quantile = np.quantile(scores, 1 - CAMP, axis=1, keepdims=True, method="lower")
    normal_quantile = scipy.special.ndtri(1 - CAMP)
    return (quantile / normal_quantile).clip(min=1)
