"""The Flask application: every resource, behind one guard and one error handler."""

from flask import Flask, Response, request
from werkzeug.exceptions import HTTPException

from crowdprior import limits
from crowdprior_service.api import (
    bayes,
    checks,
    datasets,
    experiments,
    exports,
    fits,
    names,
    paper,
    priors,
    questions,
    status,
)
from crowdprior_service.api.access import PUBLIC, SAFETY_HEADERS, WRITE, Tokens, check_access
from crowdprior_service.api.freeing import give_memory_back
from crowdprior_service.api.openapi import DOCS_BLUEPRINTS, documented_api, leave_forms_blank
from crowdprior_service.api.plumbing import ItemConverter, Json
from crowdprior_service.page import views as page
from crowdprior_service.page.rendering import problem_for_caller
from crowdprior_service.store.store import Store

RESOURCES = (experiments, datasets, fits, priors, names, questions, bayes, exports, paper, checks, status)


def create_app(store: Store, tokens: Tokens) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.json = Json(app)
    app.extensions.update(store=store, tokens=tokens)
    app.config.update(MAX_CONTENT_LENGTH=limits.REQUEST_BYTES, MAX_FORM_PARTS=limits.UPLOAD_FILES + 100)
    app.url_map.merge_slashes = False
    app.url_map.converters["item"] = ItemConverter

    api = documented_api(app)
    for resource in RESOURCES:
        api.register_blueprint(resource.blueprint)
    leave_forms_blank(api)
    app.register_blueprint(page.blueprint)
    for kind in (Exception, HTTPException):
        app.register_error_handler(kind, problem_for_caller)

    app.teardown_request(give_memory_back)

    needed: dict[str | None, int] = {
        endpoint: PUBLIC if endpoint.partition(".")[0] in DOCS_BLUEPRINTS else getattr(view, "access", WRITE)
        for endpoint, view in app.view_functions.items()
    }

    @app.before_request
    def guard() -> None:
        # An unknown path has no endpoint, and may say so to anyone.
        check_access(request.environ, needed.get(request.endpoint, PUBLIC), tokens)

    @app.after_request
    def add_safety_headers(response: Response) -> Response:
        response.headers.extend(SAFETY_HEADERS)
        return response

    return app
