"""The ways in which a series is drawn. Colours are Okabe and Ito's, and no two series differ by colour alone."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from matplotlib.artist import Artist
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from crowdprior.dataset.study import Floats

BLUE, ORANGE, VERMILION, BLACK, GREY = "#0072b2", "#e69f00", "#d55e00", "#000000", "#8c8c8c"
PALE = 0.25


@dataclass(frozen=True)
class Placed:
    """A series on the page, in points. `y` may hold several lines; `lower` and `upper` are its interval."""

    x: Floats
    y: Floats
    lower: Floats | None
    upper: Floats | None
    floor: float
    spacing: float

    def whiskers(self) -> Sequence[Floats]:
        if self.lower is None or self.upper is None:
            return []
        return list(np.stack([_points(self.x, self.lower), _points(self.x, self.upper)], axis=1))

    def boxes(self, bottom: Any, top: Any) -> Sequence[Floats]:
        half = min(0.4 * self.spacing, 9)
        corners = [(self.x - half, bottom), (self.x - half, top), (self.x + half, top), (self.x + half, bottom)]
        return list(np.stack([_points(*corner) for corner in corners], axis=1))


@dataclass(frozen=True)
class Mark(ABC):
    """One artist draws the series of every panel, which is what makes ninety panels quick."""

    label: str
    colour: str

    @abstractmethod
    def artists(self, series: list[Placed]) -> list[Artist]: ...

    @abstractmethod
    def key(self) -> Any:
        """What stands for it in the legend."""


@dataclass(frozen=True)
class Curve(Mark):
    """Lines, with their interval as a band."""

    width: float = 1.1
    alpha: float = 1
    dashes: Literal["-", "--"] = "-"

    def artists(self, series: list[Placed]) -> list[Artist]:
        lines = [_points(each.x, y) for each in series for y in np.atleast_2d(each.y)]
        bands = [
            np.vstack([_points(each.x, each.lower), _points(each.x, each.upper)[::-1]])
            for each in series
            if each.lower is not None and each.upper is not None
        ]
        return [
            PolyCollection(bands, facecolors=self.colour, alpha=PALE, linewidths=0),
            LineCollection(lines, colors=self.colour, linewidths=self.width, alpha=self.alpha, linestyles=self.dashes),
        ]

    def key(self) -> Any:
        return Line2D([], [], color=self.colour, linewidth=self.width, linestyle=self.dashes)


@dataclass(frozen=True)
class Dots(Mark):
    """Markers, with their interval as a whisker."""

    size: float = 2.6
    hollow: bool = False

    def artists(self, series: list[Placed]) -> list[Artist]:
        whiskers = [whisker for each in series for whisker in each.whiskers()]
        dots = self.key()
        dots.set_data(*np.vstack([_points(each.x, each.y) for each in series]).T)
        # Among many bins, full-sized markers would run together.
        dots.set_markersize(self.size * np.clip(min(each.spacing for each in series) / 4.5, 0.6, 1))
        return [LineCollection(whiskers, colors=self.colour, linewidths=0.8), dots]

    def key(self) -> Any:
        fill, edge = ("none", 0.9) if self.hollow else (self.colour, 0)
        return Line2D([], [], color=self.colour, ls="", marker="o", ms=self.size, mfc=fill, mew=edge)


@dataclass(frozen=True)
class Bars(Mark):
    """Bars from zero, with their interval as a whisker."""

    def artists(self, series: list[Placed]) -> list[Artist]:
        bars = [box for each in series for box in each.boxes(np.full_like(each.y, each.floor), each.y)]
        whiskers = [whisker for each in series for whisker in each.whiskers()]
        return [
            PolyCollection(bars, facecolors=self.colour, alpha=2 * PALE, linewidths=0),
            LineCollection(whiskers, colors=self.colour, linewidths=0.7),
        ]

    def key(self) -> Any:
        return Patch(facecolor=self.colour, alpha=2 * PALE)


@dataclass(frozen=True)
class Ranges(Mark):
    """A level line in a box that spans its interval, for values that no curve should join."""

    def artists(self, series: list[Placed]) -> list[Artist]:
        boxes = [box for each in series for box in each.boxes(each.lower, each.upper)]
        levels = [box[1:3] for each in series for box in each.boxes(each.y, each.y)]
        return [
            PolyCollection(boxes, facecolors=self.colour, alpha=PALE, linewidths=0),
            LineCollection(levels, colors=self.colour, linewidths=1.1),
        ]

    def key(self) -> Any:
        return Patch(facecolor=self.colour, alpha=PALE), Line2D([], [], color=self.colour, linewidth=1.1)


def _points(x: Floats, y: Floats) -> Floats:
    # A hundredth of a point is finer than print, and keeps the files small.
    return np.column_stack([x, y]).round(2)
