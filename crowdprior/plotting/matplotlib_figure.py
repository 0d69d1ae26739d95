"""Make a Matplotlib Figure of a page of panels."""

import io
import math
import os
from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import matplotlib
import matplotlib.style
import numpy as np
from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.text import Text

from crowdprior.plotting.layout import (
    KEY_GAP,
    KEY_PAD,
    KEY_WIDTH,
    MARGIN,
    POINTS_PER_INCH,
    TICK_LENGTH,
    TICK_PAD,
    TITLE_PAD,
    PageLayout,
    PlacedPanel,
)
from crowdprior.plotting.lettering import FONT_SIZE, FONTS, TITLE_SIZE
from crowdprior.plotting.panel import BLACK, DARKEST, DASHES, GRID, PALEST, SYMBOLS, Areas, Dots, Mark, Shading, Strokes
from crowdprior.saving import replacing
from crowdprior.shapes import Floats

STYLE: dict[Any, Any] = {
    # An item named $a_b$ is text, not a formula.
    "text.parse_math": False,
    "font.size": FONT_SIZE,
    "text.color": BLACK,
    "axes.linewidth": 0.5,
    "axes.axisbelow": True,
}
# Text stays text, and a PDF has no Type 3 fonts, which journals refuse.
SAVING: dict[Any, Any] = {
    "pdf.fonttype": 42,
    "ps.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "crowdprior",
    "font.sans-serif": list(FONTS),
}
DOTS_PER_INCH = 300
# A very long figure gets fewer dots an inch, which bounds the memory.
MOST_PIXELS = 16_000_000
SHADES = LinearSegmentedColormap.from_list("shades", [PALEST, DARKEST])


class ArticleFigure(Figure):
    """A Figure that is saved as journals want it, and that a notebook shows without pyplot."""

    def savefig(self, fname: Any, **kwargs: Any) -> None:
        area = math.prod(self.get_size_inches())
        kwargs.setdefault("dpi", min(DOTS_PER_INCH, math.sqrt(MOST_PIXELS / area)))
        # Without a suffix Matplotlib adds one to the name, and some other formats write several files.
        is_one_file = isinstance(fname, str | os.PathLike) and Path(fname).suffix.lower() in (".pdf", ".png", ".svg")
        with matplotlib.rc_context(SAVING), replacing(fname) if is_one_file else nullcontext(fname) as file:
            super().savefig(file, **kwargs)

    def _repr_png_(self) -> bytes:
        return as_file(self, "png", dpi=130)


def as_figure(page: PageLayout) -> Figure:
    # By default, whatever matplotlibrc the user keeps for their own plots.
    with matplotlib.style.context(["default", STYLE]):
        figure = ArticleFigure(figsize=(page.width / POINTS_PER_INCH, page.height / POINTS_PER_INCH))
        for placed in page.panels:
            bottom = page.height - placed.top - placed.height
            box = np.array([placed.left, bottom, placed.width, placed.height]) / np.tile([page.width, page.height], 2)
            _draw_panel(figure.add_axes(tuple(box)), placed)
        _add_legend(figure, page)
        texts = figure.findobj(Text)
        # An SVG's viewer may have none of this machine's fonts.
        fonts = [*_fonts_for(text.get_text() for text in texts), "sans-serif"]
        for text in texts:
            text.set_fontfamily(fonts)
    return figure


def as_file(figure: Figure, format: str, **options: Any) -> bytes:
    """Save a figure with no date in it, so that it is the same each time."""
    no_date = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(format)
    file = io.BytesIO()
    figure.savefig(file, format=format, metadata=no_date, **options)
    return file.getvalue()


def _draw_panel(axes: Axes, placed: PlacedPanel) -> None:
    is_log = placed.panel.axis.is_log

    def in_units(places: Any) -> Floats:
        """Undo the logarithms, so that what the user adds to the axes is in the item's unit too."""
        return 10 ** np.asarray(places, float) if is_log else np.asarray(places, float)

    if is_log:
        axes.set_xscale("log")
        axes.minorticks_off()
    axes.set(xlim=in_units(placed.x.limits), ylim=placed.y.limits)
    if placed.panel.shading:
        _shade(axes, placed.panel.shading._replace(edges=in_units(placed.panel.shading.edges)), placed.is_lying)
    for order, mark in enumerate(placed.marks):
        points = np.stack([in_units(mark.points[..., 0]), mark.points[..., 1]], axis=-1)
        _add_mark(axes, mark._replace(points=points)).set(zorder=3 + order / 100, clip_on=False, label=mark.label)

    axes.set_xticks(in_units([tick.place for tick in placed.x.ticks]), [tick.text for tick in placed.x.ticks])
    axes.set_yticks([tick.place for tick in placed.y.ticks], [tick.text for tick in placed.y.ticks])
    # The values get a grid, and the bins a rule with ticks.
    rule = "left" if placed.is_lying else "bottom"
    for side, spine in axes.spines.items():
        spine.set(visible=side == rule, color=BLACK)
    axes.tick_params(length=TICK_LENGTH, pad=TICK_PAD, width=0.5, colors=BLACK)
    axes.tick_params(left=placed.is_lying, bottom=not placed.is_lying)
    axes.grid(axis="x" if placed.is_lying else "y", color=GRID, linewidth=0.5)

    axes.set_title(placed.title, x=placed.title_middle / placed.width, y=1, pad=TITLE_PAD + 2, fontsize=TITLE_SIZE)
    axes.set_xlabel(placed.x.title, color=BLACK)
    axes.set_ylabel(placed.y.title, color=BLACK)
    axes.xaxis.set_label_coords(0.5, -(placed.x_title_offset + 1) / placed.height)
    axes.yaxis.set_label_coords(-placed.y_title_offset / placed.width, 0.5)


def _add_mark(axes: Axes, mark: Mark) -> Artist:
    match mark:
        case Areas():
            return axes.add_collection(PolyCollection(list(mark.points), **_area_style(mark)), autolim=False)
        case Strokes():
            return axes.add_collection(LineCollection(list(mark.points), **_stroke_style(mark)), autolim=False)
        case Dots():
            return axes.add_line(Line2D(mark.points[:, 0], mark.points[:, 1], **_dot_style(mark)))


def _area_style(mark: Areas) -> dict[str, Any]:
    return {"facecolor": mark.colour, "alpha": mark.opacity, "linewidth": 0}


def _stroke_style(mark: Strokes) -> dict[str, Any]:
    return {"color": mark.colour, "linewidth": mark.width, "linestyle": (0, DASHES) if mark.is_dashed else "-"}


def _dot_style(mark: Dots) -> dict[str, Any]:
    corners = SYMBOLS[mark.symbol]
    return {
        "linestyle": "none",
        "color": mark.colour,
        "marker": [*corners, corners[0]] if corners else "o",
        # Matplotlib scales a symbol so that its furthest corner is at the size.
        "markersize": mark.size * np.abs(corners or 1).max(),
        "markerfacecolor": "none" if mark.is_hollow else mark.colour,
        "markeredgewidth": 0.8 if mark.is_hollow else 0,
    }


def _shade(axes: Axes, shading: Shading, is_lying: bool) -> None:
    rows = np.linspace(0, shading.top, len(shading.darkness) + 1)
    cells = (rows, shading.edges, shading.darkness.T) if is_lying else (shading.edges, rows, shading.darkness)
    axes.pcolormesh(*cells, cmap=SHADES, vmin=0, vmax=1, rasterized=True)


def _add_legend(figure: Figure, page: PageLayout) -> None:
    column_count = len(page.legend[0])
    # Matplotlib fills a legend column by column.
    keys = [row[column] for column in range(column_count) for row in page.legend if column < len(row)]
    samples: list[Any] = [tuple(map(_sample, key.marks)) for key in keys]
    figure.legend(
        samples,
        [key.label for key in keys],
        loc="upper center",
        ncols=column_count,
        frameon=False,
        # These are in font sizes.
        borderaxespad=MARGIN / FONT_SIZE,
        handlelength=KEY_WIDTH / FONT_SIZE,
        handletextpad=KEY_PAD / FONT_SIZE,
        columnspacing=KEY_GAP / FONT_SIZE,
    )


def _sample(mark: Mark) -> Artist:
    """Give a mark as the legend shows it."""
    match mark:
        case Areas():
            return Patch(**_area_style(mark))
        case Strokes(is_whisker=True):
            return Line2D([], [], color=mark.colour, linestyle="none", marker="|", markersize=8, markeredgewidth=0.8)
        case Strokes():
            return Line2D([], [], **_stroke_style(mark))
        case Dots():
            return Line2D([], [], **_dot_style(mark._replace(size=max(mark.size, 3))))


def _fonts_for(texts: Iterable[str]) -> list[str]:
    """List the installed fonts that these texts take: ours, and then others for letters that those lack."""
    missing = {ord(letter) for text in texts for letter in text if not letter.isspace()}
    # A font of last resort has every letter, as a box.
    installed = [name for name in font_manager.get_font_names() if "LastResort" not in name.replace(" ", "")]
    sans_serif_first = sorted(installed, key=lambda name: ("Sans" not in name, name))
    fonts = []
    for name in [*(name for name in FONTS if name in installed), *sans_serif_first]:
        font = font_manager.get_font(font_manager.findfont(font_manager.FontProperties(family=[name])))
        found = missing & font.get_charmap().keys()
        if found:
            fonts.append(name)
        missing -= found
        if not missing:
            break
    return fonts
