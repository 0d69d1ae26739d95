"""HTTP calls to one service, and to nobody else."""

import re
import time
from collections.abc import Iterator
from itertools import count
from typing import Any
from urllib.parse import quote, urlsplit

import orjson
import requests

from crowdprior import limits
from crowdprior.errors import BadInput, CrowdpriorError, Fault, Refused, Unreachable, refusal_for

BUSY = (429, 503)
RESTART_PAUSE_SECONDS = 0.5
ENTRIES_PER_PAGE = 1000
THIS_MACHINE = re.compile(r"localhost|::1|127\.[0-9.]+")
# To connect, and between two parts of an answer. A large upload is read before anything is said.
TIMEOUTS = (10, limits.WAIT_SECONDS + 240)


def path(*parts: str) -> str:
    """Join parts into an address under /v1, escaping each."""
    for part in parts:
        if not isinstance(part, str) or part in ("", ".", ".."):
            raise BadInput(f"{part!r:.80} is no id, name or item. Give it as text, such as 'prices@1'.")
    return "/v1/" + "/".join(quote(part, safe="@") for part in parts)


def session_for(url: str) -> requests.Session:
    """Open a session. A proxy named in the environment has no business with a call bound for this machine."""
    session = requests.Session()
    session.trust_env = not THIS_MACHINE.fullmatch(urlsplit(url).hostname or "")
    return session


class Connection:
    def __init__(self, url: str, token: str | None, patience: float) -> None:
        self.url = _checked(url)
        self.token = token
        self.patience = patience
        if token and not (isinstance(token, str) and token.isascii() and token.isprintable()):
            raise CrowdpriorError("The token has a line break or another character that no token has.")
        self.session = session_for(self.url)
        self.has_answered = False
        # As `auth`, because a .netrc would replace a plain header.
        self.session.auth = self._sign if token else None

    def json(self, method: str, address: str, **options: Any) -> Any:
        """Make a call, and parse its answer."""
        return parsed(self.send(method, address, **options))

    def send(self, method: str, address: str, body: Any = None, **options: Any) -> requests.Response:
        """Make a call. Each is safe to repeat, so a busy or restarting service is asked again while patience lasts."""
        if body is not None:
            options |= {"data": orjson.dumps(body), "headers": {"Content-Type": "application/json"}}
        deadline = time.monotonic() + self.patience
        reply = self._reach(method, address, options, deadline)
        while reply.status_code in BUSY and time.monotonic() + _retry_after(reply) <= deadline:
            time.sleep(_retry_after(reply))
            reply = self._reach(method, address, options, deadline)
        if reply.status_code >= 300:
            raise _refusal(reply)
        return reply

    def pages(self, address: str, field: str) -> Iterator[Any]:
        """Give every entry of a paged list, which each answer has under `field`."""
        for offset in count(step=ENTRIES_PER_PAGE):
            page = self.json("GET", address, params={"offset": offset, "limit": ENTRIES_PER_PAGE})
            yield from page[field]
            # Not by how many came, nor until none come: others may add and delete meanwhile.
            if offset + ENTRIES_PER_PAGE >= page["total"]:
                return

    def _reach(self, method: str, address: str, options: dict[str, Any], deadline: float) -> requests.Response:
        while True:
            try:
                # A redirect could take the study to another host.
                reply = self.session.request(
                    method, self.url + address, timeout=TIMEOUTS, allow_redirects=False, **options
                )
            except requests.RequestException as error:
                # An address where nothing has answered yet is more likely wrong than restarting.
                if not self.has_answered or time.monotonic() + RESTART_PAUSE_SECONDS > deadline:
                    advice = "Check the address, or start one with `crowdprior serve`."
                    raise Unreachable(
                        f"No service answered at {self.url} ({type(error).__name__}). {advice}"
                    ) from error
                time.sleep(RESTART_PAUSE_SECONDS)
            else:
                self.has_answered = True
                return reply

    def _sign(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers["Authorization"] = f"Bearer {self.token}"
        return request


def parsed(reply: requests.Response) -> Any:
    try:
        return orjson.loads(reply.content)
    except orjson.JSONDecodeError as error:
        raise Unreachable(f"{reply.url} did not answer in JSON. Is that a crowdprior service?") from error


def _checked(url: str) -> str:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and "@" not in parts.netloc
    except ValueError, TypeError, AttributeError:
        usable = False
    if not usable:
        raise CrowdpriorError("The service's address must look like http://127.0.0.1:8000, with no password in it.")
    return url.rstrip("/")


def _retry_after(reply: requests.Response) -> float:
    seconds = reply.headers.get("Retry-After", "")
    return max(int(seconds), 0.1) if seconds.isdecimal() else 2


def _refusal(reply: requests.Response) -> Refused:
    if reply.headers.get("Content-Type", "").startswith("application/problem+json"):
        problem = parsed(reply)
        return refusal_for(reply.status_code, problem["detail"], [Fault(**fault) for fault in problem["errors"]])
    cause = f"{reply.url} answered {reply.status_code}, and not as crowdprior does. Check the address."
    moved = f" It points to {reply.headers['Location']}." if reply.is_redirect else ""
    return refusal_for(reply.status_code, cause + moved)
