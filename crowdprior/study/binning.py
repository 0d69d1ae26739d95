"""Choose bins for numbers and quantiles that came without any."""

import math
from dataclasses import replace
from itertools import pairwise, product

import numpy as np

from crowdprior import limits
from crowdprior.bins import Bin
from crowdprior.shapes import Floats
from crowdprior.study.scale import PERCENT_ENDS, Scale
from crowdprior.study.study import Item, Study
from crowdprior.study.tasks import Numbers, Quantiles

MOST_BINS = 20
# Positive values go on a log scale where the top tenth begins this many times as high as the bottom tenth ends.
LOG_RATIO = 20
# A round number is one of these times a power of ten.
ROUND = (1, 2, 5)


def with_bins(study: Study) -> Study:
    """Give bins to each item that has none."""
    items = [item if item.scale.bins else _binned(item) for item in study.items]
    return replace(study, items=tuple(items))


def _binned(item: Item) -> Item:
    """Choose an item's bins, and put its numbers in them. A few small whole numbers each get a bin of their own."""
    numbers = item[Numbers]
    quantiles = item[Quantiles]
    values = np.concatenate([numbers.value, quantiles.value])
    lowest = values.min()
    highest = values.max()
    if quantiles:
        # The tails of a participant's distribution reach past the quantiles that they gave.
        pieces = quantiles.pieces(item.scale)
        lowest = min(lowest, pieces.lower.min())
        highest = max(highest, pieces.upper.max())

    are_small_whole_numbers = (values % 1 == 0).all() and abs(values).max() < 1000
    if not quantiles and are_small_whole_numbers and highest - lowest < MOST_BINS:
        bins = _point_bins(lowest, highest)
    else:
        edges = edges_for(values, lowest, highest)
        bins = [Bin.between(lower, upper) for lower, upper in pairwise(edges)]
    return on_scale(item, replace(item.scale, bins=tuple(bins)))


def on_scale(item: Item, scale: Scale) -> Item:
    """Give these bins to an item that has none, and put its numbers in them."""
    numbers = item[Numbers]
    binned_numbers = replace(numbers, bin=scale.bin_of(numbers.value))
    return replace(item, scale=scale).having(binned_numbers)


def _point_bins(lowest: float, highest: float) -> list[Bin]:
    """Give a bin to each whole number, with a spare one at each end unless the scale seems to stop, at 0 or 100."""
    first = lowest if lowest == 0 else lowest - 1
    last = highest if highest == 100 else highest + 1
    return [Bin.between(point, point) for point in np.arange(first, last + 1)]


def edges_for(values: Floats, lowest: float, highest: float) -> list[float]:
    """Give round edges over the bulk of the values, and at each end a bin that reaches past the furthest."""
    positive = values[values > 1 / limits.MAGNITUDE]
    mostly_positive = lowest >= 0 and 2 * len(positive) > len(values)
    if mostly_positive and _interdecile_ratio(positive) > LOG_RATIO:
        edges = _logarithmic_edges(positive, highest)
    else:
        edges = _linear_edges(values, lowest, highest)

    # Where nobody passed 0, or stopped at exactly 1 or 100, that is taken for the scale's end.
    scale_start = 0 if lowest >= 0 else -np.inf
    scale_end = highest if highest in PERCENT_ENDS else np.inf
    clipped = np.clip(edges, scale_start, scale_end)
    # Rounding takes off floating point's noise, and adding 0.0 turns −0.0 into 0.0.
    edges = sorted({float(f"{edge:.13g}") + 0.0 for edge in clipped})
    if len(edges) > 2:
        return edges
    # A prior needs two bins.
    return [edges[0], sum(edges) / 2, edges[1]]


def _interdecile_ratio(values: Floats) -> float:
    first_decile, last_decile = np.quantile(values, [0.1, 0.9])
    return last_decile / first_decile


def _logarithmic_edges(positive: Floats, highest: float) -> list[float]:
    """Give edges such as 0, 1, 2, 5, 10, 20, 50, or only powers of ten where those would be too many."""
    log_low, log_high = _bulk(np.log10(positive))
    exponents = range(math.floor(log_low), math.ceil(log_high) + 1)
    multiples = ROUND if len(ROUND) * len(exponents) <= MOST_BINS else (1,)
    edges = [multiple * 10.0**exponent for exponent, multiple in product(exponents, multiples)]

    stride = math.ceil(len(edges) / MOST_BINS)
    edges = edges[::stride]
    first_past_bulk = np.searchsorted(edges, 10**log_high)
    edges = edges[: first_past_bulk + 1]
    top = _round_up(2 * max(highest, edges[-1]))
    return [0.0, *edges, top]


def _linear_edges(values: Floats, lowest: float, highest: float) -> list[float]:
    """Give evenly spaced edges over the bulk of the values, and a further one at each end."""
    low, high = _bulk(values)
    width = _bin_width(values, low, high)
    multiples = np.arange(math.floor(low / width), math.floor(high / width) + 2)
    edges = (width * multiples).tolist()

    # A few people seldom span the crowd's range.
    spare = max(width, (high - low) / np.sqrt(len(values)))
    top = _edge_beyond(edges[-1], highest, spare)
    # The same, in a mirror.
    bottom = -_edge_beyond(-edges[0], -lowest, spare)
    return [bottom, *edges, top]


def _bin_width(values: Floats, low: float, high: float) -> float:
    """Choose a round width for the bins from `low` to `high`."""
    if high > low:
        # Four bins are kept back for the ends and for rounding, and edges must differ in the digits that are kept.
        width = _round_up(max((high - low) / (MOST_BINS - 4), 1e-9 * abs(high)))
    else:
        width = _round_up(abs(high) / 20 or 1)

    # Bins that are finer than the round numbers that people give would be full and empty in turn.
    while True:
        wider = _round_up(1.5 * width)
        most_are_multiples = (values % wider == 0).mean() > 0.7
        leaves_three_bins = high - low >= 3 * wider
        if not (most_are_multiples and leaves_three_bins):
            return width
        width = wider


def _edge_beyond(edge: float, furthest: float, spare: float) -> float:
    """Give a round number above the last edge and the furthest value, with so much to spare."""
    wanted = max(edge, furthest) + spare
    unit = _round_up((wanted - edge) / 2)
    return unit * math.ceil(wanted / unit)


def _bulk(values: Floats) -> tuple[float, float]:
    """Give the least and greatest of the values that lie within one interdecile range of the outer deciles."""
    low, high = np.quantile(values, [0.1, 0.9], method="nearest")
    if high > low:
        middle = (low + high) / 2
        values = values[abs(values - middle) <= 1.5 * (high - low)]
    return values.min(), values.max()


def _round_up(value: float) -> float:
    """Give the least round number that is at least this value."""
    value = max(value, 1 / limits.MAGNITUDE)
    power_of_ten = 10.0 ** math.floor(math.log10(value))
    candidates = [multiple * power_of_ten for multiple in (*ROUND, 10)]
    return next(candidate for candidate in candidates if candidate >= value)
