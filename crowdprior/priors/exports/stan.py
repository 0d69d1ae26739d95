"""Data for a Stan program. Numbers keep every digit, because Stan refuses a simplex that is out by 1e-8."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import orjson

from crowdprior.priors.exports.padding import bounds, stacked
from crowdprior.priors.item import BinnedItem

NOT_FINITE = {"nan": "NaN", "inf": "Inf", "-inf": "-Inf"}


def data(priors: Sequence[BinnedItem], count: int) -> bytes:
    """Write the priors and `count` draws as Stan's JSON, padded with 0."""
    draws = [prior.draws(count) for prior in priors]
    document = {**means_and_bins(priors), "D": len(draws[0]), "Q_draws": stacked(draws, 0)}
    return orjson.dumps(document, option=orjson.OPT_SERIALIZE_NUMPY)


def means_and_bins(priors: Sequence[BinnedItem]) -> dict[str, Any]:
    means = stacked([prior.served["probabilities"] for prior in priors], 0)
    return {
        "J": means.shape[0],
        "K": means.shape[1],
        "bins": [len(prior.bins) for prior in priors],
        "Q": means,
        "bin_lower": _spelt_out(bounds(priors, "lower")),
        "bin_upper": _spelt_out(bounds(priors, "upper")),
    }


def _spelt_out(values: np.ndarray) -> list[list[float | str]]:
    """Write what JSON has no number for as the text that Stan reads."""
    return [[NOT_FINITE.get(str(value), value) for value in row] for row in values.tolist()]
