"""Checks that only sliders allow: each answer's mean and entropy, and how near Q is to the answers' mean."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from crowdprior.fitting.checks.predictions import smaller_tail
from crowdprior.fitting.checks.shapes import Nearness
from crowdprior.priors.prior import Prior
from crowdprior.shapes import Floats, Vector


def statistics(sliders: Floats) -> Floats:
    """Reduce (…, bin) to (…, mean or entropy)."""
    entropy = -np.einsum("...k,...k->...", sliders, np.log(np.maximum(sliders, 1e-300)))
    return np.stack([sliders @ np.arange(1.0, sliders.shape[-1] + 1), entropy], axis=-1)


def p_values(real: Floats, replicated: Floats) -> dict[str, Vector]:
    return dict(zip(("mean", "entropy"), smaller_tail(real, replicated).T.round(4).tolist(), strict=True))


def nearness(prior: Prior) -> Nearness | None:
    if not (slider := prior.served["mean_slider"]):
        return None
    mean = np.array(slider["probabilities"])
    return {
        "correlation": correlation([prior]),
        "total_variation": float(abs(prior.probabilities - mean).sum() / 2),
        "bins_in_hdi": int(((prior.hdi["lower"] <= mean) & (mean <= prior.hdi["upper"])).sum()),
    }


def correlation(priors: Iterable[Prior]) -> float | None:
    """Correlate Q with the mean sliders, unless there are none or either is flat."""
    pairs: list[Any] = [
        [each.probabilities, mean["probabilities"]] for each in priors if (mean := each.served["mean_slider"])
    ]
    return float(np.corrcoef(both)[0, 1]) if pairs and np.ptp(both := np.hstack(pairs), axis=1).min() > 1e-12 else None
