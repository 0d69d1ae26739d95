"""Send a stored prior before Flask builds its request, which costs as much as fetching the prior.

This takes only the plain case. A query, a condition, and whatever goes wrong pass on to the views.
"""

import re
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from redis.exceptions import RedisError

from crowdprior.api.access import READ, SAFETY_HEADERS, Tokens, check_access
from crowdprior.api.sources import cache_headers
from crowdprior.errors import Problem
from crowdprior.references import split_source
from crowdprior.store.results import prior_field
from crowdprior.store.store import Store

PATH = re.compile(r"/v1/(?:fits/(?P<fit>[^/]+)/priors|priors/(?P<source>[^/]+))(?:/(?P<item>.+))?")
# Those who ask for the same prior within one tick share one fetch.
TICK_SECONDS = 0.1


def outlast_tick() -> None:
    """Call between changing what an address serves and saying so. No process can then still send the old answer."""
    time.sleep(TICK_SECONDS)


def with_shortcut(views: WSGIApplication, shared: Store, tokens: Tokens) -> WSGIApplication:
    local = threading.local()

    @lru_cache(maxsize=64)
    def fetch(tick: int, path: str, script: str) -> tuple[bytes | None, dict[str, str]]:
        if not (asked := PATH.fullmatch(path.encode("latin-1").decode())):
            return None, {}
        if not hasattr(local, "store"):
            local.store = shared.with_own_connection()
        if asked["fit"]:
            return local.store.results.find(asked["fit"], prior_field(asked["item"])), {}
        version, body = local.store.names.read(*split_source(asked["source"]), prior_field(asked["item"]))
        environ = {"PATH_INFO": path, "SCRIPT_NAME": script} | ({"HTTP_AUTHORIZATION": ""} if tokens else {})
        return body, cache_headers(environ, body or b"", asked["source"], version)

    def find(environ: WSGIEnvironment) -> tuple[bytes | None, dict[str, str]]:
        check_access(environ, READ, tokens)
        return fetch(int(time.monotonic() / TICK_SECONDS), environ["PATH_INFO"], environ.get("SCRIPT_NAME", ""))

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
