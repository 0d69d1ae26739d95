"""Write a page of panels as SVG. It has no style sheet and no ids, so it can stand inside a web page."""

import base64
import io
from collections.abc import Iterator
from html import escape

import numpy as np
from PIL import Image, ImageOps

from crowdprior.plotting.layout import (
    KEY_GAP,
    KEY_HEIGHT,
    KEY_PAD,
    KEY_WIDTH,
    LABEL_OFFSET,
    MARGIN,
    TICK_LENGTH,
    TITLE_PAD,
    PageLayout,
    PlacedPanel,
    key_widths,
)
from crowdprior.plotting.lettering import FONT_SIZE, FONTS, LINE_SPACING, TITLE_SIZE, one_line, text_height
from crowdprior.plotting.panel import (
    BLACK,
    DARKEST,
    DASHES,
    GRID,
    PALEST,
    SYMBOLS,
    Areas,
    Dots,
    Mark,
    Shading,
    Strokes,
    pairs,
)
from crowdprior.shapes import Floats

RULE_WIDTH = 0.5
# From the top of a line of text to its baseline, in font sizes.
ASCENT = 0.92
SHADING_PIXELS = 600
_PALETTE = ImageOps.colorize(Image.frombytes("L", (256, 1), bytes(range(256))), PALEST, DARKEST).tobytes()


def as_svg(page: PageLayout, description: str) -> str:
    """Write the page. `description` is what a screen reader says of it."""
    size = f'width="{page.width:.0f}pt" height="{page.height:.0f}pt" viewBox="0 0 {page.width:.0f} {page.height:.0f}"'
    font = f'font-family="{", ".join(FONTS)}, sans-serif" font-size="{FONT_SIZE}" fill="{BLACK}"'
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" class="plot" {size} {font} role="img" '
        f'aria-label="{escape(one_line(description))}"><rect width="100%" height="100%" fill="{PALEST}"/>'
    ]
    if page.legend:
        parts += _legend(page)
    for placed in page.panels:
        parts += ['<g class="panel">', *_panel(placed), "</g>"]
    return "\n".join([*parts, "</svg>"])


def _on_page(placed: PlacedPanel, points: Floats) -> Floats:
    """Turn a panel's (x, y) into points from the page's top left."""
    (x_start, x_end), (y_start, y_end) = placed.x.limits, placed.y.limits
    scale = (placed.width / (x_end - x_start), placed.height / (y_start - y_end))
    return (points - (x_start, y_end)) * scale + (placed.left, placed.top)


def _panel(placed: PlacedPanel) -> Iterator[str]:
    left, top = placed.left, placed.top
    right = left + placed.width
    bottom = top + placed.height
    xs = _on_page(placed, np.array([(tick.place, 0) for tick in placed.x.ticks]))[:, 0].tolist()
    ys = _on_page(placed, np.array([(0, tick.place) for tick in placed.y.ticks]))[:, 1].tolist()

    # The values get a grid, and the bins a rule with ticks.
    if placed.is_lying:
        grid = [[(x, top), (x, bottom)] for x in xs]
        rules = [[(left, top), (left, bottom)], *([(left - TICK_LENGTH, y), (left, y)] for y in ys)]
    else:
        grid = [[(left, y), (right, y)] for y in ys]
        rules = [[(left, bottom), (right, bottom)], *([(x, bottom), (x, bottom + TICK_LENGTH)] for x in xs)]
    yield _mark(Strokes(np.array(grid), GRID, RULE_WIDTH))
    if placed.panel.shading:
        yield _shading(placed, placed.panel.shading)
    yield _mark(Strokes(np.array(rules), BLACK, RULE_WIDTH))
    for mark in placed.marks:
        yield _mark(mark._replace(points=_on_page(placed, mark.points)))

    title_top = top - TITLE_PAD - text_height(placed.title, TITLE_SIZE)
    yield _text(placed.title, left + placed.title_middle, title_top, "middle", TITLE_SIZE)
    for x, tick in zip(xs, placed.x.ticks, strict=True):
        yield _text(tick.text, x, bottom + LABEL_OFFSET - 1, "middle")
    for y, tick in zip(ys, placed.y.ticks, strict=True):
        yield _text(tick.text, left - LABEL_OFFSET, y - text_height(tick.text) / 2, "end")
    yield _text(placed.x.title, (left + right) / 2, bottom + placed.x_title_offset, "middle")
    if placed.y.title:
        turned = f"translate({left - placed.y_title_offset:.1f} {(top + bottom) / 2:.1f}) rotate(-90)"
        yield f'<g transform="{turned}">{_text(placed.y.title, 0, -text_height(placed.y.title), "middle")}</g>'


def _text(text: str, x: float, top: float, anchor: str, size: float = FONT_SIZE) -> str:
    sizing = "" if size == FONT_SIZE else f' font-size="{size}"'
    elements = []
    for number, line in enumerate(text.splitlines()):
        baseline = top + size * (ASCENT + number * LINE_SPACING)
        elements.append(f'<text x="{x:.1f}" y="{baseline:.1f}" text-anchor="{anchor}"{sizing}>{escape(line)}</text>')
    return "".join(elements)


def _mark(mark: Mark) -> str:
    """Write a mark whose points are on the page as one path."""
    match mark:
        case Areas():
            outline = "M" + "%.2f %.2f " * mark.points.shape[1] + "z"
            paint = f'fill="{mark.colour}" fill-opacity="{mark.opacity}"'
        case Strokes():
            outline = "M" + "%.2f %.2f " * mark.points.shape[1]
            paint = f'fill="none" stroke="{mark.colour}" stroke-width="{mark.width:.2f}" stroke-linejoin="round"'
            if mark.is_dashed:
                paint += f' stroke-dasharray="{" ".join(f"{mark.width * length:.2f}" for length in DASHES)}"'
        case Dots():
            outline = "M%.2f %.2f" + _symbol(mark.symbol, mark.size / 2)
            paint = f'fill="{mark.colour}"'
            if mark.is_hollow:
                paint = f'fill="none" stroke="{mark.colour}" stroke-width="0.8"'
    path = outline * len(mark.points) % tuple(mark.points.ravel().tolist())
    return f'<path {paint} d="{path}"/>'


def _symbol(name: str, radius: float) -> str:
    """Give a symbol's outline, in moves from its middle."""
    if not SYMBOLS[name]:
        half_circle = f"a{radius:.2f} {radius:.2f} 0 1 0"
        diameter = 2 * round(radius, 2)
        return f"m{-radius:.2f} 0{half_circle} {diameter:.2f} 0{half_circle} {-diameter:.2f} 0z"
    # On the page, y runs downwards.
    corners = np.array([(0, 0), *SYMBOLS[name]]) * (radius, -radius)
    return "m" + " ".join(f"{length:.2f}" for length in np.diff(corners, axis=0).ravel()) + "z"


def _shading(placed: PlacedPanel, shading: Shading) -> str:
    """Write the cells as a picture, since as shapes they would take megabytes."""
    start, end = shading.edges[[0, -1]]
    pixel_middles = start + (end - start) * (np.arange(SHADING_PIXELS) + 0.5) / SHADING_PIXELS
    greys = (255 * shading.darkness).astype(np.uint8)[:, np.searchsorted(shading.edges, pixel_middles) - 1]
    corners = pairs([start, end], [0, shading.top])
    picture = Image.fromarray(greys.T if placed.is_lying else greys[::-1])
    picture.putpalette(_PALETTE)
    file = io.BytesIO()
    picture.save(file, "png", compress_level=2)

    corners = _on_page(placed, corners[:, ::-1] if placed.is_lying else corners)
    left, top = corners.min(axis=0)
    width, height = np.ptp(corners, axis=0)
    return (
        f'<image x="{left:.2f}" y="{top:.2f}" width="{width:.2f}" height="{height:.2f}" preserveAspectRatio="none" '
        f'image-rendering="pixelated" href="data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"/>'
    )


def _legend(page: PageLayout) -> Iterator[str]:
    widths = key_widths(page.legend)
    lefts = (page.width - sum(widths) + KEY_GAP) / 2 + np.cumsum([0, *widths])
    for number, row in enumerate(page.legend):
        middle = MARGIN + KEY_HEIGHT * (number + 0.5)
        for left, key in zip(lefts, row, strict=False):
            for mark in key.marks:
                sample = _sample(mark)
                yield _mark(sample._replace(points=sample.points + np.array([left + KEY_WIDTH / 2, middle])))
            yield _text(key.label, left + KEY_WIDTH + KEY_PAD, middle - text_height(key.label) / 2, "start")


def _sample(mark: Mark) -> Mark:
    """Give a mark as the legend shows it, around (0, 0)."""
    side = KEY_WIDTH / 2
    match mark:
        case Areas():
            return mark._replace(points=pairs([[-side, -side, side, side]], [[-3, 3, 3, -3]]))
        case Strokes():
            ends = pairs([[0, 0]], [[-4, 4]]) if mark.is_whisker else pairs([[-side, side]], [[0, 0]])
            return mark._replace(points=ends, width=max(mark.width, 0.8))
        case Dots():
            return mark._replace(points=np.zeros((1, 2)), size=max(mark.size, 3))
