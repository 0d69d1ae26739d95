"""A fit's priors and their draws, by the fit's id or by a name."""

from typing import Any, TypedDict

from flask import Response, request
from marshmallow import Schema

from crowdprior.priors.queries import DrawsQuery, MassQuery
from crowdprior.shapes import ServedPrior, ServedPriors, Vector
from crowdprior_service.api.access import for_readers
from crowdprior_service.api.plumbing import Blueprint, View, json_response, store
from crowdprior_service.api.sources import check_may_have_draws, source_route

blueprint = Blueprint("priors", __name__, url_prefix="/v1", description=__doc__)
# Only documented: a plain read sends the stored bytes, and has no query to parse.
takes_mass = blueprint.doc(parameters=[{"in": "query", "schema": MassQuery}])


class ServedDraws(TypedDict):
    items: dict[str, list[Vector]]


@takes_mass
@for_readers
def get_priors(fit_id: str) -> Any:
    """Every item's prior. By a name, Content-Location has the pinned address."""
    if not request.query_string:
        return json_response(store().results.get(fit_id, "priors"))
    query = MassQuery().load(request.args)
    return {"items": {item.name: item.on_bins(**query).served for item in store().results.items(fit_id)}}


@takes_mass
@for_readers
def get_prior(fit_id: str, item: str) -> Any:
    """One item's prior. By a name, Content-Location has the pinned address."""
    if not request.query_string:
        return json_response(store().results.get(fit_id, "prior", item))
    return store().results.item(fit_id, item).on_bins(**MassQuery().load(request.args)).served


@for_readers
def get_draws(fit_id: str, **query: Any) -> Any:
    """Draws of Q, joint across items."""
    check_may_have_draws(fit_id)
    return {"items": store().results.priors(fit_id).draws(**query)}


def _add_routes(path: str, shape: Any, view: View, query: type[Schema] | None = None) -> None:
    """Serve a view under its fit, and by any source."""
    blueprint.call("GET", f"/fits/<fit_id>/{path}", shape, query=query)(view)
    resource, slash, rest = path.partition("/")
    rule = f"/{resource}/<source>{slash}{rest}"
    source_route(blueprint, rule, shape, query=query, endpoint=f"named_{view.__name__}")(view)


_add_routes("priors", ServedPriors, get_priors)
_add_routes("priors/<item:item>", ServedPrior, get_prior)
_add_routes("draws", ServedDraws, get_draws, DrawsQuery)


@source_route(blueprint, "/draws/<source>/<item:item>", bytes, media_type="application/octet-stream")
def get_stored_draws(fit_id: str, item: str) -> Response:
    """All of one item's draws as they are stored, in NumPy's format. The Python client answers questions from these."""
    check_may_have_draws(fit_id)
    return Response(store().results.get(fit_id, "draws", item), mimetype="application/octet-stream")
