"""A fit's priors as files for R, Stan, WebPPL and ArviZ."""

from flask import Response

from crowdprior.api.plumbing import Blueprint
from crowdprior.api.prior_fields import ItemsSchema, draw_count
from crowdprior.api.schemas import MassQuery
from crowdprior.api.selection import Selection
from crowdprior.api.sources import on_fit, source_route
from crowdprior.priors.exports import EXPORTS, Export
from crowdprior.priors.rebinning import Binning
from crowdprior.priors.summaries import DEFAULT_MASS

blueprint = Blueprint("exports", __name__, url_prefix="/v1/exports", description=__doc__)

BODIES = {"application/json": {"type": "object"}, "application/x-netcdf": {"type": "string", "format": "binary"}}


def _add_route(file: str, export: Export) -> None:
    def view(fit_id: str, item: list[str], binning: Binning, n: int = 0, mass: float = DEFAULT_MASS) -> Response:
        selection = Selection(fit_id, item, binning)
        selection.check_size(n, export.most_values, export.padded)
        response = Response(export.write(selection.each(n > 0, mass), n), mimetype=export.media_type)
        response.headers.set("Content-Disposition", "attachment", filename=file)
        return response

    view.__name__, view.__doc__ = f"get_{file.replace('.', '_')}", export.description
    own = {"n": draw_count(export.draws)} if export.draws is not None else {}
    query = ItemsSchema.from_dict(own | (MassQuery().fields if export.has_hdi else {}))
    body = BODIES.get(export.media_type, {"type": "string"})
    documented = blueprint.response(200, body, content_type=export.media_type)(on_fit(view))
    source_route(blueprint, f"/<source>/{file}")(
        blueprint.arguments(query, location="query", as_kwargs=True)(documented)
    )


for _file, _export in EXPORTS.items():
    _add_route(_file, _export)
