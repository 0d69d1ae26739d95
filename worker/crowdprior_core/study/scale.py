"""What an item's answers are given on."""

from dataclasses import dataclass

from crowdprior.bins import Bin
from crowdprior.shapes import ServedBin


@dataclass(frozen=True)
class Scale:
    bins: tuple[Bin, ...]

    def __len__(self) -> int:
        return len(self.bins)

    @property
    def served(self) -> list[ServedBin]:
        return [{"label": bin.label, "lower": bin.lower, "upper": bin.upper} for bin in self.bins]

    @property
    def key(self) -> tuple[object, ...]:
        """Equal for scales with the same bins, however those with bounds are labelled."""
        return tuple(bin.extent if bin.has_bounds else bin.label for bin in self.bins)
