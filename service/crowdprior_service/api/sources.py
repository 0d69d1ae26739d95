"""Views that take a fit's id, a name or a name@version alike, and how long their answers may be kept."""

from collections.abc import Callable
from functools import wraps
from typing import Any
from urllib.parse import quote

from flask import Response, g, make_response, request

from crowdprior.errors import Refused
from crowdprior.fitting.shapes import Fit
from crowdprior.references import SOURCE, is_fit_id, split_source
from crowdprior_service.api.access import for_readers, is_owner
from crowdprior_service.api.plumbing import Blueprint, View, store

SOURCE_PARAMETER = {
    "in": "path",
    "name": "source",
    "description": "A fit's id, a name for its latest version, or name@version.",
    "schema": {"type": "string", "pattern": f"^{SOURCE.pattern}$"},
}
FIRST_PRIVATE_CROWD = 3
FOR_GOOD = "max-age=31536000, immutable"


def resolve(source: str) -> tuple[str, str]:
    """Give the fit's id, and the source with its version pinned."""
    if is_fit_id(source):
        return source, source
    version = store().names.resolve(*split_source(source))
    return version["fit"], f"{version['name']}@{version['version']}"


def draws_show_answers(fit: Fit) -> bool:
    return fit["model"] == "crowd" and fit["model_version"] < FIRST_PRIVATE_CROWD


def check_may_have_draws(fit_id: str) -> None:
    """Keep from readers the draws of a fit from which participants' answers can be worked out."""
    fit = store().fits.get(fit_id)
    if draws_show_answers(fit) and not is_owner():
        raise Refused(
            f"This fit is by version {fit['model_version']} of the crowd model, whose draws can give away what "
            "participants said. So they, and the files that hold them, need read-write access. Its priors and "
            "questions are still served, and so is any export with no draws, such as priors.csv. Ask its owner "
            "to fit the study again and publish that.",
            status=403,
        )


def source_route(blueprint: Blueprint, rule: str, shape: Any, **options: Any) -> Callable[[View], View]:
    """Add a cacheable GET that read-only tokens may make. Its rule has <source>, and its view gets `fit_id`."""

    def register(view: View) -> View:
        @wraps(view)
        def resolved(source: str, **arguments: Any) -> Response:
            fit_id, pinned = resolve(source)
            return _cacheable(make_response(view(fit_id, **arguments)), source, pinned)

        unchanged = blueprint.alt_response(304, description="The ETag in If-None-Match still holds.", success=True)
        route = blueprint.call("GET", rule, shape, parameters=[SOURCE_PARAMETER], **options)
        return route(for_readers(unchanged(resolved)))

    return register


def _cacheable(response: Response, source: str, pinned: str) -> Response:
    # A difference from another name changes with that name.
    settled = "@" in request.args.get("other_source", "@")
    # With tokens on, every call that gets this far has sent one, and no shared cache may answer in our place.
    audience = "private" if "Authorization" in request.headers else "public"
    lifetime = FOR_GOOD if "@" in source else "no-cache"
    response.headers["Cache-Control"] = "private, no-cache" if "depends_on_caller" in g else f"{audience}, {lifetime}"
    if settled and pinned != source:
        *resource, rest = request.path.split("/", 3)
        path = quote(request.script_root + "/".join([*resource, pinned + rest.removeprefix(source)]), safe="/@")
        response.content_location = f"{path}?{quote(request.query_string, safe='%&=+,@:/')}".removesuffix("?")
    response.add_etag()
    if request.if_none_match:
        response.make_conditional(request)
    return response
