"""The OpenAPI document, from the schemas, and a page that shows it with no outside assets."""

from importlib.metadata import version

import flask_smorest
from flask import Flask
from flask_swagger_ui import get_swaggerui_blueprint

from crowdprior.api.problems import CONTENT_TYPE, ProblemSchema

# Endpoints that need no token, by their blueprint.
DOCS_BLUEPRINTS = ("api-docs", "swagger_ui")


class Api(flask_smorest.Api):
    def _register_error_handlers(self) -> None:
        """Ours, in problems.py, take their place."""

    def _register_responses(self) -> None:
        problem = {
            "description": "What is wrong, and what to do.",
            "content": {CONTENT_TYPE: {"schema": ProblemSchema}},
        }
        for name in (self.DEFAULT_ERROR_RESPONSE_NAME, "UNPROCESSABLE_ENTITY", "UNPROCESSABLE_CONTENT"):
            self.spec.components.response(name, problem, lazy=True)


def documented_api(app: Flask) -> Api:
    app.config.update(
        API_TITLE="crowdprior", API_VERSION=version("crowdprior"), OPENAPI_VERSION="3.1.0", OPENAPI_URL_PREFIX="/"
    )
    about = {"description": "Priors for Bayesian cognitive models, from what participants said."}
    api = Api(app, spec_kwargs={"info": about, "security": [{}, {"token": []}]})
    api.spec.components.security_scheme("token", {"type": "http", "scheme": "bearer"})
    app.register_blueprint(
        get_swaggerui_blueprint("/docs", "/openapi.json", {"app_name": "crowdprior", "validatorUrl": None})
    )
    return api
