"""Stored format 2. A change to what these keys hold needs a new FORMAT_VERSION and a tested migration.

A further field that older records may lack needs neither. Its shape marks it NotRequired.
"""

from typing import Any

# redis-py types each reply as possibly awaitable, which would take a cast on every call.
Connection = Any

FORMAT_VERSION = 2

FORMAT = "crowdprior:format"
# Sorted sets of ids, by the time of creation.
DATASETS = "crowdprior:datasets"
FITS = "crowdprior:fits"
# A set of the names that priors are published under.
NAMES = "crowdprior:names"
# A set with a mark for each deletion whose data may still be in Redis's files.
UNERASED = "crowdprior:unerased"
# The next three carry the format, so that a worker left running from an earlier release finds nothing to take.
# A set with the ticket of every fit that has work left.
TICKETS = "crowdprior:tickets-2"
# A sorted set of workers, by when they were last heard from.
WORKERS = "crowdprior:workers-2"
QUEUE_NAME = "crowdprior-2"


def dataset(dataset_id: str) -> str:
    """A hash: content, title, and the summary of its latest upload."""
    return f"crowdprior:dataset:{dataset_id}"


def dataset_fits(dataset_id: str) -> str:
    """A set of the fits that need this dataset."""
    return f"crowdprior:dataset-fits:{dataset_id}"


def fit(fit_id: str) -> str:
    """A hash: dataset, request, state, attempts, and in time ticket, outcome, error and checks_error."""
    return f"crowdprior:fit:{fit_id}"


def results(fit_id: str) -> str:
    """A hash of finished answers, written once each: priors, prior:ITEM, draws:ITEM, and what the checks add."""
    return f"crowdprior:results:{fit_id}"


def arriving(fit_id: str) -> str:
    """A hash of the results that a worker has sent so far. It becomes `results` once it is whole."""
    return f"crowdprior:arriving:{fit_id}"


def fit_versions(fit_id: str) -> str:
    """A set of the name@version that publish this fit."""
    return f"crowdprior:fit-versions:{fit_id}"


def lease(fit_id: str) -> str:
    """The fit's progress. It expires unless a worker keeps renewing it."""
    return f"crowdprior:lease:{fit_id}"


def changes(fit_id: str) -> str:
    """A channel that wakes whoever waits for this fit."""
    return f"crowdprior:changes:{fit_id}"


def name(published: str) -> str:
    """The versions, oldest first, as JSON: fit, dataset, model, published, any notes, and withdrawn once deleted."""
    return f"crowdprior:name:{published}"
