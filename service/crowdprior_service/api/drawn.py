"""Have a report or a figure drawn in its turn, and keep it with its fit."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import orjson
from flask import Response, current_app
from redis.exceptions import RedisError

from crowdprior.priors.figure import FORMATS
from crowdprior.version import __version__
from crowdprior_service.api.plumbing import store
from crowdprior_service.drawing import draw

# Matplotlib's SVG is styled inline, and the shading of beliefs is an image.
FIGURE_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"


def drawn(fit_id: str, order: dict[str, Any], needs: Iterable[str], kept_as: str | None) -> bytes:
    """Carry out an order, with the stored results that it `needs`. One that is kept is drawn once in each release."""
    results = store().results
    field = f"{kept_as}:{__version__}"

    def kept() -> bytes | None:
        return results.find(fit_id, field) if kept_as else None

    content = kept()
    if content:
        return content
    # Passed on as stored: parsing it here would hold up other threads.
    stored = {kind: orjson.Fragment(results.get(fit_id, kind)) for kind in needs}
    with current_app.extensions["drawing"].turn():
        # Whoever was ahead in the line may have asked for the same.
        content = kept() or draw({**order, **stored, "fit": store().fits.get(fit_id)})
        if kept_as:
            # With Redis full it can still be had, only not kept.
            with suppress(RedisError):
                results.keep(fit_id, field, content)
    return content


def figure_response(content: bytes, format: str) -> Response:
    return Response(content, mimetype=FORMATS[format], headers={"Content-Security-Policy": FIGURE_POLICY})
