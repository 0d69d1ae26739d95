"""Differences between two items, and contrasts across many: weighted sums of a question's answers, draw by draw."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NotRequired, TypedDict

from crowdprior.bins import Bin
from crowdprior.errors import BadInput
from crowdprior.priors.asking import Query, on_each_draw, with_arrays
from crowdprior.priors.designs import Weights, averaged, design_for
from crowdprior.priors.item import FittedItem
from crowdprior.priors.queries import OtherEndsQuery, split_off
from crowdprior.priors.questions import independent_difference
from crowdprior.priors.summaries import estimate, interval
from crowdprior.shapes import Describes, Difference, Floats, Hdi, ServedBin, Vector


class ContrastPart(TypedDict):
    """`probability_greater` is the share of draws above 0. Like `mean`, it has a number for each level or bin."""

    by: dict[str, str]
    weights: Weights
    mean: Any
    hdi: Hdi[Any]
    probability_greater: Any


class Contrast(ContrastPart):
    """Over all items, and in `each` for each level of `by`. `left_out` has items with no partner at the other level."""

    fit: str
    describes: list[Describes]
    p: NotRequired[Vector]
    bins: NotRequired[list[ServedBin]]
    each: list[ContrastPart]
    left_out: list[str]


def difference(item: FittedItem, other: FittedItem, question: str, query: Query) -> Difference:
    """Subtract the other item's answer from this one's."""
    if item.subject == other.subject:
        raise BadInput(f"That is {item.name!r} minus itself. Name another in other_item or other_source.")
    other_ends, query = split_off(OtherEndsQuery, query)
    other_query = query | {name.removeprefix("other_"): end for name, end in other_ends.items()}
    first = on_each_draw(item, question, query)
    second = on_each_draw(other, question, other_query)
    _check_same_bins(first.heading, second.heading)

    joint = item.served["fit"] == other.served["fit"]
    differences = first.values - second.values if joint else independent_difference(first.values, second.values)
    summary = {
        "mean": (first.values.mean(axis=0) - second.values.mean(axis=0)).tolist(),
        "hdi": interval(differences, first.mass),
        "probability_greater": (differences > 0).mean(axis=0).tolist(),
    }
    return with_arrays({**first.heading, "other": other.subject, "joint": joint, **summary})


def contrast(items: Mapping[str, FittedItem], question: str, design_query: Query, query: Query) -> Contrast:
    """Work out a checked ContrastQuery on these items. `query` is the question's own."""
    design = design_for({name: item.factors for name, item in items.items()}, design_query)
    weights = averaged(design.pairs)
    heading, _, mass = on_each_draw(items[next(iter(weights))], question, query)

    pairs_by_level = defaultdict(list)
    for pair in design.pairs:
        pairs_by_level[pair.by].append(pair)
    parts = []
    overall: Any = 0
    for levels, pairs in pairs_by_level.items():
        values: Any = 0
        for name, weight in averaged(pairs).items():
            drawn = on_each_draw(items[name], question, query)
            _check_same_bins(heading, drawn.heading)
            values = values + weight * drawn.values
        overall = overall + values * (len(pairs) / len(design.pairs))
        parts.append(_part(dict(zip(design_query["by"], levels, strict=True)), averaged(pairs), values, mass))

    return _part({}, weights, overall, mass) | {
        "fit": heading["fit"],
        "describes": sorted({items[name].served["describes"] for name in weights}),
        **with_arrays({field: heading[field] for field in ("p", "bins") if field in heading}),
        "each": parts if design_query["by"] else [],
        "left_out": design.left_out,
    }


def _part(by: dict[str, str], weights: Weights, values: Floats, mass: float) -> Any:
    probability_greater = (values > 0).mean(axis=0).tolist()
    summary = {**estimate(values, mass), "probability_greater": probability_greater}
    return {"by": by, "weights": weights, **with_arrays(summary)}


def _check_same_bins(answer: Mapping[str, Any], other: Mapping[str, Any]) -> None:
    """Refuse to set two answers side by side unless their bins have the same bounds or, having none, labels."""
    first = _bounds_or_labels(answer)
    second = _bounds_or_labels(other)
    if first != second:
        has_labels = any(isinstance(bin, str) for bin in first + second)
        advice = "Compare only items with the same labels, in one order" if has_labels else "Give edges that span both"
        raise BadInput(f"{answer['item']!r} and {other['item']!r} have different bins. {advice}.")


def _bounds_or_labels(answer: Mapping[str, Any]) -> list[tuple[float, float] | str]:
    bins = [Bin(**bin) for bin in answer.get("bins", [])]
    return [bin.extent if bin.has_bounds else bin.label for bin in bins]
