"""Model criticism: how well a fit accounts for the answers, what each participant believes, the report and figures."""

from contextlib import suppress

import orjson
from flask import Response, current_app
from marshmallow import fields
from marshmallow.validate import Range
from redis.exceptions import RedisError

from crowdprior import limits
from crowdprior.errors import NotFound
from crowdprior.fitting.checks.shapes import Checks, ServedBeliefs
from crowdprior.priors.queries import about
from crowdprior.report.catalogue import FIGURES, FORMATS
from crowdprior.report.templating import REPORT_POLICY
from crowdprior_service.api.plumbing import Blueprint, WaitQuery, json_response, named, store, wait_for
from crowdprior_service.drawing import DrawingQueue, draw
from crowdprior_service.store.fits import is_checked

blueprint = Blueprint("checks", __name__, url_prefix="/v1/fits/<fit_id>", description=__doc__)
blueprint.record_once(lambda state: state.app.extensions.update(drawing=DrawingQueue()))
FIGURE_PATH = f"/figures/<any({', '.join(map(repr, FIGURES))}):name>.<any({', '.join(FORMATS)}):format>"
# Matplotlib's SVG is styled inline, and holds the shading of beliefs as an image.
FIGURE_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"


class FigureQuery(WaitQuery):
    page = fields.Integer(load_default=1, validate=Range(1, limits.ITEMS), metadata=about("A page has up to 18 items."))


@blueprint.call("GET", "/checks", Checks, query=WaitQuery)
def get_checks(fit_id: str, wait: float) -> Response:
    """Posterior predictive checks, and the participants who answer unlike the crowd."""
    _wait_for_checks(fit_id, wait)
    return named(json_response(store().results.get(fit_id, "checks")), "checks.json")


@blueprint.call("GET", "/beliefs/<item:item>", ServedBeliefs, query=WaitQuery)
def get_beliefs(fit_id: str, item: str, wait: float) -> Response:
    """Each participant's inferred belief about one item."""
    _wait_for_checks(fit_id, wait)
    return json_response(store().results.beliefs(fit_id, item))


@blueprint.call("GET", "/report", str, query=WaitQuery, media_type="text/html")
def get_report(fit_id: str, wait: float) -> Response:
    """The verdict, figures, parameters and diagnostics, in one file that can be mailed."""
    _wait_for_checks(fit_id, wait)
    policy = {"Content-Security-Policy": REPORT_POLICY}
    return named(Response(_drawn(fit_id, "report"), mimetype="text/html", headers=policy), "report.html")


@blueprint.call("GET", FIGURE_PATH, bytes, query=FigureQuery, media_type="image/*")
def get_figure(fit_id: str, name: str, format: str, page: int, wait: float) -> Response:
    """One of the report's figures, seven inches wide. PNG has 300 dots an inch."""
    _wait_for_checks(fit_id, wait)
    pages = len(FIGURES[name].pages(store().results.priors(fit_id)))
    if not pages:
        raise NotFound(f"This fit has no figure {name!r}, as its study has no {' or '.join(FIGURES[name].tasks)} task.")
    if page > pages:
        raise NotFound(f"The figure {name!r} ends with page {pages}.")
    content = _drawn(fit_id, f"figure:{name}.{format}:{page}", (name, page, format))
    response = Response(content, mimetype=FORMATS[format], headers={"Content-Security-Policy": FIGURE_POLICY})
    return named(response, f"{name}-{page}.{format}" if pages > 1 else f"{name}.{format}")


def _wait_for_checks(fit_id: str, seconds: float) -> None:
    """Run failed checks again, and wait as asked. Checks soon follow the priors, so for those nobody need ask."""
    state = store().fits.get(fit_id)["checks"]
    if state == "failed":
        store().fits.check_again(fit_id)
    wait_for(fit_id, seconds or limits.WAIT_SECONDS * (state is not None), is_checked)


def _drawn(fit_id: str, field: str, figure: tuple[str, int, str] | None = None) -> bytes:
    results = store().results
    if content := results.find(fit_id, field):
        return content
    # Passed on as stored: parsing it here would hold up other threads.
    stored = {kind: orjson.Fragment(results.get(fit_id, kind)) for kind in ("checks", "curves", "priors")}
    with current_app.extensions["drawing"].turn():
        # Whoever was ahead in the line may have asked for the same.
        if not (content := results.find(fit_id, field)):
            content = draw({**stored, "fit": store().fits.get(fit_id), "figure": figure})
            # With Redis full it can still be had, only not kept.
            with suppress(RedisError):
                results.keep(fit_id, field, content)
    return content
