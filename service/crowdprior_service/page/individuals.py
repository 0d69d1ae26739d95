"""The table of single participants, with the reaches of open bins that the bins file did not give."""

from typing import Any
from urllib.parse import urlencode

import orjson
from flask import Blueprint, redirect, request

from crowdprior.priors.individuals.tables import INDIVIDUALS
from crowdprior.priors.open_bins import ENDS, OpenBin
from crowdprior_service.api.plumbing import store

blueprint = Blueprint("individuals", __name__)


def unreached_bins(fit_id: str) -> list[OpenBin]:
    """Give the open bins that keep items from having expected values."""
    items = [item for item in store().results.items(fit_id) if item.rests_on == "bins"]
    bins = [item.open_bin(end) for item in items for end in ENDS if end not in item.reach]
    return [bin for bin in bins if bin]


@blueprint.get("/fits/<fit_id>/individuals")
def download(fit_id: str) -> Any:
    """Take a field END:ITEM for each open bin, and send the browser on to the file."""
    reaches: dict[str, dict[str, str]] = {}
    for field, text in request.args.items():
        end, _, item = field.partition(":")
        if text.strip():
            reaches.setdefault(end, {})[item] = text
    query = urlencode({end: orjson.dumps(by_item) for end, by_item in reaches.items()})
    return redirect(f"/v1/exports/{fit_id}/{INDIVIDUALS}?{query}", 303)
