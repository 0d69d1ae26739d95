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
        # The real answers first, then each draw's.
        self.totals = np.zeros((1 + draws, len(self.names)))
        self.answered = np.zeros(len(self.names), bool)

    def add(self, answers: Answers, scale: Scale, q: Floats, replicated: Floats) -> None:
        """Add one task's, from the posterior mean of Q and new participants' distances from it."""
        real = answers.by_participant(answers.distances(answers.given(scale)[None], q, scale), axis=1)
        distances = np.vstack([real, replicated])
        distances -= distances.mean(axis=0)
        self.totals[:, answers.who] += distances / max(distances.std(), 1e-9)
        self.answered[answers.who] = True

    def judge(self) -> tuple[list[Participant], float]:
        """Give each participant's standing, and how widely they spread."""
        who = np.flatnonzero(self.answered)
        totals = self.totals[:, who]
        scores = (totals - totals[1:].mean(axis=0)) / totals[1:].std(axis=0).clip(1e-3)
        # Each replicated study is treated as the real one is, which keeps the p-values true.
        scores -= np.median(scores, axis=1, keepdims=True)
        spread = _spread(scores)
        scores /= spread
        rows = zip(who.tolist(), scores[0].round(2).tolist(), upper_tail(scores[0], scores[1:]).tolist(), strict=True)
        participants: list[Participant] = [
            {**identity(self.names, index), "distance": distance, "p": round(p, 4), "flagged": p <= FLAG_LEVEL}
            for index, distance, p in rows
        ]
        return participants, round(float(spread[0, 0]), 2)


@cache
def label(number: int) -> str:
    """Name a participant as a spreadsheet names its columns, since a number could be taken for an id."""
    before, last = divmod(number - 1, 26)
    return (label(before) if before else "") + chr(ord("A") + last)


def identity(names: tuple[str, ...], index: int) -> Identity:
    return {"number": index + 1, "id": names[index], "label": label(index + 1)}


def _spread(scores: Floats) -> Floats:
    """Measure, per study, how much wider than standard normals its participants lie, leaving aside those furthest out.

    Real people keep their habits and opinions from item to item and simulated ones do not, so real totals spread wider.
    That is no reason to exclude anyone.
    """
    return (np.quantile(scores, 1 - CAMP, axis=1, keepdims=True, method="lower") / scipy.special.ndtri(1 - CAMP)).clip(
        1
    )
