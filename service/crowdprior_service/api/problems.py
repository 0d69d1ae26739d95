"""Every error, as an RFC 9457 problem document."""

import errno
from http import HTTPStatus
from typing import Any, TypedDict

import orjson
from flask import Response, current_app, request
from marshmallow import ValidationError
from redis.exceptions import RedisError
from werkzeug.exceptions import HTTPException

from crowdprior import limits
from crowdprior.errors import BadInput, FaultEntry, Refused, TooLarge, Unavailable
from crowdprior_service.logs import log
from crowdprior_service.store.connection import FULL, explain

CONTENT_TYPE = "application/problem+json"
# Basic makes a browser ask for the token, as the password.
CHALLENGES = ['Bearer realm="crowdprior"', 'Basic realm="crowdprior"']


class Problem(TypedDict):
    """`detail` says what is wrong, where, and what to do."""

    type: str
    title: str
    status: int
    detail: str
    errors: list[FaultEntry]


def as_refusal(error: Exception) -> Refused:
    """Say what any error means to the caller, and log those that are not theirs."""
    match error:
        case Refused():
            return error
        case ValidationError():
            return BadInput.of_messages(error.messages)
        case RedisError():
            log.warning("Redis failed", kind=type(error).__name__)
            cause = explain(error)
            return Unavailable(current_app.extensions["store"].upkeep.why_full() if cause == FULL else cause)
        case OSError(errno=errno.ENOSPC):
            return Unavailable("The server's disk is full. Free some space, then try again.")
        case HTTPException(code=413):
            return TooLarge(
                f"The request is too large. An upload may have {limits.UPLOAD_BYTES >> 20} MB in "
                f"{limits.UPLOAD_FILES:,} files, and any other body {limits.REQUEST_BYTES >> 20} MB."
            )
        case HTTPException(code=int(code)):
            return Refused(f"{request.method} {request.path}: {error.name.lower()}. /docs lists the calls.", (), code)
    log.error(
        "unexpected error", endpoint=request.endpoint, fit=(request.view_args or {}).get("fit_id"), exc_info=error
    )
    return Refused("Something went wrong in the service itself. Its log has the cause.")


def problem_json(problem: Refused, **more: Any) -> bytes:
    """Write a problem document, with any further fields."""
    document: Problem = {
        "type": "about:blank",
        "title": HTTPStatus(problem.status).phrase,
        "status": problem.status,
        "detail": problem.detail,
        "errors": problem.errors,
    }
    return orjson.dumps({**document, **more})


def problem_response(error: Exception, **more: Any) -> Response:
    """Answer an error with a problem document, and the headers that its status calls for."""
    problem = as_refusal(error)
    response = Response(problem_json(problem, **more), problem.status, content_type=CONTENT_TYPE)
    if problem.status == 401:
        response.headers.setlist("WWW-Authenticate", CHALLENGES)
    if problem.status in (429, 503):
        response.headers["Retry-After"] = "2"
    if methods := getattr(error, "valid_methods", None):
        response.headers["Allow"] = ", ".join(methods)
    return response
