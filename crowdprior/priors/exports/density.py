"""A density for each item's Q, as JSON that Stan takes for data and any other program can read."""

from collections.abc import Sequence

import numpy as np
import orjson

from crowdprior import limits
from crowdprior.errors import TooLarge
from crowdprior.priors.exports import stan
from crowdprior.priors.item import BinnedItem
from crowdprior.priors.logistic_normal import LogisticNormal, fit_logistic_normal


def data(priors: Sequence[BinnedItem], count: int) -> bytes:
    """Write what stan.json has of the priors, and a logistic normal for each. Padding has no probability."""
    most_bins = max(len(prior.bins) for prior in priors)
    if len(priors) * most_bins > limits.DENSITY_BINS_PER_CALL:
        raise TooLarge(
            f"One call gives densities for at most {limits.DENSITY_BINS_PER_CALL:,} bins, with every item counted as "
            f"having {most_bins}. Choose some with item, or fewer bins with edges."
        )
    densities = [_density(prior, most_bins) for prior in priors]
    document = {
        **stan.means_and_bins(priors),
        # In the precision that the draws are stored in.
        "Q_location": np.array([density.location for density in densities], "f4"),
        "Q_scale": np.array([density.scale for density in densities], "f4"),
        "misfit": [round(density.misfit, 3) for density in densities],
        # Stan takes no text, but passes over a name that no variable can have.
        "_fit": priors[0].served["fit"],
        "_items": [prior.item.name for prior in priors],
        "_describes": [prior.served["describes"] for prior in priors],
    }
    return orjson.dumps(document, option=orjson.OPT_SERIALIZE_NUMPY)


def _density(prior: BinnedItem, bins: int) -> LogisticNormal:
    draws = prior.draws(limits.DRAWS_PER_CALL)
    padded = np.pad(draws, ((0, 0), (0, bins - draws.shape[1])))
    return fit_logistic_normal(padded, ordered=prior.served.get("scale") != "categories")
