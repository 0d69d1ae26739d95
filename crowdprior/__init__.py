"""Priors for Bayesian cognitive models, from what participants said."""

from typing import TYPE_CHECKING, Any

from crowdprior.extras import extra

if TYPE_CHECKING:
    from crowdprior.loading import load as load
    from crowdprior.local import fit as fit
    from crowdprior.priors.prior import Prior as Prior
    from crowdprior.priors.priors import Priors as Priors

# Imported on first use, so that the command line starts quickly and the client stands without the models.
_HOMES = {
    "fit": "crowdprior.local",
    "load": "crowdprior.loading",
    "Prior": "crowdprior.priors.prior",
    "Priors": "crowdprior.priors.priors",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"crowdprior has no {name!r}")
    return getattr(extra(_HOMES[name]), name)
