"""A fit's priors, by item: the one result that the library, the API, the client and the report all use."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from crowdprior import limits
from crowdprior.errors import NotFound, TooLarge
from crowdprior.priors.draws import Draws
from crowdprior.priors.exports import EXPORTS
from crowdprior.priors.prior import Prior, frame
from crowdprior.priors.queries import DrawsQuery, checked
from crowdprior.priors.summaries import pooled
from crowdprior.shapes import Floats, ServedPrior

if TYPE_CHECKING:
    import pandas as pd


class NoSuchItem(NotFound, KeyError):
    __str__ = Exception.__str__


class Priors(Mapping[str, Prior]):
    """`fetch` gives an item's draws, and `source` is the fit's id or name@version."""

    def __init__(self, served: dict[str, ServedPrior], fetch: Callable[[str], Draws], source: str) -> None:
        self.served, self.fetch, self.source = served, fetch, source

    def __getitem__(self, item: str) -> Prior:
        if item not in self.served:
            raise self.lacks(item)
        return Prior(self.served[item], self.fetch, self.source)

    def __iter__(self) -> Iterator[str]:
        return iter(self.served)

    def __len__(self) -> int:
        return len(self.served)

    def __repr__(self) -> str:
        return f"<Priors from {self.source}: {len(self)} items>"

    def lacks(self, item: str) -> NoSuchItem:
        listed = ", ".join(map(repr, list(self)[:20])) + (", …" if len(self) > 20 else "")
        return NoSuchItem(f"This fit has no item {item!r}. It has {listed}.")

    def to_frame(self) -> "pd.DataFrame":
        """Give a row for each item and bin."""
        return frame(list(self.values()))

    def draws(self, n: int = 500, **query: Any) -> dict[str, Floats]:
        """Give each item's (draw, bin). The same row of two items belongs together."""
        query = checked(DrawsQuery, query | {"n": n})
        return {prior.item: prior.draws(**query) for prior in self._chosen(query.pop("item"), query["n"], query)}

    def export(self, file: str, **query: Any) -> bytes:
        """Write one of EXPORTS, such as priors.csv or stan.json."""
        if file not in EXPORTS:
            raise NotFound(f"There is no export {file!r}, only {', '.join(EXPORTS)}.")
        export = EXPORTS[file]
        query = checked(export.query, query)
        count = query.pop("n", 0)
        chosen = self._chosen(query.pop("item"), count, query, export.most_values, export.padded)
        return export.write([prior.view(**query) for prior in chosen], count)

    def _chosen(
        self, items: Sequence[str], n: int, query: Any, most: int = limits.VALUES_PER_CALL, padded: bool = False
    ) -> list[Prior]:
        """Pick these items, or all, unless n draws of them on the query's edges are too many numbers."""
        chosen = [self[item] for item in items or self]
        sizes = [len(query["edges"]) - 1 if "edges" in query else len(prior.bins) for prior in chosen]
        if "edges" in query and sum(sizes) > limits.BINS_PER_FIT:
            raise TooLarge(f"One call gives at most {limits.BINS_PER_FIT:,} bins. Ask for fewer edges or items.")
        each = len(sizes) * max(sizes) if padded else sum(sizes)
        if n * each > most and len(pooled(chosen[0].chains())) * each > most:
            raise TooLarge(f"This call gives at most {most:,} numbers. Ask for n={most // each} draws, or fewer items.")
        return chosen
