"""Names of participants, items, bins and columns: which spellings are the same name."""

import re
import unicodedata
from functools import lru_cache

from crowdprior import limits
from crowdprior.escaping import unescape

_BREAKS = re.compile(r"[\t\r\n\u00a0]+")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_QUOTED = re.compile(r'"([^"]+)"')
_NUMBERED = re.compile(r"([^\W\d_].{0,300}?)[ _.#\[]{0,3}([0-9]{1,9})\]?")
_SUFFIXED = re.compile(r"(.{1,300})_([0-9]{1,9})")
# How R, pandas, JavaScript, Excel, SPSS, Stata and people write a missing value. A name is never missing in this way.
_MISSING = {"", "na", "n/a", "nan", "null", "<na>", "undefined", "#n/a", "#null!", ".", "[]", "{}"}


def tidy(text: str) -> str:
    """Give a name as it is stored: in one Unicode form, on one line, and with no space around it."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", _BREAKS.sub(" ", text))
    return unescape(text.strip()).strip()


def tidy_id(text: str) -> str:
    """Tidy an id. pandas writes the id 101 as 101.0 once its column has a gap."""
    name = tidy(text)
    return name[:-2] if name.endswith(".0") and name[:-2].isdecimal() else name


def tidy_level(text: str) -> str:
    """Tidy an item or a factor's level. One that went through JSON may have come out with quotes round it."""
    quoted = _QUOTED.fullmatch(tidy(text))
    return quoted[1] if quoted else tidy(text)


def tidy_bin(text: str) -> str:
    return "" if is_missing(text) else tidy(text)


def loose(text: str) -> str:
    """Give one spelling for names that a person would take to be the same, such as `New_York` and `new york.`."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    words = folded.replace("_", " ").split()
    return " ".join(words).strip('"').rstrip(".")


@lru_cache(maxsize=2**16)
def keyword(text: str) -> str:
    """Keep only a name's letters and digits, which gives one spelling for `Other bin`, `other_bin` and `otherBin`."""
    return "".join(filter(str.isalnum, loose(text[: limits.NAME_LENGTH])))


def spaced(text: str) -> str:
    """Split a name into its words: `itemTime` and `item.time` as `item time`."""
    return loose(re.sub(r"(?<=[a-z])(?=[A-Z])|\W", " ", text))


def words_of(text: str) -> list[re.Match[str]]:
    """Find a name's words, also in `ferry_low` and `ferryLow`."""
    return list(re.finditer(r"[^\W_](?:(?<![a-z])[A-Z]|[^\W_A-Z])*", text))


def is_missing(text: str) -> bool:
    return text.strip().lower() in _MISSING


def has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def flaw(name: str) -> str:
    """Say why this cannot be a name, or give "" if it can."""
    if not name:
        return "is empty"
    if len(name) > limits.NAME_LENGTH:
        return f"is longer than {limits.NAME_LENGTH} characters"
    if not name.isprintable() and _CONTROL.search(name):
        return "holds a control character"
    return ""


def numbered(name: str) -> tuple[str, int] | None:
    """Split a name such as `Bin 3` or `watch_3` into a stem and a number."""
    match = _NUMBERED.fullmatch(name) or _SUFFIXED.fullmatch(name)
    return (match[1], int(match[2])) if match else None


def stem_of(name: str) -> str:
    """Give a numbered name without its number, or "" for any other name."""
    parts = numbered(name)
    return parts[0] if parts else ""


def number_of(name: str) -> int:
    """Give a numbered name's number, or 0 for any other name."""
    parts = numbered(name)
    return parts[1] if parts else 0


def families(names: dict[int, str]) -> dict[str, list[int]]:
    """Give the positions of numbered names, by their loose stem, where two or more share it."""
    by_stem: dict[str, list[int]] = {}
    for position, name in names.items():
        stem = stem_of(name)
        if stem:
            by_stem.setdefault(loose(stem), []).append(position)
    return {stem: positions for stem, positions in by_stem.items() if len(positions) > 1}
