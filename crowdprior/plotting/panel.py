"""What a panel shows. A mark's points are (place along the bins, value), whichever way the panel is then turned."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from crowdprior.plotting.axis import BinAxis, Places
from crowdprior.shapes import Floats

# Okabe and Ito's colours, which people who are colour-blind can tell apart.
BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY = "#0072b2", "#d55e00", "#009e73", "#e69f00", "#cc79a7", "#56b4e9"
BLACK, GREY, GRID = "#222222", "#8c8c8c", "#e6e6e6"
PALEST, DARKEST = "#ffffff", "#084a91"
# Their corners, about a middle at 0, for a size of 2. A circle has none.
SYMBOLS: dict[str, list[tuple[float, float]]] = {
    "circle": [],
    "square": [(-0.85, -0.85), (0.85, -0.85), (0.85, 0.85), (-0.85, 0.85)],
    "triangle": [(-1.15, -0.8), (1.15, -0.8), (0, 1.2)],
    "diamond": [(-1.2, 0), (0, -1.2), (1.2, 0), (0, 1.2)],
    "wedge": [(-1.15, 0.8), (1.15, 0.8), (0, -1.2)],
    "pointer": [(0.8, -1.15), (0.8, 1.15), (-1.2, 0)],
    "slash": [(-0.5, -1), (-0.3, -1), (0.5, 1), (0.3, 1)],
}
# In line widths.
DASHES = (3.5, 1.5)
# The share of its bin's width that a bar leaves free on each side.
BAR_INSET = 0.06


class Areas(NamedTuple):
    # (area, corner, 2)
    points: Floats
    colour: str
    opacity: float
    label: str = ""


class Strokes(NamedTuple):
    # (line, point, 2)
    points: Floats
    colour: str
    width: float
    label: str = ""
    is_dashed: bool = False
    # A legend shows such a line upright.
    is_whisker: bool = False


class Dots(NamedTuple):
    # (dot, 2)
    points: Floats
    colour: str
    size: float
    label: str = ""
    symbol: str = "circle"
    is_hollow: bool = False


class Shading(NamedTuple):
    """Rows of cells that fill the values from 0 to `top`."""

    # Along the bins. There is one more than `darkness` has columns.
    edges: Floats
    # (row, column), from 0 to 1.
    darkness: Floats
    top: float


type Mark = Areas | Strokes | Dots


@dataclass(frozen=True)
class Panel:
    title: str
    axis: BinAxis
    marks: list[Mark]
    # What the values are, such as "Probability".
    measure: str
    # The greatest value that it has room for. By default that of its marks.
    top: float | None = None
    shading: Shading | None = None

    @property
    def per(self) -> str:
        """What follows the measure where the values are densities. Those of a shaded panel are its rows."""
        return "" if self.shading else self.axis.per

    @property
    def peak(self) -> float:
        return max(float(mark.points[..., 1].max(initial=0)) for mark in self.marks)


def pairs(places: ArrayLike, values: ArrayLike) -> Floats:
    """Join places and values on a new last axis."""
    return np.stack([places, values], axis=-1, dtype=float)


def bar_corners(places: Places, shares: ArrayLike, bottom: float = 0) -> Floats:
    inset = BAR_INSET * (places.right - places.left)
    left = places.left + inset
    right = places.right - inset
    bottoms = np.full(len(left), bottom)
    tops = bottom + places.stretch * shares
    return pairs(np.transpose([left, left, right, right]), np.transpose([bottoms, tops, tops, bottoms]))


def whisker_ends(places: Places, lower: ArrayLike, upper: ArrayLike) -> Floats:
    ends = np.transpose([places.stretch * lower, places.stretch * upper])
    return pairs(np.transpose([places.middle, places.middle]), ends)


def dot_centres(places: Places, shares: ArrayLike) -> Floats:
    return pairs(places.middle, places.stretch * shares)


def thinned(size: float, places: Places) -> float:
    """Shrink a dot or a whisker where there are so many bins that it would hide its neighbours."""
    return size * float(np.clip(25 / len(places.left), 0.3, 1))
