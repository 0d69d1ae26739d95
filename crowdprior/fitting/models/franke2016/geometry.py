"""A rough normal approximation to the posterior, which lets Stan sample in units where it is nearly round.

Nothing here changes the posterior. A poor approximation only makes sampling slower.
"""

from typing import Any

import numpy as np
import scipy
from scipy.special import digamma, gammaln, log_expit, log_softmax, polygamma, softmax, wrightomega

from crowdprior.fitting.models.franke2016.cells import BeliefCells
from crowdprior.shapes import Floats

# The log of a padding bin's mass: nothing, yet far from where doubles get slow.
NO_MASS = -150.0
LOG_GRID = np.linspace(-3, 6, 46)


def geometry(cells: BeliefCells, data: dict[str, Any]) -> dict[str, Floats]:
    """The rest of Stan's data."""
    logits, weight, shape, rate = data["slider_logit"], data["slider_weight"], data["shape"], data["rate"]
    is_bin, item = weight > 0, cells.item_of[: cells.rated]
    log_p = log_softmax(np.where(is_bin, log_expit(logits), NO_MASS), axis=0)
    p = np.exp(log_p)

    log_q, w = _dirichlet_mode(data, log_p @ np.eye(data["J"])[item])
    q = np.exp(log_q)
    # An item's information about each log alpha, where its cells' beliefs are known.
    alpha = np.where(cells.is_bin, w * q, 1)
    information = cells.is_bin * data["slider_cells"] * alpha**2 * polygamma(1, alpha)
    w_precision = shape[0] + information.sum() - cells.rated * w**2 * polygamma(1, w)
    q_precision = information + data["q_prior"] * cells.is_bin.sum(axis=0) * q

    kappa = _kappa(p, logits, weight, shape[1], rate[1])
    scalars = [(np.log(w), w_precision**-0.5), kappa, _a(data, p, is_bin), _b(cells, data, p)]
    log_centre, log_scale = np.transpose(scalars)
    q_scale, q_axis = _whiten(q, q_precision, cells.is_bin)
    return {
        "log_centre": log_centre,
        "log_scale": log_scale,
        "q_centre": log_q,
        "q_scale": q_scale,
        "q_axis": q_axis,
        **_beliefs(data, log_p, w * q[:, item], w, np.exp(log_centre[2])),
    }


def _beliefs(data: dict[str, Any], log_slider: Floats, alpha: Floats, w: float, a: float) -> dict[str, Floats]:
    """Approximate the beliefs behind sliders, and how they move with alpha, kappa and a."""
    is_bin, slider = data["slider_weight"] > 0, np.exp(log_slider)
    slider_precision = np.where(is_bin, data["slider_weight"] / (1 - slider), 1) ** 2
    # Bin by bin, the x at which a normal about the slider times exp(alpha x - w exp(x)) is largest.
    raised = log_slider + alpha / slider_precision
    log_p = log_softmax(raised - wrightomega(raised + np.log(w / slider_precision)), axis=0)
    p = np.exp(log_p)

    named = np.bincount(data["number_at"] - 1, minlength=p.size)[: p.size].reshape(p.shape, order="F")
    naming = softmax(np.where(is_bin, a * p, NO_MASS), axis=0)
    expected = naming * named.sum(axis=0)
    scale, axis = _whiten(p, slider_precision + w * p + (a * p) ** 2 * expected * (1 - naming), is_bin)

    def response(pull: Floats) -> Floats:
        """Give how far this gradient moves log P, which must still sum to 1."""
        return scale * (scale * pull - axis * (axis * scale * pull).sum(axis=0))

    by_a = response(p * (named - expected - a * expected * (p - (naming * p).sum(axis=0))))
    return {
        "p_centre": log_p + response(a * p * (named - expected) - alpha) - a * by_a,
        "p_scale": scale,
        "p_axis": axis,
        "p_by_kappa": response(slider_precision * (1 - slider) * data["slider_logit"]),
        "p_by_a": by_a,
    }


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


def _kappa(p: Floats, logits: Floats, weight: Floats, shape: float, rate: float) -> tuple[float, float]:
    """Kappa is pinned near 1 by each cell's beliefs having to sum to 1."""
    if not p.size:
        return np.log(shape / rate), shape**-0.5
    response = p * (1 - p)
    variance = ((response / np.where(weight > 0, weight, np.inf)) ** 2).sum(axis=0)
    pull = (response * logits).sum(axis=0)
    return 0.0, float(shape + (pull**2 / variance).sum()) ** -0.5


def _on_grid(log_likelihood: Floats, shape: float, rate: float) -> tuple[float, float]:
    """The mean and standard deviation of a scalar's log, from its likelihood along LOG_GRID and its Gamma prior."""
    density = log_likelihood + shape * LOG_GRID - rate * np.exp(LOG_GRID)
    peak = int(np.clip(density.argmax(), 1, len(density) - 2))
    before, at, after = density[peak - 1 : peak + 2]
    step, curvature = LOG_GRID[1] - LOG_GRID[0], max(2 * at - before - after, 0.01)
    return LOG_GRID[peak] + step * np.clip((after - before) / (2 * curvature), -1, 1), step / np.sqrt(curvature)


def _a(data: dict[str, Any], p: Floats, is_bin: Any) -> tuple[float, float]:
    at = data["number_at"][data["number_at"] <= p.size] - 1
    named, counts = p.T.ravel()[at].sum(), data["numbers_in_cell"][: p.shape[1]]
    likelihood = [a * named - np.log((is_bin * np.exp(a * p)).sum(axis=0)) @ counts for a in np.exp(LOG_GRID)]
    return _on_grid(np.array(likelihood), data["shape"][2], data["rate"][2])


def _b(cells: BeliefCells, data: dict[str, Any], p: Floats) -> tuple[float, float]:
    b = np.exp(LOG_GRID)[:, None]
    agree, disagree = np.einsum("cok,kc->o", cells.choice_counts()[: cells.rated], softmax(data["sharpness"] * p, 0))
    likelihood = agree * log_expit(2 * b[:, 0]) + disagree * log_expit(-2 * b[:, 0])
    rated = data["chosen_at"] <= p.size
    chosen, other = (p.T.ravel()[data[name][rated] - 1] for name in ("chosen_at", "other_at"))
    return _on_grid(likelihood + log_expit(2 * b * (chosen - other)).sum(axis=1), data["shape"][3], data["rate"][3])
