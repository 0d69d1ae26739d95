"""One item of a fit, with its draws. Questions, contrasts and exports work on this; users hold a `Prior` around it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from crowdprior.bins import Bin, edges_in_lower_bin
from crowdprior.errors import BadInput
from crowdprior.priors.draws import Draws, unpack
from crowdprior.priors.number_line import NumberLine, edges_kept_below
from crowdprior.priors.open_bins import End, OpenBin
from crowdprior.priors.origin import Origin
from crowdprior.priors.summaries import DEFAULT_MASS, distribution, interval, pooled, thinned
from crowdprior.priors.tables import Row, TidyTable, estimate_rows
from crowdprior.shapes import Floats, Reach, RestsOn, ServedBin, ServedPrior, Subject


@dataclass(frozen=True, eq=False)
class FittedItem:
    """Its methods take parameters that a schema in `queries` has checked."""

    served: ServedPrior
    origin: Origin
    is_plain_average: bool = False
    # What the caller said of its open bins. `reaches.py` sets it.
    asked_reach: Reach = field(default_factory=Reach)

    @property
    def name(self) -> str:
        return self.served["item"]

    @property
    def subject(self) -> Subject:
        return {"item": self.name, "fit": self.served["fit"], "describes": self.served["describes"]}

    @property
    def factors(self) -> dict[str, str]:
        return self.served.get("factors", {})

    @property
    def rests_on(self) -> RestsOn:
        return self.served.get("rests_on", "bins")

    @property
    def is_on_line(self) -> bool:
        """Whether it has an expected value and quantiles, which categories and comparisons alone do not."""
        return self.rests_on != "comparisons" and all(Bin(**bin).has_bounds for bin in self.served["bins"])

    @property
    def unit(self) -> str:
        return self.served.get("unit", "")

    @property
    def reach(self) -> Reach:
        """How far its open bins go: as the caller said, or else as the bins file did."""
        return self.served.get("reach", Reach()) | self.asked_reach

    def reaching(self, end: End, value: float) -> FittedItem:
        reach = self.asked_reach.copy()
        reach[end] = value
        return replace(self, asked_reach=reach)

    def open_bin(self, end: End) -> OpenBin | None:
        """Give the bin at this end, if the study left it open."""
        bin = self.served["bins"][0 if end == "lowest" else -1]
        inner, outer = (bin["upper"], bin["lower"]) if end == "lowest" else (bin["lower"], bin["upper"])
        return OpenBin(self.name, end, inner) if inner is not None and outer is None else None

    @property
    def edges_in_lower_bin(self) -> list[float]:
        return edges_in_lower_bin([Bin(**bin) for bin in self.served["bins"]])

    @property
    def has_plain_average(self) -> bool:
        return bool(self.served.get("plain_average"))

    def direct_participants(self) -> int:
        """Count those who answered in the item's most direct task, as far as this caller can know."""
        average = self.served.get("plain_average")
        if average:
            return average["participants"]
        if self.origin.has_answers:
            return len(self.origin.direct_answers(self.served).who)
        return self.served["participants"]

    def as_plain_average(self) -> FittedItem:
        """Give the same item with one draw, which is its plain average. It must have one."""
        return replace(self, is_plain_average=True)

    def draws(self) -> Draws:
        draws = unpack(self.origin.packed_draws(self.name))
        average = self.served.get("plain_average")
        if not self.is_plain_average or not average:
            return draws
        shares = average["probabilities"] if draws.plain is None else draws.plain
        return Draws(np.reshape(shares, (1, 1, -1)), draws.cells)

    def on_line(self) -> tuple[NumberLine, Floats]:
        """Give the finest spans that the prior has on the number line, and its draws as (chain, draw, span)."""
        if self.rests_on == "comparisons":
            raise BadInput(
                f"{self.name!r} has only comparisons, which say which bins are likelier but not by how much. They give "
                "no trustworthy expected value, quantile or range. Ask some participants for sliders or numbers too."
            )
        draws = self.draws()
        if draws.cells is None:
            return self.bins_on_line(), draws.chains
        return self.cells_on_line(draws.cells), draws.chains

    def cells_on_line(self, cells: Floats) -> NumberLine:
        line = NumberLine.of_cells(self.name, cells, **self.reach)
        return replace(line, edges_in_lower_bin=self.edges_in_lower_bin)

    def bins_on_line(self) -> NumberLine:
        return NumberLine.of(self.name, [Bin(**bin) for bin in self.served["bins"]], **self.reach)

    def on_bins(self, edges: Sequence[float] | None = None, mass: float = DEFAULT_MASS) -> BinnedItem:
        """Look at the prior on the study's bins, or on the bins between other edges."""
        return BinnedItem(self, edges, mass)


@dataclass(frozen=True, eq=False)
class BinnedItem:
    """An item on the bins that a caller asked for. With no `edges`, they are the study's."""

    item: FittedItem
    edges: Sequence[float] | None
    # Of the HDIs.
    mass: float

    @property
    def bins(self) -> list[ServedBin]:
        if self.edges is None:
            return self.item.served["bins"]
        kept_below = edges_kept_below(list(self.edges), self.item.edges_in_lower_bin)
        bins = [Bin.between(lower, upper).with_edges_below(kept_below) for lower, upper in pairwise(self.edges)]
        served: list[Any] = [vars(bin) for bin in bins]
        return served

    def check_edges(self) -> None:
        """Refuse, with no draws, edges that do not suit an item that rests on its bins."""
        if self.edges is not None and self.item.rests_on == "bins":
            self.item.bins_on_line().shares_in_bins(np.array(self.edges, float))

    def chains(self) -> Floats:
        """Give every draw as (chain, draw, bin). The same chain and draw of two items belong together."""
        if self.edges is None:
            return self.item.draws().on_bins()
        line, chains = self.item.on_line()
        return line.rebin(chains, self.edges)

    def draws(self, most: int) -> Floats:
        """Give at most this many draws, as (draw, bin)."""
        if not most:
            return np.empty((0, len(self.bins)))
        return thinned(pooled(self.chains()), most)

    @cached_property
    def served(self) -> ServedPrior:
        """The prior as it is served, but on these bins and with HDIs of this mass."""
        served = self.item.served
        if self.edges is None and self.mass == served["hdi"]["mass"]:
            return served
        if self.edges is None:
            return {**served, "hdi": interval(pooled(self.chains()), self.mass)}
        summary = distribution(pooled(self.chains()), self.mass)
        rebinned: Any = {**served, **summary, "bins": self.bins, "rests_on": "bins"}
        rebinned.pop("plain_average", None)
        if served["mean_slider"]:
            # Only its mean: the bootstrap's intervals cannot be moved to other bins.
            average = np.array(served["mean_slider"]["probabilities"])
            line = self.item.bins_on_line()
            rebinned["mean_slider"] = {"probabilities": line.rebin(average, self.edges).tolist()}
        return rebinned


def bin_table(priors: Iterable[ServedPrior]) -> TidyTable:
    """Give a row for each item and bin."""
    return TidyTable.of((row, prior.get("factors", {})) for prior in priors for row in _bin_rows(prior))


def _bin_rows(prior: ServedPrior) -> Iterator[Row]:
    slider = prior["mean_slider"]
    for bin, row in enumerate(estimate_rows(prior)):
        yield {
            "item": prior["item"],
            **row,
            "mean_slider": slider["probabilities"][bin] if slider else None,
            "describes": prior["describes"],
            "fit": prior["fit"],
        }
