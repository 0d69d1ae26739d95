"""Fit text into a width. It is measured generously, since an SVG's font is the viewer's. Sizes are points."""

import re
import unicodedata
from functools import lru_cache

FONT_SIZE = 7
TITLE_SIZE = 8
LINE_SPACING = 1.2
LINE = LINE_SPACING * FONT_SIZE
# Those that journals ask for, and then the one that comes with Matplotlib.
FONTS = ("Arial", "Helvetica", "Liberation Sans", "DejaVu Sans")
# With line breaks, and the codes that XML cannot hold.
_BLANKS = re.compile(r"[\x00-\x20\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]+")
UNBROKEN_SPACE = "\N{NO-BREAK SPACE}"


@lru_cache(maxsize=4096)
def text_width(text: str, size: float = FONT_SIZE) -> float:
    """Give the width of a text's longest line."""
    return size * max(sum(map(_letter_width, line)) for line in text.split("\n"))


def text_height(text: str, size: float = FONT_SIZE) -> float:
    return LINE_SPACING * size * len(text.splitlines())


def _letter_width(letter: str) -> float:
    if unicodedata.combining(letter):
        return 0
    if letter in "mwMW@%…—жшщюЖШЩЮ" or unicodedata.east_asian_width(letter) in "WF":
        return 1
    if letter in "fijlrtI .,:;'!|/()[]-" + UNBROKEN_SPACE:
        return 0.37
    return 0.78 if letter.isupper() or letter in "<>=+−≤≥&#" else 0.64


def one_line(text: str) -> str:
    return _BLANKS.sub(" ", text).strip()


def wrapped(text: str, width: float, most_lines: int, size: float = FONT_SIZE) -> str:
    """Break a text into lines. What is too long loses the last line's middle, since names tend to differ at the end."""
    lines: list[str] = []
    rest = one_line(text)
    while text_width(rest, size) > width and len(lines) < most_lines - 1:
        # One letter further, in case that is a space.
        fitting = _fitting_letters(rest, width, size)
        last_space = rest.rfind(" ", 0, fitting + 1)
        end = last_space if last_space > 0 else fitting
        lines.append(rest[:end])
        rest = rest[end:].lstrip()
    return "\n".join([*lines, _shortened(rest, width, size)]).rstrip()


def _shortened(text: str, width: float, size: float) -> str:
    if text_width(text, size) <= width:
        return text
    half = (width - text_width("…", size)) / 2
    beginning = text[: _fitting_letters(text, half, size)]
    ending = text[-_fitting_letters(text[::-1], half, size) :]
    return f"{beginning.rstrip()}…{ending.lstrip()}"


def _fitting_letters(text: str, width: float, size: float) -> int:
    """Count the first letters that fit, and at least one."""
    taken = 0.0
    for count, letter in enumerate(text):
        taken += size * _letter_width(letter)
        if taken > width:
            return max(count, 1)
    return len(text)


def number_text(value: float) -> str:
    """Write a number briefly, and without a comma, which a year must not get."""
    for size, suffix in ((1e9, "bn"), (1e6, "M")):
        if size <= abs(value) < 1e13:
            return f"{value / size:.13g}{suffix}"
    return f"{value + 0:.13g}"
