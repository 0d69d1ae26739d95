"""Set Stan's sampler for a posterior that is round already, so that warm-up has to find only a step size.

Nothing here changes the posterior. A fit that mixes badly with these settings begins again without them.
"""

from typing import Any

import numpy as np
from scipy.special import log_expit, softmax

from crowdprior.fitting.models.franke2016.cells import SCALARS
from crowdprior.shapes import Floats

# R-hat judges both centres and spreads, and paths of a little over half an orbit mix the two about equally well. Steps
# shorten as dimensions are added, so such a path takes 7, 15 or 31 of them, accepted more or less often.
# Up to so many dimensions: max_treedepth and adapt_delta.
PATHS = {400: (3, 0.65), 2_000: (4, 0.88), 5_000: (4, 0.78), 12_000: (4, 0.65), np.inf: (5, 0.8)}
# Beliefs without sliders are tied to Q, and have sharp edges. They need short steps, however few they are.
FEWEST_DIMENSIONS_WITH_UNRATED = 5_000


def tuning(data: dict[str, Any]) -> dict[str, Any]:
    """Give arguments of CmdStanModel.sample."""
    inverse_mass = _inverse_mass(data)
    # A dimension adds to the error of a path with the square of its inverse mass.
    dimensions = max(float(inverse_mass @ inverse_mass), FEWEST_DIMENSIONS_WITH_UNRATED if data["U"] else 0)
    depth, acceptance = next(path for most, path in PATHS.items() if dimensions <= most)
    return {
        "max_treedepth": depth,
        "adapt_delta": acceptance,
        "metric": "diag_e",
        "inv_metric": inverse_mass,
        "adapt_init_phase": 0,
        "adapt_metric_window": 0,
    }


def _inverse_mass(data: dict[str, Any]) -> Floats:
    """Make the beliefs heavy. They far outnumber Q's bins, and moving slowly they do not shorten the steps."""
    bins, items, unrated = (data[size] for size in "KJU")
    # A cell's largest beliefs stay lighter, since a and b depend on them.
    rated = 0.03 + softmax(np.where(data["slider_weight"] > 0, log_expit(data["slider_logit"]), -np.inf), axis=0)
    gammas_and_uniforms = np.repeat([0.1, 0.05], bins * unrated)
    return np.concatenate([np.ones(len(SCALARS) + bins * items), rated.ravel(order="F"), gammas_and_uniforms])
