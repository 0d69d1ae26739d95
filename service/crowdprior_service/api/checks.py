"""Model criticism: how well a fit accounts for the answers, what each participant believes, the report and figures."""

from flask import Response
from marshmallow import fields
from marshmallow.validate import Range

from crowdprior import limits
from crowdprior.errors import NotFound
from crowdprior.fitting.checks.shapes import Checks, ServedBeliefs
from crowdprior.priors.figure import FORMATS
from crowdprior.priors.queries import about
from crowdprior.report.catalogue import FIGURES
from crowdprior.report.templating import REPORT_POLICY
from crowdprior_service.api.drawn import drawn, figure_response
from crowdprior_service.api.plumbing import Blueprint, WaitQuery, json_response, named, store, wait_for
from crowdprior_service.drawing import DrawingQueue
from crowdprior_service.store.fits import is_checked

blueprint = Blueprint("checks", __name__, url_prefix="/v1/fits/<fit_id>", description=__doc__)
blueprint.record_once(lambda state: state.app.extensions.update(drawing=DrawingQueue()))
FIGURE_PATH = f"/figures/<any({', '.join(map(repr, FIGURES))}):name>.<any({', '.join(FORMATS)}):format>"
DRAWN_FROM = ("priors", "checks", "curves")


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
    content = drawn(fit_id, {}, DRAWN_FROM, kept_as="report")
    response = Response(content, mimetype="text/html", headers={"Content-Security-Policy": REPORT_POLICY})
    return named(response, "report.html")


@blueprint.call("GET", FIGURE_PATH, bytes, query=FigureQuery, media_type="*/*")
def get_figure(fit_id: str, name: str, format: str, page: int, wait: float) -> Response:
    """One of the report's figures, seven inches wide. PNG has 300 dots an inch."""
    _wait_for_checks(fit_id, wait)
    pages = len(FIGURES[name].pages(store().results.priors(fit_id)))
    if not pages:
        raise NotFound(f"This fit has no figure {name!r}, as its study has no {' or '.join(FIGURES[name].tasks)} task.")
    if page > pages:
        raise NotFound(f"The figure {name!r} ends with page {pages}.")
    order = {"name": name, "page": page, "format": format}
    content = drawn(fit_id, order, DRAWN_FROM, kept_as=f"figure:{name}.{format}:{page}")
    return named(figure_response(content, format), f"{name}-{page}.{format}" if pages > 1 else f"{name}.{format}")


def _wait_for_checks(fit_id: str, seconds: float) -> None:
    """Run failed checks again, and wait as asked. Checks soon follow the priors, so for those nobody need ask."""
    state = store().fits.get(fit_id)["checks"]
    if state == "failed":
        store().fits.check_again(fit_id)
    wait_for(fit_id, seconds or limits.WAIT_SECONDS * (state is not None), is_checked)
