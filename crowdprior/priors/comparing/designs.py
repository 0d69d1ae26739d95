"""A contrast's design: which items it compares, and with what weights."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any, NamedTuple

from marshmallow import ValidationError, fields, validates_schema
from marshmallow.validate import OneOf

from crowdprior import limits
from crowdprior.errors import BadInput, quoted
from crowdprior.priors.queries import ChosenQuery, NumberList, Several, about, checked

FEWEST_SAMPLED = 3
# By item.
Weights = dict[str, float]
# By item, and then by factor.
ItemLevels = Mapping[str, Mapping[str, str]]


class LevelField(fields.String):
    """Text, for which a whole number may stand."""

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> str:
        return super()._deserialize(str(value) if isinstance(value, Integral) else value, *args, **kwargs)


def _check_weights(weights: list[float]) -> None:
    if not all(abs(weight) <= limits.MAGNITUDE for weight in weights):
        raise ValidationError(f"Each must be a number within ±{limits.MAGNITUDE:g}.")


class ContrastQuery(ChosenQuery):
    factor = fields.String(metadata=about("The factor whose levels are compared, such as weather."))
    level = LevelField(metadata=about("The level to subtract from, such as storm."))
    other_level = LevelField(metadata=about("The level to subtract. Of two, by default the other."))
    by = Several(fields.String(), load_default=list, metadata=about("Also for each level of these factors."))
    over = fields.String(
        load_default="participants",
        validate=OneOf(["participants", "items"]),
        metadata=about("With items, the interval takes the items for a sample too. It needs a factor and three pairs."),
    )
    weights = NumberList(
        "1,-1", validate=_check_weights, metadata=about("In place of a factor, one for each item: 1,-1.")
    )

    @validates_schema
    def check_kind(self, query: dict[str, Any], **kwargs: Any) -> None:
        if ("factor" in query) == ("weights" in query):
            raise ValidationError("Give either factor and level, or item and weights.")
        if "factor" in query:
            return
        if query["by"] or "level" in query or "other_level" in query:
            raise ValidationError("They go without level, other_level and by.", "weights")
        if query["over"] == "items":
            raise ValidationError("It needs a factor, whose pairs of items are the sample, and not weights.", "over")
        items = query.get("item", [])
        if not items or len(query["weights"]) != len(items) or len(set(items)) != len(items):
            raise ValidationError("Give one for each item, and name each item once.", "weights")


def checked_design(
    factor: object, level: object, other_level: object, by: object, over: object, item: object, weights: object
) -> dict[str, Any]:
    """Check a Python call's keywords as a ContrastQuery. There, the weights may come with their items."""
    if isinstance(weights, Mapping):
        item, weights = list(weights), list(weights.values())
    levels = {"factor": factor, "level": level, "other_level": other_level, "by": by, "over": over}
    return checked(ContrastQuery, {**levels, "item": item, "weights": weights})


class ItemPair(NamedTuple):
    """Items that are set against each other, and the levels of the `by` factors that they share."""

    by: tuple[str, ...]
    weights: Weights


class Design(NamedTuple):
    """The contrast is the average over its pairs. `left_out` has the items that are in none."""

    pairs: list[ItemPair]
    left_out: list[str]
    # The `factor`, `level` and `other_level`. Empty where the caller gave the weights.
    levels: dict[str, str]


def design_for(items: ItemLevels, query: Mapping[str, Any]) -> Design:
    """Work out the design that a checked ContrastQuery asks for.

    Items are paired where all their other factors agree, so that an unbalanced design mixes no other effect in. Where
    none agree, the items are nested in the factor, and its two levels' averages are compared.
    """
    if "weights" in query:
        weights = dict(zip(query["item"], query["weights"], strict=True))
        return Design([ItemPair((), weights)], left_out=[], levels={})

    factor = query["factor"]
    levels = _two_levels(items, query)
    compared = {item: factors for item, factors in items.items() if factors.get(factor) in levels}
    other_factors = sorted(factor_levels(compared).keys() - {factor})
    for name in query["by"]:
        if name not in other_factors:
            raise BadInput.of_field("by", f"names {name!r}", f"The other factors are: {quoted(other_factors)}.")

    pairs = _pairs(compared, factor, levels, query["by"], matched_on=other_factors)
    if not pairs:
        pairs = _pairs(compared, factor, levels, query["by"], matched_on=query["by"])
    if not pairs:
        raise BadInput.of_field("by", f"has no level with items at both {levels[0]!r} and {levels[1]!r}")
    if query["over"] == "items" and len(pairs) < FEWEST_SAMPLED:
        cause = f"needs {FEWEST_SAMPLED} pairs of items that differ only in {factor!r}, and there are {len(pairs)}"
        raise BadInput.of_field("over", cause, "Without it, the interval is about these items alone.")
    paired = {item for pair in pairs for item in pair.weights}
    left_out = [item for item in compared if item not in paired]
    return Design(pairs, left_out, {"factor": factor, "level": levels[0], "other_level": levels[1]})


def averaged(pairs: list[ItemPair]) -> Weights:
    """Give the weights that take the average of these pairs' differences."""
    return {item: weight / len(pairs) for pair in pairs for item, weight in pair.weights.items()}


def sampled_items(pairs: list[ItemPair], items: ItemLevels) -> list[list[ItemPair]]:
    """Group the pairs by the sampled item that they belong to, which is a level of the factor that has most levels.

    One scenario may have a pair for each time of day, and those are not independent. Where no factor has enough
    levels, each pair counts by itself.
    """
    factors_of_pairs = [items[next(iter(pair.weights))] for pair in pairs]
    groupings = []
    for factor in sorted({factor for factors in factors_of_pairs for factor in factors}):
        groups = defaultdict(list)
        for pair, factors in zip(pairs, factors_of_pairs, strict=True):
            groups[factors.get(factor)].append(pair)
        groupings.append(list(groups.values()))
    finest = max(groupings, key=len)
    return finest if len(finest) >= FEWEST_SAMPLED else [[pair] for pair in pairs]


def factor_levels(items: ItemLevels) -> dict[str, list[str]]:
    """Give each factor's levels, in the order of the items."""
    levels = defaultdict(list)
    for factors in items.values():
        for factor, level in factors.items():
            levels[factor].append(level)
    return {factor: list(dict.fromkeys(repeated)) for factor, repeated in levels.items()}


def _two_levels(items: ItemLevels, query: Mapping[str, Any]) -> tuple[str, str]:
    """Give the level to subtract from, and the level to subtract."""
    factor = query["factor"]
    known = factor_levels(items)
    if factor not in known:
        advice = f"The factors are: {quoted(known)}. For more, fit with a list as item_column, such as item,condition."
        raise BadInput.of_field("factor", f"names {factor!r}, which no item has", f"{advice} Weights need no factors.")
    if query.get("level") not in known[factor]:
        raise BadInput.of_field("level", f"must be a level of {factor!r}", f"It has: {quoted(known[factor])}.")
    others = [level for level in known[factor] if level != query["level"]]
    if "other_level" not in query and len(others) == 1:
        return query["level"], others[0]
    if query.get("other_level") not in others:
        raise BadInput.of_field("other_level", f"must be another level of {factor!r}", f"It has: {quoted(others)}.")
    return query["level"], query["other_level"]


def _pairs(
    items: ItemLevels, factor: str, levels: tuple[str, str], by: list[str], matched_on: list[str]
) -> list[ItemPair]:
    """Group the items that agree in the factors `matched_on`, and keep the groups that have both levels."""
    groups = defaultdict(list)
    for item, factors in items.items():
        groups[_levels_of(factors, matched_on)].append(item)
    pairs = []
    for group in groups.values():
        added = [item for item in group if items[item][factor] == levels[0]]
        subtracted = [item for item in group if items[item][factor] == levels[1]]
        if added and subtracted:
            weights = dict.fromkeys(added, 1 / len(added)) | dict.fromkeys(subtracted, -1 / len(subtracted))
            pairs.append(ItemPair(_levels_of(items[group[0]], by), weights))
    return pairs


def _levels_of(factors: Mapping[str, str], names: Iterable[str]) -> tuple[str, ...]:
    return tuple(factors.get(name, "") for name in names)
