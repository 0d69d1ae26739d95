"""A rough normal approximation to the posterior, which lets Stan sample in units where it is nearly round.

Nothing here changes the posterior. A poor approximation only makes sampling slower.
"""

from typing import Any

import numpy as np
import scipy
from scipy.special import digamma, gammaln, log_expit, log_softmax, polygamma, softmax, wrightomega

from crowdprior.fitting.models.franke2016.candidates import Candidates, LogScalar
from crowdprior.fitting.models.franke2016.cells import BeliefCells
from crowdprior.shapes import Floats

# The log of a padding bin's mass: nothing, yet far from where doubles get slow.
NO_MASS = -150.0
CANDIDATES = 32


def geometry(cells: BeliefCells, data: dict[str, Any]) -> dict[str, Floats]:
    """The rest of Stan's data."""
    logits, weight, shape, rate = data["slider_logit"], data["slider_weight"], data["shape"], data["rate"]
    is_bin, item = weight > 0, cells.item_of[: cells.rated]
    log_slider = log_softmax(np.where(is_bin, log_expit(logits), NO_MASS), axis=0)

    log_q, w = _dirichlet_mode(data, log_slider @ np.eye(data["J"])[item])
    q = np.exp(log_q)
    # An item's information about each log alpha, where its cells' beliefs are known.
    alpha = np.where(cells.is_bin, w * q, 1)
    information = cells.is_bin * data["slider_cells"] * alpha**2 * polygamma(1, alpha)
    q_precision = information + data["q_prior"] * cells.is_bin.sum(axis=0) * q
    q_scale, q_axis = _whiten(q, q_precision, cells.is_bin)
    # w is the sum of an item's alphas, so its variance follows from theirs.
    from_items = 1 / ((q * q_scale) ** 2).sum(axis=0) - data["slider_cells"] * w**2 * polygamma(1, w)
    w_precision = shape[0] + from_items[data["slider_cells"] > 0].sum()

    kappa = _kappa(np.exp(log_slider), logits, weight, shape[1], rate[1])
    a, b, beliefs = _beliefs(cells, data, log_slider, w * q[:, item], w)
    log_centre, log_scale = np.transpose([LogScalar(np.log(w), w_precision**-0.5), kappa, a, b])
    return {
        "log_centre": log_centre,
        "log_scale": log_scale,
        "q_centre": log_q,
        "q_scale": q_scale,
        "q_axis": q_axis,
        **beliefs,
    }


def _beliefs(
    cells: BeliefCells, data: dict[str, Any], log_slider: Floats, alpha: Floats, w: float
) -> tuple[LogScalar, LogScalar, dict[str, Floats]]:
    """Approximate a, b and the beliefs behind sliders, and how the beliefs move with alpha, kappa and a."""
    is_bin, slider = data["slider_weight"] > 0, np.exp(log_slider)
    slider_precision = np.where(is_bin, data["slider_weight"] / (1 - slider), 1) ** 2
    # From sliders alone. Bin by bin, the x at which a normal about the slider times exp(alpha x - w exp(x)) is largest.
    raised = log_slider + alpha / slider_precision
    log_p = log_softmax(raised - wrightomega(raised + np.log(w / slider_precision)), axis=0)
    precision = slider_precision + w * np.exp(log_p)
    log_candidates = _drawn_around(log_p, precision, is_bin)

    # With the numbers and comparisons too.
    candidates = Candidates(np.exp(log_candidates), cells.choice_counts(), data)
    a, b = candidates.a_and_b()
    weights = softmax(candidates.numbers(a.value) + candidates.comparisons(b.value), axis=0)[:, None]
    log_p = log_softmax((weights * log_candidates).sum(axis=0), axis=0)
    precision += (weights * candidates.curvature(a.value, b.value)).sum(axis=0).clip(min=0)
    p = np.exp(log_p)
    scale, axis = _whiten(p, precision, is_bin)

    def response(pull: Floats) -> Floats:
        """Give how far this gradient moves log P, which must still sum to 1."""
        return scale * (scale * pull - axis * (axis * scale * pull).sum(axis=0))

    naming = softmax(a.value * p + candidates.padding, axis=0)
    expected = naming * candidates.named.sum(axis=0)
    by_a = response(p * (candidates.named - expected - a.value * expected * (p - (naming * p).sum(axis=0))))
    beliefs = {
        "p_centre": log_p - response(alpha) - a.value * by_a,
        "p_scale": scale,
        "p_axis": axis,
        "p_by_kappa": response(slider_precision * (1 - slider) * data["slider_logit"]),
        "p_by_a": by_a,
    }
    return a, b, beliefs


def _drawn_around(log_p: Floats, precision: Floats, is_bin: Any) -> Floats:
    """Draw log P as (candidate, bin, cell), in opposite pairs. A study always gets the same ones."""
    scale, axis = _whiten(np.exp(log_p), precision, is_bin)
    noise = np.random.default_rng(0).standard_normal((CANDIDATES // 2, *log_p.shape))
    moves = scale * (noise - axis * (axis * noise).sum(axis=1, keepdims=True))
    return log_softmax(log_p + np.concatenate([moves, -moves]), axis=1)


def _whiten(simplex: Floats, precision: Floats, is_bin: Any) -> tuple[Floats, Floats]:
    """Scales for the logs of each column, and the unit direction that would only change the column's sum."""
    scale = is_bin / np.sqrt(np.where(is_bin, precision, 1))
    axis = scale * simplex
    return scale, axis / np.linalg.norm(axis, axis=0)


def _dirichlet_mode(data: dict[str, Any], log_p_sum: Floats) -> tuple[Floats, float]:
    """log Q and w at their mode, taking the sliders for the beliefs."""
    is_bin, cells, shape, rate = data["is_bin"] > 0, data["slider_cells"], data["shape"][0], data["rate"][0]
    # These units make the problem round enough for L-BFGS to end in a few dozen steps.
    q_unit, w_unit = (cells + 1.0) ** -0.5, (cells @ is_bin.sum(axis=0) + 1.0) ** -0.5

    def unpack(x: Floats) -> tuple[Floats, float]:
        log_q = log_softmax(np.where(is_bin, x[1:].reshape(is_bin.shape) * q_unit, NO_MASS), axis=0)
        return log_q, np.exp(x[0] * w_unit) * shape / rate

    def loss(x: Floats) -> tuple[float, Floats]:
        log_q, w = unpack(x)
        q = np.exp(log_q)
        alpha = np.where(is_bin, w * q, 1)
        density = is_bin * (alpha * log_p_sum - cells * gammaln(alpha) + data["q_prior"] * log_q)
        by_alpha = is_bin * alpha * (log_p_sum - cells * digamma(alpha))
        by_q = by_alpha + is_bin * data["q_prior"]
        by_w = by_alpha.sum() + cells.sum() * w * digamma(w) + shape - rate * w
        gradient = np.append(by_w * w_unit, (by_q - q * by_q.sum(axis=0)) * q_unit)
        return -(density.sum() + cells.sum() * gammaln(w) + shape * np.log(w) - rate * w), -gradient

    return unpack(scipy.optimize.minimize(loss, np.zeros(is_bin.size + 1), jac=True, method="L-BFGS-B").x)


def _kappa(p: Floats, logits: Floats, weight: Floats, shape: float, rate: float) -> LogScalar:
    """Kappa is pinned near 1 by each cell's beliefs having to sum to 1."""
    if not p.size:
        return LogScalar(np.log(shape / rate), shape**-0.5)
    response = p * (1 - p)
    variance = ((response / np.where(weight > 0, weight, np.inf)) ** 2).sum(axis=0)
    pull = (response * logits).sum(axis=0)
    return LogScalar(0.0, float(shape + (pull**2 / variance).sum()) ** -0.5)
