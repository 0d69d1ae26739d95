"""A Python client for a crowdprior service. It needs neither Stan nor Redis."""

from crowdprior.client.errors import CrowdpriorError, FitFailed, Refused, Unreachable
from crowdprior.client.priors import Prior, Priors
from crowdprior.client.service import Client

__all__ = ["Client", "CrowdpriorError", "FitFailed", "Prior", "Priors", "Refused", "Unreachable"]
