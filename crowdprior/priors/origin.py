"""Where a fit comes from: this process, a service, its store, or a bundle."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from crowdprior.errors import NotHere, Refused
from crowdprior.priors.direct import DirectAnswers, Roster
from crowdprior.shapes import ServedPrior

Json = dict[str, Any]


class Service(Protocol):
    """What a fit's service can work out for the caller."""

    @property
    def url(self) -> str: ...

    @property
    def source(self) -> str: ...

    def ask(self, question: str, query: Mapping[str, Any]) -> Any:
        """Answer a question about the fit's items, such as mean or contrast/bins."""

    def bayes(self, item: str, query: Mapping[str, Any], forwards: bool) -> Any: ...

    def methods(self, mass: float) -> str: ...

    def export(self, file: str, query: Mapping[str, Any]) -> bytes: ...


class DrawsWithheld(Refused):
    """A service keeps a fit's draws from this caller. It still answers what is worked out from them."""

    status = 403
    service: Service


class Origin:
    """Gives what a fit has beside its priors. Each kind of origin overrides what it has, and the rest is refused."""

    # What to print beneath the priors.
    notes: Sequence[str] = ()
    # Why this kind of origin lacks something, and where to get it.
    why_lacking = "They come with the priors alone."
    # Whether this caller may have the participants' answers, here in this process.
    has_answers = False
    # The service that holds the fit, if it is on one. It has the answers, so it works out the comparisons.
    service: Service | None = None

    def packed_draws(self, item: str) -> bytes:
        """Give an item's draws, as `draws.pack` wrote them."""
        raise self._lacks("draws")

    def item_names(self) -> list[str]:
        """List all the fit's items."""
        raise self._lacks("list of items")

    def direct_answers(self, prior: ServedPrior) -> DirectAnswers:
        """Give the answers that an item's prior was made from."""
        raise self._lacks("participants' answers")

    def roster(self) -> Roster:
        """Say who took part."""
        raise self._lacks("table of participants")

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

    def item_names(self) -> list[str]:
        return list(self.packed)
