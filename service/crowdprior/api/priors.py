"""A fit's priors and their draws."""

from typing import Any

import orjson
from flask import Response, request
from marshmallow import Schema, fields

from crowdprior.api.access import for_readers
from crowdprior.api.plumbing import Blueprint, json_response, store
from crowdprior.api.prior_fields import ItemsSchema, draw_count
from crowdprior.api.schemas import MassQuery, PriorSchema, PriorsSchema, vector
from crowdprior.api.selection import Selection
from crowdprior.priors.rebinning import Binning
from crowdprior.priors.summaries import DEFAULT_MASS, interval, pooled, thinned

blueprint = Blueprint("priors", __name__, url_prefix="/v1/fits/<fit_id>", description=__doc__)

MASS_PARAMETER = [{"in": "query", "schema": MassQuery}]


class DrawsQuery(ItemsSchema):
    n = draw_count(500)


class DrawsSchema(Schema):
    items = fields.Dict(fields.String(), fields.List(vector()), required=True)


def asked_mass() -> float:
    return MassQuery().load(request.args)["mass"]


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


def draws_response(fit_id: str, n: int, item: list[str], binning: Binning) -> Response:
    selection = Selection(fit_id, item, binning)
    selection.check_size(n)
    return json_response({"items": {prior["item"]: thinned(selection.draws(prior), n) for prior in selection.priors}})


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
def get_draws(fit_id: str, **query: Any) -> Response:
    """Draws of Q, joint across items."""
    return draws_response(fit_id, **query)
