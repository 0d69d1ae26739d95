"""Choose bins for numbers and quantiles that came without any."""

import math
from dataclasses import replace
from itertools import pairwise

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
ROUND = (1, 2, 5)


def with_bins(study: Study) -> Study:
    return replace(study, items=tuple(item if item.scale.bins else _binned(item) for item in study.items))


def _binned(item: Item) -> Item:
    numbers, quantiles = item[Numbers], item[Quantiles]
    values = np.concatenate([numbers.value, quantiles.value])
    tails = np.concatenate(quantiles.pieces(item.scale)[1:3]) if quantiles else values
    lowest, highest = min(values.min(), tails.min()), max(values.max(), tails.max())
    if not quantiles and (values % 1 == 0).all() and highest - lowest < MOST_BINS and abs(values).max() < 1000:
        bounds = [(point, point) for point in np.arange(lowest - (lowest != 0), highest + 1 + (highest != 100))]
    else:
        bounds = list(pairwise(edges_for(values, lowest, highest)))
    scale = Scale(tuple(Bin.between(*each) for each in bounds))
    return replace(item, scale=scale).having(replace(numbers, bin=scale.bin_of(numbers.value)))


def edges_for(values: Floats, lowest: float, highest: float) -> list[float]:
    """Give round edges over the bulk of the values, and at each end a bin that reaches past the furthest."""
    positive = values[values > 1 / limits.MAGNITUDE]
    if lowest >= 0 and 2 * len(positive) > len(values) and np.divide(*np.quantile(positive, [0.9, 0.1])) > LOG_RATIO:
        low, high = _bulk(np.log10(positive))
        powers = range(math.floor(low), math.ceil(high) + 1)
        edges = [m * 10.0**power for power in powers for m in (ROUND if 3 * len(powers) <= MOST_BINS else [1])]
        edges = edges[:: math.ceil(len(edges) / MOST_BINS)]
        edges = edges[: np.searchsorted(edges, 10**high) + 1]
        below, above = 0.0, _round_up(2 * max(highest, edges[-1]))
    else:
        low, high = _bulk(values)
        step = _round_up(max((high - low) / (MOST_BINS - 4), 1e-9 * abs(high)) if high > low else abs(high) / 20 or 1)
        # Bins that are finer than the round numbers that people give would be full and empty in turn.
        while (values % (wider := _round_up(1.5 * step)) == 0).mean() > 0.7 and high - low >= 3 * wider:
            step = wider
        edges = (step * np.arange(math.floor(low / step), math.floor(high / step) + 2)).tolist()
        # A few people seldom span the crowd's range.
        spare = max(step, (high - low) / np.sqrt(len(values)))
        below, above = -_beyond(-edges[0], -lowest, spare), _beyond(edges[-1], highest, spare)
    # Where nobody passed 0, or stopped at exactly 1 or 100, that is taken for the scale's end.
    ends = 0 if lowest >= 0 else -np.inf, highest if highest in PERCENT_ENDS else np.inf
    edges = sorted({float(f"{edge:.13g}") + 0.0 for edge in np.clip([below, *edges, above], *ends)})
    return edges if len(edges) > 2 else [edges[0], sum(edges) / 2, edges[1]]


def _beyond(edge: float, furthest: float, spare: float) -> float:
    """Give a round number above the last edge and the furthest value, with so much to spare."""
    wanted = max(edge, furthest) + spare
    unit = _round_up((wanted - edge) / 2)
    return unit * math.ceil(wanted / unit)


def _bulk(values: Floats) -> tuple[float, float]:
    """Give the least and greatest of the values that are not far out."""
    low, high = np.quantile(values, [0.1, 0.9], method="nearest")
    inside = values[abs(values - (low + high) / 2) <= 1.5 * (high - low)] if high > low else values
    return inside.min(), inside.max()


def _round_up(value: float) -> float:
    value = max(value, 1 / limits.MAGNITUDE)
    power = 10.0 ** math.floor(math.log10(value))
    return next(m * power for m in (*ROUND, 10) if m * power >= value)
