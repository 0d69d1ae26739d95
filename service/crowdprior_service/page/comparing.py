"""Two fits side by side."""

from contextlib import suppress
from typing import Any

from flask import Blueprint, request

from crowdprior.errors import BadInput
from crowdprior.priors.prior import Prior
from crowdprior_service.api.plumbing import store
from crowdprior_service.page.fits import listed
from crowdprior_service.page.plots import peak, plot
from crowdprior_service.page.priors import ITEMS_PER_PAGE
from crowdprior_service.page.rendering import offset, paging, render

blueprint = Blueprint("comparing", __name__)


@blueprint.get("/compare")
def compare() -> str:
    if len(ids := request.args.getlist("fit")) != 2:
        raise BadInput("Tick exactly two fits to set them side by side.")
    both = [store().results.priors(fit_id) for fit_id in ids]
    items = sorted({*both[0], *both[1]})
    return render(
        "compare.html",
        fits=listed([store().fits.get(fit_id) for fit_id in ids]),
        pairs={item: _pair([priors.get(item) for priors in both]) for item in items[offset() :][:ITEMS_PER_PAGE]},
        paging=paging(len(items), ITEMS_PER_PAGE),
    )


def _pair(priors: list[Prior | None]) -> list[dict[str, Any] | None]:
    """Plot an item's two priors on one scale. A fit may lack the item."""
    top = max(peak(prior.served) for prior in priors if prior)
    return [
        {"prior": prior.served, "plot": plot(prior.served, top), "mean": _expected_value(prior)} if prior else None
        for prior in priors
    ]


def _expected_value(prior: Prior) -> Any:
    # Categories and open-ended bins have none.
    with suppress(BadInput):
        return prior.mean()
    return None
