"""The service itself: is it ready, and which models does it have?"""

from typing import Any

from flask import Response
from marshmallow import Schema, fields

from crowdprior.api.access import for_anyone, for_readers
from crowdprior.api.plumbing import Blueprint, store
from crowdprior.api.problems import problem_response
from crowdprior.api.schemas import described
from crowdprior.errors import Unavailable
from crowdprior.models import DEFAULT_MODEL, MODELS
from crowdprior.store.connection import FULL

blueprint = Blueprint("service", __name__, description=__doc__)


class QueueSchema(Schema):
    waiting = fields.Integer(required=True)
    running = fields.Integer(required=True)


class RedisSchema(Schema):
    used_bytes = fields.Integer(required=True)
    max_bytes = fields.Integer(required=True, allow_none=True)
    durable = fields.Boolean(required=True, metadata=described("Whether it logs its writes and evicts nothing."))


class HealthSchema(Schema):
    workers = fields.Integer(required=True)
    queue = fields.Nested(QueueSchema, required=True)
    redis = fields.Nested(RedisSchema, required=True)


class SettingSchema(Schema):
    default = fields.Raw(required=True, allow_none=True)
    description = fields.String(required=True)


class ModelSchema(Schema):
    description = fields.String(required=True)
    settings = fields.Dict(fields.String(), fields.Nested(SettingSchema), required=True)


class ModelsSchema(Schema):
    default = fields.String(required=True)
    models = fields.Dict(fields.String(), fields.Nested(ModelSchema), required=True)


@blueprint.get("/health")
@for_anyone
@blueprint.response(200, HealthSchema)
def get_health() -> Response | dict[str, Any]:
    """200 once Redis answers and a worker is ready, else 503 with the reason."""
    status = store().upkeep.status()
    if status["redis"]["used_bytes"] > (status["redis"]["max_bytes"] or float("inf")):
        return problem_response(Unavailable(FULL), **status)
    if not status["workers"]:
        reason = "No worker is ready. One may still be compiling its models; `crowdprior worker` starts one."
        return problem_response(Unavailable(reason), **status)
    return status


@blueprint.get("/v1/models")
@for_readers
@blueprint.response(200, ModelsSchema)
def get_models() -> dict[str, Any]:
    """The models, with their settings and defaults."""
    models = {
        name: {
            "description": model.description,
            "settings": {
                setting: {"default": field.load_default, "description": field.metadata["description"]}
                for setting, field in model.settings().fields.items()
            },
        }
        for name, model in MODELS.items()
    }
    return {"default": DEFAULT_MODEL, "models": models}
