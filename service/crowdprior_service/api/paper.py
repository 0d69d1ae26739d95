"""For an article: a figure of a fit's priors, and its methods paragraph."""

from typing import Any, TypedDict

from flask import Response, request

from crowdprior.priors.figure import FORMATS, PlotQuery, article_page
from crowdprior.priors.methods.paragraph import methods_of
from crowdprior.priors.queries import MassQuery
from crowdprior_service.api.drawn import drawn, figure_response
from crowdprior_service.api.plumbing import Blueprint, named, store
from crowdprior_service.api.sources import source_route

blueprint = Blueprint("paper", __name__, url_prefix="/v1/paper", description=__doc__)
FIGURE_PATH = f"/<source>/figure.<any({', '.join(FORMATS)}):format>"


class ServedMethods(TypedDict):
    """`text` has the paragraph, a blank line, the word References, and a line for each of those."""

    fit: str
    text: str


@source_route(blueprint, "/<source>/methods", ServedMethods, query=MassQuery)
def get_methods(fit_id: str, mass: float) -> ServedMethods:
    """The methods paragraph, with this fit's numbers, exclusions and references. It names no participant."""
    served = store().results.served(fit_id)
    return {"fit": fit_id, "text": methods_of(dict(store().fits.get(fit_id)), served, mass).text}


@source_route(blueprint, FIGURE_PATH, bytes, query=PlotQuery, media_type="*/*")
def get_article_figure(fit_id: str, format: str, **query: Any) -> Response:
    """The priors as one figure, with a panel for each item and a factor's levels together."""
    # Only so that it refuses a query here, where the caller learns why.
    article_page(store().results.served(fit_id), query)
    # Readers may ask for any choice of items, and must not fill the store that way.
    kept_as = None if request.args else f"article.{format}"
    content = drawn(fit_id, {"plot": query, "format": format}, ["priors"], kept_as)
    return named(figure_response(content, format), f"figure.{format}")
