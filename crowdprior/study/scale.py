"""What an item's answers are given on: a number line, ordered labels, or categories with no order."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from crowdprior.bins import Bin, edges_in_lower_bin
from crowdprior.shapes import Floats, Ints, Reach, ScaleKind, ServedBin

NOWHERE = -1
# A greatest answer that is exactly one of these is taken for the end of a scale of shares.
PERCENT_ENDS = (1, 100)


@dataclass(frozen=True)
class Scale:
    """An item's bins, in order."""

    # Empty for numbers and quantiles that came without bins. The fit then chooses some.
    bins: tuple[Bin, ...] = ()
    # What the lab said of bins that have no bounds: "ordered" or "categories".
    stated: ScaleKind | None = None
    # Such as "minutes". Empty if the lab gave none.
    unit: str = ""
    # How far the lab takes the open bins to go. Only questions use these: an answer may lie beyond them.
    lowest: float | None = None
    highest: float | None = None

    def __len__(self) -> int:
        return len(self.bins)

    @cached_property
    def kind(self) -> ScaleKind:
        """Labels have no order unless they are whole numbers or the lab says so, since that is never wrong."""
        if all(bin.has_bounds for bin in self.bins):
            return "numbers"
        if self.stated:
            return self.stated
        if all(bin.label.lstrip("-").isdecimal() for bin in self.bins):
            return "ordered"
        return "categories"

    @property
    def served(self) -> list[ServedBin]:
        return [{"label": bin.label, "lower": bin.lower, "upper": bin.upper} for bin in self.bins]

    @property
    def reach(self) -> Reach:
        reach = Reach()
        if self.lowest is not None:
            reach["lowest"] = self.lowest
        if self.highest is not None:
            reach["highest"] = self.highest
        return reach

    @property
    def key(self) -> tuple[object, ...]:
        """Equal for scales with the same bins, however those with bounds are labelled."""
        bins = [bin.extent if bin.has_bounds else bin.label for bin in self.bins]
        return (self.kind, *bins)

    @cached_property
    def extents(self) -> Floats:
        """The bins' lower and upper bounds, as (2, bin). They are infinite at an open end."""
        return np.array([bin.extent for bin in self.bins], float).T

    @cached_property
    def cuts(self) -> Floats:
        """The least value that falls in each bin but the first.

        A shared edge belongs to the higher bin unless a label or a point says otherwise, and a gap to the nearer.
        """
        lower, upper = self.extents
        previous_end = upper[:-1]
        next_start = lower[1:]
        has_gap = next_start > previous_end
        cuts = np.where(has_gap, (previous_end + next_start) / 2, next_start)
        # Halfway between 0.1 and 0.2 must be 0.15, whatever floating point makes of it.
        cuts[has_gap] = [float(f"{cut:.15g}") for cut in cuts[has_gap]]

        previous_is_point = lower[:-1] == previous_end
        next_is_point = next_start == upper[1:]
        by_label = np.isin(cuts, edges_in_lower_bin(self.bins)) & ~next_is_point
        edge_is_taken = (previous_is_point | by_label) & ~has_gap
        just_above = np.nextafter(cuts, np.inf)
        return np.where(edge_is_taken, just_above, cuts)

    @cached_property
    def excluded_edges(self) -> list[float]:
        """The bounds that the labels put in no bin: 0 below `(0, 10]`, or 5 between `under 5` and `over 5`."""
        first = self.bins[0]
        last = self.bins[-1]
        edges = [first.lower if first.holds_lower is False else None, last.upper if last.holds_upper is False else None]
        for below, above in pairwise(self.bins):
            if below.upper == above.lower and below.holds_upper is False and above.holds_lower is False:
                edges.append(below.upper)
        return [edge for edge in edges if edge is not None]

    def bin_of(self, values: Floats) -> Ints:
        """Give each value's bin, or NOWHERE if it is beyond them all."""
        if self.kind != "numbers" or not self.bins:
            return np.full(len(values), NOWHERE)
        lower, upper = self.extents
        inside = (values >= lower[0]) & (values <= upper[-1])
        bins = np.searchsorted(self.cuts, values, side="right")
        return np.where(inside, bins, NOWHERE)


# A yes-or-no event. As points, their expected value is the chance of yes.
YES_OR_NO = Scale((Bin("no", 0, 0), Bin("yes", 1, 1)))
