"""The Stan programs' text."""

from functools import cache
from importlib.resources import files


@cache
def source(program: str) -> str:
    """Read a program once, so that a running process keeps the text that belongs with its code."""
    return files("crowdprior_stan").joinpath(f"{program}.stan").read_text("utf-8")
