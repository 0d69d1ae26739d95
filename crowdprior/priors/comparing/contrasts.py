"""Contrasts across a fit's items, by a factor or by any weights."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, NotRequired, Self, TypedDict

from crowdprior.priors.asking import Query, with_arrays
from crowdprior.priors.comparing.basis import NOTES, added_up, basis_for
from crowdprior.priors.comparing.designs import (
    FEWEST_SAMPLED,
    Design,
    ItemPair,
    Weights,
    averaged,
    design_for,
    sampled_items,
)
from crowdprior.priors.comparing.over_items import over_items
from crowdprior.priors.comparing.sums import DifferentBins, Term, WeightedSum, summarised
from crowdprior.priors.item import FittedItem
from crowdprior.priors.reaches import with_reaches
from crowdprior.priors.what_was_asked import asked_of_contrast
from crowdprior.shapes import Basis, Describes, Hdi, Reach, ServedBin, Vector, WhatWasAsked

NO_WHOLE = "The items have different bins, so there is a contrast for each part and none over them all."


class AskedOfContrast(WhatWasAsked):
    """The contrast is `level` minus `other_level`, unless weights were given.

    `left_out` has items with no partner at the other level.
    """

    fit: str
    describes: list[Describes]
    factor: NotRequired[str]
    level: NotRequired[str]
    other_level: NotRequired[str]
    reaches: dict[str, Reach]
    left_out: list[str]


class ContrastPart(TypedDict):
    """`probability_greater` is the probability that it is above 0. Like `mean`, it has a number for each level or bin.

    The interval is `over` participants, or over items as well.
    """

    by: dict[str, str]
    weights: Weights
    p: NotRequired[Vector]
    bins: NotRequired[list[ServedBin]]
    mean: NotRequired[Any]
    hdi: NotRequired[Hdi[Any]]
    probability_greater: NotRequired[Any]
    over: NotRequired[Literal["participants", "items"]]


class Contrast(ContrastPart, AskedOfContrast):
    """Over all items, and in `each` for each level of `by`. Where the parts' bins differ, only they have numbers.

    `basis` says what it was worked out from, and `note` says that in words.
    """

    each: list[ContrastPart]
    basis: Basis
    note: str


@dataclass(frozen=True)
class Comparison:
    """A contrast's items, design and question, from which any part of it can be added up."""

    # Those that are compared, with their reaches.
    items: dict[str, FittedItem]
    design: Design
    design_query: Query
    question: str
    parameters: dict[str, Any]
    basis: Basis

    @classmethod
    def of(cls, items: Mapping[str, FittedItem], question: str, design_query: Query, query: Query) -> Self:
        """Set up a checked ContrastQuery on these items. `query` is the question's own, and checked too."""
        design = design_for({name: item.factors for name, item in items.items()}, design_query)
        compared, parameters = with_reaches([items[name] for name in averaged(design.pairs)], query)
        del parameters["mass"]
        by_name = {item.name: item for item in compared}
        return cls(by_name, design, design_query, question, parameters, basis_for(compared))

    def heading(self) -> dict[str, Any]:
        """Give the fields of AskedOfContrast."""
        items = list(self.items.values())
        weights = averaged(self.design.pairs)
        return {
            **asked_of_contrast(items, weights, self.design.levels, self.question, self.parameters),
            "fit": items[0].served["fit"],
            "describes": sorted({item.served["describes"] for item in items}),
            "left_out": self.design.left_out,
        }

    def by_level(self) -> list[tuple[dict[str, str], list[ItemPair]]]:
        """Group the pairs by their levels of the factors in `by`. With no such factors there are no groups."""
        by = self.design_query["by"]
        groups = defaultdict(list)
        for pair in self.design.pairs if by else []:
            groups[pair.by].append(pair)
        return [(dict(zip(by, levels, strict=True)), group) for levels, group in groups.items()]

    def terms(self, pairs: list[ItemPair]) -> list[Term]:
        return [Term(self.items[name], weight, self.parameters) for name, weight in averaged(pairs).items()]

    def total(self, pairs: list[ItemPair]) -> WeightedSum:
        """Add up these pairs, with the variance over participants."""
        return added_up(self.terms(pairs), self.question, self.basis)

    def sampled(self, pairs: list[ItemPair]) -> list[list[ItemPair]]:
        """Group the pairs by sampled item. There are none unless the caller asked, and there are enough."""
        if self.design_query["over"] != "items":
            return []
        sampled = sampled_items(pairs, {name: self.items[name].factors for name in averaged(pairs)})
        return sampled if len(sampled) >= FEWEST_SAMPLED else []

    def by_sampled_item(self, pairs: list[ItemPair]) -> tuple[list[WeightedSum], list[float]]:
        """Give each sampled item's own effect, and its share of the pairs."""
        sampled = self.sampled(pairs)
        return [self.total(its_pairs) for its_pairs in sampled], [len(its_pairs) / len(pairs) for its_pairs in sampled]


def contrast(items: Mapping[str, FittedItem], question: str, design_query: Query, query: Query) -> Contrast:
    """Work out a checked ContrastQuery on these items. `query` is the question's own, and checked too."""
    comparison = Comparison.of(items, question, design_query, query)
    note = NOTES[comparison.basis]
    try:
        whole = _part(comparison, {}, comparison.design.pairs, query["mass"])
    except DifferentBins:
        if not design_query["by"]:
            raise
        whole = {"by": {}, "weights": averaged(comparison.design.pairs)}
        note = f"{NO_WHOLE} {note}"
    each = [_part(comparison, by, pairs, query["mass"]) for by, pairs in comparison.by_level()]
    return with_arrays({**comparison.heading(), **whole, "each": each, "basis": comparison.basis, "note": note})


def _part(comparison: Comparison, by: dict[str, str], pairs: list[ItemPair], mass: float) -> dict[str, Any]:
    total = comparison.total(pairs)
    over = "participants"
    if comparison.sampled(pairs):
        total = over_items(total, *comparison.by_sampled_item(pairs))
        over = "items"
    outputs: dict[str, Any] = {field: total.heading[field] for field in ("p", "bins") if field in total.heading}
    return {"by": by, "weights": averaged(pairs), **outputs, **summarised(total, mass), "over": over}
