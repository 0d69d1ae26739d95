"""A Python client for a crowdprior service. It needs neither Stan nor Redis."""

from crowdprior.client.service import Client
from crowdprior.errors import CrowdpriorError, FitFailed, Refused, Unreachable
from crowdprior.priors.prior import Prior
from crowdprior.priors.priors import Priors

__all__ = ["Client", "CrowdpriorError", "FitFailed", "Prior", "Priors", "Refused", "Unreachable"]
