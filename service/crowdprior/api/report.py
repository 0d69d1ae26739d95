"""A fit as one HTML file, and its figures one by one."""

from contextlib import suppress
from typing import Any

import orjson
from flask import Response, current_app
from marshmallow import fields
from marshmallow.validate import Range
from redis.exceptions import RedisError

from crowdprior import limits
from crowdprior.api.checks import wait_for_checks
from crowdprior.api.plumbing import Blueprint, store
from crowdprior.api.schemas import WaitQuery, described
from crowdprior.errors import NotFound
from crowdprior.web.catalogue import FIGURES, FORMATS
from crowdprior.web.drawing import Easel, draw
from crowdprior.web.templating import REPORT_POLICY

blueprint = Blueprint("report", __name__, url_prefix="/v1/fits/<fit_id>", description=__doc__)
blueprint.record_once(lambda state: state.app.extensions.update(easel=Easel()))

FIGURE_PATH = f"/figures/<any({', '.join(map(repr, FIGURES))}):name>.<any({', '.join(FORMATS)}):format>"
IMAGES = {media_type: {"schema": {"type": "string", "format": "binary"}} for media_type in FORMATS.values()}
# Matplotlib's SVG is styled inline.
FIGURE_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


class FigureQuery(WaitQuery):
    page = fields.Integer(
        load_default=1, validate=Range(1, limits.ITEMS), metadata=described("A page has up to 18 items.")
    )


@blueprint.get("/report")
@blueprint.arguments(WaitQuery, location="query", as_kwargs=True)
@blueprint.response(200, {"type": "string"}, content_type="text/html")
def get_report(fit_id: str, wait: float) -> Response:
    """The verdict, figures, parameters and diagnostics, in one file that can be mailed."""
    wait_for_checks(fit_id, wait)
    return Response(_drawn(fit_id, "report"), mimetype="text/html", headers={"Content-Security-Policy": REPORT_POLICY})


@blueprint.get(FIGURE_PATH)
@blueprint.arguments(FigureQuery, location="query", as_kwargs=True)
@blueprint.doc(responses={200: {"description": "The figure.", "content": IMAGES}})
def get_figure(fit_id: str, name: str, format: str, page: int, wait: float) -> Response:
    """One of the report's figures, seven inches wide. PNG has 300 dots an inch."""
    wait_for_checks(fit_id, wait)
    pages = len(FIGURES[name].pages(store().results.priors(fit_id)))
    if not pages:
        raise NotFound(f"This fit has no figure {name!r}, as its study has no {' or '.join(FIGURES[name].tasks)} task.")
    if page > pages:
        raise NotFound(f"The figure {name!r} ends with page {pages}.")
    content = _drawn(fit_id, f"figure:{name}.{format}:{page}", (name, page, format))
    return Response(content, mimetype=FORMATS[format], headers={"Content-Security-Policy": FIGURE_POLICY})


def _drawn(fit_id: str, field: str, figure: tuple[str, int, str] | None = None) -> bytes:
    results = store().results
    if content := results.find(fit_id, field):
        return content
    source = _source(fit_id)
    with current_app.extensions["easel"].turn():
        # Whoever was ahead in the line may have asked for the same.
        if not (content := results.find(fit_id, field)):
            content = draw(source, figure)
            # With Redis full it can still be had, only not kept.
            with suppress(RedisError):
                results.keep(fit_id, field, content)
    return content


def _source(fit_id: str) -> dict[str, Any]:
    """Passed on as stored: parsing it here would hold up other threads."""
    stored = {kind: orjson.Fragment(store().results.get(fit_id, kind)) for kind in ("checks", "curves", "priors")}
    return stored | {"fit": store().fits.get(fit_id)}
