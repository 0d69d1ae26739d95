"""Who answers unlike the crowd? Each participant is set beside new ones who are asked the same questions."""

from typing import Any

import numpy as np
from scipy.special import ndtri

from crowdprior.dataset.study import Dataset, Floats
from crowdprior_worker.checks.answers import Task
from crowdprior_worker.checks.tails import upper_tail

FLAG_LEVEL = 0.01
# More than this share of the participants are a part of the crowd, however far they are from the rest.
CAMP = 0.2


class Oddness:
    """Adds up each participant's distances from the crowd over items and tasks."""

    def __init__(self, dataset: Dataset, draws: int) -> None:
        self.names = dataset.participants
        # The real answers first, then each draw's.
        self.totals = np.zeros((1 + draws, len(self.names)))
        self.answered = np.zeros(len(self.names), bool)

    def add(self, task: Task, q: Floats, replicated: Floats) -> None:
        """From the posterior mean of Q, and new participants' distances from it."""
        distances = task.by_participant(np.vstack([task.distances(task.real, q), replicated]))
        distances -= distances.mean(axis=0)
        self.totals[:, task.who] += distances / max(distances.std(), 1e-9)
        self.answered[task.who] = True

    def describe(self) -> dict[str, Any]:
        who = np.flatnonzero(self.answered)
        totals = self.totals[:, who]
        scores = (totals - totals[1:].mean(axis=0)) / totals[1:].std(axis=0).clip(1e-3)
        # Each replicated study is treated as the real one is, which keeps the p-values true.
        scores -= np.median(scores, axis=1, keepdims=True)
        spread = _spread(scores)
        scores /= spread
        rows = zip(who.tolist(), scores[0].round(2).tolist(), upper_tail(scores[0], scores[1:]).tolist(), strict=True)
        participants = [
            identity(self.names, index) | {"distance": distance, "p": round(p, 4), "flagged": p <= FLAG_LEVEL}
            for index, distance, p in rows
        ]
        return {"flag_level": FLAG_LEVEL, "spread": round(float(spread[0, 0]), 2), "participants": participants}


def identity(names: tuple[str, ...], index: int) -> dict[str, Any]:
    return {"number": index + 1, "id": names[index]}


def _spread(scores: Floats) -> Floats:
    """Per study, how much wider than standard normals its participants lie, leaving aside those furthest out.

    Real people keep their habits and opinions from item to item and simulated ones do not, so real totals spread wider.
    That is no reason to exclude anyone.
    """
    return (np.quantile(scores, 1 - CAMP, axis=1, keepdims=True, method="lower") / ndtri(1 - CAMP)).clip(1)
