"""Open a bundle from a path or a URL."""

import io
import os
from pathlib import Path

import requests

from crowdprior import limits
from crowdprior.client.connection import TIMEOUTS, session_for
from crowdprior.errors import BadInput, Refused, Unreachable
from crowdprior.priors.bundle import Bundle, check_size


def load(source: str | os.PathLike[str]) -> Bundle:
    """Open the file that `Priors.save` wrote. Everything that its priors do then works with no service."""
    name = os.fspath(source)
    if name.lower().startswith(("http://", "https://")):
        return Bundle(_download(name), name)
    if (file := Path(name).expanduser()).is_dir():
        raise BadInput(f"{name} is a folder. A bundle is the zip file itself, which a browser may have unpacked.")
    check_size(file.stat().st_size, name)
    return Bundle(file.read_bytes(), name)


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
        raise Unreachable(f"{url} could not be fetched ({type(error).__name__}).") from error
    if not reply.ok:
        advice = " From a service with tokens, use Client(url, token).priors(source)." * (reply.status_code == 401)
        raise Refused(f"{url} answered {reply.status_code} {reply.reason}.{advice}", (), reply.status_code)
    return content.getvalue()
