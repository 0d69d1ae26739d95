"""A grid of small panels on one page.

Matplotlib's own axes and ticks cost about 40 ms a panel. So a page is one drawing, measured in points, and the panels
are placed on it here.
"""

import io
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Affine2D

from crowdprior.web.plots.lettering import SLANT, TICK_SIZE, TITLE_SIZE, Ticks, title_lines
from crowdprior.web.plots.marks import Mark, Placed

# Seven inches, the full width of a journal's page.
WIDTH = 504
PLOT_HEIGHT = {1: 170, 2: 95, 3: 66}
LEGEND, AXIS_TITLE, GUTTER, MARGIN, ROW_GAP = 22, 14, 29, 6, 13
PNG_DPI = 300
STYLE: dict[Any, Any] = {
    # An item named $a_b$ is text, not a formula.
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "crowdprior",
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
}


@dataclass(frozen=True)
class Series:
    mark: Mark
    # A value per bin, or a row of them per line. NaN is not drawn.
    y: Any
    lower: Any = None
    upper: Any = None


@dataclass(frozen=True)
class Panel:
    title: str
    # Each is a line or two.
    labels: Sequence[Sequence[str]]
    series: Sequence[Series]
    # The top of the scale, where it does not follow the values.
    top: float | None = None

    def scale(self) -> tuple[float, list[float]]:
        """The top, and the values that get a grid line."""
        values = [x for each in self.series for x in (each.y, each.upper) if x is not None]
        top = self.top or max(float(np.nanmax(x, initial=1e-3)) for x in values)
        marked = MaxNLocator(4, steps=[1, 2, 5, 10]).tick_values(0, top)
        return 1.05 * top, [value for value in marked if 0 <= value <= 1.05 * top]


class Sheet:
    """Positions run from the top left corner, so that those on the page are negative in y."""

    def __init__(self, panels: Sequence[Panel], columns: int, axis_title: str) -> None:
        self.texts: list[Artist] = []
        self.series: dict[Mark, list[Placed]] = {}
        self.rules: dict[str, list[Any]] = {"#e3e3e3": [], "#555555": []}
        self.height = PLOT_HEIGHT[columns]
        left = self._left_margin(panels, columns)
        self.room = (WIDTH - left - MARGIN) / columns - GUTTER
        self.bottom = -float(LEGEND)
        for start in range(0, len(panels), columns):
            self._add_row(panels[start : start + columns], left)
        middle = (self.bottom - LEGEND) / 2
        self._write(AXIS_TITLE / 2, middle, axis_title, TITLE_SIZE, rotation=90, ha="center", va="center")

    def figure(self) -> Figure:
        figure = Figure(figsize=(WIDTH / 72, -self.bottom / 72))
        on_page = Affine2D().translate(0, -self.bottom).scale(1 / 72) + figure.dpi_scale_trans
        rules = [LineCollection(lines, colors=colour, linewidths=0.5) for colour, lines in self.rules.items()]
        marks = [artist for mark, series in self.series.items() for artist in mark.artists(series)]
        for order, artist in enumerate([*rules, *marks, *self.texts]):
            artist.set_transform(on_page)
            artist.set_zorder(order)
            figure.add_artist(artist)
        keys, labels = zip(*((mark.key(), mark.label) for mark in self.series), strict=True)
        figure.legend(keys, labels, loc="upper center", ncols=len(keys), frameon=False, fontsize=7.5, borderaxespad=0.2)
        return figure

    def _left_margin(self, panels: Sequence[Panel], columns: int) -> float:
        room = (WIDTH - AXIS_TITLE - MARGIN) / columns - GUTTER
        overhang = max(Ticks.fit(each.labels, room).overhang for each in panels[::columns])
        return AXIS_TITLE + max(overhang - GUTTER, 0)

    def _add_row(self, panels: Sequence[Panel], left: float) -> None:
        titles = [title_lines(panel.title, self.room) for panel in panels]
        ticks = [Ticks.fit(panel.labels, self.room) for panel in panels]
        floor = self.bottom - 1.2 * TITLE_SIZE * max(map(len, titles)) - 4 - self.height
        for column, panel in enumerate(panels):
            edge = left + GUTTER + column * (self.room + GUTTER)
            self._write(edge, floor + self.height + 4, "\n".join(titles[column]), TITLE_SIZE, va="bottom")
            self._add_panel(panel, ticks[column], edge, floor)
        self.bottom = floor - max(each.height for each in ticks) - ROW_GAP

    def _add_panel(self, panel: Panel, ticks: Ticks, edge: float, floor: float) -> None:
        (top, marked), spacing = panel.scale(), self.room / len(panel.labels)
        x, (grid, axis) = edge + spacing * (np.arange(len(panel.labels)) + 0.5), self.rules.values()

        def up(values: Any) -> Any:
            return None if values is None else floor + np.asarray(values, float) * self.height / top

        for value in marked:
            (grid if value else axis).append([(edge, up(value)), (edge + self.room, up(value))])
            self._write(edge - 2.5, up(value) - 0.36 * TICK_SIZE, f"{value:g}", TICK_SIZE, ha="right")
        slant = {"rotation": SLANT, "rotation_mode": "anchor", "ha": "right"} if ticks.slanted else {"ha": "center"}
        axis += [[(x[at], floor), (x[at], floor - 2)] for at in ticks.labels]
        for across, down, line in ticks.lines():
            self._write(edge + across, floor + down, line, TICK_SIZE, **slant)
        for each in panel.series:
            placed = Placed(x, up(each.y), up(each.lower), up(each.upper), floor, spacing)
            self.series.setdefault(each.mark, []).append(placed)

    def _write(self, x: float, y: float, text: str, size: float, **style: Any) -> None:
        self.texts.append(Text(x, y, text, fontsize=size, **style))


def draw(panels: Sequence[Panel], columns: int, axis_title: str, file_format: str) -> bytes:
    file = io.BytesIO()
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        # SVG leaves a letter that this font lacks to the viewer's fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        undated = {"Date": None} if file_format == "svg" else {}
        Sheet(panels, columns, axis_title).figure().savefig(file, format=file_format, dpi=PNG_DPI, metadata=undated)
    return file.getvalue()
