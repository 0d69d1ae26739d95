"""Arrays for NumPy, and so for memo, NumPyro and PyMC."""

import io
from collections.abc import Sequence

import numpy as np

from crowdprior.priors.exports.padding import bounds, stacked
from crowdprior.priors.prior import Prior
from crowdprior.priors.zipping import zipped


def arrays(priors: Sequence[Prior], count: int) -> bytes:
    """Write the priors and `count` draws as an .npz file, padded with 0."""
    named = {
        "fit": priors[0].served["fit"],
        "items": [prior.item for prior in priors],
        "describes": [prior.served["describes"] for prior in priors],
        "bins": [len(prior.bins) for prior in priors],
        "labels": [bin["label"] for prior in priors for bin in prior.bins],
        **{end: bounds(priors, end) for end in ("lower", "upper")},
        "probabilities": stacked([prior.probabilities for prior in priors], 0),
        "draws": stacked([prior.draws(count) for prior in priors], 0),
    }
    return zipped((f"{name}.npy", _npy(np.asarray(values))) for name, values in named.items())


def _npy(array: np.ndarray) -> bytes:
    np.save(file := io.BytesIO(), array, allow_pickle=False)
    return file.getvalue()
