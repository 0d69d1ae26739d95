"""Contrasts across a fit's items: weighted sums of a question's answers, worked out draw by draw."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any, NotRequired, TypedDict

from marshmallow import Schema, ValidationError, fields, validates_schema

from crowdprior.errors import BadInput, quoted
from crowdprior.priors.prior import Prior, same_bins, with_arrays
from crowdprior.priors.queries import NumberList, Several, about, number
from crowdprior.priors.summaries import estimate
from crowdprior.priors.tables import TidyTable, estimate_rows
from crowdprior.shapes import Describes, Floats, Hdi, ServedBin, Vector

Weights = dict[str, float]


class LevelField(fields.String):
    """Text, for which a whole number may stand."""

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> str:
        return super()._deserialize(str(value) if isinstance(value, Integral) else value, *args, **kwargs)


class ContrastQuery(Schema):
    factor = fields.String(metadata=about("The factor whose levels are compared, such as weather."))
    level = LevelField(metadata=about("The level to subtract from, such as storm."))
    other_level = LevelField(metadata=about("The level to subtract. Of two, by default the other."))
    by = Several(fields.String(), load_default=list, metadata=about("Also for each level of these factors."))
    item = Several(fields.String(), load_default=list, metadata=about("Only these items."))
    weights = NumberList(number("An item's weight."), metadata=about("In place of a factor, one for each item: 1,-1."))

    @validates_schema
    def check_kind(self, query: dict[str, Any], **kwargs: Any) -> None:
        if ("factor" in query) == ("weights" in query):
            raise ValidationError("Give either factor and level, or item and weights.")
        if "weights" in query and (query["by"] or query.keys() & {"level", "other_level"}):
            raise ValidationError("They go without level, other_level and by.", "weights")
        if "weights" in query and not 0 < len(query["weights"]) == len(query["item"]) == len(set(query["item"])):
            raise ValidationError("Give one for each item, and name each item once.", "weights")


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


def contrast(priors: Mapping[str, Prior], question: str, design: dict[str, Any], query: dict[str, Any]) -> Contrast:
    """Work out a ContrastQuery on these priors. `query` is the question's own."""
    left_out: list[str] = []
    if "weights" in design:
        parts = {(): [dict(zip(design["item"], design["weights"], strict=True))]}
    else:
        parts, left_out = _by_factor(priors, design)
    first = priors[next(iter(next(iter(parts.values()))[0]))]
    asked, _, mass = first.values(question, **query)

    def weighted(weights: Weights) -> Floats:
        total: Any = 0
        for item, weight in weights.items():
            answer, values, _ = priors[item].values(question, **query)
            same_bins(asked, answer)
            total = total + weight * values
        return total

    def part(by: Sequence[str], weights: Weights, values: Floats) -> Any:
        found = {**estimate(values, mass), "probability_greater": (values > 0).mean(axis=0).tolist()}
        return with_arrays({"by": dict(zip(design["by"], by, strict=False)), "weights": weights, **found})

    pairs = [pair for own in parts.values() for pair in own]
    each = []
    overall: Any = 0
    for by, own in parts.items():
        values = weighted(weights := _averaged(own))
        overall = overall + values * (len(own) / len(pairs))
        each.append(part(by, weights, values))
    whole = part((), _averaged(pairs), overall)
    return whole | {
        "fit": asked["fit"],
        "describes": sorted({priors[item].served["describes"] for item in whole["weights"]}),
        **with_arrays({field: asked[field] for field in ("p", "bins") if field in asked}),
        "each": each if design["by"] else [],
        "left_out": left_out,
    }


def factor_levels(priors: Mapping[str, Prior]) -> dict[str, list[str]]:
    """Give each factor's levels, in the order of the items."""
    levels: dict[str, dict[str, None]] = defaultdict(dict)
    for prior in priors.values():
        for factor, level in prior.factors.items():
            levels[factor][level] = None
    return {factor: list(own) for factor, own in levels.items()}


def table(found: Mapping[str, Any]) -> TidyTable:
    """Give the contrast over all items, whose factors are empty, and then each part."""
    return TidyTable.of(
        (
            row | {"items": len(part["weights"]), "items_left_out": len(found["left_out"]), "fit": found["fit"]},
            part["by"],
        )
        for part in (found, *found["each"])
        for row in estimate_rows({**found, **part})
    )


def _by_factor(priors: Mapping[str, Prior], design: dict[str, Any]) -> tuple[dict[Any, list[Weights]], list[str]]:
    """Give the weights of each pair, for each level of `by`, and the items that are in no pair.

    Items are paired where all their other factors agree, so that an unbalanced design mixes no other effect in. Where
    none agree, the items are nested in the factor, and its two levels' averages are compared.
    """
    factor, by = design["factor"], design["by"]
    levels = _two_levels(priors, design)
    compared = {item: prior.factors for item, prior in priors.items() if prior.factors.get(factor) in levels}
    others = sorted({name for factors in compared.values() for name in factors} - {factor})
    if unknown := [name for name in by if name not in others]:
        raise BadInput.of_field("by", f"names {unknown[0]!r}", f"The other factors are: {quoted(others)}.")
    parts = _pairs(compared, factor, levels, by, others) or _pairs(compared, factor, levels, by, by)
    if not parts:
        raise BadInput.of_field("by", f"has no level with items at both {levels[0]!r} and {levels[1]!r}")
    used = {item for own in parts.values() for pair in own for item in pair}
    return parts, [item for item in compared if item not in used]


def _two_levels(priors: Mapping[str, Prior], design: dict[str, Any]) -> tuple[str, str]:
    factor, known = design["factor"], factor_levels(priors)
    if not (levels := known.get(factor)):
        advice = f"The factors are: {quoted(known)}. For more, fit with a list as item_column, such as item,condition."
        raise BadInput.of_field("factor", f"names {factor!r}, which no item has", f"{advice} Weights need no factors.")
    if (level := design.get("level")) not in levels:
        raise BadInput.of_field("level", f"must be a level of {factor!r}", f"It has: {quoted(levels)}.")
    levels.remove(level)
    if (other := design.get("other_level", levels[0] if len(levels) == 1 else None)) not in levels:
        raise BadInput.of_field("other_level", f"must be another level of {factor!r}", f"It has: {quoted(levels)}.")
    return level, other


def _pairs(
    items: dict[str, dict[str, str]], factor: str, levels: tuple[str, str], by: list[str], matched: list[str]
) -> dict[Any, list[Weights]]:
    sides: dict[Any, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for item, factors in items.items():
        place = tuple(tuple(factors.get(name, "") for name in names) for names in (by, matched))
        sides[place][levels.index(factors[factor])].append(item)
    parts = defaultdict(list)
    for (part, _), (plus, minus) in sides.items():
        if plus and minus:
            parts[part].append(dict.fromkeys(plus, 1 / len(plus)) | dict.fromkeys(minus, -1 / len(minus)))
    return parts


def _averaged(pairs: list[Weights]) -> Weights:
    return {item: weight / len(pairs) for pair in pairs for item, weight in pair.items()}
