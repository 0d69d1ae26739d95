"""Join a participant's stated quantiles into a whole distribution.

Against the normal score z of its level, a normal distribution's quantile is a line, and a lognormal's an exponential.
So between two stated quantiles the curve is a + b · exp(growth · z), with the growth that the neighbouring quantiles
show. It always rises, and it is exact for a normal or lognormal belief.
"""

from typing import NamedTuple

import numpy as np
import scipy

from crowdprior.priors.direct import Pieces
from crowdprior.shapes import Floats, Ints

# The tails end at this normal score, or this much further than a stated level that is near or past it.
LAST_SCORE = 3.5
SHORTEST_TAIL = 0.5
# Growth is a lognormal's standard deviation of logs. Nobody stated the tails, so they may grow far less.
MOST_GROWTH = 10
MOST_TAIL_GROWTH = 1
# About how many even pieces stand for one participant's curve.
PIECES = 32


class Segments(NamedTuple):
    """Stretches of curve. Each starts at a stated quantile, and runs up the scale, or down it for a lower tail."""

    owner: Ints
    start_score: Floats
    end_score: Floats
    start_value: Floats
    # Of the value against the normal score, at the start.
    slope: Floats
    growth: Floats
    # Stated values are kept to the last digit. A tail has none at its end, and NaN here.
    end_value: Floats


def joined_quantiles(owner: Ints, level: Floats, value: Floats, ends: tuple[float, float]) -> Pieces:
    """Turn quantiles, sorted by owner and level, into pieces that stay within the scale's `ends`."""
    segments = _segments(owner, scipy.special.ndtri(level), value)
    owners = owner[-1] + 1
    steps = -(-PIECES * owners // len(segments.owner))

    # (segment, step + 1)
    distance = (segments.end_score - segments.start_score)[:, None] * np.linspace(0, 1, steps + 1)
    rise = segments.slope[:, None] * distance * scipy.special.exprel(segments.growth[:, None] * distance)
    values = segments.start_value[:, None] + rise
    levels = scipy.special.ndtr(segments.start_score[:, None] + distance)

    is_tail = np.isnan(segments.end_value)
    # A tail's last piece takes all the mass that is left.
    levels[is_tail, -1] = distance[is_tail, -1] > 0
    values[~is_tail, -1] = segments.end_value[~is_tail]
    values = values.clip(*ends)

    order = np.argsort(segments.owner, kind="stable")
    return Pieces(
        owner=segments.owner[order].repeat(steps),
        lower=np.minimum(values[:, :-1], values[:, 1:])[order].ravel(),
        upper=np.maximum(values[:, :-1], values[:, 1:])[order].ravel(),
        mass=abs(np.diff(levels))[order].ravel(),
    )


def _segments(owner: Ints, score: Floats, value: Floats) -> Segments:
    """Give the lower tails, the segments between stated quantiles, and the upper tails."""
    has_next = np.append(owner[1:] == owner[:-1], False)
    inner = np.flatnonzero(has_next)
    last = np.flatnonzero(~has_next)
    first = np.append(0, last[:-1] + 1)

    # Each of these is about the segment from a row to the next. A participant's last row has none, and stays flat.
    width = np.zeros(len(owner))
    width[inner] = np.diff(score)[inner]
    mean_slope = np.divide(np.append(np.diff(value), 0), width, out=np.zeros(len(owner)), where=width > 0)
    growth = _growth(mean_slope, width)
    start_slope = mean_slope / scipy.special.exprel(growth * width)
    end_slope = start_slope * np.exp(growth * width)

    # A tail carries on from the segment beside it. With only one quantile there is none, and the tail has no width.
    before_last = np.maximum(last - 1, first)
    tail_growth = growth.clip(-MOST_TAIL_GROWTH, MOST_TAIL_GROWTH)
    lowest_score = np.minimum(-LAST_SCORE, score[first] - SHORTEST_TAIL)
    highest_score = np.maximum(LAST_SCORE, score[last] + SHORTEST_TAIL)
    unstated = np.full(len(first), np.nan)
    start = np.concatenate([first, inner, last])
    return Segments(
        owner=owner[start],
        start_score=score[start],
        end_score=np.concatenate([lowest_score, score[inner + 1], highest_score]),
        start_value=value[start],
        slope=np.concatenate([start_slope[first], start_slope[inner], end_slope[before_last]]),
        growth=np.concatenate([tail_growth[first], growth[inner], tail_growth[before_last]]),
        end_value=np.concatenate([unstated, value[inner + 1], unstated]),
    )


def _growth(mean_slope: Floats, width: Floats) -> Floats:
    """Estimate how fast the log of each segment's slope grows, from the rising segments on either side of it."""
    # Where a segment meets the next one, if both rise.
    meets_next = (mean_slope[:-1] > 0) & (mean_slope[1:] > 0)
    joint = np.flatnonzero(meets_next)
    log_ratio = np.log(mean_slope[joint + 1]) - np.log(mean_slope[joint])
    between_middles = (width[joint] + width[joint + 1]) / 2
    at_joint = (log_ratio / between_middles).clip(-MOST_GROWTH, MOST_GROWTH)

    # Each segment takes the mean over its one or two joints.
    segment = np.concatenate([joint, joint + 1])
    total = np.bincount(segment, weights=np.tile(at_joint, 2), minlength=len(width))
    return total / np.bincount(segment, minlength=len(width)).clip(min=1)
