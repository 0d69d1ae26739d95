"""Each participant's belief P_ij, as a mean and an HDI."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from crowdprior.fitting.checks.participants import identity
from crowdprior.fitting.checks.shapes import Belief, ServedBeliefs
from crowdprior.fitting.picked import Picked
from crowdprior.priors.summaries import DEFAULT_MASS, evenly, hdi
from crowdprior.shapes import Floats
from crowdprior.study.study import Item

# More lines than this in one panel hide one another.
CURVES, FLAGGED_CURVES = 40, 5
# Values at a time, which bounds the memory.
BLOCK = 2_000_000


@dataclass(frozen=True)
class ItemBeliefs:
    item: Item
    names: tuple[str, ...]
    # Each (participant, bin).
    mean: Floats
    lower: Floats
    upper: Floats

    @classmethod
    def of(cls, item: Item, names: tuple[str, ...], draws: Picked) -> Self:
        table: Any = draws.table.astype(np.float32)
        mean = lower = upper = table[draws.rows[0]]
        # A belief that the model takes at its word is the same in every draw, and sorting those is most of the work.
        if len(varying := np.flatnonzero((draws.rows != draws.rows[0]).any(axis=0))):
            lower, upper = mean.copy(), mean.copy()
            for some in np.array_split(
                varying, min(len(varying), 1 + len(varying) * len(draws.rows) * table.shape[1] // BLOCK)
            ):
                block = table[draws.rows[:, some]]
                mean[some], (lower[some], upper[some]) = block.mean(axis=0, dtype=float), hdi(block)
        return cls(item, names, mean, lower, upper)

    def describe(self, fit_id: str) -> ServedBeliefs:
        people: list[Belief] = [
            {
                **identity(self.names, who),
                "probabilities": mean,
                "hdi": {"mass": DEFAULT_MASS, "lower": low, "upper": high},
            }
            for who, mean, low, high in zip(
                self.item.participants.tolist(), self.mean, self.lower, self.upper, strict=True
            )
        ]
        return {"fit": fit_id, "item": self.item.name, "bins": self.item.scale.served, "participants": people}

    def curves(self, flagged: list[int]) -> dict[str, Any]:
        """Pick what the figure shows: a spread of the participants, and the first of those flagged, by number."""
        numbers = self.item.participants + 1
        marked = np.searchsorted(numbers, np.array(flagged, int)[np.isin(flagged, numbers)])
        others = np.delete(np.arange(len(numbers)), marked)
        return {"others": self.mean[others[evenly(len(others), CURVES)]], "flagged": self.mean[marked[:FLAGGED_CURVES]]}
