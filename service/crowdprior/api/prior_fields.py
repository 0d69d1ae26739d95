"""What questions, draws, exports and Bayes' rule all take: a prior's bins, and how far its open ones reach."""

import math
from itertools import pairwise
from typing import Any

from marshmallow import Schema, ValidationError, fields, post_load
from marshmallow.validate import Length, Range

from crowdprior import limits
from crowdprior.api.schemas import described
from crowdprior.priors.rebinning import Binning


def number(description: str) -> fields.Float:
    return fields.Float(validate=Range(-limits.MAGNITUDE, limits.MAGNITUDE), metadata=described(description))


class Numbers(fields.List):
    """In a query, with commas or by repeating the name."""

    def _deserialize(self, value: Any, attr: str | None, data: Any, **kwargs: Any) -> list[Any]:
        if isinstance(value, list):
            value = [part for entry in value for part in (entry.split(",") if isinstance(entry, str) else [entry])]
        return super()._deserialize(value, attr, data, **kwargs)


def _check_edges(edges: list[float]) -> None:
    if any(math.isnan(edge) or limits.MAGNITUDE < abs(edge) < math.inf for edge in edges):
        raise ValidationError(f"Each must be -inf, inf, or a number within ±{limits.MAGNITUDE:g}.")
    bins = list(pairwise(edges))
    rising = all(lower < upper or (lower == upper and math.isfinite(lower)) for lower, upper in bins)
    if not rising or len(set(bins)) < len(bins):
        raise ValidationError("They must rise. A number may stand twice, which makes a point bin.")


class ReachSchema(Schema):
    """Loads `binning` in place of its fields."""

    lowest = number("How far an open lowest bin reaches. Asked for where the answer depends on it.")
    highest = number("How far an open highest bin reaches. Asked for where the answer depends on it.")

    @post_load
    def gather(self, loaded: dict[str, Any], **kwargs: Any) -> dict[str, Any]:
        binning = Binning(*(loaded.pop(name, None) for name in ("edges", "lowest", "highest")))
        return loaded | {"binning": binning}


class BinningSchema(ReachSchema):
    edges = Numbers(
        fields.Float(allow_nan=True),
        validate=[Length(2, limits.BINS_PER_ITEM + 1), _check_edges],
        metadata=described("Other bins than the study's, such as 0,100,250,inf. They must span the study's."),
    )


class ItemsSchema(BinningSchema):
    item = fields.List(fields.String(), load_default=list, metadata=described("Only these items, in this order."))


def draw_count(default: int) -> fields.Integer:
    return fields.Integer(
        load_default=default,
        validate=Range(min(default, 1), limits.DRAWS_PER_CALL),
        metadata=described("How many draws. A fit that has fewer gives all that it has."),
    )
