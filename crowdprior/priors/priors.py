"""A fit's priors, by item: the one result that the library, the API, the client and the report all use."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from crowdprior import limits
from crowdprior.errors import BadInput, Conflict, NotFound, TooLarge, quoted
from crowdprior.priors import contrasts
from crowdprior.priors.asking import ASKED, answer_table
from crowdprior.priors.draws import Draws
from crowdprior.priors.exports import EXPORTS
from crowdprior.priors.prior import Prior, bin_table
from crowdprior.priors.queries import DEFAULT_DRAWS, ChosenQuery, DrawsQuery, OtherEndsQuery, checked, taken
from crowdprior.priors.questions import QUESTIONS
from crowdprior.priors.summaries import pooled
from crowdprior.priors.tables import TidyTable
from crowdprior.shapes import Floats, ServedPrior

if TYPE_CHECKING:
    import pandas as pd

BUNDLE = "bundle.zip"


class NoSuchItem(NotFound, KeyError):
    __str__ = Exception.__str__


class Priors(Mapping[str, Prior]):
    """A fit's priors, by item. `fetch` gives an item's draws, and `source` is the fit's id or name@version."""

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
        """Make the error for an item that is not here."""
        return NoSuchItem(f"This fit has no item {item!r}. It has {quoted(self)}.")

    def ask(self, question: str, **query: Any) -> dict[str, Any]:
        """Answer one of ASKED for every item, or for each `item`, as {"items": {item: answer}}."""
        chosen, query = self._asked(ASKED, question, query)
        if len(chosen) > (most := ASKED[question].most_items):
            raise TooLarge(f"One call answers {question} for at most {most} items. Choose some with item.")
        return {"items": {prior.item: ASKED[question].answer(prior, **query) for prior in chosen}}

    def minus(self, other: "Priors | Prior", question: str = "mean", **query: Any) -> dict[str, Any]:
        """Subtract from every item the same item of another fit, or one prior, as {"items": {item: difference}}."""
        ends = taken(OtherEndsQuery, query)
        chosen, query = self._asked(QUESTIONS, question, query)
        if isinstance(other, Prior):
            pairs = [(prior, other) for prior in chosen if prior.subject != other.subject]
        else:
            pairs = [(prior, other[prior.item]) for prior in chosen]
        return {"items": {one.item: one.minus(two, question, **query, **ends) for one, two in pairs}}

    def contrast(self, question: str = "mean", **query: Any) -> contrasts.Contrast:
        """Compare the `level` of a `factor` with its `other_level`, or add up items by `weights={item: weight}`."""
        if isinstance(weights := query.get("weights"), Mapping):
            query |= {"item": list(weights), "weights": list(weights.values())}
        design = taken(contrasts.ContrastQuery, query)
        chosen, query = self._asked(QUESTIONS, question, query | {"item": design["item"]})
        return contrasts.contrast({prior.item: prior for prior in chosen}, question, design, query)

    def table(self, answers: Mapping[str, Any] | None = None) -> TidyTable:
        """Make a tidy table, with factors, of what `ask`, `minus` or `contrast` gave, or else of the priors' bins."""
        if answers is None:
            return bin_table(self.values())
        return answer_table(self, answers["items"]) if "items" in answers else contrasts.table(answers)

    def to_frame(self, answers: Mapping[str, Any] | None = None) -> "pd.DataFrame":
        """Give `table` as a DataFrame."""
        return self.table(answers).to_frame()

    def save(self, file: str | os.PathLike[str]) -> None:
        """Write the bundle, which `crowdprior.load` opens. A file that is there is replaced."""
        Path(file).expanduser().write_bytes(self.bundle())

    def bundle(self) -> bytes:
        """Give the bundle's bytes. Each kind of Priors that knows its fit has its own way to."""
        raise Conflict("These priors come without the record of their fit, so they make no bundle.")

    def draws(self, n: int = DEFAULT_DRAWS, **query: Any) -> dict[str, Floats]:
        """Give each item's (draw, bin). The same row of two items belongs together."""
        query = checked(DrawsQuery, query | {"n": n})
        return {prior.item: prior.draws(**query) for prior in self._chosen(query.pop("item"), query["n"], query)}

    def export(self, file: str, **query: Any) -> bytes:
        """Write one of EXPORTS, such as priors.csv or stan.json."""
        if file == BUNDLE:
            if given := [name for name, value in query.items() if value not in (None, ())]:
                raise BadInput.of_field(given[0], "does not go with a bundle, which holds the whole fit")
            return self.bundle()
        if file not in EXPORTS:
            raise NotFound(f"There is no export {file!r}, only {', '.join([BUNDLE, *EXPORTS])}.")
        export = EXPORTS[file]
        query = checked(export.query, query)
        count = query.pop("n", 0)
        chosen = self._chosen(query.pop("item"), count, query, export.most_values, export.padded)
        return export.write([prior.view(**query) for prior in chosen], count)

    def _asked(self, known: Mapping[str, Any], question: str, query: dict[str, Any]) -> tuple[list[Prior], Any]:
        """Check a question that is put to several items, and give those and its own parameters."""
        if question not in known:
            raise BadInput(f"There is no question {question!r}, only {', '.join(known)}.")
        items = taken(ChosenQuery, query)["item"]
        query = checked(known[question].query, query)
        return self._chosen(list(dict.fromkeys(items)), 0, query), query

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
