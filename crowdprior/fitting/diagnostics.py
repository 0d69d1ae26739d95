"""Has a fit converged? Rank-normalised R-hat and effective sample sizes, after Vehtari et al. (2021).

ArviZ takes one quantity at a time, which for a study of many bins costs more than sampling does. These take all at
once, as arrays shaped (quantity, chain, draw), and the tests hold them to ArviZ's answers.
"""

from collections.abc import Iterable

import numpy as np
import scipy

from crowdprior.fitting.shapes import Diagnostics
from crowdprior.shapes import Floats

MAX_RHAT = 1.01
MIN_ESS = 400
MAX_DIVERGENT_SHARE = 0.001
# Quantities per pass, so that the work stays in the processor's cache.
BLOCK = 32


def diverged(found: Diagnostics) -> bool:
    return found["divergences"] > MAX_DIVERGENT_SHARE * found["chains"] * found["draws"]


def shortfalls(found: Diagnostics) -> list[str]:
    """List what keeps a fit from having converged. None, which a chain that never moved gives, never passes."""
    rhat, bulk, tail = np.array([found["max_rhat"], found["min_ess_bulk"], found["min_ess_tail"]], float)
    checks = [
        (rhat <= MAX_RHAT, f"R-hat is {rhat:.3f}, above {MAX_RHAT}"),
        (bulk >= MIN_ESS, f"bulk ESS is {bulk:.0f}, below {MIN_ESS}"),
        (tail >= MIN_ESS, f"tail ESS is {tail:.0f}, below {MIN_ESS}"),
        (not diverged(found), f"{found['divergences']} transitions diverged, more than {MAX_DIVERGENT_SHARE:.1%}"),
    ]
    return [message for passed, message in checks if not passed]


def diagnose(items: Iterable[Floats], parameters: list[Floats], divergences: int, chains: int) -> Diagnostics:
    """Diagnose each item's Q shaped (draw, bin) and parameters shaped (draw,), the chains one after another.

    With no items, Q's draws are independent of one another, and so all count.
    """
    q_blocks = [q[:, start : start + BLOCK].T for q in items for start in range(0, q.shape[1], BLOCK)]
    blocks = [*q_blocks, np.array(parameters)] if parameters else q_blocks
    rhat, bulk, tail = np.hstack([convergence(block.reshape(len(block), chains, -1)) for block in blocks])
    draw_count = blocks[0].shape[1]
    bin_count = sum(map(len, q_blocks))
    return {
        "max_rhat": _unless_nan(rhat.max()),
        "min_ess_bulk": _unless_nan(bulk.min()),
        "min_ess_tail": _unless_nan(tail.min()),
        "min_ess_bulk_q": _unless_nan(bulk[:bin_count].min() if bin_count else draw_count),
        "divergences": divergences,
        "chains": chains,
        "draws": draw_count // chains,
    }


def _unless_nan(value: float) -> float | None:
    return None if np.isnan(value) else float(value)


def convergence(x: Floats) -> Floats:
    """Give the R-hat, bulk ESS and tail ESS of each quantity."""
    half = x.shape[-1] // 2
    split = np.concatenate([x[..., :half], x[..., -half:]], axis=1)
    with np.errstate(invalid="ignore", divide="ignore"):
        scores, ordered = _normal_scores(split)
        middle = ordered.shape[1] // 2
        median = ordered[:, middle - 1 : middle + 1].mean(axis=1)
        folded, _ = _normal_scores(abs(split - median[:, None, None]))
        cuts = ordered[:, (np.array([0.05, 0.95]) * (ordered.shape[1] - 1)).astype(int)]
        lower, upper = (_ess((split <= cut[:, None, None]).astype(np.float32)) for cut in cuts.T)
        # A tail that is all one value, such as a bin that rounds to 1, has nothing to estimate.
        bulk, tail = _ess(scores), np.fmin(lower, upper)
        result = np.array([np.fmax(_rhat(scores), _rhat(folded)), bulk, np.where(np.isnan(tail), bulk, tail)])
    return np.where(ordered[:, 0] < ordered[:, -1], result, np.nan)


def _normal_scores(x: Floats) -> tuple[Floats, Floats]:
    """Give each draw's rank as a normal quantile, ties sharing their mean rank; and the draws in order."""
    flat = x.reshape(len(x), -1)
    size = flat.shape[1]
    order = flat.argsort(axis=1) + size * np.arange(len(x))[:, None]
    ordered = flat.take(order)
    starts_run = np.ones(flat.shape, bool)
    starts_run[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
    starts = np.flatnonzero(starts_run)
    lengths = np.diff(starts, append=flat.size)
    table = scipy.special.ndtri((np.arange(2 * size - 1) / 2 + 1 - 3 / 8) / (size + 1 / 4)).astype(np.float32)
    scores = np.empty(flat.size, np.float32)
    scores[order.ravel()] = np.repeat(table[2 * (starts % size) + lengths - 1], lengths)
    return scores.reshape(x.shape), ordered  # type: ignore[return-value]


def _rhat(x: Floats) -> Floats:
    draws = x.shape[-1]
    return np.sqrt(x.mean(axis=2).var(axis=1, ddof=1) / x.var(axis=2, ddof=1).mean(axis=1) + (draws - 1) / draws)


def _ess(x: Floats) -> Floats:
    _, chains, draws = x.shape
    means, length = x.mean(axis=2, keepdims=True), scipy.fft.next_fast_len(2 * draws, real=True)
    spectrum = scipy.fft.rfft(x - means, length)
    covariance = scipy.fft.irfft((spectrum.real**2 + spectrum.imag**2).mean(axis=1), length)[:, :draws] / draws
    variance = covariance[:, :1]
    rho = 1 - (variance * draws / (draws - 1) - covariance) / (variance + means.var(axis=1, ddof=1))
    rho[:, 0] = 1

    # Geyer's rule: add neighbouring pairs of autocorrelations while they stay positive, and never let them rise.
    count = (draws - 1) // 2
    pairs = rho[:, : 2 * count].reshape(len(x), count, 2).sum(axis=2)
    kept = np.logical_and.accumulate(pairs > 0, axis=1)
    kept[:, -1] = False
    total = np.where(kept, np.minimum.accumulate(pairs, axis=1), 0).sum(axis=1)
    tau = 2 * total - 1 + rho[np.arange(len(x)), 2 * kept.sum(axis=1)].clip(0)
    return np.where(variance[:, 0] > 0, chains * draws / tau.clip(1 / np.log10(chains * draws)), np.nan)
