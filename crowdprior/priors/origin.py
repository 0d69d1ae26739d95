"""Where a fit comes from: this process, a service, its store, or a bundle."""

from collections.abc import Sequence
from typing import Any

from crowdprior.errors import NotHere

Json = dict[str, Any]


class Origin:
    """Gives what a fit has beside its priors. Each kind of origin overrides what it has, and the rest is refused."""

    # What to print beneath the priors.
    notes: Sequence[str] = ()
    # Why this kind of origin lacks something, and where to get it.
    why_lacking = "They come with the priors alone."

    def packed_draws(self, item: str) -> bytes:
        """Give an item's draws, as `draws.pack` wrote them."""
        raise self._lacks("draws")

    def fit(self) -> Json:
        raise self._lacks("record of their fit")

    def dataset(self) -> Json:
        raise self._lacks("dataset")

    def checks(self) -> Json:
        raise self._lacks("checks")

    def report(self) -> bytes:
        raise self._lacks("report")

    def bundle(self) -> bytes:
        raise self._lacks("bundle")

    def _lacks(self, part: str) -> NotHere:
        return NotHere(f"These priors have no {part}. {self.why_lacking}")


class PackedDraws(Origin):
    """Nothing but each item's draws."""

    def __init__(self, packed: dict[str, bytes]) -> None:
        self.packed = packed

    def packed_draws(self, item: str) -> bytes:
        return self.packed[item]
