"""The service itself: is it ready, and which models does it have?"""

from typing import Any, TypedDict

from flask import Response

from crowdprior.errors import Unavailable
from crowdprior.fitting.models import DEFAULT_MODEL, MODELS
from crowdprior_service.api.access import for_anyone, for_readers
from crowdprior_service.api.plumbing import Blueprint, store
from crowdprior_service.api.problems import problem_response
from crowdprior_service.store.upkeep import Health

blueprint = Blueprint("service", __name__, description=__doc__)


class Models(TypedDict):
    """Each model has a `description`, and `settings` with a `default` and a `description` each."""

    default: str
    models: dict[str, dict[str, Any]]


@blueprint.call("GET", "/health", Health)
@for_anyone
def get_health() -> Response | Health:
    """200 once Redis answers and a worker is ready, else 503 with the reason."""
    status = store().upkeep.status()
    if status["redis"]["used_bytes"] > (status["redis"]["max_bytes"] or float("inf")):
        return problem_response(Unavailable(store().upkeep.why_full()), **status)
    if not status["workers"]:
        reason = "No worker is ready. One may still be compiling its model; `crowdprior worker` starts one."
        return problem_response(Unavailable(reason), **status)
    return status


@blueprint.call("GET", "/v1/models", Models)
@for_readers
def get_models() -> Models:
    """The models, with their settings and defaults."""
    models: dict[str, dict[str, Any]] = {}
    for name, model in MODELS.items():
        settings = {
            each: {"default": field.load_default, **field.metadata} for each, field in model.settings().fields.items()
        }
        models[name] = {"description": model.descriptions["model"], "settings": settings}
    return {"default": DEFAULT_MODEL, "models": models}
