"""A prior on other bin edges."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from crowdprior.dataset.study import Floats
from crowdprior.errors import BadInput, Fault
from crowdprior.priors.scale import Prior, Scale


@dataclass(frozen=True)
class Binning:
    """The bins that a caller wants, if not the study's own, and how far the study's open bins reach."""

    edges: Sequence[float] | None = None
    lowest: float | None = None
    highest: float | None = None

    def scale(self, prior: Prior) -> Scale:
        return Scale.of(prior, self.lowest, self.highest)

    def bins(self, prior: Prior) -> list[dict[str, Any]]:
        return prior["bins"] if self.edges is None else [_bin(*bounds) for bounds in pairwise(self.edges)]

    def apply(self, prior: Prior, draws: Floats) -> Floats:
        return draws if self.edges is None else rebin(draws, self.scale(prior), self.edges)


def rebin(draws: Floats, scale: Scale, edges: Sequence[float]) -> Floats:
    """Bins run along the last axis. Only the pieces that exist are added up, so the smallest masses survive."""
    shares = _shares(scale, np.array(edges, float))
    new, old = np.nonzero(shares.T)
    filled, starts = np.unique(new, return_index=True)
    result = np.zeros((*draws.shape[:-1], len(edges) - 1))
    result[..., filled] = np.add.reduceat(draws[..., old] * shares[old, new], starts, axis=-1)
    return result


def _shares(scale: Scale, edges: Floats) -> Floats:
    """(old bin, new bin). A point on an edge goes to the higher bin, unless a repeated edge gives it its own."""
    if edges[0] > scale.lower[0] or edges[-1] < scale.upper[-1]:
        cause = f"must span the bins of {scale.item!r}, {scale.lower[0]:g} to {scale.upper[-1]:g}, or mass is lost"
        advice = "An edge may be -inf or inf, and lowest and highest close the study's open bins."
        raise BadInput(f"edges {cause}. {advice}", [Fault(cause, column="edges")])
    takes_its_point = np.append(False, edges[1:] == edges[:-1])
    takes_its_point[-1] = True
    return np.diff(scale.share_below(edges) + scale.share_at(edges) * takes_its_point, axis=1)


def _bin(lower: float, upper: float) -> dict[str, Any]:
    low, high = (None if np.isinf(bound) else bound for bound in (lower, upper))
    label = f"{lower:.15g}" if lower == upper else f"{lower:.15g} to {upper:.15g}"
    return {"label": label, "lower": low, "upper": high}
