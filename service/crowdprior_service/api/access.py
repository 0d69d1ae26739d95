"""Who may do what. A view needs a read-write token unless it is marked otherwise."""

import hmac
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from ipaddress import ip_address
from typing import Any, Self, TypeVar
from urllib.parse import urlsplit

from werkzeug.datastructures import Authorization

from crowdprior.errors import CannotStart, Refused

SHORTEST_TOKEN = 16
PUBLIC, READ, WRITE = range(3)
SAFETY_HEADERS = [("X-Content-Type-Options", "nosniff"), ("X-Frame-Options", "DENY")]

View = TypeVar("View", bound=Callable[..., Any])


def for_anyone(view: View) -> View:
    view.access = PUBLIC  # type: ignore[attr-defined]
    return view


def for_readers(view: View) -> View:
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
    read: tuple[str, ...] = field(default=(), repr=False)
    write: tuple[str, ...] = field(default=(), repr=False)

    @classmethod
    def from_environment(cls, environment: Mapping[str, str]) -> Self:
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
        return WRITE if _among(offered, self.write) else READ if _among(offered, self.read) else PUBLIC


def _among(offered: str, tokens: Iterable[str]) -> bool:
    return any(hmac.compare_digest(offered.encode(), token.encode()) for token in tokens)


def check_access(environ: dict[str, str], needed: int, tokens: Tokens) -> None:
    _refuse_other_sites(environ)
    if not tokens:
        # A site can point its own name at 127.0.0.1, and the browser then takes us for that site.
        if not is_loopback(environ.get("HTTP_HOST", "localhost")):
            raise Refused("Without tokens this service answers only to localhost and 127.0.0.1.", status=403)
    elif needed != PUBLIC:
        sent = Authorization.from_header(environ.get("HTTP_AUTHORIZATION"))
        held = tokens.access((sent.token or sent.password or "") if sent else "")
        if held == PUBLIC:
            raise Refused(
                "Send a valid token as `Authorization: Bearer TOKEN`, or as the password in a browser.", status=401
            )
        if held < needed:
            raise Refused(
                "A read-only token gets priors and nothing else. This call needs a read-write token.", status=403
            )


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
