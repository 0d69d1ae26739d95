"""One item's draws, and their bytes."""

import io
from typing import NamedTuple

import numpy as np

from crowdprior.priors.summaries import normalised
from crowdprior.shapes import Floats


class Draws(NamedTuple):
    # (chain, draw, column). The columns are the bins, unless there are `cells`.
    chains: Floats
    # Where the prior rests on values, each column's (lower, upper, bin): a value that people gave, or a span over
    # which its mass is even. Cells are finite and may overlap. They go by their bins, each of which has one.
    cells: Floats | None = None
    # The plain average's share of each cell, from crowd's version 3 on.
    plain: Floats | None = None

    def normalised(self) -> Draws:
        """Make each draw sum to 1, in double precision."""
        return self._replace(chains=normalised(self.chains.astype(float)))

    def on_bins(self) -> Floats:
        """Give (chain, draw, bin), adding up each bin's cells."""
        if self.cells is None:
            return self.chains
        _, _, cell_bins = self.cells
        first_cell_of_each_bin = np.flatnonzero(np.diff(cell_bins, prepend=-1))
        return np.add.reduceat(self.chains, first_cell_of_each_bin, axis=-1)


def pack(draws: Draws) -> bytes:
    """Write the chains as a .npy file, and after it any cells and plain shares. The chains are in single precision."""
    file = io.BytesIO()
    single_precision = draws.chains.astype("<f4", order="C")
    # A tiny probability must not round to 0, which would make its bin impossible.
    positive = single_precision.clip(min=np.finfo("f4").tiny)
    np.save(file, positive, allow_pickle=False)
    for array in (draws.cells, draws.plain):
        if array is not None:
            np.save(file, array, allow_pickle=False)
    return file.getvalue()


def as_stored(content: bytes) -> Draws:
    """Read the chains in single precision, in which a draw sums to 1 only nearly."""
    file = io.BytesIO(content)
    arrays = []
    while file.tell() < len(content):
        arrays.append(np.load(file, allow_pickle=False))
    return Draws(*arrays)


def unpack(content: bytes) -> Draws:
    """Read what `pack` wrote, as draws that sum to 1."""
    return as_stored(content).normalised()
