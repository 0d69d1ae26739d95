"""Publish a fit under a name, and list the names and their versions."""

from typing import Any, TypedDict

from flask import url_for
from marshmallow import Schema, fields

from crowdprior.priors.queries import about
from crowdprior.references import NAME, NAME_RULE, check_name
from crowdprior_service.api.access import for_readers
from crowdprior_service.api.plumbing import Blueprint, PageQuery, store
from crowdprior_service.api.sources import resolve
from crowdprior_service.store.names import Version

blueprint = Blueprint("names", __name__, url_prefix="/v1", description=__doc__)
NAME_PARAMETER = {"in": "path", "description": NAME_RULE, "schema": {"type": "string", "pattern": f"^{NAME.pattern}$"}}


class PublishSchema(Schema):
    fit = fields.String(required=True, metadata=about("The id of a fit that has succeeded, or a name@version of it."))


class Versions(TypedDict):
    versions: list[Version]


class NameList(TypedDict):
    names: list[Version]
    total: int


@blueprint.call("GET", "/priors", NameList, query=PageQuery)
@for_readers
def list_names(offset: int, limit: int) -> NameList:
    """List the names, each with its latest version."""
    names, total = store().names.latest(offset, limit)
    return {"names": names, "total": total}


@blueprint.call("GET", "/versions/<name>", Versions, parameters=[NAME_PARAMETER | {"name": "name"}])
@for_readers
def list_versions(name: str) -> Versions:
    """A name's versions, the oldest first, each with its fit and dataset."""
    return {"versions": store().names.versions(check_name(name))}


@blueprint.call("PUT", "/priors/<source>", Version, statuses={201: "Created", 200: "It is the latest version already."})
@blueprint.doc(parameters=[NAME_PARAMETER | {"name": "source", "required": True}])
@blueprint.arguments(PublishSchema, as_kwargs=True)
def publish(source: str, fit: str) -> Any:
    """Publish a fit as the name's next version, also where another study has the name. `notes` then says so."""
    fit_id = resolve(fit)[0] if "@" in fit else fit
    version, is_new = store().names.publish(check_name(source), fit_id)
    pinned = f"{source}@{version['version']}"
    return version, 201 if is_new else 200, {"Location": url_for("priors.named_get_priors", source=pinned)}
