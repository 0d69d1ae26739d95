"""Place panels on a page, with their labels and one legend. Lengths are points, from the top left."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import batched
from typing import NamedTuple

import numpy as np

from crowdprior.plotting.axis import Tick
from crowdprior.plotting.lettering import LINE, TITLE_SIZE, text_height, text_width, wrapped
from crowdprior.plotting.panel import BLACK, Dots, Mark, Panel, pairs
from crowdprior.plotting.ticks import LABEL_LINES, end_labels, every_label, ticks_beneath, ticks_beside, value_ticks

POINTS_PER_INCH = 72
# The full width of a journal's page.
PAGE_INCHES = 7
MARGIN, COLUMN_GAP, ROW_GAP = 3, 9, 9
TICK_LENGTH, TICK_PAD, TITLE_PAD = 2, 2, 5
# From an axis to its labels.
LABEL_OFFSET = TICK_LENGTH + TICK_PAD
KEY_WIDTH, KEY_PAD, KEY_GAP, KEY_HEIGHT = 14, 4, 9, 12
TITLE_LINES = 3
# A plot's height over its column's width, and the least and greatest height.
ASPECT, LOWEST, HIGHEST = 0.48, 56, 130
# Of the width of a panel that lies on its side.
LABELS_SHARE = 0.5
HEADROOM = 1.05


class PlotAxis(NamedTuple):
    # From the left, or from the bottom.
    limits: tuple[float, float]
    ticks: list[Tick]
    title: str


@dataclass(frozen=True)
class PlacedPanel:
    """`left`, `top`, `width` and `height` are those of the plot, without its labels."""

    panel: Panel
    # Whether the bins run from top to bottom, as they do where their labels need a line each.
    is_lying: bool
    x: PlotAxis
    y: PlotAxis
    title: str
    # From the plot's left edge: rightwards to the title's middle, and leftwards to the y axis's title.
    title_middle: float
    y_title_offset: float
    left: float
    width: float
    height: float
    top: float = 0

    @property
    def marks(self) -> list[Mark]:
        """Give the marks as (x, y), with two slashes at each break in the axis."""
        axis = self.panel.axis
        half_gap = 1.1 * (axis.limits[1] - axis.limits[0]) / self.width
        slashes = np.add.outer(axis.breaks, [-half_gap, half_gap]).ravel()
        marks = [*self.panel.marks, Dots(pairs(slashes, np.zeros(len(slashes))), BLACK, 5, symbol="slash")]
        drawn = [mark for mark in marks if len(mark.points)]
        return [mark._replace(points=mark.points[..., ::-1]) for mark in drawn] if self.is_lying else drawn

    @property
    def x_title_offset(self) -> float:
        """How far beneath the plot the x axis's title begins."""
        return LABEL_OFFSET + max(text_height(tick.text) for tick in self.x.ticks) + 1


class Key(NamedTuple):
    """An entry of the legend, with the marks that it stands for."""

    label: str
    marks: list[Mark]


@dataclass(frozen=True)
class PageLayout:
    width: float
    height: float
    panels: list[PlacedPanel]
    # Row by row, at the top.
    legend: list[tuple[Key, ...]]


class Grid(NamedTuple):
    """The measures that all upright panels share, so that their plots line up."""

    # Before the first column.
    indent: float
    column_width: float
    # From a column's left edge to its plot, and the part of that which the values' labels take.
    plot_left: float
    values_width: float
    plot_width: float
    plot_height: float


def lay_out(panels: Sequence[Panel], columns: int, inches: float = PAGE_INCHES, legend: bool = True) -> PageLayout:
    """Fill a page of this width, row by row. It is as high as that takes."""
    width = POINTS_PER_INCH * inches
    keys = _legend(panels, width - 2 * MARGIN) if legend else []
    grid = _grid(panels, columns, width)
    share_a_measure = _share_a_measure(panels)

    placed = []
    top = MARGIN + KEY_HEIGHT * len(keys) + (ROW_GAP / 2 if keys else 0)
    for row in batched(panels, columns, strict=False):
        fitted = []
        for column, panel in enumerate(row):
            names_measure = column == 0 or not share_a_measure
            fitted.append(_upright(panel, grid, names_measure) or _lying(panel, grid))
        top += max(text_height(each.title, TITLE_SIZE) for each in fitted) + TITLE_PAD
        for column, each in enumerate(fitted):
            column_left = grid.indent + column * (grid.column_width + COLUMN_GAP)
            placed.append(replace(each, left=column_left + each.left, top=top))
        top += max(each.height + each.x_title_offset + text_height(each.x.title) for each in fitted) + ROW_GAP
    return PageLayout(width, top - ROW_GAP + MARGIN, placed, keys)


def _grid(panels: Sequence[Panel], columns: int, width: float) -> Grid:
    plot_height = float(np.clip(ASPECT * width / columns, LOWEST, HIGHEST))
    values_width = max(_labels_width(_value_axis(panel).ticks) for panel in panels)
    measure_room = TICK_PAD + max(text_height(_y_title(panel.measure, plot_height)) for panel in panels)
    per_room = max(text_height(_y_title(panel.per, plot_height)) for panel in panels)
    # A measure that all share is named only before the first column.
    indent = measure_room if _share_a_measure(panels) else 0
    plot_left = measure_room - indent + per_room + values_width

    # The labels of the end bins stick out beneath the values' labels. Those of two neighbours must not meet there.
    left_overhang, right_overhang = np.max([_overhangs(panel, width / columns) for panel in panels], axis=0).tolist()
    indent = MARGIN + max(indent, left_overhang - plot_left)
    plot_right = max(left_overhang + right_overhang - plot_left, 0)
    after_last_column = MARGIN + max(right_overhang - plot_right, 0)
    column_width = (width - indent - after_last_column + COLUMN_GAP) / columns - COLUMN_GAP
    return Grid(indent, column_width, plot_left, values_width, column_width - plot_left - plot_right, plot_height)


def _share_a_measure(panels: Sequence[Panel]) -> bool:
    return all(panel.measure == panels[0].measure for panel in panels)


def _y_title(text: str, plot_height: float) -> str:
    return wrapped(text, plot_height + 3 * LINE, 2)


def _value_axis(panel: Panel) -> PlotAxis:
    top = HEADROOM * (panel.top or panel.peak or 1)
    return PlotAxis((0, top), value_ticks(top), panel.measure)


def _labels_width(ticks: list[Tick]) -> float:
    return LABEL_OFFSET + max(text_width(tick.text) for tick in ticks)


def _overhangs(panel: Panel, rough_column_width: float) -> tuple[float, float]:
    """Tell how far the first and the last bin's labels may stick out beside their plot."""
    if panel.axis.needs_every_label:
        return 0, 0
    start, end = panel.axis.limits
    first, last = end_labels(panel.axis)
    # A plot is at least a third as wide as its column.
    scale = rough_column_width / 3 / (end - start)
    left = text_width(first.text) / 2 - scale * (first.place - start)
    right = text_width(last.text) / 2 - scale * (end - last.place)
    return max(left, 0), max(right, 0)


def _upright(panel: Panel, grid: Grid, names_measure: bool) -> PlacedPanel | None:
    """Fit a panel into a column with its bins along the bottom, unless labels that it needs have no room there."""
    axis = panel.axis
    ticks = (every_label if axis.needs_every_label else ticks_beneath)(axis, grid.plot_width)
    if ticks is None:
        return None
    y_titles = [panel.measure if names_measure else "", panel.per]
    return PlacedPanel(
        panel,
        is_lying=False,
        x=PlotAxis(axis.limits, ticks, wrapped(axis.title, grid.plot_width, 2)),
        y=_value_axis(panel)._replace(title="\n".join(_y_title(text, grid.plot_height) for text in y_titles if text)),
        title=wrapped(panel.title, grid.column_width - grid.plot_left, TITLE_LINES, TITLE_SIZE),
        title_middle=grid.plot_width / 2,
        y_title_offset=grid.values_width + TICK_PAD,
        left=grid.plot_left,
        width=grid.plot_width,
        height=grid.plot_height,
    )


def _lying(panel: Panel, grid: Grid) -> PlacedPanel:
    """Fit a panel into a column with its bins from top to bottom."""
    axis = panel.axis
    room = LABELS_SHARE * grid.column_width
    lines_each = max(len(wrapped(text, room, LABEL_LINES).split("\n")) for _, text in axis.labels)
    line_count = min(lines_each * len(axis.labels), axis.most_lines)
    height = max(line_count * (LINE + 1), grid.plot_height)
    y = PlotAxis(axis.limits[::-1], ticks_beside(axis, height, room), _y_title(axis.title, height))
    y_title_offset = _labels_width(y.ticks) + TICK_PAD
    left = y_title_offset + text_height(y.title)

    values = _value_axis(panel)
    widest_value = _labels_width(values.ticks)
    width = grid.column_width - left - widest_value / 3
    # Side by side, the values may have less room than they had above one another.
    step = math.ceil(widest_value * len(values.ticks) / width)
    return PlacedPanel(
        panel,
        is_lying=True,
        x=PlotAxis(values.limits, values.ticks[::step], wrapped(values.title, width, 3)),
        y=y,
        title=wrapped(panel.title, grid.column_width, TITLE_LINES, TITLE_SIZE),
        title_middle=grid.column_width / 2 - left,
        y_title_offset=y_title_offset,
        left=left,
        width=width,
        height=height,
    )


def _legend(panels: Sequence[Panel], width: float) -> list[tuple[Key, ...]]:
    """Give a key for each label, in as few rows of equal length as fit. The fullest panel settles their order."""
    marks_by_label: dict[str, list[Mark]] = {}
    for panel in sorted(panels, key=lambda panel: -len({mark.label for mark in panel.marks})):
        for label in dict.fromkeys(mark.label for mark in panel.marks if mark.label):
            marks_by_label.setdefault(label, [mark for mark in panel.marks if mark.label == label])
    room = width - KEY_WIDTH - KEY_PAD - KEY_GAP
    keys = [Key(wrapped(label, room, 1), marks) for label, marks in marks_by_label.items()]
    for per_row in range(len(keys), 0, -1):
        rows = list(batched(keys, per_row, strict=False))
        if sum(key_widths(rows)) - KEY_GAP <= width:
            break
    return rows


def key_widths(rows: list[tuple[Key, ...]]) -> list[float]:
    """Give the width of each of the legend's columns."""
    columns = [[row[column] for row in rows if column < len(row)] for column in range(len(rows[0]))]
    return [KEY_WIDTH + KEY_PAD + max(text_width(key.label) for key in keys) + KEY_GAP for keys in columns]
