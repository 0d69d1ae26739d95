"""Checks that only sliders allow: each answer's mean and entropy, and how near Q is to the answers' mean."""

from typing import Any

import numpy as np

from crowdprior.dataset.study import Floats, Item
from crowdprior.priors.summaries import hdi
from crowdprior_worker.checks.tails import smaller_tail

STATISTICS = ("mean", "entropy")


def statistics(sliders: Floats) -> Floats:
    """(…, bin) to (…, statistic)."""
    entropy = -np.einsum("...k,...k->...", sliders, np.log(np.maximum(sliders, 1e-300)))
    return np.stack([sliders @ np.arange(1.0, sliders.shape[-1] + 1), entropy], axis=-1)


def p_values(item: Item, replicated: dict[str, Floats], epsilon: float) -> dict[str, Any]:
    """Of the answers as the model saw them, moved in from 0 and 1 by epsilon."""
    real = statistics((1 - 2 * epsilon) * item.sliders.normalised + epsilon)
    tails = {
        whose: dict(zip(STATISTICS, smaller_tail(real, values).T.round(4).tolist(), strict=True))
        for whose, values in replicated.items()
    }
    return {"participants": (item.sliders.participant + 1).tolist(), "own_belief": None} | tails


def nearness(q: Floats, mean_slider: Floats) -> dict[str, Any]:
    """From draws of Q."""
    (lower, upper), mean = hdi(q), q.mean(axis=0)
    return {
        "correlation": correlation(mean, mean_slider),
        "total_variation": float(abs(mean - mean_slider).sum() / 2),
        "bins_in_hdi": int(((lower <= mean_slider) & (mean_slider <= upper)).sum()),
    }


def correlation(x: Floats, y: Floats) -> float | None:
    """None where either is flat."""
    return float(np.corrcoef(x, y)[0, 1]) if min(np.ptp(x), np.ptp(y)) > 1e-12 else None
