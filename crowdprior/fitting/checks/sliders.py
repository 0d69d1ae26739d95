"""Checks that only sliders allow: each answer's mean and entropy, and how near Q is to the answers' mean."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from crowdprior.fitting.checks.predictions import TIE, smaller_tail
from crowdprior.fitting.checks.shapes import Nearness
from crowdprior.priors.prior import Prior
from crowdprior.shapes import Floats, Vector


def statistics(sliders: Floats) -> Floats:
    """Reduce (…, bin) to (…, 2): the mean bin number, Σ k · p_k with k from 1, and the entropy, −Σ p_k · log p_k."""
    bin_numbers = np.arange(1.0, sliders.shape[-1] + 1)
    mean = sliders @ bin_numbers
    # The floor makes 0 · log 0 count as 0.
    logs = np.log(np.maximum(sliders, 1e-300))
    entropy = -np.einsum("...k,...k->...", sliders, logs)
    return np.stack([mean, entropy], axis=-1)


def sides(real: Floats, replicated: Floats) -> Any:
    """Tell on which side of the real statistic each replicate lies: 1 above, −1 below, or 0.

    That is all that a p-value needs, in an eighth of the memory.
    """
    above, below = replicated > real + TIE, replicated < real - TIE
    return np.subtract(above, below, dtype=np.int8)


def p_values(replicates_sides: Any) -> dict[str, Vector]:
    """Give each answer's p-values, from the `sides` of its replicates as (draw, answer, 2)."""
    of_mean, of_entropy = smaller_tail(np.zeros(2), replicates_sides).T.round(4).tolist()
    return {"mean": of_mean, "entropy": of_entropy}


def nearness(prior: Prior) -> Nearness | None:
    """Measure how near Q is to the mean slider, if the item has sliders."""
    average = prior.served["mean_slider"]
    if not average:
        return None
    mean_slider = np.array(average["probabilities"])
    in_hdi = (prior.hdi["lower"] <= mean_slider) & (mean_slider <= prior.hdi["upper"])
    return {
        "correlation": correlation([prior]),
        "total_variation": float(abs(prior.probabilities - mean_slider).sum() / 2),
        "bins_in_hdi": int(in_hdi.sum()),
    }


def correlation(priors: Iterable[Prior]) -> float | None:
    """Give Pearson's correlation of Q with the mean sliders over all bins, unless there are none or either is flat."""
    by_item = []
    for prior in priors:
        average = prior.served["mean_slider"]
        if average:
            by_item.append(np.array([prior.probabilities, average["probabilities"]]))
    if not by_item:
        return None
    q_and_sliders = np.hstack(by_item)  # (2, bin)
    both_vary = np.ptp(q_and_sliders, axis=1).min() > 1e-12
    if not both_vary:
        return None
    return float(np.corrcoef(q_and_sliders)[0, 1])
