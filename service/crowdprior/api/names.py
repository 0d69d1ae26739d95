"""Publish a fit under a name, and read its priors by that name."""

from typing import Any

from flask import Response, url_for
from marshmallow import Schema, fields

from crowdprior.api.access import for_readers
from crowdprior.api.plumbing import Blueprint, json_response, store
from crowdprior.api.priors import (
    MASS_PARAMETER,
    DrawsQuery,
    DrawsSchema,
    asked_mass,
    draws_response,
    prior_json,
    priors_json,
)
from crowdprior.api.schemas import PageQuery, PriorSchema, PriorsSchema, described
from crowdprior.api.shortcut import outlast_tick
from crowdprior.api.sources import on_fit, source_route
from crowdprior.logs import log
from crowdprior.references import NAME, NAME_RULE, check_name

blueprint = Blueprint("names", __name__, url_prefix="/v1", description=__doc__)

NAME_PARAMETER = {"in": "path", "description": NAME_RULE, "schema": {"type": "string", "pattern": f"^{NAME.pattern}$"}}


class PublishSchema(Schema):
    fit = fields.String(required=True, metadata=described("The id of a fit that has succeeded."))


class VersionSchema(Schema):
    name = fields.String(required=True)
    version = fields.Integer(required=True, metadata=described("Counted from 1."))
    fit = fields.String(required=True)
    dataset = fields.String(required=True)
    model = fields.String(required=True)
    published = fields.String(required=True, metadata=described("When, in UTC."))
    withdrawn = fields.Boolean(required=True, metadata=described("Its fit was deleted by force."))


class VersionsSchema(Schema):
    versions = fields.List(fields.Nested(VersionSchema), required=True, metadata=described("The oldest first."))


class NamesSchema(Schema):
    names = fields.List(fields.Nested(VersionSchema), required=True, metadata=described("Each one's latest version."))
    total = fields.Integer(required=True)


@blueprint.get("/priors")
@for_readers
@blueprint.arguments(PageQuery, location="query", as_kwargs=True)
@blueprint.response(200, NamesSchema)
def list_names(offset: int, limit: int) -> dict[str, Any]:
    """List the names."""
    names, total = store().names.latest(offset, limit)
    return {"names": names, "total": total}


@blueprint.get("/versions/<name>", parameters=[NAME_PARAMETER | {"name": "name"}])
@for_readers
@blueprint.response(200, VersionsSchema)
def list_versions(name: str) -> dict[str, Any]:
    """A name's versions, each with its fit and dataset."""
    return {"versions": store().names.versions(check_name(name))}


@blueprint.put("/priors/<source>")
@blueprint.doc(parameters=[NAME_PARAMETER | {"name": "source", "required": True}])
@blueprint.arguments(PublishSchema, as_kwargs=True)
@blueprint.response(201, VersionSchema)
@blueprint.alt_response(200, schema=VersionSchema, description="It is the latest version already.", success=True)
def publish(source: str, fit: str) -> Response:
    """Publish a fit as the name's next version."""
    version, is_new = store().names.publish(check_name(source), fit)
    outlast_tick()
    pinned = f"{source}@{version['version']}"
    if is_new:
        log.info("fit published", fit=fit, name=pinned)
    response = json_response(version, 201 if is_new else 200)
    response.location = url_for(".get_named_priors", source=pinned)
    return response


@source_route(blueprint, "/priors/<source>")
@blueprint.doc(parameters=MASS_PARAMETER)
@blueprint.response(200, PriorsSchema)
@on_fit
def get_named_priors(fit_id: str) -> Response:
    """Every item's prior. Content-Location has the pinned address."""
    return json_response(priors_json(fit_id, asked_mass()))


@source_route(blueprint, "/priors/<source>/<item:item>")
@blueprint.doc(parameters=MASS_PARAMETER)
@blueprint.response(200, PriorSchema)
@on_fit
def get_named_prior(fit_id: str, item: str) -> Response:
    """One item's prior. Content-Location has the pinned address."""
    return json_response(prior_json(fit_id, item, asked_mass()))


@source_route(blueprint, "/draws/<source>")
@blueprint.arguments(DrawsQuery, location="query", as_kwargs=True)
@blueprint.response(200, DrawsSchema)
@on_fit
def get_named_draws(fit_id: str, **query: Any) -> Response:
    """Draws of Q, joint across items."""
    return draws_response(fit_id, **query)
