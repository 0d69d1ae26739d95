"""A fit's priors as files for R, Stan, WebPPL, NumPy and ArviZ, and the whole fit as a bundle."""

from typing import Any

from flask import Response
from marshmallow import Schema

from crowdprior.priors.exports import EXPORTS, Export
from crowdprior.priors.priors import BUNDLE
from crowdprior_service.api.plumbing import Blueprint, download, store
from crowdprior_service.api.sources import check_may_have_draws, source_route

blueprint = Blueprint("exports", __name__, url_prefix="/v1/exports", description=__doc__)


@source_route(blueprint, f"/<source>/{BUNDLE}", bytes, query=Schema.from_dict({}), media_type="application/zip")
def get_bundle(fit_id: str) -> Response:
    """The priors with their draws, factors, diagnostics and lineage: the file that `crowdprior.load` opens."""
    check_may_have_draws(fit_id)
    return download(store().results.priors(fit_id).export(BUNDLE), BUNDLE, "application/zip")


def _add_route(file: str, export: Export) -> None:
    def view(fit_id: str, **query: Any) -> Response:
        if query.get("n"):
            check_may_have_draws(fit_id)
        return download(store().results.priors(fit_id).export(file, **query), file, export.media_type)

    view.__name__, view.__doc__ = f"get_{file.replace('.', '_')}", export.description
    shape = dict if export.media_type == "application/json" else bytes
    source_route(blueprint, f"/<source>/{file}", shape, query=export.query, media_type=export.media_type)(view)


for _file, _export in EXPORTS.items():
    _add_route(_file, _export)
