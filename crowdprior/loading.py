"""Open a bundle from a path or a URL."""

import io
import os
from pathlib import Path

import requests

from crowdprior import limits
from crowdprior.client.connection import TIMEOUTS, session_for
from crowdprior.errors import BadInput, Unreachable, refusal_for
from crowdprior.priors.bundle import check_size, open_bundle
from crowdprior.priors.priors import Priors
from crowdprior.public import public


@public
def load(source: str | os.PathLike[str], mass: float | None = None) -> Priors:
    """Open a bundle, the file that `Priors.save` writes. Its priors need no service.

    Parameters
    ----------
    source : path or URL
    mass : float, default 0.95
        The share of the draws that each bin's HDI holds.

    Returns
    -------
    Priors

    Examples
    --------
    >>> priors = crowdprior.load("prices.zip")
    >>> priors.fit["model"]
    'crowd'
    """
    if not isinstance(source, str | os.PathLike):
        raise BadInput.of_field("source", f"cannot be of the type {type(source).__name__}", "Give a path or a URL.")
    name = os.fspath(source)
    is_url = name.lower().startswith(("http://", "https://"))
    return open_bundle(_download(name) if is_url else _read(name), name, mass)


def _read(name: str) -> bytes:
    file = Path(name).expanduser()
    if file.is_dir():
        raise BadInput(f"{name} is a folder. A bundle is the zip file itself, which a browser may have unpacked.")
    check_size(file.stat().st_size, name)
    return file.read_bytes()


def _download(url: str) -> bytes:
    """Fetch a file. Archives redirect their downloads, so this follows redirects, and sends no token."""
    content = io.BytesIO()
    try:
        with session_for(url) as session:
            reply = session.get(url, stream=True, timeout=TIMEOUTS)
            for part in reply.iter_content(limits.REQUEST_BYTES):
                content.write(part)
                check_size(content.tell(), url)
    except (requests.RequestException, ValueError) as error:
        raise Unreachable(f"{url} could not be fetched ({type(error).__name__}). Check the address.") from error
    if reply.ok:
        return content.getvalue()
    needs_token = reply.status_code == 401
    advice = (
        "From a service with tokens, use Client(url, token).priors(source)." if needs_token else "Check the address."
    )
    raise refusal_for(reply.status_code, f"{url} answered {reply.status_code} {reply.reason}. {advice}")
