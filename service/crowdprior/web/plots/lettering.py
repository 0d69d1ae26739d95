"""Fit the study's own words into the room that a panel has."""

import math
import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

# Lengths are in points.
TICK_SIZE, TITLE_SIZE = 6.5, 8
SLANT = 50
LONGEST_LABEL = 30
TITLE_LINES = 3


@cache
def _advance(letter: str) -> float:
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
    return lines[: TITLE_LINES - 1] + [
        shortened(" ".join(rest), per_line) for rest in [lines[TITLE_LINES - 1 :]] if rest
    ]


@dataclass(frozen=True)
class Ticks:
    """As many of an axis's labels as can be read, by position."""

    labels: dict[int, str]
    slanted: bool

    @classmethod
    def fit(cls, labels: Sequence[str], room: float) -> "Ticks":
        labels = [shortened(label, LONGEST_LABEL) for label in labels]
        spacing, widest = room / len(labels), max(width(label, TICK_SIZE) for label in labels)
        slanted = widest + 3 > max(spacing, 2.5 * TICK_SIZE)
        step = math.ceil((1.05 * TICK_SIZE / math.sin(math.radians(SLANT)) if slanted else widest + 3) / spacing)
        return cls({at: labels[at] for at in range(0, len(labels), step)}, slanted)

    @property
    def height(self) -> float:
        widest = max(width(label, TICK_SIZE) for label in self.labels.values())
        return TICK_SIZE + self.slanted * widest * math.sin(math.radians(SLANT))

    def overhang(self, room: float, count: int) -> float:
        """How far slanted labels reach to the left of the axis."""
        reach = (
            width(label, TICK_SIZE) * math.cos(math.radians(SLANT)) - (at + 0.5) * room / count
            for at, label in self.labels.items()
        )
        return max(reach) + TICK_SIZE / 2 if self.slanted else 0
