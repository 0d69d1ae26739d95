"""Names of participants, items, bins and columns: which spellings are the same name."""

import re
import unicodedata
from functools import lru_cache

from crowdprior import limits
from crowdprior.escaping import unescape

_BREAKS = re.compile(r"[\t\r\n\u00a0]+")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_NUMBERED = re.compile(r"([^\W\d_].{0,300}?)[ _.#\[]{0,3}([0-9]{1,9})\]?")
_SUFFIXED = re.compile(r"(.{1,300})_([0-9]{1,9})")
# How R, pandas, JavaScript and people write a missing value. A name is never missing in this way.
_MISSING = {"", "na", "n/a", "nan", "null", "<na>", "undefined", "#n/a", "[]", "{}"}


def tidy(text: str) -> str:
    """The name as it is stored."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", _BREAKS.sub(" ", text))
    return unescape(text.strip()).strip()


def tidy_id(text: str) -> str:
    """pandas writes the id 101 as 101.0 once its column has a gap."""
    name = tidy(text)
    return name[:-2] if name.endswith(".0") and name[:-2].isdecimal() else name


def tidy_bin(text: str) -> str:
    return "" if is_missing(text) else tidy(text)


def loose(text: str) -> str:
    """Equal for names that a person would take to be the same."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("_", " ").split()).strip('"').rstrip(".")


@lru_cache(maxsize=2**16)
def keyword(text: str) -> str:
    """Equal for `Other bin`, `other_bin` and `otherBin`."""
    return "".join(filter(str.isalnum, loose(text[: limits.NAME_LENGTH])))


def spaced(text: str) -> str:
    """`itemTime` and `item.time` as `item time`."""
    return loose(re.sub(r"(?<=[a-z])(?=[A-Z])|\W", " ", text))


def is_missing(text: str) -> bool:
    return text.strip().lower() in _MISSING


def flaw(name: str) -> str:
    """Why this cannot be a name, or nothing."""
    if not name:
        return "is empty"
    if len(name) > limits.NAME_LENGTH:
        return f"is longer than {limits.NAME_LENGTH} characters"
    return "holds a control character" if not name.isprintable() and _CONTROL.search(name) else ""


def numbered(name: str) -> tuple[str, int] | None:
    """`Bin 3` and `watch_3` as a stem and a number."""
    match = _NUMBERED.fullmatch(name) or _SUFFIXED.fullmatch(name)
    return (match[1], int(match[2])) if match else None


def families(names: dict[int, str], least: int = 2) -> dict[str, list[int]]:
    """Give the positions of numbered names, by their loose stem, where enough share it."""
    found: dict[str, list[int]] = {}
    for position, name in names.items():
        if parts := numbered(name):
            found.setdefault(loose(parts[0]), []).append(position)
    return {stem: positions for stem, positions in found.items() if len(positions) >= least}
