"""How a caller says which priors they mean: by a fit's id, a name, or name@version."""

import re

from crowdprior.errors import BadInput

FIT_ID = re.compile(r"[0-9a-f]{16}")
NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}")
SOURCE = re.compile(rf"({NAME.pattern})(?:@([1-9][0-9]{{0,8}}))?")
NAME_RULE = "A name has up to 64 letters, digits, dots, hyphens and underscores, and starts with a letter or digit."


def is_fit_id(source: str) -> bool:
    return bool(FIT_ID.fullmatch(source))


def check_name(name: str) -> str:
    """Give a name back, or refuse it if priors cannot be published under it."""
    if not NAME.fullmatch(name):
        raise BadInput(f"{name[:80]!r} cannot be a name. {NAME_RULE} The service numbers the versions.")
    if is_fit_id(name):
        raise BadInput(f"{name!r} cannot be a name, because it would be taken for a fit's id.")
    return name


def split_source(source: str) -> tuple[str, int | None]:
    """Give the name or id, and the version if it is pinned."""
    match = SOURCE.fullmatch(source)
    if not match:
        raise BadInput(f"{source[:80]!r} is not a fit's id, a name, or a name@version counted from 1. {NAME_RULE}")
    return match[1], int(match[2]) if match[2] else None
