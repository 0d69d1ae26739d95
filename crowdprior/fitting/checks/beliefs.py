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
CURVES = 40
FLAGGED_CURVES = 5
# Values at a time, which bounds the memory.
BLOCK = 2_000_000


@dataclass(frozen=True)
class ItemBeliefs:
    """What each participant who answered an item believes of it."""

    item: Item
    # The ids of all the study's participants.
    names: tuple[str, ...]
    # The posterior mean and the HDI's bounds, each (participant, bin).
    mean: Floats
    lower: Floats
    upper: Floats

    @classmethod
    def of(cls, item: Item, names: tuple[str, ...], draws: Picked) -> Self:
        """Summarise beliefs that are (draw, participant, bin)."""
        table: Any = draws.table.astype(np.float32)
        first_draw = table[draws.rows[0]]
        # A belief that the model takes at its word is the same in every draw, and sorting those is most of the work.
        varies = (draws.rows != draws.rows[0]).any(axis=0)
        varying = np.flatnonzero(varies)
        if not len(varying):
            return cls(item, names, mean=first_draw, lower=first_draw, upper=first_draw)

        mean = first_draw
        lower = first_draw.copy()
        upper = first_draw.copy()
        value_count = len(draws.rows) * len(varying) * table.shape[1]
        block_count = min(len(varying), 1 + value_count // BLOCK)
        for participants in np.array_split(varying, block_count):
            block = table[draws.rows[:, participants]]  # (draw, participant, bin)
            mean[participants] = block.mean(axis=0, dtype=float)
            lower[participants], upper[participants] = hdi(block)
        return cls(item, names, mean, lower, upper)

    def describe(self, fit_id: str) -> ServedBeliefs:
        """Give the beliefs as they are served."""
        beliefs: list[Belief] = [
            {
                **identity(self.names, participant),
                "probabilities": mean,
                "hdi": {"mass": DEFAULT_MASS, "lower": lower, "upper": upper},
            }
            for participant, mean, lower, upper in zip(
                self.item.participants.tolist(), self.mean, self.lower, self.upper, strict=True
            )
        ]
        return {"fit": fit_id, "item": self.item.name, "bins": self.item.scale.served, "participants": beliefs}

    def curves(self, flagged: list[int]) -> dict[str, Any]:
        """Pick the beliefs that the figure shows: the first of those flagged, and a spread of the others.

        `flagged` has participants' numbers, which count from 1.
        """
        numbers = self.item.participants + 1
        answered_this_item = np.isin(flagged, numbers)
        flagged_here = np.array(flagged, int)[answered_this_item]
        flagged_rows = np.searchsorted(numbers, flagged_here)
        other_rows = np.delete(np.arange(len(numbers)), flagged_rows)
        shown_rows = other_rows[evenly(len(other_rows), CURVES)]
        return {"others": self.mean[shown_rows], "flagged": self.mean[flagged_rows[:FLAGGED_CURVES]]}
