"""Where a prior's mass lies on the number line.

A bin's mass is spread evenly between its bounds, a point bin's sits on its point, and a gap between bins has none.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from crowdprior import limits
from crowdprior.dataset.study import Floats
from crowdprior.errors import BadInput, Fault

# As the API serves it.
Prior = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Scale:
    """An item's bins, rising. An open end that the caller has not closed is infinite."""

    item: str
    lower: Floats
    upper: Floats

    @classmethod
    def of(cls, prior: Mapping[str, Any], lowest: float | None = None, highest: float | None = None) -> Self:
        """`lowest` and `highest` say how far the open bins reach."""
        item, bins = prior["item"], prior["bins"]
        _check_bounds(item, bins)
        lower = np.array([-np.inf if bin["lower"] is None else bin["lower"] for bin in bins], float)
        upper = np.array([np.inf if bin["upper"] is None else bin["upper"] for bin in bins], float)
        if lowest is not None:
            lower[0] = _closed(item, "lowest", lowest, lower[0], upper[0], outwards=-1)
        if highest is not None:
            upper[-1] = _closed(item, "highest", highest, upper[-1], lower[-1], outwards=1)
        return cls(item, lower, upper)

    @property
    def is_point(self) -> np.ndarray:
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
        """(bin, cut): the share of each bin's mass that is strictly below each cut."""
        lower, upper = self.lower[:, None], self.upper[:, None]
        inside = (lower < cuts) & (cuts < upper)
        self.require_ends(inside[0].any(), inside[-1].any())
        share = (lower < cuts).astype(float)
        bin, cut = np.nonzero(inside)
        share[bin, cut] = (cuts[cut] - self.lower[bin]) / (self.upper[bin] - self.lower[bin])
        return share

    def share_at(self, cuts: Floats) -> Floats:
        """(bin, cut): 1 where the bin is that very point."""
        return (self.is_point[:, None] & (self.lower[:, None] == cuts)).astype(float)


def _check_bounds(item: str, bins: Sequence[Mapping[str, Any]]) -> None:
    for bin in bins:
        bounds = [abs(bin[end]) for end in ("lower", "upper") if bin[end] is not None]
        if not bounds:
            raise BadInput(
                f"The bin {bin['label']!r} of {item!r} has no bounds, and this needs every bin on a number line. "
                "Fit the study with lower and upper in its bins file."
            )
        if max(bounds) > limits.MAGNITUDE:
            raise BadInput(f"{item!r} has a bound beyond {limits.MAGNITUDE:g}. Fit it in a larger unit.")


def _closed(item: str, name: str, given: float, end: float, inner: float, outwards: int) -> float:
    """An end that is closed already stays, so that one bound can serve for several items."""
    side = "above" if outwards > 0 else "below"
    if np.isinf(end):
        if outwards * given > outwards * inner:
            return given
        cause = f"must be {side} {inner:g}, where the open bin of {item!r} begins"
    elif outwards * given >= outwards * end:
        return end
    else:
        cause = f"closes an open bin and cuts nothing off, but the bins of {item!r} reach to {end:g}"
    raise BadInput(f"{name} {cause}.", [Fault(cause, column=name)])
