"""What every resource shares: the store, JSON in and out, and waiting."""

from collections.abc import Callable, Iterator
from threading import BoundedSemaphore
from typing import Any

import flask_smorest
import orjson
from flask import Request, Response, current_app, request
from flask.json.provider import JSONProvider
from marshmallow import RAISE, Schema, ValidationError, fields
from marshmallow.validate import Range
from webargs.flaskparser import FlaskParser
from werkzeug.exceptions import RequestEntityTooLarge
from werkzeug.routing import BaseConverter

from crowdprior import limits
from crowdprior.errors import BadInput, QueueFull
from crowdprior.fitting.shapes import Fit
from crowdprior.priors.queries import about
from crowdprior.references import is_fit_id
from crowdprior_service.api import openapi
from crowdprior_service.api.access import is_owner
from crowdprior_service.api.file_names import header_fields, study_name
from crowdprior_service.store.fits import has_ended
from crowdprior_service.store.store import Store

# The server has more threads than this, so that waiting clients cannot starve readers.
_waiting = BoundedSemaphore(limits.WAITING_CLIENTS)
View = Callable[..., Any]
# So much of an id tells one lab's downloads apart.
SHORT_ID = 6


class WaitQuery(Schema):
    wait = fields.Float(
        load_default=0,
        validate=Range(0, limits.WAIT_SECONDS),
        metadata=about("Hold the answer for up to this many seconds, until it is final."),
    )


class PageQuery(Schema):
    offset = fields.Integer(load_default=0, validate=Range(0, 10**9))
    limit = fields.Integer(load_default=100, validate=Range(1, 1000))


def store() -> Store:
    return current_app.extensions["store"]


def wait_for(fit_id: str, seconds: float, until: Callable[[Fit], bool] = has_ended) -> Fit:
    """Give a fit once `until` holds or the time is up. Too many waiting clients are refused."""
    fit = store().fits.get(fit_id)
    if until(fit) or not seconds:
        return fit
    if not _waiting.acquire(blocking=False):
        raise QueueFull(f"{limits.WAITING_CLIENTS} clients are waiting already. Ask again shortly, or without wait.")
    try:
        return store().fits.wait(fit_id, seconds, until)
    finally:
        _waiting.release()


def json_response(stored: bytes) -> Response:
    """Answer with bytes that are JSON already."""
    return Response(stored, content_type="application/json")


def download(content: bytes | Iterator[bytes], file: str, media_type: str) -> Response:
    """Answer with a file that a browser saves."""
    return named(Response(content, mimetype=media_type), file, "attachment")


def named(response: Response, file: str, disposition: str = "inline") -> Response:
    """Give an answer the name under which it is saved: what the request's address is about, and then `file`."""
    response.headers.set("Content-Disposition", disposition, **header_fields(f"{_subject()}-{file}"))
    return response


def _subject() -> str:
    """Name the study, fit or published name in the request's address. Only the owner may learn a study's title."""
    address = request.view_args or {}
    if "dataset_id" in address:
        study = store().datasets.describe(address["dataset_id"])
        return f"{study_name(study)}-{study['id'][:SHORT_ID]}"
    source = address.get("source") or address["fit_id"]
    if not is_fit_id(source) or not is_owner():
        return source.replace("@", "-v")
    study = store().datasets.describe(store().fits.get(source)["dataset"])
    return f"{study_name(study)}-{source[:SHORT_ID]}"


def body_bytes(limit: int) -> bytes:
    """Read the request's body, or refuse one past the limit."""
    # Werkzeug cuts a chunked body off at the limit without a word, so let one byte more through and look.
    request.max_content_length = limit + 1
    content = request.get_data(cache=False)
    if len(content) > limit:
        raise RequestEntityTooLarge
    return content


def json_body() -> dict[str, Any]:
    """Parse the body whatever its Content-Type says, since curl's default is wrong for JSON."""
    try:
        body = orjson.loads(body_bytes(limits.REQUEST_BYTES))
    except orjson.JSONDecodeError as error:
        raise BadInput(f"The body is not JSON: {error}.") from error
    if not isinstance(body, dict):
        raise BadInput("The body must be a JSON object.")
    return body


class Json(JSONProvider):
    """Flask's own writes NaN, which R and browsers refuse. This writes null."""

    def dumps(self, obj: Any, **kwargs: Any) -> str:
        return orjson.dumps(obj, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS).decode()

    def loads(self, s: str | bytes, **kwargs: Any) -> Any:
        return orjson.loads(s)


class ItemConverter(BaseConverter):
    """The rest of the path, whatever it holds."""

    regex = r"[\s\S]+"
    part_isolating = False
    weight = 200


class Parser(FlaskParser):
    # A misspelt ?mass= must not quietly give the default.
    DEFAULT_UNKNOWN_BY_LOCATION = {"query": RAISE, "json": RAISE}  # noqa: RUF012

    def load_querystring(self, req: Request, schema: Any) -> Any:
        query = super().load_querystring(req, schema)
        # Only the first would count.
        for name, values in req.args.lists():
            if len(set(values)) > 1 and name in schema.fields and name not in query.multiple_keys:
                raise BadInput.of_field(name, "takes one value, and was given several")
        return query

    def load_json(self, req: Request, schema: Any) -> Any:
        return json_body()

    def handle_error(self, error: ValidationError, *args: Any, **kwargs: Any) -> Any:
        raise ValidationError(next(iter(error.messages_dict.values())))


class Blueprint(flask_smorest.Blueprint):
    ARGUMENTS_PARSER = Parser()

    def call(self, method: str, rule: str, shape: Any, query: type[Schema] | None = None, **options: Any) -> View:
        """Add a route whose view gets the query's fields as keywords, and answers with this shape."""
        media_type, statuses = options.pop("media_type", "application/json"), options.pop("statuses", {200: "OK"})
        described = self.doc(
            responses={code: openapi.response(shape, text, media_type) for code, text in statuses.items()}
        )
        parsed = self.arguments(query, location="query", as_kwargs=True) if query else lambda view: view
        return lambda view: self.route(rule, methods=[method], **options)(described(parsed(view)))
