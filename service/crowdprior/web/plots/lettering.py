"""Fit the study's own words into the room that a panel has."""

import math
import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from unicodedata import east_asian_width

from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

# Lengths are in points.
TICK_SIZE, TITLE_SIZE = 6.5, 8
LINE = 1.1 * TICK_SIZE
SLANT = 50
LONGEST_LABEL = 24
TITLE_LINES = 3


@cache
def _advance(letter: str) -> float:
    # The viewer's fonts supply these, a full square each.
    if east_asian_width(letter) in "WF":
        return 1
    return text_to_path.get_text_width_height_descent(letter, FontProperties(size=1), ismath=False)[0]


def width(text: str, size: float) -> float:
    return size * sum(map(_advance, text))


def shortened(text: str, most: int) -> str:
    """Names that share a beginning tend to differ at the end, so the middle goes. XML cannot hold control codes."""
    text = re.sub(r"[\x00-\x1f\x7f\ufffe\uffff]", " ", text)
    return text if len(text) <= most else f"{text[: most // 2]}…{text[-((most - 1) // 2) :]}"


def title_lines(text: str, room: float) -> list[str]:
    text = shortened(text, len(text))
    if width(text, TITLE_SIZE) <= room:
        return [text]
    per_line = int(0.95 * len(text) * room / width(text, TITLE_SIZE))
    lines = textwrap.wrap(text, per_line) or [""]
    if len(lines) > TITLE_LINES:
        lines[TITLE_LINES - 1 :] = [shortened(" ".join(lines[TITLE_LINES - 1 :]), per_line)]
    return lines


@dataclass(frozen=True)
class Ticks:
    """As many of an axis's labels as can be read, by position. A label is a sequence of lines."""

    labels: dict[int, Sequence[str]]
    slanted: bool
    spacing: float

    @classmethod
    def fit(cls, labels: Sequence[Sequence[str]], room: float) -> "Ticks":
        labels = [[shortened(line, LONGEST_LABEL) for line in label] for label in labels]
        spacing, level = room / len(labels), max(map(_widest, labels)) + 3
        slanted = level > max(spacing, 2.5 * TICK_SIZE)
        needed = max(map(len, labels)) * LINE / math.sin(math.radians(SLANT)) if slanted else level
        # Once some have to go, the rest may as well have air.
        step = 1 if needed <= spacing else math.ceil(1.3 * needed / spacing)
        # The last bin is often an open end, or holds a spike.
        kept = [*range(0, len(labels) - step, step), len(labels) - 1]
        return cls({at: labels[at] for at in kept}, slanted, spacing)

    @property
    def height(self) -> float:
        lines, widest = max(map(len, self.labels.values())), max(map(_widest, self.labels.values()))
        return LINE * lines + self.slanted * widest * math.sin(math.radians(SLANT))

    @property
    def overhang(self) -> float:
        """How far slanted labels reach to the left of the axis."""
        slope = math.cos(math.radians(SLANT)) * self.slanted
        return LINE + max(_widest(label) * slope - (at + 0.5) * self.spacing for at, label in self.labels.items())

    def lines(self) -> Iterator[tuple[float, float, str]]:
        """Each line of each label, and where it goes from the axis's left end."""
        for at, label in self.labels.items():
            for row, line in enumerate(label):
                aside = 2.5 + (row - (len(label) - 1) / 2) * LINE / math.sin(math.radians(SLANT))
                x = (at + 0.5) * self.spacing
                yield (x + aside, -6.5, line) if self.slanted else (x, -9 - row * LINE, line)


def _widest(label: Sequence[str]) -> float:
    return max(width(line, TICK_SIZE) for line in label)
