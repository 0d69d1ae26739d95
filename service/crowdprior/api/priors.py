"""A fit's priors and their draws."""

from typing import Any

import orjson
from flask import Response, request
from marshmallow import Schema, fields
from marshmallow.validate import Range

from crowdprior import limits
from crowdprior.api.access import for_readers
from crowdprior.api.plumbing import Blueprint, json_response, store
from crowdprior.api.schemas import MassQuery, PriorSchema, PriorsSchema, described, vector
from crowdprior.errors import TooLarge
from crowdprior.priors.summaries import DEFAULT_MASS, interval, pooled, thinned

blueprint = Blueprint("priors", __name__, url_prefix="/v1/fits/<fit_id>", description=__doc__)

MASS_PARAMETER = [{"in": "query", "schema": MassQuery}]


class DrawsQuery(Schema):
    n = fields.Integer(
        load_default=500,
        validate=Range(1, limits.DRAWS_PER_CALL),
        metadata=described("How many. A fit that has fewer gives all that it has."),
    )
    item = fields.List(fields.String(), load_default=list, metadata=described("Only these items."))


class DrawsSchema(Schema):
    items = fields.Dict(fields.String(), fields.List(vector()), required=True)


def asked_mass() -> float:
    # Most calls have no query, and parsing none would cost more than fetching the prior.
    return MassQuery().load(request.args)["mass"] if request.query_string else DEFAULT_MASS


def prior_json(fit_id: str, item: str, mass: float) -> bytes:
    results = store().results
    if mass == DEFAULT_MASS:
        return results.prior_json(fit_id, item)
    return orjson.dumps(results.prior(fit_id, item) | {"hdi": interval(pooled(results.draws(fit_id, item)), mass)})


def priors_json(fit_id: str, mass: float) -> bytes:
    if mass == DEFAULT_MASS:
        return store().results.priors_json(fit_id)
    found = store().results.with_draws(fit_id)
    return orjson.dumps({"items": {p["item"]: p | {"hdi": interval(pooled(draws), mass)} for p, draws in found}})


def chosen_priors(fit_id: str, items: list[str]) -> dict[str, dict[str, Any]]:
    """Those of these items, or of all."""
    results = store().results
    return {item: results.prior(fit_id, item) for item in dict.fromkeys(items)} or results.priors(fit_id)


def check_size(priors: dict[str, dict[str, Any]], draws: int) -> None:
    if draws * sum(len(prior["bins"]) for prior in priors.values()) > limits.VALUES_PER_CALL:
        raise TooLarge(f"One call gives at most {limits.VALUES_PER_CALL:,} numbers. Ask for fewer draws or items.")


def draws_response(fit_id: str, count: int, items: list[str]) -> Response:
    priors = chosen_priors(fit_id, items)
    check_size(priors, count)
    return json_response({"items": {item: thinned(store().results.draws(fit_id, item), count) for item in priors}})


@blueprint.get("/priors")
@for_readers
@blueprint.doc(parameters=MASS_PARAMETER)
@blueprint.response(200, PriorsSchema)
def get_priors(fit_id: str) -> Response:
    """Every item's prior."""
    return json_response(priors_json(fit_id, asked_mass()))


@blueprint.get("/priors/<item:item>")
@for_readers
@blueprint.doc(parameters=MASS_PARAMETER)
@blueprint.response(200, PriorSchema)
def get_prior(fit_id: str, item: str) -> Response:
    """One item's prior."""
    return json_response(prior_json(fit_id, item, asked_mass()))


@blueprint.get("/draws")
@for_readers
@blueprint.arguments(DrawsQuery, location="query", as_kwargs=True)
@blueprint.response(200, DrawsSchema)
def get_draws(fit_id: str, n: int, item: list[str]) -> Response:
    """Draws of Q, joint across items."""
    return draws_response(fit_id, n, item)
