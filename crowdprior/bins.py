"""A bin, and its name."""

import math
from dataclasses import dataclass
from typing import Self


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

    @property
    def has_bounds(self) -> bool:
        return self.lower is not None or self.upper is not None

    @property
    def extent(self) -> tuple[float, float]:
        """The bounds, with an open end at infinity."""
        lower = -math.inf if self.lower is None else self.lower
        upper = math.inf if self.upper is None else self.upper
        return lower, upper


def _finite(bound: float | None) -> float | None:
    return float(bound) if bound is not None and math.isfinite(bound) else None
