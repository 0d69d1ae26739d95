"""What a page offers for an article: the figure, and the methods paragraph."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, urlencode

from flask import Blueprint, redirect, request

from crowdprior import limits
from crowdprior.errors import BadInput
from crowdprior.priors.figure import FORMATS, default_factor, usable_factors
from crowdprior.priors.methods.paragraph import methods_of
from crowdprior.priors.summaries import DEFAULT_MASS
from crowdprior.shapes import ServedPrior
from crowdprior_service.api.access import for_readers
from crowdprior_service.api.plumbing import store

blueprint = Blueprint("paper", __name__)


def for_a_paper(fit_id: str, served: Mapping[str, ServedPrior]) -> dict[str, Any]:
    """Give what paper.html needs."""
    priors = list(served.values())
    return {
        "methods": methods_of(dict(store().fits.get(fit_id)), served, DEFAULT_MASS).text,
        "formats": list(FORMATS),
        "items": list(served),
        "all_fit": len(served) <= limits.PANELS,
        "factors": usable_factors(priors),
        "factor": default_factor(priors),
    }


@blueprint.get("/paper/<source>")
@for_readers
def chosen_figure(source: str) -> Any:
    """Send the browser to the figure that the form asks for. A form sends blank fields, which the API would refuse."""
    form = request.args
    if form.get("format") not in FORMATS:
        raise BadInput(f"Choose a format: {', '.join(FORMATS)}.")
    query = [(name, value) for name in ("item", "factor", "width") for value in form.getlist(name) if value]
    if form.get("factor") == "":
        query.append(("separate", "true"))
    return redirect(f"/v1/paper/{quote(source, safe='@')}/figure.{form['format']}?{urlencode(query)}", 303)
