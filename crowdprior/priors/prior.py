"""One item's prior, which answers questions from its own draws."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from crowdprior.bins import Bin
from crowdprior.errors import BadInput
from crowdprior.priors import bayes, planning, queries
from crowdprior.priors.draws import Draws
from crowdprior.priors.number_line import NumberLine
from crowdprior.priors.queries import DEFAULT_DRAWS, checked, taken
from crowdprior.priors.questions import QUESTIONS, independent_difference
from crowdprior.priors.stand_in import StandIn, stand_in
from crowdprior.priors.summaries import DEFAULT_MASS, distribution, estimate, interval, pooled, thinned
from crowdprior.priors.tables import Row, TidyTable, estimate_rows
from crowdprior.shapes import Answer, Difference, Floats, Hdi, RestsOn, ServedBin, ServedPrior, Subject

if TYPE_CHECKING:
    import pandas as pd


def with_arrays(value: Any) -> Any:
    """Turn each list of numbers in an answer into an array."""
    if isinstance(value, dict):
        return {field: with_arrays(inner) for field, inner in value.items()}
    return np.array(value) if isinstance(value, list) and value and isinstance(value[0], int | float) else value


def bin_table(priors: Iterable["Prior"]) -> TidyTable:
    """Give a row for each item and bin."""
    return TidyTable.of((row, prior.factors) for prior in priors for row in prior.rows())


def same_bins(answer: Mapping[str, Any], other: Mapping[str, Any]) -> None:
    """Refuse to set two answers side by side unless their bins have the same bounds or, having none, labels."""
    bins = ([Bin(**bin) for bin in each.get("bins", [])] for each in (answer, other))
    first, second = ([bin.extent if bin.has_bounds else bin.label for bin in own] for own in bins)
    if first != second:
        has_labels = any(isinstance(each, str) for each in first + second)
        advice = "Compare only items with the same labels, in one order" if has_labels else "Give edges that span both"
        raise BadInput(f"{answer['item']!r} and {other['item']!r} have different bins. {advice}.")


@dataclass(frozen=True, repr=False, eq=False)
class Prior:
    """One item's prior. Questions take the API's parameters, such as mass, lowest and highest, as keywords."""

    served: ServedPrior
    # Gives an item's draws. It is called only when something needs them.
    fetch: Callable[[str], Draws]
    # The fit's id, or name@version.
    source: str

    def __repr__(self) -> str:
        return f"<Prior {self.item!r} from {self.source}: {len(self.bins)} bins>"

    @property
    def item(self) -> str:
        return self.served["item"]

    @property
    def bins(self) -> list[ServedBin]:
        return self.served["bins"]

    @property
    def probabilities(self) -> Floats:
        return np.array(self.served["probabilities"])

    @property
    def hdi(self) -> Hdi[Floats]:
        return with_arrays(self.served["hdi"])

    @property
    def subject(self) -> Subject:
        return {"item": self.item, "fit": self.served["fit"], "describes": self.served["describes"]}

    @property
    def factors(self) -> dict[str, str]:
        return self.served.get("factors", {})

    @property
    def rests_on(self) -> RestsOn:
        return self.served.get("rests_on", "bins")

    def rows(self) -> Iterator[Row]:
        """Give a table's row for each bin."""
        slider = self.served["mean_slider"]
        for at, row in enumerate(estimate_rows(self.served)):
            average = slider and slider["probabilities"][at]
            yield {
                "item": self.item,
                **row,
                "mean_slider": average,
                "describes": self.served["describes"],
                "fit": self.served["fit"],
            }

    def to_frame(self) -> "pd.DataFrame":
        """Give a DataFrame with a row for each bin."""
        return bin_table([self]).to_frame()

    def chains(self, edges: Sequence[float] | None = None, **ends: float) -> Floats:
        """Give every draw as (chain, draw, bin). The same chain and draw of two items belong together."""
        if not edges:
            return self.fetch(self.item).on_bins()
        line, chains = self.on_line(**ends)
        return line.rebin(chains, edges)

    def on_line(self, lowest: float | None = None, highest: float | None = None) -> tuple[NumberLine, Floats]:
        """Give the finest spans that the prior has on the number line, and (chain, draw, span)."""
        if self.rests_on == "comparisons":
            raise BadInput(
                f"{self.item!r} has only comparisons, which say which bins are likelier but not by how much. They give "
                "no trustworthy expected value, quantile or range. Ask some participants for sliders or numbers too."
            )
        chains, cells = self.fetch(self.item)
        if cells is None:
            return self._line(lowest=lowest, highest=highest), chains
        return NumberLine.of_cells(self.item, cells, lowest, highest), chains

    def draws(self, n: int = DEFAULT_DRAWS, **query: Any) -> Floats:
        """Give up to n draws as (draw, bin)."""
        query = checked(queries.OneItemDrawsQuery, query | {"n": n})
        count = query.pop("n")
        return thinned(pooled(self.chains(**query)), count)

    def view(self, mass: float = DEFAULT_MASS, edges: Sequence[float] | None = None, **ends: float) -> Self:
        """Give the same prior with other HDIs, or on other bins."""
        if not edges:
            same = mass == self.served["hdi"]["mass"]
            return self if same else replace(self, served={**self.served, "hdi": interval(pooled(self.chains()), mass)})
        served: Any = {**self.served, **distribution(pooled(self.chains(edges, **ends)), mass)}
        if slider := served["mean_slider"]:
            # Only its mean: the bootstrap's intervals cannot be moved to other bins.
            moved = self._line(**ends).rebin(np.array(slider["probabilities"]), edges)
            served["mean_slider"] = {"probabilities": moved.tolist()}
        served |= {"bins": self._bins(edges), "rests_on": "bins"}
        return replace(self, served=served, fetch=lambda _: Draws(self.chains(edges, **ends)))

    def mean(self, **query: Any) -> Answer:
        """Give the expected value, with its HDI."""
        return self.ask("mean", **query)

    def probability(self, at_least: float | None = None, at_most: float | None = None, **query: Any) -> Answer:
        """Give the probability of a range, ends included, with its HDI."""
        return self.ask("probability", at_least=at_least, at_most=at_most, **query)

    def quantiles(self, p: Sequence[float] | None = None, **query: Any) -> Answer:
        """Give the quantiles at levels `p`, by default the quartiles, with their HDIs."""
        return self.ask("quantiles", p=p, **query)

    def rebin(self, edges: Sequence[float], **query: Any) -> Answer:
        """Give the probabilities of the bins between other edges, with their HDIs."""
        return self.ask("bins", edges=edges, **query)

    def ask(self, question: str, **query: Any) -> Answer:
        """Answer one of QUESTIONS on each draw, and give the mean with its HDI."""
        answer, values, mass = self.values(question, **query)
        return with_arrays(answer | (distribution if "bins" in answer else estimate)(values, mass))

    def minus(self, other: "Prior", question: str = "mean", **query: Any) -> Difference:
        """Give the difference in one of QUESTIONS."""
        if self.subject == other.subject:
            raise BadInput(f"That is {self.item!r} minus itself. Name another in other_item or other_source.")
        own_ends = taken(queries.OtherEndsQuery, query)
        answer, values, mass = self.values(question, **query)
        query |= {name.removeprefix("other_"): end for name, end in own_ends.items()}
        other_answer, other_values, _ = other.values(question, **query)
        same_bins(answer, other_answer)
        joint = self.served["fit"] == other.served["fit"]
        differences = values - other_values if joint else independent_difference(values, other_values)
        found = {
            "mean": (values.mean(axis=0) - other_values.mean(axis=0)).tolist(),
            "hdi": interval(differences, mass),
            "probability_greater": (differences > 0).mean(axis=0).tolist(),
        }
        return with_arrays(answer | {"other": other.subject, "joint": joint} | found)

    def stand_in(self, **query: Any) -> StandIn:
        """Find a continuous distribution, perhaps with point masses, that can take the prior's place."""
        query = checked(queries.StandInQuery, query)
        line, chains = self.on_line(**_ends_from(query))
        return stand_in(self.subject, pooled(chains), line, **query, on_values=self.rests_on == "values")

    def plan(self, participants: int | None = None, **query: Any) -> planning.Plan:
        """Take this for a pilot: give the width that so many participants should give, or how many `width` needs."""
        query = checked(queries.PlanQuery, query | {"participants": participants})
        aim = {name: query.pop(name) for name in ("participants", "width") if name in query}
        planning.check_pilot(self.served)
        _, means, mass = self.values("mean", **query)
        found = planning.plan(self.subject, self.served["participants"], means, mass, **aim)
        if self.served["describes"] == "best_guesses":
            line, chains = self.on_line(**_ends_from(query))
            planning.check_guesses(line, pooled(chains).mean(axis=0), self.served["participants"])
        return found

    def update(self, likelihood: ArrayLike, *, backwards: bool = False, **query: Any) -> bayes.Solution:
        """Apply Bayes' rule, draw by draw. Run backwards, it takes this for the posterior and gives the prior."""
        query = checked(bayes.BayesQuery, query | {"likelihood": likelihood})
        given, draws, _ = self.values("bins", **{name: query.get(name) for name in queries.EdgesQuery().fields})
        return with_arrays(bayes.solve(draws, {**self.subject, "bins": given["bins"]}, not backwards, query))

    def values(self, question: str, **query: Any) -> tuple[dict[str, Any], Floats, float]:
        """Give what is said of a question's columns, its answer on each draw, and the mass that was asked for."""
        if question not in QUESTIONS:
            raise BadInput(f"There is no question {question!r}, only {', '.join(QUESTIONS)}.")
        query = checked(QUESTIONS[question].query, query)
        mass, ends = query.pop("mass"), _ends_from(query)
        answer = {**self.subject, "rests_on": self.rests_on}
        if question == "bins":
            return {**answer, "bins": self._bins(**query)}, pooled(self.chains(**query, **ends)), mass
        line, chains = self.on_line(**ends)
        values = QUESTIONS[question].values(line, pooled(chains), **query)
        return answer | ({"p": query["p"]} if "p" in query else {}), values, mass

    def _line(self, **ends: float | None) -> NumberLine:
        return NumberLine.of(self.item, [Bin(**bin) for bin in self.bins], **ends)

    def _bins(self, edges: Sequence[float] | None = None) -> list[Any]:
        return [vars(Bin.between(*bounds)) for bounds in pairwise(edges)] if edges else self.bins


def _ends_from(query: dict[str, Any]) -> dict[str, Any]:
    """Take `lowest` and `highest` out of a checked query."""
    return {end: query.pop(end) for end in ("lowest", "highest") if end in query}
