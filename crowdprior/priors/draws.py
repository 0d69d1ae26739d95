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

    def normalised(self) -> "Draws":
        """Make each draw sum to 1, in double precision."""
        return Draws(normalised(self.chains.astype(float)), self.cells)

    def on_bins(self) -> Floats:
        """Give (chain, draw, bin), adding up each bin's cells."""
        if self.cells is None:
            return self.chains
        return np.add.reduceat(self.chains, np.flatnonzero(np.diff(self.cells[2], prepend=-1)), axis=-1)


def pack(draws: Draws) -> bytes:
    """Write the chains as a .npy file, and any cells as a second. Single precision holds all that Stan writes."""
    file = io.BytesIO()
    np.save(file, draws.chains.astype("<f4", order="C").clip(np.finfo("f4").tiny), allow_pickle=False)
    if draws.cells is not None:
        np.save(file, draws.cells, allow_pickle=False)
    return file.getvalue()


def as_stored(content: bytes) -> Draws:
    """Read the chains in single precision, in which a draw sums to 1 only nearly."""
    chains = np.load(file := io.BytesIO(content), allow_pickle=False)
    return Draws(chains, np.load(file, allow_pickle=False) if file.tell() < len(content) else None)


def unpack(content: bytes) -> Draws:
    """Read what `pack` wrote, as draws that sum to 1."""
    return as_stored(content).normalised()
