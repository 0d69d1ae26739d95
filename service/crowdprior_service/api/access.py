"""Who may do what. A view needs read-write access unless it is marked otherwise."""

import hmac
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from ipaddress import ip_address
from typing import Any, Self
from urllib.parse import urlsplit

from flask import current_app, g, request

from crowdprior.errors import CannotStart, Refused
from crowdprior_service.api.peers import is_own_user

SHORTEST_TOKEN = 16
PUBLIC, READ, WRITE = range(3)
SAFETY_HEADERS = [("X-Content-Type-Options", "nosniff"), ("X-Frame-Options", "DENY")]

SIGN_IN = "/sign-in"
HOW_TO_SEND = "Send it as `Authorization: Bearer TOKEN`, or give it as the password when a browser asks."


class NeedsToken(Refused):
    """The caller has too little access. `cause` says so without how a program sends a token."""

    def __init__(self, cause: str, status: int) -> None:
        super().__init__(f"{cause} {HOW_TO_SEND}", status=status)
        self.cause = cause


def for_anyone[View: Callable[..., Any]](view: View) -> View:
    """Open a view to callers with no token."""
    view.access = PUBLIC  # type: ignore[attr-defined]
    return view


def for_readers[View: Callable[..., Any]](view: View) -> View:
    """Open a view to read-only tokens. Only for priors and what follows from them, never for participants' data."""
    view.access = READ  # type: ignore[attr-defined]
    return view


@lru_cache(maxsize=64)
def is_loopback(host: str) -> bool:
    """Judge a name or address, with or without a port."""
    try:
        name = host if host == "::1" else urlsplit(f"//{host}").hostname or ""
        return name == "localhost" or ip_address(name).is_loopback
    except ValueError:
        return False


@dataclass(frozen=True)
class Tokens:
    """If `local`, none were set: all on this machine may read, and the service's own user needs no token to write."""

    read: tuple[str, ...] = field(default=(), repr=False)
    write: tuple[str, ...] = field(default=(), repr=False)
    local: bool = False

    @classmethod
    def from_environment(cls, environment: Mapping[str, str]) -> Self:
        """Read the tokens that are set, and refuse short ones."""
        read, write = (
            tuple(environment.get(f"CROWDPRIOR_{kind}_TOKENS", "").replace(",", " ").split())
            for kind in ("READ", "WRITE")
        )
        if any(len(token) < SHORTEST_TOKEN for token in read + write):
            raise CannotStart(f"A token needs {SHORTEST_TOKEN} characters or more. `openssl rand -hex 24` makes one.")
        return cls(read, write)

    def __bool__(self) -> bool:
        return bool(self.read or self.write)

    def access(self, offered: str) -> int:
        """Give the level of access that a token grants."""
        return WRITE if _among(offered, self.write) else READ if _among(offered, self.read) else PUBLIC


def _among(offered: str, tokens: Iterable[str]) -> bool:
    return any(hmac.compare_digest(offered.encode(), token.encode()) for token in tokens)


def token_access() -> int:
    """Give the level of access that the present request's token grants."""
    sent = request.authorization
    return current_app.extensions["tokens"].access((sent.token or sent.password or "") if sent else "")


def caller_access() -> int:
    """Give the present request's level of access: PUBLIC, READ or WRITE."""
    tokens: Tokens = current_app.extensions["tokens"]
    held = token_access()
    if tokens.local and held < WRITE:
        return WRITE if is_own_user(request.environ["gunicorn.socket"]) else READ
    return held


def is_owner() -> bool:
    """Tell whether the caller has read-write access, for a view whose answer depends on that, and so is not cached."""
    g.depends_on_caller = True
    return caller_access() == WRITE


def check_access(environ: dict[str, str], needed: int, tokens: Tokens) -> None:
    """Refuse a request that comes from another site, or has less than the needed access."""
    _refuse_other_sites(environ)
    # A site can point its own name at 127.0.0.1, and the browser then takes us for that site.
    if tokens.local and not is_loopback(environ.get("HTTP_HOST", "localhost")):
        raise Refused("Without tokens this service answers only to localhost and 127.0.0.1.", status=403)
    if needed <= (READ if tokens.local else PUBLIC) or (held := caller_access()) >= needed:
        return
    if held == PUBLIC:
        raise NeedsToken("This needs a valid token.", status=401)
    if tokens.local:
        cause = (
            "Only the user who runs this service gets more than priors without a token. That user gets the token from "
            "`crowdprior token`, or under Compose from `docker compose exec api crowdprior token`."
        )
    else:
        cause = "Your token is read-only: it gets priors, but not participants' answers. This needs a read-write token."
    raise NeedsToken(cause, status=403)


def _refuse_other_sites(environ: dict[str, str]) -> None:
    """Let another site only link here. Browsers say where a request comes from."""
    if site := environ.get("HTTP_SEC_FETCH_SITE"):
        followed_link = environ["REQUEST_METHOD"] == "GET" and environ.get("HTTP_SEC_FETCH_DEST") == "document"
        foreign = site not in ("same-origin", "none") and not followed_link
    else:
        origin = environ.get("HTTP_ORIGIN")
        foreign = origin is not None and origin.partition("://")[2] != environ.get("HTTP_HOST")
    if foreign:
        raise Refused("A page from another site may not use this service through your browser.", status=403)
