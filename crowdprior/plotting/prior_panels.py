"""The panel of one prior, and that of several priors together."""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from crowdprior.plotting.axis import Places, shared_axis
from crowdprior.plotting.panel import (
    BLACK,
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    SKY,
    VERMILION,
    Areas,
    Dots,
    Mark,
    Panel,
    Strokes,
    bar_corners,
    dot_centres,
    thinned,
    whisker_ends,
)
from crowdprior.shapes import Floats, Hdi, Mask, ServedPrior, Vector


class SeriesStyle(NamedTuple):
    colour: str
    symbol: str
    is_dashed: bool


# No two differ by colour alone, so a figure can be printed in grey.
SERIES_STYLES = (
    SeriesStyle(BLUE, "circle", is_dashed=False),
    SeriesStyle(VERMILION, "square", is_dashed=True),
    SeriesStyle(GREEN, "triangle", is_dashed=False),
    SeriesStyle(PURPLE, "diamond", is_dashed=True),
    SeriesStyle(ORANGE, "wedge", is_dashed=False),
    SeriesStyle(SKY, "pointer", is_dashed=True),
)
BAR_OPACITY, BAND_OPACITY = 0.35, 0.18
MOST_SYMBOLS = 20


def prior_panel(title: str, prior: ServedPrior) -> Panel:
    """Show a prior as bars with their intervals, and the plain average as dots."""
    axis, (places,) = shared_axis([prior])
    is_guesses = prior["describes"] == "best_guesses"
    label, colour = ("Best guesses", GREEN) if is_guesses else ("Crowd's belief", BLUE)
    marks = estimate_marks(places, prior["probabilities"], prior["hdi"], label, colour)
    average = prior.get("plain_average") or prior["mean_slider"]
    if average:
        marks.append(observed_dots(places, average["probabilities"], "Plain average"))
    return Panel(title, axis, marks, "Probability")


def estimate_marks(places: Places, means: Vector, hdi: Hdi[Vector], label: str, colour: str) -> list[Mark]:
    whiskers = whisker_ends(places, hdi["lower"], hdi["upper"])
    return [
        Areas(bar_corners(places, means), colour, BAR_OPACITY, label),
        Strokes(whiskers, colour, thinned(0.8, places), _interval_name(hdi), is_whisker=True),
    ]


def observed_dots(places: Places, shares: Vector, label: str) -> Dots:
    return Dots(dot_centres(places, shares), BLACK, thinned(2.2, places), label)


def joint_panel(title: str, priors: Mapping[str, ServedPrior | None]) -> Panel:
    """Show priors on one axis, each under its name in the legend. One that is missing still takes its turn of style."""
    styles = dict(zip(priors, SERIES_STYLES, strict=False))
    shown = {name: prior for name, prior in priors.items() if prior}
    axis, all_places = shared_axis(list(shown.values()))
    are_curves = any(places.is_joined.sum() > 1 for places in all_places)

    marks: list[Mark] = []
    for turn, (name, places) in enumerate(zip(shown, all_places, strict=True)):
        places = _side_by_side(places, turn, len(shown))
        marks += (_curve_marks if are_curves else _bar_marks)(places, shown[name], name, styles[name])
    # Empty, and only there to give the legend a key that is in no series' colour.
    interval = _interval_name(next(iter(shown.values()))["hdi"])
    nothing = np.empty((0, 2, 2))
    if are_curves:
        marks.append(Areas(nothing, GREY, 2 * BAND_OPACITY, interval))
    else:
        marks.append(Strokes(nothing, GREY, 0.8, interval, is_whisker=True))

    are_guesses = all(prior["describes"] == "best_guesses" for prior in shown.values())
    return Panel(title, axis, marks, "Share of best guesses" if are_guesses else "Probability")


def _side_by_side(places: Places, turn: int, series_count: int) -> Places:
    """Give a series its own part of each bin that no curve runs through."""
    width = places.right - places.left
    part = 0.8 * width / series_count
    left = places.left + 0.1 * width + turn * part
    return places._replace(
        left=np.where(places.is_joined, places.left, left), right=np.where(places.is_joined, places.right, left + part)
    )


def _curve_marks(places: Places, prior: ServedPrior, label: str, style: SeriesStyle) -> Iterator[Mark]:
    """Give a curve in a band. A bin that stands apart gets a symbol on a whisker."""
    centres = dot_centres(places, prior["probabilities"])
    ends = whisker_ends(places, prior["hdi"]["lower"], prior["hdi"]["upper"])
    joined = places.is_joined
    # A band needs two bins.
    in_band = joined & (joined.sum() > 1)
    if in_band.any():
        yield Areas(_band_outline(ends, in_band)[None], style.colour, BAND_OPACITY)
        yield Strokes(centres[None, in_band], style.colour, 1, label, style.is_dashed)
    yield Strokes(ends[~in_band], style.colour, 0.8)
    step = math.ceil(len(centres) / MOST_SYMBOLS)
    with_symbol = ~in_band | (np.arange(len(centres)) % step == 0)
    yield Dots(centres[with_symbol], style.colour, 2.6, label, style.symbol)


def _band_outline(ends: Floats, in_band: Mask) -> Floats:
    """Go along the lower ends of (bin, end, 2), and back along the upper."""
    return np.vstack([ends[in_band, 0], ends[in_band, 1][::-1]])


def _bar_marks(places: Places, prior: ServedPrior, label: str, style: SeriesStyle) -> Iterator[Mark]:
    yield Areas(bar_corners(places, prior["probabilities"]), style.colour, BAR_OPACITY, label)
    yield Strokes(whisker_ends(places, prior["hdi"]["lower"], prior["hdi"]["upper"]), style.colour, 0.8)
    yield Dots(dot_centres(places, prior["probabilities"]), style.colour, 2.6, label, style.symbol)


def _interval_name(hdi: Hdi[Vector]) -> str:
    return f"{100 * hdi['mass']:g}% interval"
