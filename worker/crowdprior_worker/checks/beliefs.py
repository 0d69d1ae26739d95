"""Each participant's belief P_ij, as a mean and an HDI."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from crowdprior.dataset.study import Floats, Item
from crowdprior.priors.summaries import DEFAULT_MASS, hdi
from crowdprior_worker.checks.participants import identity

# More lines than this in one panel hide one another.
CURVES, FLAGGED_CURVES = 40, 5


@dataclass(frozen=True)
class Beliefs:
    item: Item
    # Each (participant, bin).
    mean: Floats
    lower: Floats
    upper: Floats

    @classmethod
    def of(cls, item: Item, draws: Floats) -> Self:
        # A belief that the model takes at its word is the same in every draw, and sorting those is most of the work.
        varies = (draws != draws[0]).any(axis=(0, 2))
        mean, lower, upper = np.repeat(draws[:1], 3, axis=0)
        mean[varies] = draws[:, varies].mean(axis=0, dtype=float)
        lower[varies], upper[varies] = hdi(draws[:, varies])
        return cls(item, mean, lower, upper)

    def describe(self, names: tuple[str, ...]) -> dict[str, Any]:
        rows = zip(self.item.participants.tolist(), self.mean, self.lower, self.upper, strict=True)
        people = [
            identity(names, index) | {"probabilities": mean, "hdi": {"mass": DEFAULT_MASS, "lower": low, "upper": high}}
            for index, mean, low, high in rows
        ]
        return {"item": self.item.name, "bins": self.item.bins, "participants": people}

    def curves(self, flagged: list[int]) -> dict[str, Any]:
        """What the figure shows: a spread of the participants, and the first of those flagged, by number."""
        rows = {index + 1: row for row, index in enumerate(self.item.participants.tolist())}
        marked = {number: rows.pop(number) for number in flagged if number in rows}
        others = list(rows.values())[:: -(-len(rows) // CURVES) or 1]
        return {"others": self.mean[others], "flagged": self.mean[list(marked.values())[:FLAGGED_CURVES]]}
