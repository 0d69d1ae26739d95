"""The web page's parts, joined. They call the API's own functions, and stay out of the OpenAPI document."""

from flask import Blueprint, Response

from crowdprior_service.page import (
    comparing,
    experimenting,
    fits,
    individuals,
    names,
    paper,
    questions,
    signing_in,
    studies,
    uploading,
)
from crowdprior_service.page.rendering import HEADERS, problem_page

blueprint = Blueprint("page", __name__)
blueprint.register_error_handler(Exception, problem_page)
for _part in (uploading, experimenting, studies, fits, individuals, comparing, names, paper, questions, signing_in):
    blueprint.register_blueprint(_part.blueprint)


@blueprint.after_request
def restrict(response: Response) -> Response:
    for name, value in HEADERS.items():
        response.headers.setdefault(name, value)
    return response
