"""Many draws of many people's beliefs, held as a table and the rows that were picked from it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

from crowdprior.shapes import Floats, Ints


@dataclass(frozen=True)
class Picked:
    """Stands for `table[rows]`, an array of (draw, person, bin). Each belief is then worked on only once."""

    # (belief, bin)
    table: Floats
    # (draw, person): the row of the table that has this person's belief in this draw.
    rows: Ints

    @classmethod
    def of(cls, beliefs: Floats | Picked) -> Picked:
        """Take (draw, person, bin) in either form. A plain array gets a row of the table for every belief."""
        if isinstance(beliefs, Picked):
            return beliefs
        table = beliefs.reshape(-1, beliefs.shape[-1])
        rows = np.arange(len(table)).reshape(beliefs.shape[:-1])
        return cls(table, rows)

    def __array__(self, *args: Any, **kwargs: Any) -> Floats:
        return self.table[self.rows]

    def compact(self) -> Picked:
        """Drop the rows of the table that nobody has."""
        is_used = np.zeros(len(self.table), bool)
        is_used[self.rows] = True
        new_row = is_used.cumsum() - 1
        return Picked(self.table[is_used], new_row[self.rows])

    def weighted_sum(self, weights: Floats) -> Floats:
        """Add up the people's beliefs, with a weight for each person, which gives (draw, bin)."""
        draw_count, person_count = self.rows.shape
        # A sparse (draw, belief) matrix in CSR form, with each person's weight in the column of their belief.
        entries = np.tile(weights, draw_count)
        columns = self.rows.ravel()
        row_starts = person_count * np.arange(draw_count + 1)
        matrix = scipy.sparse.csr_array((entries, columns, row_starts), shape=(draw_count, len(self.table)))
        return matrix @ self.table

    def choose(self, rng: np.random.Generator) -> Ints:
        """Draw a bin from each belief by inverse transform sampling, which gives (draw, person)."""
        belief_count, bin_count = self.table.shape
        # Row r's CDF is raised to run from r to r + 1. All the rows then make one rising sequence, for one search.
        raised_cdfs = self.table.cumsum(axis=1) + np.arange(belief_count)[:, None]
        raised_uniforms = self.rows + rng.random(self.rows.shape)
        # Person by person, so that each search lands near the last, in the processor's cache.
        positions = np.searchsorted(raised_cdfs.ravel(), raised_uniforms.T, side="right").T
        bins = positions - self.rows * bin_count
        # Rounding can carry a search just into the next row, or the one before.
        return bins.clip(0, bin_count - 1)
