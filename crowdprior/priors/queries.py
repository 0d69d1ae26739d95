"""What each call on a prior takes. The library checks its keywords by these, and the API its parameters."""

import json
import math
import re
from collections.abc import Mapping
from itertools import batched, islice, pairwise
from typing import Any

from marshmallow import Schema, ValidationError, fields, validates_schema
from marshmallow.validate import Length, OneOf, Range

from crowdprior import limits
from crowdprior.bins import is_range, numbers_in_range
from crowdprior.errors import BadInput
from crowdprior.priors.families import FAMILIES
from crowdprior.priors.summaries import DEFAULT_MASS

DEFAULT_DRAWS = 500
MOST_PLANNED = 10_000_000
# A weight for each item, or the edges of the most bins.
MOST_LISTED = max(limits.ITEMS, limits.BINS_PER_ITEM + 1)
_NUMBER_OF_A_PAIR = re.compile(r"=\s*+([-+.0-9][-+.0-9eE]*+)\s*+(?:,|$)")


def checked(schema: type[Schema], given: Mapping[str, Any]) -> dict[str, Any]:
    """Check keywords and fill in their defaults. None counts as not given."""
    try:
        return schema().load({name: value for name, value in given.items() if value is not None})
    except ValidationError as error:
        raise BadInput.of_messages(error.messages) from error


def split_off(schema: type[Schema], given: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Give those of the keywords that a schema has, checked, and all the others as they are."""
    names = schema().fields
    its_own = {name: value for name, value in given.items() if name in names}
    others = {name: value for name, value in given.items() if name not in names}
    return checked(schema, its_own), others


def about(description: str) -> dict[str, Any]:
    """Describe a field, for the OpenAPI document."""
    return {"description": description}


def number(description: str) -> fields.Float:
    """Make a field for a number within the limit on magnitude."""
    return fields.Float(validate=Range(-limits.MAGNITUDE, limits.MAGNITUDE), metadata=about(description))


def draw_count(default: int, fewest: int = 1) -> fields.Integer:
    """Make the field `n`."""
    description = about("How many draws. A fit that has fewer gives all that it has.")
    allowed = Range(fewest, limits.DRAWS_PER_CALL)
    return fields.Integer(load_default=default, validate=allowed, metadata=description)


class Several(fields.List):
    """A list, for which a single value may stand."""

    def _deserialize(self, value: Any, attr: str | None, data: Any, **kwargs: Any) -> list[Any]:
        listed = [value] if isinstance(value, str | int | float) else value
        return super()._deserialize(listed, attr, data, **kwargs)


class NumberList(Several):
    """A list of numbers. In text they are joined by commas, and 0:80:20 stands for 0,20,40,60,80."""

    def __init__(self, example: str, **options: Any) -> None:
        super().__init__(fields.Float(allow_nan=True), **options)
        self.example = example

    def _deserialize(self, value: Any, attr: str | None, data: Any, **kwargs: Any) -> list[Any]:
        if isinstance(value, str):
            value = [value]
        # In a query string, the field may be repeated as well.
        if isinstance(value, list) and all(isinstance(entry, str) for entry in value):
            value = self._split(",".join(value)) if value else []
        try:
            return super()._deserialize(value, attr, data, **kwargs)
        except ValidationError:
            raise ValidationError(f"Write numbers with commas between them, such as {self.example}.") from None

    def _split(self, text: str) -> list[str]:
        numbers: list[str] = []
        for part in map(str.strip, text.split(",")):
            try:
                numbers += islice(numbers_in_range(part), MOST_LISTED + 1) if is_range(part) else [part]
            except ValueError as error:
                raise ValidationError(f"{part[:40]!r} {error}.") from None
            if len(numbers) > MOST_LISTED:
                raise ValidationError(f"That is more than {MOST_LISTED:,} numbers.")
        return numbers


class Levels(NumberList):
    """Levels of quantiles, as shares or as percentages."""

    def _split(self, text: str) -> list[str]:
        parts = super()._split(text)
        if all(part.endswith("%") for part in parts):
            return [part.removesuffix("%") for part in parts]
        return parts

    def _deserialize(self, value: Any, attr: str | None, data: Any, **kwargs: Any) -> list[Any]:
        levels = super()._deserialize(value, attr, data, **kwargs)
        # With no sign, a lone 1 could be either, and so could a 0.5 among larger numbers.
        look_like_percentages = all(level >= 1 for level in levels) and any(level > 1 for level in levels)
        if look_like_percentages or "%" in str(value):
            # Without the digits that dividing blurs.
            levels = [float(f"{level / 100:.15g}") for level in levels]
        if not all(0 < level < 1 for level in levels):
            raise ValidationError(
                "Each must be more than 0 and less than 1, as in 0.1,0.5,0.9, or all be percentages, as in 10%,50%,90%."
            )
        return levels


class ReachField(fields.Field[float | dict[str, float]]):
    """One number, or one for each item: as a mapping, as that in JSON, or as text such as `watch=1000,commute=150`."""

    # In a query string it may be repeated.
    is_multiple = True
    default_error_messages = {  # noqa: RUF012
        "invalid": "Give a number, or one for each item, as in watch=1000,commute=150.",
        "number": "{given} is not a number within ±{most:g}.",
        "twice": "It names {item!r} twice.",
    }

    def __init__(self, description: str) -> None:
        forms = [{"type": "number"}, {"type": "object", "additionalProperties": {"type": "number"}}, {"type": "string"}]
        description += " One number, or one for each item: watch=1000,commute=150. By default the bins file's reach."
        super().__init__(metadata=about(description) | {"anyOf": forms})

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> float | dict[str, float]:
        entries = value if isinstance(value, list | tuple) else [value]
        if len(entries) == 1 and not hasattr(entries[0], "items") and not set("={") & set(str(entries[0])):
            return self._number(entries[0])
        by_item = {}
        for entry in entries:
            for item, reach in self._pairs(entry):
                if item in by_item:
                    raise self.make_error("twice", item=item[: limits.NAME_LENGTH])
                by_item[item] = self._number(reach)
        return by_item

    def _pairs(self, entry: Any) -> list[tuple[str, Any]]:
        # A pandas Series has items too.
        if hasattr(entry, "items"):
            return [(str(item), reach) for item, reach in entry.items()]
        text = str(entry).strip()
        if text.startswith("{") and text.endswith("}"):
            try:
                return json.loads(text, object_pairs_hook=list)
            except ValueError, RecursionError:
                raise self.make_error("invalid") from None
        # A name may hold commas and equals signs, so it ends only at a number that ends a pair.
        *names_and_numbers, rest = _NUMBER_OF_A_PAIR.split(text)
        if rest or not names_and_numbers:
            raise self.make_error("invalid")
        return [(name.strip(), reach) for name, reach in batched(names_and_numbers, 2, strict=True)]

    def _number(self, given: Any) -> float:
        try:
            reach: Any = number("").deserialize(given)
        except ValidationError:
            raise self.make_error("number", given=f"{given!r:.40}", most=limits.MAGNITUDE) from None
        return reach


def _check_edges(edges: list[float]) -> None:
    if any(math.isnan(edge) or limits.MAGNITUDE < abs(edge) < math.inf for edge in edges):
        raise ValidationError(f"Each must be -inf, inf, or a number within ±{limits.MAGNITUDE:g}.")
    bins = list(pairwise(edges))
    rising = all(lower < upper or (lower == upper and math.isfinite(lower)) for lower, upper in bins)
    has_a_bin_twice = len(set(bins)) < len(bins)
    if not rising or has_a_bin_twice:
        raise ValidationError("They must rise. A number may stand twice, which makes a point bin.")


class MassQuery(Schema):
    mass = fields.Float(load_default=DEFAULT_MASS, validate=Range(0.01, 0.999), metadata=about("An HDI's share."))


class EndsQuery(Schema):
    lowest = ReachField("How far an open lowest bin reaches.")
    highest = ReachField("How far an open highest bin reaches.")


class EdgesQuery(EndsQuery):
    edges = NumberList(
        "0,100,250,inf or 0:80:20",
        validate=[Length(2, limits.BINS_PER_ITEM + 1, error="Give from {min} to {max} of them."), _check_edges],
        metadata=about("Other bins than the study's, such as 0,100,250,inf or 0:80:20. They must span the study's."),
    )


class ChosenQuery(Schema):
    item = Several(
        fields.String(),
        validate=Length(min=1, error="It is empty. Name an item or more, or leave it out to get them all."),
        metadata=about("Only these items, in this order."),
    )


class ItemsQuery(EdgesQuery, ChosenQuery):
    pass


class OneItemDrawsQuery(EdgesQuery):
    n = draw_count(DEFAULT_DRAWS)


class DrawsQuery(OneItemDrawsQuery, ChosenQuery):
    pass


class MeanQuery(EndsQuery, MassQuery):
    pass


class BinsQuery(EdgesQuery, MassQuery):
    pass


class RangeQuery(MeanQuery):
    at_least = number("The range's lower end, which belongs to it.")
    at_most = number("The range's upper end, which belongs to it.")

    @validates_schema
    def check_order(self, query: dict[str, Any], **kwargs: Any) -> None:
        if query.get("at_least", -limits.MAGNITUDE) > query.get("at_most", limits.MAGNITUDE):
            raise ValidationError("It is above at_most.", "at_least")


class ProbabilityQuery(RangeQuery):
    @validates_schema
    def check_given(self, query: dict[str, Any], **kwargs: Any) -> None:
        if not query.keys() & {"at_least", "at_most"}:
            raise ValidationError("Give at_least, at_most or both.")


class QuantilesQuery(MeanQuery):
    p = Levels(
        "0.1,0.5,0.9",
        load_default=[0.25, 0.5, 0.75],
        validate=Length(1, limits.QUANTILES, error="Give from {min} to {max} of them."),
        metadata=about("The levels, such as 0.1,0.5,0.9 or 10,50,90."),
    )


class StandInQuery(MeanQuery):
    family = fields.String(validate=OneOf(list(FAMILIES)), metadata=about("This family, in place of the best."))
    points = fields.Boolean(metadata=about("Whether spikes become point masses. By default yes, but not with family."))


class AimQuery(Schema):
    participants = fields.Integer(validate=Range(2, MOST_PLANNED), metadata=about("How many will answer."))
    width = fields.Float(
        validate=Range(0, limits.MAGNITUDE, min_inclusive=False),
        metadata=about("In place of participants: the width that the interval should have."),
    )
    power = fields.Float(
        validate=Range(0.1, 0.999, error="Give it as a share from {min} to {max}, such as 0.8."),
        metadata=about("In place of participants: the power that a two-sided test should have, such as 0.8."),
    )
    effect = number("The true effect that the power is for. For a contrast, by default the pilot's estimate.")

    @validates_schema
    def check_aim(self, query: dict[str, Any], **kwargs: Any) -> None:
        if len(query.keys() & {"participants", "width", "power"}) != 1:
            raise ValidationError("Give either participants, or the width or the power that you need.")
        if query.get("effect") == 0:
            raise ValidationError("No study can find an effect of 0. Give the smallest that matters.", "effect")


class PlanQuery(RangeQuery, AimQuery):
    """With a range it plans for that range's probability, and else for the expected value."""

    @validates_schema
    def check_effect(self, query: dict[str, Any], **kwargs: Any) -> None:
        if "power" in query and "effect" not in query:
            raise ValidationError("A power needs it: how far the truth is from the value that you test.", "effect")
        if query.keys() & {"at_least", "at_most"} and abs(query.get("effect", 0)) >= 1:
            raise ValidationError("For a probability it is a share, such as 0.1.", "effect")


class OtherEndsQuery(Schema):
    other_lowest = ReachField("The other item's own lowest, if that differs.")
    other_highest = ReachField("The other item's own highest, if that differs.")
