"""Where a prior's mass lies on the number line.

A bin's mass is spread evenly between its bounds, a point bin's sits on its point, and a gap between bins has none.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from crowdprior import limits
from crowdprior.bins import Bin
from crowdprior.errors import BadInput, Fault
from crowdprior.shapes import Floats, Mask


@dataclass(frozen=True, eq=False)
class NumberLine:
    """An item's bins, rising, or its cells, which may overlap. An open end that nobody has closed is infinite."""

    item: str
    lower: Floats
    upper: Floats

    @classmethod
    def of(cls, item: str, bins: Sequence[Bin], lowest: float | None = None, highest: float | None = None) -> Self:
        """Place bins on the line. `lowest` and `highest` say how far the open ones reach."""
        if label := next((bin.label for bin in bins if not bin.has_bounds), None):
            raise BadInput(
                f"The bin {label!r} of {item!r} has no bounds, and this needs every bin on a number line. "
                "Fit the study with lower and upper in its bins file."
            )
        lower, upper = bounds = np.array([bin.extent for bin in bins], float).T
        if (abs(bounds[np.isfinite(bounds)]) > limits.MAGNITUDE).any():
            raise BadInput(f"{item!r} has a bound beyond {limits.MAGNITUDE:g}. Fit it in a larger unit.")
        if lowest is not None:
            lower[0] = _closed(item, "lowest", lowest, lower[0], upper[0], outwards=-1)
        if highest is not None:
            upper[-1] = _closed(item, "highest", highest, upper[-1], lower[-1], outwards=1)
        return cls(item, lower, upper)

    @classmethod
    def of_cells(cls, item: str, cells: Floats, lowest: float | None = None, highest: float | None = None) -> Self:
        """Place the cells of a prior that rests on values.

        `lowest` and `highest` shorten the outermost spans. One with a whole cell beyond it does nothing, since it
        would move mass that people gave.
        """
        lower, upper, _ = cells
        line = cls(item, lower, upper)
        if lowest is not None and np.where(line.is_point, upper >= lowest, upper > lowest).all():
            lower = lower.clip(min=lowest)
        if highest is not None and np.where(line.is_point, lower <= highest, lower < highest).all():
            upper = upper.clip(max=highest)
        return cls(item, lower, upper)

    @property
    def is_point(self) -> Mask:
        return self.lower == self.upper

    def require_ends(self, bottom: bool = True, top: bool = True) -> None:
        """Refuse, if the answer depends on an end that is open."""
        causes = {}
        if bottom and np.isinf(self.lower[0]):
            causes["lowest"] = f"how far the bin below {self.upper[0]:g} reaches"
        if top and np.isinf(self.upper[-1]):
            causes["highest"] = f"how far the bin above {self.lower[-1]:g} reaches"
        if causes:
            raise BadInput(
                f"For {self.item!r} this answer depends on {' and '.join(causes.values())}, which the study left "
                f"open. Say so with {' and '.join(causes)}.",
                [Fault(f"must say {cause}", column=name) for name, cause in causes.items()],
            )

    def share_below(self, cuts: Floats) -> Floats:
        """Give the share of each bin's mass that is strictly below each cut, as (bin, cut)."""
        lower, upper = self.lower[:, None], self.upper[:, None]
        inside = (lower < cuts) & (cuts < upper)
        self.require_ends(inside[0].any(), inside[-1].any())
        share = (lower < cuts).astype(float)
        bin, cut = np.nonzero(inside)
        share[bin, cut] = (cuts[cut] - self.lower[bin]) / (self.upper[bin] - self.lower[bin])
        return share

    def share_at(self, cuts: Floats) -> Floats:
        """Give (bin, cut), with 1 where the bin is that very point."""
        return (self.is_point[:, None] & (self.lower[:, None] == cuts)).astype(float)

    def rebin(self, draws: Floats, edges: Sequence[float]) -> Floats:
        """Move the last axis to other bins. Only the pieces that exist are added up, so the smallest masses survive."""
        shares = self._shares(np.array(edges, float))
        new, old = np.nonzero(shares.T)
        filled, starts = np.unique(new, return_index=True)
        result = np.zeros((*draws.shape[:-1], len(edges) - 1))
        result[..., filled] = np.add.reduceat(draws[..., old] * shares[old, new], starts, axis=-1)
        return result

    def without_overlaps(self, draws: Floats) -> tuple["NumberLine", Floats]:
        """Cut spans that overlap at one another's bounds, so that they rise as bins do."""
        if (self.upper[:-1] <= self.lower[1:]).all():
            return self, draws
        edges = np.sort(np.append(np.union1d(self.lower, self.upper), np.unique(self.lower[self.is_point])))
        return NumberLine(self.item, edges[:-1], edges[1:]), self.rebin(draws, edges.tolist())

    def _shares(self, edges: Floats) -> Floats:
        """Give (old bin, new bin). A point on an edge goes to the higher bin, unless a repeated edge makes its own."""
        if edges[0] > (least := self.lower.min()) or edges[-1] < self.upper.max():
            cause = f"must span the bins of {self.item!r}, {least:g} to {self.upper.max():g}, or mass is lost"
            is_open = np.isinf(self.upper.max() - least)
            closing = ", and lowest and highest close the study's open bins" if is_open else ""
            raise BadInput.of_field("edges", cause, f"An edge may be -inf or inf{closing}.")
        takes_its_point = np.append(False, edges[1:] == edges[:-1])
        takes_its_point[-1] = True
        return np.diff(self.share_below(edges) + self.share_at(edges) * takes_its_point, axis=1)


def _closed(item: str, name: str, given: float, end: float, inner: float, outwards: int) -> float:
    """Close an open end. One that is closed already stays, so that one bound can serve for several items."""
    side = "above" if outwards > 0 else "below"
    if np.isinf(end):
        if outwards * given > outwards * inner:
            return given
        cause = f"must be {side} {inner:g}, where the open bin of {item!r} begins"
    elif outwards * given >= outwards * end:
        return end
    else:
        cause = f"closes an open bin and cuts nothing off, but the bins of {item!r} reach to {end:g}"
    raise BadInput.of_field(name, cause)
