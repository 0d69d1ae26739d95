"""Calibration (Deville & Särndal 1992): keep what smoothing may not change.

That is the expected value, and the share of an open bin, whose reach is the caller's to say.
"""

from typing import NamedTuple

import numpy as np
import scipy

from crowdprior.fitting.models.crowd.constants import TINY
from crowdprior.fitting.models.crowd.sample import Sample
from crowdprior.priors.summaries import normalised
from crowdprior.shapes import Floats, Mask

NEWTON_STEPS = 60
LONGEST_STEP = 8
TOLERANCE = 1e-9


class Margin(NamedTuple):
    """A mean over some of the prior's columns, which are its cells or else its bins."""

    columns: Mask
    # Where each of those columns lies.
    positions: Floats
    # What the prior must have, and how far that is from the participants' own mean.
    mean: float
    offset: float
    # Each participant's part in the error of that mean.
    influence: Floats


def margins_of(sample: Sample) -> list[Margin]:
    """Give the share of each open end among the bins that are left, and then the expected value of the closed ones."""
    if sample.cells is not None and sample.means is not None:
        all_cells = np.ones(len(sample.cells.bin), bool)
        return [_margin(sample, all_cells, sample.cells.middles, sample.means, sample.weights)]
    if sample.positions is None or sample.rests_on == "comparisons":
        return []

    wanted = []
    bins_left = np.ones(sample.bin_count, bool)
    for open_bin in np.flatnonzero(np.isinf(sample.positions)):
        is_open_bin = np.arange(sample.bin_count) == open_bin
        wanted.append((bins_left, is_open_bin[bins_left].astype(float)))
        bins_left = bins_left & ~is_open_bin
    wanted.append((bins_left, sample.positions[bins_left]))

    margins = []
    for bins, positions in wanted:
        mass = sample.shares[:, bins].sum(axis=1)
        if len(positions) > 1 and mass.any():
            means = sample.shares[:, bins] @ positions / mass.clip(min=TINY)
            margins.append(_margin(sample, bins, positions, means, normalised(sample.weights * mass)))
    return margins


def _margin(sample: Sample, columns: Mask, positions: Floats, means: Floats, weights: Floats) -> Margin:
    """Take the participants' mean. If all are at one end, it lies one bin's pseudo-count inside: no bin may get 0."""
    plain_mean = float(weights @ means)
    first, second, before_last, last = np.unique(positions)[[0, 1, -2, -1]]
    inwards = sample.pseudo_counts[-1] / (sample.size + sample.pseudo_counts.sum())
    if plain_mean - first <= TOLERANCE * (second - first):
        mean = first + inwards * (second - first)
    elif last - plain_mean <= TOLERANCE * (last - before_last):
        mean = last - inwards * (last - before_last)
    else:
        mean = plain_mean
    influence = sample.influence(means[:, None], weights)[:, 0]
    return Margin(columns, positions, mean, mean - plain_mean, influence)


def calibrated(q: Floats, margin: Margin, means: Floats) -> Floats:
    """Move each row of (draw, column) to the nearest distribution, in Hellinger's distance, that has its wanted mean.

    That one is in proportion to q / (t · height + depth)², where height and depth are a column's distances from the
    bottom and the top of the scale. Newton's method finds log t, and bisects where a step would leave its bracket.
    """
    bottom = margin.positions.min()
    top = margin.positions.max()
    height = (margin.positions - bottom) / (top - bottom)
    depth = (top - margin.positions) / (top - bottom)
    wanted_logit = scipy.special.logit(((means - bottom) / (top - bottom)).clip(1e-30, 1 - 1e-15))
    part = q[:, margin.columns].clip(min=TINY)

    log_t = np.zeros(len(q))
    too_low = np.full(len(q), -100.0)
    too_high = np.full(len(q), 100.0)
    rows = np.arange(len(q))
    for _ in range(NEWTON_STEPS):
        logit, slope = _logit_of_mean(part[rows], np.exp(log_t[rows]), height, depth)
        excess = logit - wanted_logit[rows]
        unsettled = abs(excess) > TOLERANCE
        rows, excess, slope = rows[unsettled], excess[unsettled], slope[unsettled]
        if not len(rows):
            break
        # The mean falls as t rises.
        too_low[rows] = np.where(excess > 0, log_t[rows], too_low[rows])
        too_high[rows] = np.where(excess < 0, log_t[rows], too_high[rows])
        proposed = log_t[rows] + (excess / slope).clip(-LONGEST_STEP, LONGEST_STEP)
        in_bracket = (too_low[rows] < proposed) & (proposed < too_high[rows])
        log_t[rows] = np.where(in_bracket, proposed, (too_low[rows] + too_high[rows]) / 2)

    moved = normalised(part / (np.exp(log_t)[:, None] * height + depth) ** 2)
    result = q.copy()
    result[:, margin.columns] = moved * part.sum(axis=1, keepdims=True)
    return result


def _logit_of_mean(q: Floats, t: Floats, height: Floats, depth: Floats) -> tuple[Floats, Floats]:
    """Give the logit of the mean height after the move, and how fast it falls as log t rises."""
    inverse = 1 / (t[:, None] * height + depth)
    moved = q * inverse * inverse
    mean_height = moved @ height
    mean_depth = moved @ depth
    # The derivative of `moved` in log t is −2 t · height · moved · inverse.
    moved *= inverse
    slope = 2 * t * (moved @ (height * height) / mean_height - moved @ (height * depth) / mean_depth)
    return np.log(mean_height / mean_depth), slope.clip(min=1e-12)
