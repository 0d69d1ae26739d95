"""Arrays for NumPy, and so for memo, NumPyro and PyMC."""

import io
from collections.abc import Sequence

import numpy as np

from crowdprior.priors.exports.padding import bounds, stacked
from crowdprior.priors.item import BinnedItem
from crowdprior.priors.zipping import zipped


def arrays(priors: Sequence[BinnedItem], count: int) -> bytes:
    """Write the priors and `count` draws as an .npz file, padded with 0."""
    named = {
        "fit": priors[0].served["fit"],
        "items": [prior.item.name for prior in priors],
        "describes": [prior.served["describes"] for prior in priors],
        "bins": [len(prior.bins) for prior in priors],
        "labels": [bin["label"] for prior in priors for bin in prior.bins],
        "lower": bounds(priors, "lower"),
        "upper": bounds(priors, "upper"),
        "probabilities": stacked([prior.served["probabilities"] for prior in priors], 0),
        "draws": stacked([prior.draws(count) for prior in priors], 0),
    }
    return zipped((f"{name}.npy", _npy(np.asarray(values))) for name, values in named.items())


def _npy(array: np.ndarray) -> bytes:
    file = io.BytesIO()
    np.save(file, array, allow_pickle=False)
    return file.getvalue()
