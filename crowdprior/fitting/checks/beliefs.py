"""Each participant's belief P_ij, as a mean and an HDI."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from crowdprior.fitting.checks.participants import identity
from crowdprior.fitting.checks.shapes import Belief, ServedBeliefs
from crowdprior.fitting.picked import Picked
from crowdprior.priors.individuals.measures import moments_of_bin_numbers
from crowdprior.priors.summaries import DEFAULT_MASS, hdi
from crowdprior.shapes import Floats, Ints
from crowdprior.study.study import Item

# More rows than this in one panel cannot be told apart.
CURVES = 60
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
        """Pick the beliefs that the figure shows: an even spread of them, from low to high.

        `flagged` has participants' numbers, which count from 1.
        """
        rows = low_to_high(self.mean, is_ordered=self.item.scale.kind != "categories")
        # The middle one of each equal slice, since the lowest of thousands would stand for nobody.
        count = min(len(rows), CURVES)
        middles = (2 * np.arange(count) + 1) * len(rows) // (2 * count)
        shown = rows[middles]
        is_flagged = np.isin(self.item.participants[shown] + 1, flagged)
        return {"others": self.mean[shown[~is_flagged]], "flagged": self.mean[shown[is_flagged]]}


def low_to_high(beliefs: Floats, is_ordered: bool) -> Ints:
    """Give the order of (participant, bin) by expected bin or, among categories, by the likeliest and its share."""
    if is_ordered:
        return np.argsort(moments_of_bin_numbers(beliefs).mean, kind="stable")
    # lexsort takes its main key last.
    return np.lexsort([beliefs.max(axis=1), beliefs.argmax(axis=1)])
