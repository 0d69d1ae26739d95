"""Views that take a fit's id, a name or a name@version alike, and how long their answers may be kept."""

import hashlib
from collections.abc import Callable
from functools import wraps
from typing import Any
from urllib.parse import quote

from flask import Response, request

from crowdprior.api.access import for_readers
from crowdprior.api.plumbing import Blueprint, store
from crowdprior.references import SOURCE, is_fit_id, split_source
from crowdprior.store.names import Version

View = Callable[..., Response]

SOURCE_PARAMETER = {
    "in": "path",
    "name": "source",
    "description": "A fit's id, a name for its latest version, or name@version.",
    "schema": {"type": "string", "pattern": f"^{SOURCE.pattern}$"},
}
FOR_GOOD = "max-age=31536000, immutable"


def resolve(source: str) -> tuple[str, Version | None]:
    """The fit's id, and the version if the source is a name."""
    if is_fit_id(source):
        return source, None
    version = store().names.resolve(*split_source(source))
    return version["fit"], version


def source_route(blueprint: Blueprint, rule: str) -> Callable[[View], View]:
    """A GET that read-only tokens may make, whose rule begins with /<source>."""

    def register(view: View) -> View:
        not_modified = blueprint.alt_response(304, description="The ETag in If-None-Match still holds.", success=True)
        return blueprint.get(rule, parameters=[SOURCE_PARAMETER])(for_readers(not_modified(view)))

    return register


def on_fit(view: View) -> View:
    """Hand the view the fit that the source means, and make its answer cacheable."""

    @wraps(view)
    def resolved(source: str, **arguments: Any) -> Response:
        fit_id, version = resolve(source)
        return cacheable(view(fit_id, **arguments), source, version)

    return resolved


def cacheable(response: Response, source: str, version: Version | None, may_change: bool = False) -> Response:
    headers = cache_headers(request.environ, response.get_data(), source, version, may_change)
    if headers["ETag"] in request.environ.get("HTTP_IF_NONE_MATCH", ""):
        response = Response(status=304)
    response.headers.extend(headers)
    return response


def cache_headers(
    environ: dict[str, str], body: bytes, source: str, version: Version | None, may_change: bool = False
) -> dict[str, str]:
    # With tokens on, every call that gets this far has sent one, and no shared cache may answer in our place.
    audience = "private" if "HTTP_AUTHORIZATION" in environ else "public"
    lifetime = FOR_GOOD if "@" in source and not may_change else "no-cache"
    headers = {"ETag": f'"{hashlib.sha256(body).hexdigest()[:32]}"', "Cache-Control": f"{audience}, {lifetime}"}
    if version and "@" not in source and not may_change:
        headers["Content-Location"] = _pinned_address(environ, source, version["version"])
    return headers


def _pinned_address(environ: dict[str, str], name: str, number: int) -> str:
    # WSGI holds an address's bytes as Latin-1.
    *resource, rest = environ["PATH_INFO"].split("/", 3)
    path = environ.get("SCRIPT_NAME", "") + "/".join([*resource, f"{name}@{number}{rest.removeprefix(name)}"])
    query = quote(environ.get("QUERY_STRING", ""), safe="%&=+,@:/", encoding="latin-1")
    return quote(path, safe="/@", encoding="latin-1") + (f"?{query}" if query else "")
