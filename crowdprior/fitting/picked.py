"""Many draws of many people's beliefs, held as a table and the rows that were picked from it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

from crowdprior.shapes import Floats, Ints


@dataclass(frozen=True)
class Picked:
    """Stands for `table[rows]`, an array of (draw, person, bin). Each belief is then worked on only once."""

    table: Floats
    rows: Ints

    @classmethod
    def of(cls, beliefs: "Floats | Picked") -> "Picked":
        if isinstance(beliefs, Picked):
            return beliefs
        table = beliefs.reshape(-1, beliefs.shape[-1])
        return cls(table, np.arange(len(table)).reshape(beliefs.shape[:-1]))

    def __array__(self, *args: Any, **kwargs: Any) -> Floats:
        return self.table[self.rows]

    def weighted_sum(self, weights: Floats) -> Floats:
        """Add up the people, which gives (draw, bin)."""
        count, people = self.rows.shape
        places = np.tile(weights, count), self.rows.ravel(), people * np.arange(count + 1)
        return scipy.sparse.csr_array(places, shape=(count, len(self.table))) @ self.table

    def choose(self, rng: np.random.Generator) -> Ints:
        """Draw a bin from each belief."""
        ends = self.table.cumsum(axis=1) + np.arange(len(self.table))[:, None]
        found = np.searchsorted(ends.ravel(), self.rows + rng.random(self.rows.shape), side="right")
        return (found - self.rows * ends.shape[1]).clip(0, ends.shape[1] - 1)
