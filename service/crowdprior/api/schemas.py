"""Pieces of requests and answers that several resources have."""

from typing import Any

from marshmallow import Schema, fields
from marshmallow.validate import OneOf, Range

from crowdprior import limits
from crowdprior.dataset.schema import BinSchema
from crowdprior.dataset.study import TASKS
from crowdprior.priors.summaries import DEFAULT_MASS


def described(description: str) -> dict[str, Any]:
    return {"description": description}


def vector(description: str = "A number per bin.") -> fields.List:
    return fields.List(fields.Float(), required=True, metadata=described(description))


class MassQuery(Schema):
    mass = fields.Float(
        load_default=DEFAULT_MASS, validate=Range(0.01, 0.999), metadata=described("The share that an HDI holds.")
    )


class WaitQuery(Schema):
    wait = fields.Float(
        load_default=0,
        validate=Range(0, limits.WAIT_SECONDS),
        metadata=described("Hold the answer for up to this many seconds, until it is final."),
    )


class PageQuery(Schema):
    offset = fields.Integer(load_default=0, validate=Range(0, 10**9))
    limit = fields.Integer(load_default=100, validate=Range(1, 1000))


class HdiSchema(Schema):
    mass = fields.Float(required=True)
    lower = fields.Float(required=True)
    upper = fields.Float(required=True)


class EstimateSchema(Schema):
    mean = fields.Float(required=True)
    hdi = fields.Nested(HdiSchema, required=True)


class BinHdiSchema(Schema):
    mass = fields.Float(required=True)
    lower = vector()
    upper = vector()


class MeanSliderSchema(Schema):
    probabilities = vector("The mean of the participants' normalised sliders.")
    lower = vector("A bootstrap 95% interval.")
    upper = vector("A bootstrap 95% interval.")


class PriorSchema(Schema):
    item = fields.String(required=True)
    fit = fields.String(required=True)
    model = fields.String(required=True)
    participants = fields.Integer(required=True)
    tasks = fields.List(fields.String(validate=OneOf(TASKS)), required=True)
    describes = fields.String(
        required=True,
        validate=OneOf(["beliefs", "best_guesses"]),
        metadata=described("Numbers alone give the distribution of people's best guesses, which is sharper."),
    )
    bins = fields.List(fields.Nested(BinSchema), required=True)
    probabilities = vector("The posterior mean of Q.")
    hdi = fields.Nested(BinHdiSchema, required=True)
    mean_slider = fields.Nested(MeanSliderSchema, required=True, allow_none=True)


class PriorsSchema(Schema):
    items = fields.Dict(fields.String(), fields.Nested(PriorSchema), required=True)
