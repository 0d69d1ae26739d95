"""Bayes' rule, forwards and backwards, on a served prior or on plain numbers."""

from typing import Any

import numpy as np
from flask import Response
from marshmallow import Schema, ValidationError, fields, validates_schema
from marshmallow.validate import Length, OneOf, Range

from crowdprior import limits
from crowdprior.api.access import for_readers
from crowdprior.api.plumbing import Blueprint, json_response
from crowdprior.api.prior_fields import BinningSchema
from crowdprior.api.schemas import BinHdiSchema, HdiSchema, MassQuery, described, vector
from crowdprior.api.selection import Selection
from crowdprior.api.sources import resolve
from crowdprior.dataset.schema import BinSchema
from crowdprior.dataset.study import Floats
from crowdprior.errors import BadInput
from crowdprior.priors import bayes
from crowdprior.priors.rebinning import Binning
from crowdprior.priors.summaries import distribution, estimate, pooled

blueprint = Blueprint("bayes", __name__, url_prefix="/v1/bayes", description=__doc__)


def weights(**options: Any) -> fields.List:
    each = fields.Float(validate=Range(0, limits.MAGNITUDE))
    return fields.List(each, validate=Length(1, limits.BINS_PER_FIT), **options)


class Distribution(fields.Field[str | list[float]]):
    def __init__(self, description: str) -> None:
        literal = {"type": "array", "items": {"type": "number", "minimum": 0}, "minItems": 1}
        super().__init__(metadata=described(description) | {"anyOf": [literal, {"type": "string", "pattern": "./."}]})

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> str | list[float]:
        if isinstance(value, list):
            literal: Any = weights().deserialize(value)
            if not any(literal):
                raise ValidationError("Some bin must have more than 0.")
            return literal
        if not isinstance(value, str) or "/" not in value:
            raise ValidationError('Give a number per bin, or a served prior as "name@version/item" or "fit/item".')
        return value


class BayesRequestSchema(BinningSchema, MassQuery):
    prior = Distribution('A weight per bin, on any scale, or a served prior such as "prices@2/watch".')
    posterior = Distribution("In place of prior, to run backwards. Odds of 3 to 1 are [3, 1].")
    likelihood = weights(required=True, metadata=described("The probability or density of the data, given each bin."))
    odds = fields.List(
        fields.Integer(strict=True, validate=Range(1)),
        validate=Length(equal=2),
        metadata=described("Two bins, counted from 1: the odds of the first against the second. Of two, [1, 2]."),
    )

    @validates_schema
    def check_direction(self, request: dict[str, Any], **kwargs: Any) -> None:
        if ("prior" in request) == ("posterior" in request):
            raise ValidationError("Give either prior, or posterior to run backwards.")
        if isinstance(request.get("prior", request.get("posterior")), list) and "edges" in request:
            raise ValidationError("Only a served prior has bins that can be cut anew.", "edges")


class RatioSchema(Schema):
    kind = fields.String(required=True, validate=OneOf(["finite", "infinite", "undefined"]))
    value = fields.Float(required=True, allow_none=True, metadata=described("The median, if a number can hold it."))
    log = fields.Float(required=True, allow_none=True, metadata=described("Its natural logarithm, if finite."))
    hdi = fields.Nested(HdiSchema, required=True, allow_none=True)


class OddsSchema(Schema):
    bin = fields.Integer(required=True)
    other_bin = fields.Integer(required=True)
    prior = fields.Nested(RatioSchema, required=True)
    likelihood_ratio = fields.Nested(RatioSchema, required=True)
    posterior = fields.Nested(RatioSchema, required=True)


class EvidenceSchema(Schema):
    mean = fields.Float(required=True)
    hdi = fields.Nested(HdiSchema, required=True, allow_none=True)


class ServedSchema(Schema):
    item = fields.String(required=True)
    fit = fields.String(required=True)
    describes = fields.String(required=True)
    bins = fields.List(fields.Nested(BinSchema), required=True)


class BayesSchema(Schema):
    solved_for = fields.String(required=True, validate=OneOf(["posterior", "prior"]))
    probabilities = vector("What was solved for. From a served prior, the mean over its draws.")
    hdi = fields.Nested(BinHdiSchema, required=True, allow_none=True)
    evidence = fields.Nested(EvidenceSchema, required=True)
    odds = fields.Nested(OddsSchema, required=True, allow_none=True)
    served = fields.Nested(ServedSchema, required=True, allow_none=True)


@blueprint.post("")
@for_readers
@blueprint.arguments(BayesRequestSchema)
@blueprint.response(200, BayesSchema)
def apply_bayes(request: dict[str, Any]) -> Response:
    """The posterior from a prior and a likelihood, or the prior that a posterior implies."""
    forwards, likelihood, mass = "prior" in request, np.array(request["likelihood"]), request["mass"]
    given, served = _draws(request["prior" if forwards else "posterior"], request["binning"])
    if given.shape[1] != len(likelihood):
        raise BadInput(f"likelihood has {len(likelihood)} numbers, and needs one for each of {given.shape[1]} bins.")
    solved, evidence = (bayes.update if forwards else bayes.implied_prior)(given, likelihood)
    pair = request.get("odds", [1, 2] if len(likelihood) == 2 else None)
    no_hdi = {} if served else {"hdi": None}
    answer = {
        "solved_for": "posterior" if forwards else "prior",
        **distribution(solved, mass) | no_hdi,
        "evidence": estimate(evidence, mass) | no_hdi,
        "odds": pair and _odds(given, likelihood, pair, forwards, mass),
        "served": served,
    }
    return json_response(answer)


def _draws(given: str | list[float], binning: Binning) -> tuple[Floats, dict[str, Any] | None]:
    if isinstance(given, list):
        return np.array([given]) / sum(given), None
    source, _, item = given.partition("/")
    selection = Selection(resolve(source)[0], [item], binning)
    prior = selection.priors[0]
    return pooled(selection.draws(prior)), ServedSchema().dump(prior | {"bins": binning.bins(prior)})


def _odds(given: Floats, likelihood: Floats, pair: list[int], forwards: bool, mass: float) -> dict[str, Any]:
    if max(pair) > len(likelihood) or pair[0] == pair[1]:
        raise BadInput(f"odds takes two different bins from 1 to {len(likelihood)}.")
    known, ratio = (bayes.log_ratio(values, pair[0] - 1, pair[1] - 1) for values in (given, likelihood[None]))
    with np.errstate(invalid="ignore"):
        prior, posterior = (known, known + ratio) if forwards else (known - ratio, known)
    logs = {"prior": prior, "likelihood_ratio": ratio, "posterior": posterior}
    return {"bin": pair[0], "other_bin": pair[1]} | {name: bayes.odds(values, mass) for name, values in logs.items()}
