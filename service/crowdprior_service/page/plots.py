"""Lay a prior out as a small SVG: a bar for each bin, its HDI as a line, and the mean slider as a dot.

Matplotlib draws the report's figures. It would take seconds for a page of these, and stays out of the API's process.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

from crowdprior.shapes import ServedPrior

WIDTH, HEIGHT, MARGIN = 300, 150, 8
# Roughly, at the size that page.css sets.
LETTER_WIDTH, LINE_HEIGHT = 6.6, 20
LABEL_LETTERS = 16
TICK_STEPS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.25, 0.5)


class Label(NamedTuple):
    x: float
    y: float
    anchor: str
    text: str


@dataclass(frozen=True)
class Plot:
    """`grid`, `marks`, `bars`, `intervals` and `dots` are SVG paths."""

    width: int
    height: int
    grid: str
    marks: str
    bars: str
    bar_width: float
    intervals: str
    dots: str
    labels: list[Label]


def peak(prior: ServedPrior) -> float:
    """Give the highest probability that a prior's plot must hold."""
    slider = prior["mean_slider"]
    return max(*prior["hdi"]["upper"], *prior["probabilities"], *(slider["probabilities"] if slider else ()))


def plot(prior: ServedPrior, top: float | None = None) -> Plot:
    """Lay out upright bars, or for categories, whose every label is needed, bars that lie."""
    top = top or peak(prior)
    step = next(step for step in TICK_STEPS if top <= 4 * step)
    ticks = [step * at for at in range(math.ceil(round(top / step, 6)) + 1)]
    names = [_shortened(bin["label"]) for bin in prior["bins"]]
    frame = (_Lying if prior.get("scale") == "categories" else _Upright)(names, ticks)

    def lines(starts: list[float], ends: list[float]) -> str:
        spans = enumerate(zip(starts, ends, strict=True))
        return "".join(frame.line((at + 0.5, start), (at + 0.5, end)) for at, (start, end) in spans)

    sliders = prior["mean_slider"]["probabilities"] if prior["mean_slider"] else []
    return Plot(
        width=WIDTH,
        height=frame.height,
        grid="".join(frame.line((0, tick), (len(names), tick)) for tick in ticks),
        marks="".join(frame.line((at + 0.5, 0), (at + 0.5, -ticks[-1] / 40)) for at in frame.labelled()),
        bars=lines([0] * len(names), prior["probabilities"]),
        bar_width=0.8 * frame.bin_width,
        intervals=lines(prior["hdi"]["lower"], prior["hdi"]["upper"]),
        dots=lines(sliders, sliders),
        labels=frame.labels(),
    )


class _Frame(ABC):
    """Turns a place along the bins and a probability into a point."""

    def __init__(self, names: list[str], ticks: list[float], height: int, bin_width: float) -> None:
        self.names, self.ticks, self.height, self.bin_width = names, ticks, height, bin_width
        self.label_width = LETTER_WIDTH * max(map(len, names)) + 1.5 * MARGIN

    @abstractmethod
    def point(self, place: float, probability: float) -> tuple[float, float]: ...

    @abstractmethod
    def labels(self) -> list[Label]: ...

    def labelled(self) -> list[int]:
        return list(range(len(self.names)))

    def line(self, start: tuple[float, float], end: tuple[float, float]) -> str:
        return "M{:.1f} {:.1f}L{:.1f} {:.1f}".format(*self.point(*start), *self.point(*end))


class _Upright(_Frame):
    left, bottom = 6 * LETTER_WIDTH, HEIGHT - LINE_HEIGHT

    def __init__(self, names: list[str], ticks: list[float]) -> None:
        super().__init__(names, ticks, HEIGHT, (WIDTH - self.left) / len(names))

    def point(self, place: float, probability: float) -> tuple[float, float]:
        return self.left + place * self.bin_width, self.bottom - probability / self.ticks[-1] * (self.bottom - MARGIN)

    def labelled(self) -> list[int]:
        """Pick as many bins as have room for their labels, within the picture and beside each other."""
        middles = [self.point(at + 0.5, 0)[0] for at in range(len(self.names))]
        inside = [at for at, x in enumerate(middles) if LETTER_WIDTH * len(self.names[at]) / 2 <= min(x, WIDTH - x)]
        return inside[:: math.ceil(self.label_width / self.bin_width)]

    def labels(self) -> list[Label]:
        y = self.bottom + LINE_HEIGHT / 2 + 2
        bins = [Label(self.point(at + 0.5, 0)[0], y, "middle", self.names[at]) for at in self.labelled()]
        return bins + [Label(self.left - 4, self.point(0, tick)[1], "end", f"{tick:g}") for tick in self.ticks]


class _Lying(_Frame):
    right = WIDTH - 2 * LETTER_WIDTH

    def __init__(self, names: list[str], ticks: list[float]) -> None:
        super().__init__(names, ticks, LINE_HEIGHT * (len(names) + 1), LINE_HEIGHT)

    def point(self, place: float, probability: float) -> tuple[float, float]:
        return self.label_width + probability / self.ticks[-1] * (self.right - self.label_width), place * LINE_HEIGHT

    def labels(self) -> list[Label]:
        bins = [
            Label(self.label_width - MARGIN, (at + 0.5) * LINE_HEIGHT, "end", name)
            for at, name in enumerate(self.names)
        ]
        return bins + [Label(*self.point(len(self.names) + 0.5, tick), "middle", f"{tick:g}") for tick in self.ticks]


def _shortened(label: str) -> str:
    return label if len(label) <= LABEL_LETTERS else f"{label[: LABEL_LETTERS - 1]}…"
