"""The OpenAPI document, from the requests' schemas and the answers' types, and a page that shows it offline."""

from typing import Any

import flask_smorest
import msgspec
from flask import Flask
from flask_swagger_ui import get_swaggerui_blueprint

from crowdprior.version import __version__
from crowdprior_service.api.problems import CONTENT_TYPE, Problem

# Endpoints that need no token, by their blueprint.
DOCS_BLUEPRINTS = ("api-docs", "swagger_ui")
_components: dict[str, Any] = {}


def response(shape: Any, description: str = "OK", media_type: str = "application/json") -> dict[str, Any]:
    """Describe an answer by its type."""
    (schema,), named = msgspec.json.schema_components([shape], ref_template="#/components/schemas/{name}")
    _components.update(named)
    body = {"type": "string", "format": "binary"} if shape is bytes else schema
    return {"description": description, "content": {media_type: {"schema": body}}}


def documented_api(app: Flask) -> flask_smorest.Api:
    """Set up /openapi.json and /docs, and give the API to register resources on."""
    app.config.update(API_TITLE="crowdprior", API_VERSION=__version__, OPENAPI_VERSION="3.1.0", OPENAPI_URL_PREFIX="/")
    about = {"description": "Priors for Bayesian cognitive models, from what participants said."}
    api = flask_smorest.Api(app, spec_kwargs={"info": about, "security": [{}, {"token": []}]})
    api.spec.components.security_scheme("token", {"type": "http", "scheme": "bearer"})
    for name in (api.DEFAULT_ERROR_RESPONSE_NAME, "UNPROCESSABLE_ENTITY", "UNPROCESSABLE_CONTENT"):
        api.spec.components.response(name, response(Problem, "What is wrong, and what to do.", CONTENT_TYPE), lazy=True)
    for name, schema in _components.items():
        api.spec.components.schema(name, schema)
    app.register_blueprint(
        get_swaggerui_blueprint("/docs", "/openapi.json", {"app_name": "crowdprior", "validatorUrl": None})
    )
    return api


def leave_forms_blank(api: flask_smorest.Api) -> None:
    """Start each optional field of a form empty, which means not given. The docs page would send "string" in it."""
    document = api.spec.to_dict()
    calls = (call for path in document["paths"].values() for call in path.values() if "requestBody" in call)
    for form in filter(None, (call["requestBody"]["content"].get("multipart/form-data") for call in calls)):
        schema = document["components"]["schemas"][form["schema"]["$ref"].rpartition("/")[2]]
        for name in schema["properties"].keys() - schema.get("required", ()):
            field = schema["properties"][name]
            if field.get("default") is None and field.get("format") != "binary":
                field["example"] = [] if "items" in field else {} if "additionalProperties" in field else ""
