"""Check a request for a fit against its study, and put it in the one form that gives equal requests one id."""

from typing import Any

from crowdprior.dataset.study import Dataset
from crowdprior.errors import BadInput, Fault
from crowdprior.model_hash import model_hash
from crowdprior.models import MODELS


def fit_request(dataset: Dataset, choices: dict[str, Any]) -> dict[str, Any]:
    """From the model, seed, settings and exclude as loaded by their schema. The caller adds the dataset's id."""
    exclude = sorted(set(choices["exclude"]))
    if unknown := sorted(set(exclude) - set(dataset.participants)):
        cause = f"the study has no participant {', '.join(map(repr, unknown[:10]))}"
        raise BadInput(f"exclude: {cause}. Give each as it was uploaded.", [Fault(cause, column="exclude")])
    kept = dataset.without(exclude)
    if not kept.items:
        raise BadInput("exclude leaves no answers to fit.")
    MODELS[choices["model"]].check_size(kept)
    return {
        "model": choices["model"],
        # A corrected model must not be answered with the old one's fit.
        "model_hash": model_hash(choices["model"]),
        "settings": choices["settings"],
        "seed": choices["seed"],
        "exclude": exclude,
    }
