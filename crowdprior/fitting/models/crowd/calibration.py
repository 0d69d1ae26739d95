"""Keep what borrowing may not change: the expected value, and the share of an open bin, whose reach is the caller's."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import scipy

from crowdprior import limits
from crowdprior.fitting.models.crowd import constants
from crowdprior.fitting.models.crowd.family import influence, unknown
from crowdprior.fitting.models.crowd.sample import Sample
from crowdprior.fitting.random import categorical
from crowdprior.priors.summaries import normalised
from crowdprior.shapes import Floats, Mask

NEWTON_STEPS, TOLERANCE = 60, 1e-9
SCORES = np.linspace(-6, 6, 121)


class Margin(NamedTuple):
    """A mean over some of the cells, and what each participant said it is."""

    cells: Mask
    positions: Floats
    values: Floats
    weights: Floats


def margins(sample: Sample) -> Iterator[Margin]:
    """Give the share of each open end among the bins that are left, and then the expected value of the closed ones."""
    if sample.cells is not None and sample.values is not None:
        middles = (sample.cells.lower + sample.cells.upper) / 2
        yield Margin(np.ones(len(middles), bool), middles, sample.values, sample.weights)
    elif sample.positions is not None and sample.direct:
        left = np.ones(len(sample.positions), bool)
        for end in [*np.flatnonzero(np.isinf(sample.positions)), None]:
            positions = (sample.positions if end is None else 1.0 * (np.arange(len(left)) == end))[left]
            if len(positions) > 1 and (mass := sample.shares[:, left].sum(axis=1)).any():
                values = sample.shares[:, left] @ positions / mass.clip(constants.TINY)
                yield Margin(left, positions, values, normalised(sample.weights * mass))
            left = left & (np.arange(len(left)) != end)


def widening(sample: Sample) -> float:
    """Give the factor by which Student's 95% interval is wider than the normal's."""
    return scipy.special.stdtrit(max(sample.size - 1, 2), 0.975) / scipy.special.ndtri(0.975)


def centre(sample: Sample, margin: Margin) -> float:
    """Give the participants' mean. If all are at one end, the prior participant is a cell further in."""
    mean = float(margin.weights @ margin.values)
    first, second, before_last, last = np.unique(margin.positions)[[0, 1, -2, -1]]
    prior = 1 / (sample.size / constants.PRIOR_WEIGHT[sample.describes] + 2)
    if mean - first <= TOLERANCE * (second - first):
        return first + prior * (second - first)
    return last - prior * (last - before_last) if last - mean <= TOLERANCE * (last - before_last) else mean


def targets(sample: Sample, margin: Margin, errors: Floats, q: Floats, rng: np.random.Generator) -> Floats:
    """Draw a margin's mean, from standard normal errors."""
    mean = centre(sample, margin)
    drawn, unit = np.full(len(errors), mean), abs(margin.values - mean)[margin.weights > 0].max()
    if unit > max(TOLERANCE * abs(mean), 1 / limits.MAGNITUDE):
        residuals = (margin.values - mean).clip(-unit, unit) / unit
        room = np.array([mean - margin.positions.min(), margin.positions.max() - mean]) / unit
        scores = errors if errors.any() else rng.standard_normal(len(errors))
        curve = _error_curve(sample, residuals, margin.weights, room.clip(TOLERANCE))
        drawn += unit * np.interp((scores - scores.mean()) / scores.std(), SCORES, curve)
    # With very few participants, much rests on one more value from the crowd's own belief.
    anyone = margin.positions[categorical(np.broadcast_to(q, (len(errors), len(q))), rng)]
    # Its weight varies, or two bins would give only two means.
    return drawn + rng.uniform(0, min(2 * unknown(sample), 1), len(errors)) * (anyone - drawn)


def _error_curve(sample: Sample, residuals: Floats, weights: Floats, room: Floats) -> Floats:
    """Give a mean's error at each of SCORES: as wide as Student's, with the Bayesian bootstrap's skew.

    That is a Beta between two points which have the answers' first three moments, pushed apart as far as there is room.
    """
    # Where all are at one end, the centre's distance from them is as far as it may be out.
    error = widening(sample) * np.hypot(np.linalg.norm(influence(sample, residuals, weights)), weights @ residuals)
    skew = weights @ residuals**3 / (weights @ residuals**2) ** 1.5 if np.ptp(residuals) > TOLERANCE else 0
    reach = error * np.sqrt(sample.size + 1) * np.exp(np.arcsinh(skew / 2) * np.array([-1, 1]))
    below, above = np.minimum(reach, room)
    size = max(below * above / error**2 - 1, 0.5) / (below + above)
    return (below + above) * scipy.special.betaincinv(size * below, size * above, scipy.special.ndtr(SCORES)) - below


def calibrated(q: Floats, margin: Margin, wanted: Floats) -> Floats:
    """Give the distributions nearest to (row, cell), in Hellinger's distance, that have the wanted means.

    They are q / (a · above + below)², by each cell's distances from the two ends. Newton's method finds log a.
    """
    lowest, span = margin.positions.min(), np.ptp(margin.positions)
    above, below = (margin.positions - lowest) / span, (margin.positions.max() - margin.positions) / span
    goal = scipy.special.logit(((wanted - lowest) / span).clip(1e-30, 1 - 1e-15))
    part, logs = q[:, margin.cells].clip(constants.TINY), np.zeros(len(q))
    bounds, rows = np.tile([[-100.0], [100.0]], len(q)), np.arange(len(q))
    for _ in range(NEWTON_STEPS):
        a = np.exp(logs[rows])
        inverse = 1 / (a[:, None] * above + below)
        weights = part[rows] * inverse * inverse
        up, down = weights @ above, weights @ below
        weights *= inverse
        up_slope, down_slope = weights @ (above * above), weights @ (above * below)
        miss = np.log(up / down) - goal[rows]
        bounds[(miss < 0).astype(int), rows] = logs[rows]
        step = logs[rows] + (miss / np.maximum(2 * a * (up_slope / up - down_slope / down), 1e-12)).clip(-8, 8)
        low, high = bounds[:, rows]
        step, unsettled = np.where((low < step) & (step < high), step, (low + high) / 2), abs(miss) > TOLERANCE
        logs[rows := rows[unsettled]] = step[unsettled]
        if not len(rows):
            break
    result = q.copy()
    result[:, margin.cells] = normalised(part / (np.exp(logs)[:, None] * above + below) ** 2) * part.sum(
        axis=1, keepdims=True
    )
    return result
