"""Priors for Bayesian cognitive models, from what participants said.

Give it slider histograms, numbers, probabilities, quantiles, choices or paired comparisons. It gives each item's
prior, with its uncertainty.

    fit      fits a study in this process
    load     opens a fit that was saved as a bundle
    Client   fits on a service, and fetches what others have published

All three give `Priors`, which maps each item to its `Prior`. Every error is a `CrowdpriorError`.

With no data yet, `experiment` writes the study for participants' browsers, and `suggest_bins` takes its bins from a
pilot.

Examples
--------
>>> import crowdprior
>>> priors = crowdprior.fit("responses.csv", "bins.csv", progress=False)
>>> priors["watch"].probabilities.shape
(12,)
>>> priors.save("prices.zip")
"""

from importlib import import_module
from typing import TYPE_CHECKING

from crowdprior.errors import CrowdpriorError, FitFailed, Refused, Unreachable
from crowdprior.version import __version__

__all__ = [
    "Client",
    "CrowdpriorError",
    "FitFailed",
    "Prior",
    "Priors",
    "Refused",
    "Unreachable",
    "__version__",
    "experiment",
    "fit",
    "load",
    "suggest_bins",
]

if TYPE_CHECKING:
    from crowdprior.client.service import Client
    from crowdprior.experiment_here import experiment, suggest_bins
    from crowdprior.fit_here import fit
    from crowdprior.loading import load
    from crowdprior.priors.prior import Prior
    from crowdprior.priors.priors import Priors
else:
    # These need NumPy, so they are imported on first use, and the command line starts quickly.
    _HOMES = {
        "Client": "crowdprior.client.service",
        "experiment": "crowdprior.experiment_here",
        "suggest_bins": "crowdprior.experiment_here",
        "fit": "crowdprior.fit_here",
        "load": "crowdprior.loading",
        "Prior": "crowdprior.priors.prior",
        "Priors": "crowdprior.priors.priors",
    }

    # A folder takes its name here when it is first imported. That is done now, and undone, so that the call has it.
    import_module("crowdprior.experiment")
    del globals()["experiment"]

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"crowdprior has no {name!r}. It has {', '.join(__all__)}.")
        return getattr(import_module(_HOMES[name]), name)

    def __dir__() -> list[str]:
        return __all__
