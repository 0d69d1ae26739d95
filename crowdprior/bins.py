"""A bin, its name, and what its name says of a number on its edge."""

import math
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import pairwise
from typing import Self

# How a label says that it holds a bound, or does not. Intervals may be written (0, 10] or ]0; 10].
_WITH_LOWER = re.compile(r"^(\[|>=|≥|at least|no less than)|\d\W? ?\+|(or|and) (more|over|above|up(?! to)|higher)\b")
_WITHOUT_LOWER = re.compile(r"^[(\]].*\d.*[,;–-].*[)\]\[]$|^(>(?!=)|(more|greater|higher|longer) than|over\b|above\b)")
_WITH_UPPER = re.compile(r"\]$|<=|≤|\b(up to|at most|no more than)|(or|and) (less|fewer|under|below|lower)\b\D*$")
_WITHOUT_UPPER = re.compile(r"^[(\[\]].*[,;–-].*[)\[]$|<(?!=)|(?<!no )\b((less|fewer|lower) than|under|below)\W*\d")
_RANGE = re.compile(r"-?[0-9]{1,15}(\.[0-9]+)?(:-?[0-9]{1,15}(\.[0-9]{1,9})?){1,2}")
_DIGITS = re.compile(r"\d+(?:[.,]\d+)*")


@dataclass(frozen=True)
class Bin:
    """Equal bounds make a point. A missing bound is an open end; with both missing the bin is only a label."""

    label: str
    lower: float | None = None
    upper: float | None = None

    @classmethod
    def between(cls, lower: float | None, upper: float | None) -> Self:
        """Make a bin that is labelled by its bounds. One that is not finite is an open end."""
        low = _finite(lower)
        high = _finite(upper)
        if low is None:
            return cls("any number" if high is None else f"below {high:.15g}", low, high)
        if high is None:
            return cls(f"{low:.15g} or more", low, high)
        return cls(f"{low:.15g}" if low == high else f"{low:.15g} to {high:.15g}", low, high)

    def with_edges_below(self, edges: Collection[float]) -> Self:
        """Label the bin by its bounds again, if either is among these edges, which each belong to the bin below."""
        without_lower = self.lower in edges
        with_upper = self.upper in edges
        if not without_lower and not with_upper:
            return self
        if self.lower is None:
            return replace(self, label=f"{self.upper:.15g} or less")
        if self.upper is None:
            return replace(self, label=f"more than {self.lower:.15g}")
        opening = "(" if without_lower else "["
        closing = "]" if with_upper else ")"
        return replace(self, label=f"{opening}{self.lower:.15g}, {self.upper:.15g}{closing}")

    @property
    def has_bounds(self) -> bool:
        return self.lower is not None or self.upper is not None

    @property
    def is_open(self) -> bool:
        return (self.lower is None) != (self.upper is None)

    @property
    def extent(self) -> tuple[float, float]:
        """The bounds, with an open end at infinity."""
        lower = -math.inf if self.lower is None else self.lower
        upper = math.inf if self.upper is None else self.upper
        return lower, upper

    @property
    def holds_lower(self) -> bool | None:
        """Whether a number on the lower bound is in this bin, or None if the label does not say."""
        return self._holds(self.lower, _WITH_LOWER, _WITHOUT_LOWER)

    @property
    def holds_upper(self) -> bool | None:
        """Whether a number on the upper bound is in this bin, or None if the label does not say."""
        return self._holds(self.upper, _WITH_UPPER, _WITHOUT_UPPER)

    def _holds(self, bound: float | None, with_it: re.Pattern[str], without_it: re.Pattern[str]) -> bool | None:
        if bound is None or self.lower == self.upper:
            return None
        label = self.label.lower()
        says_no = bool(without_it.search(label))
        says_yes = bool(with_it.search(label))
        if says_no == says_yes or _names_a_neighbour(label, bound):
            return None
        return says_yes


def edges_in_lower_bin(bins: Sequence[Bin]) -> list[float]:
    """Give the shared edges that the labels give to the bin below them. The others belong to the bin above."""
    edges = []
    for below, above in pairwise(bins):
        if below.upper is None or below.upper != above.lower:
            continue
        is_claimed = below.holds_upper and not above.holds_lower
        if is_claimed or above.holds_lower is False:
            edges.append(below.upper)
    return edges


def is_range(text: str) -> bool:
    """Tell whether this is written as FROM:TO or FROM:TO:STEP, as 0:100:5 is."""
    return bool(_RANGE.fullmatch(text))


def numbers_in_range(text: str) -> Iterator[str]:
    """Give a range's numbers as they would be typed. There may be billions, so take only as many as are allowed."""
    numbers = [Decimal(number) for number in text.split(":")]
    first, last = numbers[:2]
    step = numbers[2] if len(numbers) == 3 else Decimal(1)
    if step <= 0 or last <= first or (last - first) % step:
        raise ValueError("must be FROM:TO or FROM:TO:STEP, with steps that end at TO")
    steps = int((last - first) / step)
    return (f"{(first + taken * step).normalize():f}" for taken in range(steps + 1))


def _names_a_neighbour(label: str, bound: float) -> bool:
    """Tell whether a label speaks of the number next to its bound, as `9 or less` does in a bin that ends at 10."""
    numbers = []
    for digits in _DIGITS.findall(label):
        # Either mark may be the decimal one.
        spellings = [digits.replace(",", ""), digits.replace(".", "").replace(",", ".")]
        numbers += [float(spelling) for spelling in spellings if spelling.count(".") < 2]
    distance = min((abs(number - abs(bound)) for number in numbers), default=0)
    return 0 < distance <= 1


def _finite(bound: float | None) -> float | None:
    return float(bound) if bound is not None and math.isfinite(bound) else None
