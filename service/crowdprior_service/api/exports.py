"""A fit's priors as files for R, Stan, WebPPL, NumPy and ArviZ, the bundle, and the owner's tables of participants."""

from typing import Any

from flask import Response
from marshmallow import Schema

from crowdprior.priors.exports import EXPORTS, Export
from crowdprior.priors.individuals.tables import OWNERS_TABLES, OwnersTable
from crowdprior.priors.priors import BUNDLE
from crowdprior_service.api.plumbing import Blueprint, download, store
from crowdprior_service.api.sources import SOURCE_PARAMETER, check_may_have_draws, resolve, source_route

blueprint = Blueprint("exports", __name__, url_prefix="/v1/exports", description=__doc__)


@source_route(blueprint, f"/<source>/{BUNDLE}", bytes, query=Schema.from_dict({}), media_type="application/zip")
def get_bundle(fit_id: str) -> Response:
    """The priors with their draws, factors, diagnostics and lineage: the file that `crowdprior.load` opens."""
    check_may_have_draws(fit_id)
    return download(store().results.priors(fit_id).export(BUNDLE), BUNDLE, "application/zip")


def _add_route(file: str, export: Export) -> None:
    def view(fit_id: str, **query: Any) -> Response:
        if query.get("n") or export.fitted_to_draws:
            check_may_have_draws(fit_id)
        return download(store().results.priors(fit_id).export(file, **query), file, export.media_type)

    view.__name__, view.__doc__ = f"get_{file.replace('.', '_')}", export.description
    shape = dict if export.media_type == "application/json" else bytes
    source_route(blueprint, f"/<source>/{file}", shape, query=export.query, media_type=export.media_type)(view)


def _add_owners_route(file: str, table: OwnersTable) -> None:
    """Unlike the other exports it needs read-write access, and no cache may keep it."""

    def view(source: str, **query: Any) -> Response:
        fit_id, _ = resolve(source)
        response = download(store().results.owners_table(fit_id, file, query), file, "text/csv")
        response.headers["Cache-Control"] = "no-store"
        return response

    view.__name__ = f"get_{file.replace('.', '_')}"
    view.__doc__ = f"{table.description} It needs read-write access."
    rule = f"/<source>/{file}"
    blueprint.call("GET", rule, bytes, query=table.query, media_type="text/csv", parameters=[SOURCE_PARAMETER])(view)


for _file, _export in EXPORTS.items():
    _add_route(_file, _export)
for _file, _table in OWNERS_TABLES.items():
    _add_owners_route(_file, _table)
