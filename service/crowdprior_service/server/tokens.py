"""The tokens that a starting API takes: those that were set, or else one of its own making."""

import os
import secrets
from pathlib import Path

from crowdprior.errors import CannotStart
from crowdprior.saving import replacing
from crowdprior_service.api.access import Tokens, is_loopback
from crowdprior_service.server.private_redis import unusable

FILE_NAME = "token"


def tokens_for(host: str, data_dir: Path, published_on_loopback: bool = False) -> Tokens:
    """Give the tokens that are set or, on loopback, the data folder's own, which the first start makes."""
    if tokens := Tokens.from_environment(os.environ):
        return tokens
    if not (is_loopback(host) or published_on_loopback):
        raise CannotStart(
            f"Listening on {host} would let other machines in. Set CROWDPRIOR_WRITE_TOKENS first, and "
            "CROWDPRIOR_READ_TOKENS for those who only fetch priors."
        )
    try:
        if not (data_dir / FILE_NAME).exists():
            _make_token(data_dir)
        return Tokens(write=(own_token(data_dir),), local=True)
    except OSError as error:
        raise unusable(data_dir, error) from error


def own_token(data_dir: Path) -> str:
    """Read the token that a service made in its data folder."""
    file = data_dir / FILE_NAME
    if not file.exists():
        raise CannotStart(f"{data_dir} has no token. A service makes one there when it starts with no tokens set.")
    # An empty token would let in whoever sends none.
    if not (token := file.read_text().strip()):
        raise CannotStart(f"{file} is empty. Remove it, and the next start makes a new token.")
    return token


def _make_token(data_dir: Path) -> None:
    data_dir.mkdir(parents=True, exist_ok=True)
    with replacing(data_dir / FILE_NAME, private=True) as partial:
        partial.write_text(secrets.token_hex(24))
