"""Send a stored prior before Flask builds its request, which costs as much as fetching the prior.

This takes only the plain case. A query, a condition, and whatever goes wrong pass on to the views.
"""

import re
import threading
from collections.abc import Iterable
from contextlib import suppress
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from redis.exceptions import RedisError

from crowdprior.api.access import READ, SAFETY_HEADERS, Tokens, check_access
from crowdprior.api.sources import cache_headers
from crowdprior.errors import Problem
from crowdprior.references import split_source
from crowdprior.store.results import prior_field
from crowdprior.store.store import Store

PATH = re.compile(r"/v1/(?:fits/(?P<fit>[^/]+)/priors|priors/(?P<source>[^/]+))(?:/(?P<item>.+))?")


def with_shortcut(views: WSGIApplication, shared: Store, tokens: Tokens) -> WSGIApplication:
    local = threading.local()

    def find(environ: WSGIEnvironment) -> tuple[bytes | None, dict[str, str]]:
        if not (asked := PATH.fullmatch(environ["PATH_INFO"].encode("latin-1").decode())):
            return None, {}
        check_access(environ, READ, tokens)
        if not hasattr(local, "store"):
            local.store = shared.with_own_connection()
        store = local.store
        if asked["fit"]:
            return store.results.find(asked["fit"], prior_field(asked["item"])), {}
        version, body = store.names.read(*split_source(asked["source"]), prior_field(asked["item"]))
        return body, cache_headers(environ, body or b"", asked["source"], version)

    def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        body = None
        if environ["REQUEST_METHOD"] == "GET" and not (environ.get("QUERY_STRING") or "HTTP_IF_NONE_MATCH" in environ):
            with suppress(Problem, RedisError, UnicodeError):
                body, headers = find(environ)
        if body is None:
            return views(environ, start_response)
        content = [("Content-Type", "application/json"), ("Content-Length", str(len(body)))]
        start_response("200 OK", [*content, *headers.items(), *SAFETY_HEADERS])
        return [body]

    return application
