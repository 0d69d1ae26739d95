"""Every error, as an RFC 9457 problem document."""

import errno
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from http import HTTPStatus
from itertools import islice
from typing import Any

import orjson
from flask import Response, request
from marshmallow import Schema, ValidationError, fields
from redis.exceptions import RedisError
from werkzeug.exceptions import HTTPException

from crowdprior import limits
from crowdprior.errors import BadInput, Fault, HttpProblem, Problem, TooLarge, Unavailable
from crowdprior.logs import log
from crowdprior.store.connection import explain

CONTENT_TYPE = "application/problem+json"


class FaultSchema(Schema):
    cause = fields.String(required=True)
    file = fields.String(allow_none=True)
    row = fields.Integer(allow_none=True)
    column = fields.String(allow_none=True, metadata={"description": "A column of a file, or a field of the request."})


class ProblemSchema(Schema):
    type = fields.String(required=True)
    title = fields.String(required=True)
    status = fields.Integer(required=True)
    detail = fields.String(required=True, metadata={"description": "What is wrong, where, and what to do."})
    errors = fields.List(fields.Nested(FaultSchema), required=True)


def as_problem(error: Exception) -> Problem:
    match error:
        case Problem():
            return error
        case ValidationError():
            faults = list(islice(_faults(error.messages), limits.FAULTS_REPORTED))
            return BadInput(" ".join(f"{fault.column or 'The request'}: {fault.cause}" for fault in faults), faults)
        case RedisError():
            log.warning("Redis failed", kind=type(error).__name__)
            return Unavailable(explain(error))
        case OSError(errno=errno.ENOSPC):
            return Unavailable("The server's disk is full. Free some space, then try again.")
        case HTTPException(code=413):
            return TooLarge(
                f"The request is too large. An upload may have {limits.UPLOAD_BYTES >> 20} MB in "
                f"{limits.UPLOAD_FILES:,} files, and any other body {limits.REQUEST_BYTES >> 20} MB."
            )
        case HTTPException(code=int(code)):
            return HttpProblem(code, f"{request.method} {request.path}: {error.name.lower()}. /docs lists the calls.")
    log.error(
        "unexpected error", endpoint=request.endpoint, fit=(request.view_args or {}).get("fit_id"), exc_info=error
    )
    return Problem("Something went wrong in the service itself. Its log has the cause.")


def _faults(messages: Any, path: Sequence[str] = ()) -> Iterator[Fault]:
    if isinstance(messages, dict):
        for field, inner in messages.items():
            yield from _faults(inner, path if field == "_schema" else [*path, str(field)])
    else:
        yield Fault(" ".join(map(str, messages)), column=".".join(path) or None)


def problem_json(problem: Problem, **more: Any) -> bytes:
    document = {
        "type": "about:blank",
        "title": HTTPStatus(problem.status).phrase,
        "status": problem.status,
        "detail": problem.detail,
        "errors": [asdict(fault) for fault in problem.faults],
    }
    return orjson.dumps(document | more)


def problem_response(error: Exception, **more: Any) -> Response:
    problem = as_problem(error)
    response = Response(problem_json(problem, **more), problem.status, content_type=CONTENT_TYPE)
    if problem.status == 401:
        # Basic makes a browser ask for the token, as the password.
        response.headers.setlist("WWW-Authenticate", ['Bearer realm="crowdprior"', 'Basic realm="crowdprior"'])
    if problem.status in (429, 503):
        response.headers["Retry-After"] = "2"
    if methods := getattr(error, "valid_methods", None):
        response.headers["Allow"] = ", ".join(methods)
    return response
