"""The Stan programs' text."""

import hashlib
from functools import cache
from importlib.resources import files


def source(program: str) -> str:
    return files("crowdprior_stan").joinpath(f"{program}.stan").read_text("utf-8")


@cache
def source_hash(program: str) -> str:
    return hashlib.sha256(source(program).encode()).hexdigest()
