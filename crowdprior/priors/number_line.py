"""Where a prior's mass lies on the number line.

A bin's mass is spread evenly between its bounds, a point bin's sits on its point, and a gap between bins has none.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from crowdprior import limits
from crowdprior.bins import Bin, edges_in_lower_bin
from crowdprior.errors import BadInput
from crowdprior.priors.open_bins import OpenBin, ReachNeeded
from crowdprior.shapes import Floats, Mask


@dataclass(frozen=True, eq=False)
class NumberLine:
    """The spans that hold an item's mass: its bins, rising, or its cells, which may overlap.

    `lower` and `upper` have a bound for each span. An open end that nobody has closed is infinite.
    """

    item: str
    lower: Floats
    upper: Floats
    # The study's edges that its labels give to the bin below, as `more than 100` does.
    edges_in_lower_bin: Sequence[float] = ()

    @classmethod
    def of(cls, item: str, bins: Sequence[Bin], lowest: float | None = None, highest: float | None = None) -> Self:
        """Place bins on the line. `lowest` and `highest` say how far the open ones reach."""
        for bin in bins:
            if not bin.has_bounds:
                raise BadInput(
                    f"The bin {bin.label!r} of {item!r} has no bounds, and this needs every bin on a number line. "
                    "For categories, ask for the probability of each bin. If the bins stand for numbers, fit the "
                    "study with lower and upper in its bins file."
                )
        bounds = np.array([bin.extent for bin in bins], float).T
        finite_bounds = bounds[np.isfinite(bounds)]
        if (abs(finite_bounds) > limits.MAGNITUDE).any():
            raise BadInput(f"{item!r} has a bound beyond {limits.MAGNITUDE:g}. Fit it in a larger unit.")
        lower, upper = bounds
        if lowest is not None:
            lower[0] = _closed_below(item, lowest, lower[0], upper[0])
        if highest is not None:
            upper[-1] = _closed_above(item, highest, lower[-1], upper[-1])
        return cls(item, lower, upper, edges_in_lower_bin(bins))

    @classmethod
    def of_cells(cls, item: str, cells: Floats, lowest: float | None = None, highest: float | None = None) -> Self:
        """Place the cells of a prior that rests on values.

        `lowest` and `highest` shorten the outermost spans. One with a whole cell beyond it does nothing, since it
        would move mass that people gave.
        """
        lower, upper, _ = cells
        is_point = lower == upper
        if lowest is not None:
            reaches_lowest = np.where(is_point, upper >= lowest, upper > lowest)
            if reaches_lowest.all():
                lower = lower.clip(min=lowest)
        if highest is not None:
            reaches_highest = np.where(is_point, lower <= highest, lower < highest)
            if reaches_highest.all():
                upper = upper.clip(max=highest)
        return cls(item, lower, upper)

    @property
    def is_point(self) -> Mask:
        return self.lower == self.upper

    def require_ends(self, bottom: bool = True, top: bool = True, other_way: str = "") -> None:
        """Refuse, if the answer depends on an end that is open."""
        open_bins = []
        if bottom and np.isinf(self.lower[0]):
            open_bins.append(OpenBin(self.item, "lowest", float(self.upper[0])))
        if top and np.isinf(self.upper[-1]):
            open_bins.append(OpenBin(self.item, "highest", float(self.lower[-1])))
        if open_bins:
            raise ReachNeeded(open_bins, other_way)

    def share_below(self, cuts: Floats) -> Floats:
        """Give the share of each span's mass that is strictly below each cut, as (span, cut)."""
        starts_below = self.lower[:, None] < cuts
        ends_above = self.upper[:, None] > cuts
        is_split = starts_below & ends_above
        self.require_ends(bottom=is_split[0].any(), top=is_split[-1].any())

        share = starts_below.astype(float)
        span, cut = np.nonzero(is_split)
        width = self.upper[span] - self.lower[span]
        share[span, cut] = (cuts[cut] - self.lower[span]) / width
        return share

    def share_at(self, cuts: Floats) -> Floats:
        """Give the share of each span's mass that is exactly at each cut, as (span, cut): 1 for that point, else 0."""
        starts_at_cut = self.lower[:, None] == cuts
        return (self.is_point[:, None] & starts_at_cut).astype(float)

    def rebin(self, draws: Floats, edges: Sequence[float]) -> Floats:
        """Turn (…, span) into (…, bin), for the bins between these edges."""
        shares = self.shares_in_bins(np.array(edges, float))
        # A piece is the overlap of a span with a bin. Adding up pieces, where differences of a CDF would round,
        # lets the smallest masses survive. They come sorted by bin.
        piece_bin, piece_span = np.nonzero(shares.T)
        piece_masses = draws[..., piece_span] * shares[piece_span, piece_bin]
        filled_bins, first_pieces = np.unique(piece_bin, return_index=True)
        rebinned = np.zeros((*draws.shape[:-1], len(edges) - 1))
        rebinned[..., filled_bins] = np.add.reduceat(piece_masses, first_pieces, axis=-1)
        return rebinned

    def without_overlaps(self, draws: Floats) -> tuple[NumberLine, Floats]:
        """Cut spans that overlap at one another's bounds, so that they rise as bins do. Give the draws on those too."""
        if (self.upper[:-1] <= self.lower[1:]).all():
            return self, draws
        bounds = np.union1d(self.lower, self.upper)
        points = np.unique(self.lower[self.is_point])
        # A point is among the edges twice, and so gets a bin of its own.
        edges = np.sort(np.append(bounds, points))
        return NumberLine(self.item, edges[:-1], edges[1:]), self.rebin(draws, edges.tolist())

    def shares_in_bins(self, edges: Floats) -> Floats:
        """Give the share of each span's mass that falls in each bin between these edges, as (span, bin).

        A point on an edge goes to the higher bin, unless the edge is the last, is repeated to make a point bin, or
        belongs to the lower bin in the study.
        """
        self._require_spanned_by(edges)
        includes_its_point = np.append(False, edges[1:] == edges[:-1])
        includes_its_point[-1] = True
        includes_its_point |= np.isin(edges, edges_kept_below(edges.tolist(), self.edges_in_lower_bin))
        up_to_edge = self.share_below(edges) + self.share_at(edges) * includes_its_point
        return np.diff(up_to_edge, axis=1)

    def _require_spanned_by(self, edges: Floats) -> None:
        """Refuse edges that leave some of the mass outside."""
        bounds = np.append(self.lower, self.upper)
        closed = bounds[np.isfinite(bounds)]
        if edges[0] > closed.min() or edges[-1] < closed.max():
            cause = f"must span the bins of {self.item!r}, {bounds.min():g} to {bounds.max():g}, or mass is lost"
            raise BadInput.of_field("edges", cause, "The first may be -inf and the last inf, to take in the rest.")
        # An open bin needs its reach if any edge falls in it, or if the edges stop where it begins.
        bottom = edges[0] > -np.inf or edges[1] < self.upper[0]
        top = edges[-1] < np.inf or edges[-2] > self.lower[-1]
        self.require_ends(bottom, top, "Or leave them whole: the edges must span them, and may be -inf or inf.")


def edges_kept_below(edges: Sequence[float], in_lower_bin: Sequence[float]) -> list[float]:
    """Give those of a caller's inner edges that go to the bin below, as in the study. A repeated one is a point bin."""
    return [edge for edge in in_lower_bin if edge in edges[1:-1] and edges.count(edge) == 1]


def _closed_below(item: str, lowest: float, lower: float, upper: float) -> float:
    """Give the first bin's lower bound. One that is closed stays, so that one `lowest` can serve for several items."""
    if np.isinf(lower):
        if lowest < upper:
            return lowest
        raise BadInput.of_field("lowest", f"must be below {upper:g}, where the open bin of {item!r} begins")
    if lowest <= lower:
        return lower
    raise _cuts_nothing_off("lowest", item, lower)


def _closed_above(item: str, highest: float, lower: float, upper: float) -> float:
    """Give the last bin's upper bound. One that is closed stays, so that one `highest` can serve for several items."""
    if np.isinf(upper):
        if highest > lower:
            return highest
        raise BadInput.of_field("highest", f"must be above {lower:g}, where the open bin of {item!r} begins")
    if highest >= upper:
        return upper
    raise _cuts_nothing_off("highest", item, upper)


def _cuts_nothing_off(field: str, item: str, end: float) -> BadInput:
    cause = f"closes an open bin and cuts nothing off, but the bins of {item!r} reach to {end:g}"
    return BadInput.of_field(field, cause)
