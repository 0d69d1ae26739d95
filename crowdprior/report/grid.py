"""A page of small panels, each with bins along its axis."""

import io
import math
import re
import textwrap
import warnings
from collections.abc import Callable, Sequence
from functools import lru_cache
from threading import Lock
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.gridspec import GridSpec

# Inches. Seven is the full width of a journal's page.
WIDTH, LEFT, TOP, GAP, LINE, LETTER = 7, 0.75, 0.35, 0.35, 0.14, 0.058
PLOT_HEIGHT = {1: 2.3, 2: 1.3, 3: 0.95}
LONGEST_LABEL, TITLE_LINES, SLANT = 24, 3, 50
STYLE: dict[Any, Any] = {
    # An item named $a_b$ is text, not a formula.
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "crowdprior",
    "font.size": 6.5,
    **{"axes.titlesize": 8, "axes.titlelocation": "left", "axes.titley": 1, "axes.titlepad": 4},
    **{"axes.spines.top": False, "axes.spines.right": False, "axes.spines.left": False, "axes.linewidth": 0.5},
    **{
        "axes.grid": True,
        "axes.grid.axis": "y",
        "axes.axisbelow": True,
        "grid.color": "#e3e3e3",
        "grid.linewidth": 0.5,
    },
    **{"ytick.left": False, "xtick.major.size": 2, "xtick.major.width": 0.5, "xtick.major.pad": 1.5},
}
# Pages are shared, and so is Matplotlib's style.
_drawing = Lock()


def shortened(text: str, most: int) -> str:
    """Drop the middle, since names that share a beginning tend to differ at the end. XML cannot hold control codes."""
    text = re.sub(r"[\x00-\x1f\x7f\ufffe\uffff]", " ", text)
    return text if len(text) <= most else f"{text[: most // 2]}…{text[-((most - 1) // 2) :]}"


def draw(panels: Sequence[Callable[[Axes], tuple[str, list[str]]]], columns: int, y_label: str, format: str) -> bytes:
    """Draw each panel, which gives its title and its bins' labels. A label may have two lines."""
    file, rows, room = io.BytesIO(), math.ceil(len(panels) / columns), (WIDTH - LEFT) / columns - GAP
    # By default, whatever matplotlibrc the user keeps for their own plots.
    with _drawing, matplotlib.style.context(["default", STYLE]), warnings.catch_warnings():
        # SVG leaves a letter that this font lacks to the viewer's fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure, grid, axes = _page(len(panels), columns, room)
        _wipe(figure)
        margins = [_label(own, *panel(own), room) for own, panel in zip(axes, panels, strict=True)]
        # Worked out from the labels' lengths, because Matplotlib's layout engines draw everything three times.
        above, below = map(max, zip(*margins, strict=True))
        height = TOP + rows * (above + PLOT_HEIGHT[columns] + below)
        figure.set_size_inches(WIDTH, height)
        grid.update(
            top=1 - (TOP + above) / height, bottom=below / height, hspace=(above + below) / PLOT_HEIGHT[columns]
        )
        for own in axes:
            own.set_position(own.get_subplotspec().get_position(figure))  # type: ignore[union-attr]
        keys = {label: key for own in axes for key, label in zip(*own.get_legend_handles_labels(), strict=True)}
        figure.legend(keys.values(), keys, loc="upper center", ncols=len(keys), frameon=False, fontsize=7.5)
        figure.supylabel(y_label, x=0.005, fontsize=8)
        figure.savefig(file, format=format, dpi=300, metadata={"Date": None} if format == "svg" else {})
    return file.getvalue()


@lru_cache(maxsize=4)
def _page(panels: int, columns: int, room: float) -> tuple[Figure, GridSpec, list[Axes]]:
    """Make a page to be used again, since making axes and their ticks takes longer than drawing them."""
    figure = Figure()
    grid = figure.add_gridspec(math.ceil(panels / columns), columns, left=LEFT / WIDTH, right=0.99, wspace=GAP / room)
    return figure, grid, [figure.add_subplot(grid[at]) for at in range(panels)]


def _wipe(figure: Figure) -> None:
    """Take off what was drawn. Axes.clear would drop the ticks too."""
    for axes in figure.axes:
        for artist in [*axes.lines, *axes.collections, *axes.images]:
            artist.remove()
        axes.relim()
        axes.set_prop_cycle(None)
        axes.set_autoscaley_on(True)
    figure.legends.clear()


def _label(axes: Axes, title: str, labels: list[str], room: float) -> tuple[float, float]:
    """Write the title and as many labels as can be read. Give the inches that they take above and below."""
    per_line = int(room / (1.2 * LETTER))
    lines = textwrap.wrap(shortened(title, len(title)), per_line) or [""]
    lines[TITLE_LINES - 1 :] = [shortened(" ".join(rest), per_line)] if (rest := lines[TITLE_LINES - 1 :]) else []
    axes.set_title("\n".join(lines))
    parts = [[shortened(line, LONGEST_LABEL) for line in label.split("\n")] for label in labels]
    longest, thickest = LETTER * max(len(line) for own in parts for line in own), LINE * max(map(len, parts))
    slanted = longest + LETTER > max(room / len(labels), 4 * LETTER)
    step = math.ceil((0.85 * thickest if slanted else longest + LETTER) * len(labels) / room)
    # The last bin is often an open end, or holds a spike.
    kept = [*range(0, len(labels) - step, step), len(labels) - 1]
    slant: dict[str, Any] = {
        "rotation": SLANT * slanted,
        "rotation_mode": "anchor",
        "ha": "right" if slanted else "center",
    }
    axes.set_xticks(kept, ["\n".join(parts[at]) for at in kept], **slant)
    axes.set(xlim=(-0.5, len(labels) - 0.5), ylim=(0, None))
    axes.locator_params("y", nbins=3, steps=[1, 2, 5, 10])
    # Given a place, an axis does not measure all its labels to find one for its empty title.
    axes.xaxis.set_label_coords(0, 0), axes.yaxis.set_label_coords(0, 0)  # type: ignore[func-returns-value]
    return LINE * (len(lines) + 0.5), thickest + 0.1 + slanted * longest * math.sin(math.radians(SLANT))
