"""The Flask application: every resource, behind one guard and one error handler."""

from flask import Flask, Response, request

from crowdprior import limits, page
from crowdprior.api import bayes, checks, datasets, exports, fits, names, priors, questions, report, status
from crowdprior.api.access import PUBLIC, SAFETY_HEADERS, WRITE, Tokens, check_access
from crowdprior.api.openapi import DOCS_BLUEPRINTS, documented_api
from crowdprior.api.plumbing import ItemConverter, Json
from crowdprior.api.problems import problem_response
from crowdprior.api.shortcut import with_shortcut
from crowdprior.store.store import Store

RESOURCES = (
    datasets,
    fits,
    priors,
    names,
    questions,
    bayes,
    exports,
    checks,
    report,
    status,
)


def create_app(store: Store, tokens: Tokens) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.json = Json(app)
    app.extensions["store"] = store
    app.config.update(MAX_CONTENT_LENGTH=limits.REQUEST_BYTES, MAX_FORM_PARTS=limits.UPLOAD_FILES + 100)
    app.url_map.merge_slashes = False
    app.url_map.converters["item"] = ItemConverter

    api = documented_api(app)
    for resource in RESOURCES:
        api.register_blueprint(resource.blueprint)
    app.register_blueprint(page.blueprint)
    app.register_error_handler(Exception, problem_response)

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

    app.wsgi_app = with_shortcut(app.wsgi_app, store, tokens)  # type: ignore[method-assign, assignment]
    return app
