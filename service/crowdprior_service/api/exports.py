"""A fit's priors as files for R, Stan, WebPPL and ArviZ."""

from typing import Any

from flask import Response

from crowdprior.priors.exports import EXPORTS, Export
from crowdprior_service.api.plumbing import Blueprint, store
from crowdprior_service.api.sources import source_route

blueprint = Blueprint("exports", __name__, url_prefix="/v1/exports", description=__doc__)


def _add_route(file: str, export: Export) -> None:
    def view(fit_id: str, **query: Any) -> Response:
        response = Response(store().results.priors(fit_id).export(file, **query), mimetype=export.media_type)
        response.headers.set("Content-Disposition", "attachment", filename=file)
        return response

    view.__name__, view.__doc__ = f"get_{file.replace('.', '_')}", export.description
    shape = dict if export.media_type == "application/json" else bytes
    source_route(blueprint, f"/<source>/{file}", shape, query=export.query, media_type=export.media_type)(view)


for _file, _export in EXPORTS.items():
    _add_route(_file, _export)
