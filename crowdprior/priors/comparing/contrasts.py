"""Contrasts across a fit's items, by a factor or by any weights."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any, Literal, NotRequired, TypedDict

from crowdprior.priors.asking import Query, with_arrays
from crowdprior.priors.comparing.basis import NOTES, added_up, basis_for
from crowdprior.priors.comparing.designs import FEWEST_SAMPLED, ItemPair, Weights, averaged, design_for, sampled_items
from crowdprior.priors.comparing.over_items import over_items
from crowdprior.priors.comparing.sums import Term, WeightedSum, summarised
from crowdprior.priors.item import FittedItem
from crowdprior.priors.reaches import with_reaches
from crowdprior.shapes import Basis, Describes, Hdi, ServedBin, Vector


class ContrastPart(TypedDict):
    """`probability_greater` is the probability that it is above 0. Like `mean`, it has a number for each level or bin.

    The interval is `over` participants, or over items as well.
    """

    by: dict[str, str]
    weights: Weights
    mean: Any
    hdi: Hdi[Any]
    probability_greater: Any
    over: Literal["participants", "items"]


class Contrast(ContrastPart):
    """Over all items, and in `each` for each level of `by`. `left_out` has items with no partner at the other level.

    `basis` says what it was worked out from, and `note` says that in words.
    """

    fit: str
    describes: list[Describes]
    p: NotRequired[Vector]
    bins: NotRequired[list[ServedBin]]
    each: list[ContrastPart]
    left_out: list[str]
    basis: Basis
    note: str


def contrast(items: Mapping[str, FittedItem], question: str, design_query: Query, query: Query) -> Contrast:
    """Work out a checked ContrastQuery on these items. `query` is the question's own, and checked too."""
    factors = {name: item.factors for name, item in items.items()}
    design = design_for(factors, design_query)
    compared, query = with_reaches([items[name] for name in averaged(design.pairs)], query)
    items = {item.name: item for item in compared}
    basis = basis_for(compared)
    parameters = {name: value for name, value in query.items() if name != "mass"}

    def weighted_sum(pairs: list[ItemPair]) -> WeightedSum:
        terms = [Term(items[name], weight, parameters) for name, weight in averaged(pairs).items()]
        return added_up(terms, question, basis)

    def part(by: dict[str, str], pairs: list[ItemPair]) -> tuple[dict[str, Any], dict[str, Any]]:
        total = weighted_sum(pairs)
        sampled = sampled_items(pairs, factors) if design_query["over"] == "items" else []
        is_over_items = len(sampled) >= FEWEST_SAMPLED
        if is_over_items:
            shares = [len(its_pairs) / len(pairs) for its_pairs in sampled]
            total = over_items(total, [weighted_sum(its_pairs) for its_pairs in sampled], shares)
        answer = {"by": by, "weights": averaged(pairs), **summarised(total, query["mass"])}
        return total.heading, answer | {"over": "items" if is_over_items else "participants"}

    heading, whole = part({}, design.pairs)
    each = [part(by, pairs)[1] for by, pairs in _by_level(design.pairs, design_query["by"])]
    about = {"fit": heading["fit"], "describes": sorted({item.served["describes"] for item in compared})}
    outputs = {field: heading[field] for field in ("p", "bins") if field in heading}
    ending = {"each": each, "left_out": design.left_out, "basis": basis, "note": NOTES[basis]}
    return with_arrays(whole | about | outputs | ending)


def _by_level(pairs: list[ItemPair], by: list[str]) -> list[tuple[dict[str, str], list[ItemPair]]]:
    """Group the pairs by their levels of these factors. With no factors there are no groups."""
    groups = defaultdict(list)
    for pair in pairs if by else []:
        groups[pair.by].append(pair)
    return [(dict(zip(by, levels, strict=True)), group) for levels, group in groups.items()]
