"""Two fits side by side."""

from contextlib import suppress
from typing import Any

from flask import Blueprint, request

from crowdprior.errors import BadInput
from crowdprior.priors.prior import Prior
from crowdprior.priors.priors import Priors
from crowdprior_service.api.plumbing import store
from crowdprior_service.page.fits import with_study
from crowdprior_service.page.plots import joint_plot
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
        fits=[with_study(store().fits.get(fit_id)) for fit_id in ids],
        pairs={item: _pair(item, both) for item in items[offset() :][:ITEMS_PER_PAGE]},
        paging=paging(len(items), ITEMS_PER_PAGE),
    )


def _pair(item: str, both: list[Priors]) -> dict[str, Any]:
    """Plot an item's two priors on one axis. A fit may lack the item."""
    served = {f"Fit {number}": priors.served.get(item) for number, priors in enumerate(both, 1)}
    means = [_expected_value(priors[item]) if item in priors else None for priors in both]
    return {"plot": joint_plot(item, served), "sides": list(zip(served.values(), means, strict=True))}


def _expected_value(prior: Prior) -> Any:
    # Categories and open-ended bins have none.
    with suppress(BadInput):
        return prior.mean()
    return None
