"""A study in a request: multipart files, or JSON."""

from typing import Any

import orjson
from flask import request
from marshmallow import Schema, fields

from crowdprior import limits
from crowdprior.errors import BadInput
from crowdprior.priors.queries import about
from crowdprior.readers.formats import parse_json
from crowdprior.readers.options import FIELDS, ReadOptions, ReadOptionsSchema
from crowdprior.readers.reading import read_json_study, read_study
from crowdprior.readers.summary import Reading
from crowdprior.uploads import Upload
from crowdprior_service.api.plumbing import body_bytes

FILE = {"type": "string", "format": "binary"}
TABLES = ("responses", "bins", "participants")
LIST_FIELDS = {"exclude", "exclude_flagged"}
JSON_FIELDS = {"seed", "settings", "options"}


class StudyFilesSchema(ReadOptionsSchema):
    responses = fields.List(fields.Raw(metadata=FILE), required=True, metadata=about("One file or several."))
    bins = fields.Raw(metadata=FILE)
    participants = fields.Raw(metadata=FILE)
    options = fields.String(metadata=about("Any of the fields that are no files, together as a JSON object."))


class StudyJsonSchema(ReadOptionsSchema):
    responses = fields.Raw(required=True, metadata=about("A list of rows, or an object of columns."))
    bins = fields.Raw(allow_none=True, metadata=about("A list of rows, or an object of columns."))
    participants = fields.Raw(allow_none=True, metadata=about("The same, with each participant's group."))


def has_files() -> bool:
    return request.mimetype == "multipart/form-data"


def form_fields() -> dict[str, Any]:
    """Give the fields that were filled in. One that takes a list may be repeated."""
    request.max_content_length = limits.UPLOAD_BYTES
    form = {name: filled for name, values in request.form.lists() if (filled := list(filter(None, values)))}
    for name, values in form.items():
        if name in TABLES:
            raise BadInput(f"{name} came as text, not as a file. With curl, write -F {name}=@{name}.csv.")
        if len(set(values)) > 1 and name not in LIST_FIELDS and not (name in FIELDS and FIELDS[name].metadata["join"]):
            raise BadInput.of_field(name, "takes one value, and was given several")
    given: dict[str, Any] = {name: values if len(set(values)) > 1 else values[0] for name, values in form.items()}
    for name in given.keys() & LIST_FIELDS:
        given[name] = form[name]
    for name in given.keys() & JSON_FIELDS:
        given[name] = as_json(given[name])
    options = given.pop("options", {})
    if not isinstance(options, dict) or options.keys() & given.keys():
        raise BadInput.of_field("options", "must be a JSON object, of fields that the form does not have as well")
    return given | options


def as_json(text: str) -> Any:
    """Parse a form's field. What does not parse stays text, which the schema then refuses by name."""
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        return text


def read_files(options: dict[str, Any]) -> Reading:
    """Read the study in the request's files, with these reading options."""
    if unknown := set(request.files) - set(TABLES):
        raise BadInput(f"Files are sent as responses, bins and participants, not as {', '.join(sorted(unknown))}.")
    responses, bins, participants = (
        [Upload(file.filename, file.read()) for file in request.files.getlist(name) if file.filename] for name in TABLES
    )
    if not responses or len(bins) > 1 or len(participants) > 1:
        raise BadInput("Send one or more files as responses, and at most one each as bins and participants.")
    checked = ReadOptions(**ReadOptionsSchema().load(options))
    return read_study(responses, next(iter(bins), None), checked, next(iter(participants), None))


def read_upload() -> Reading:
    """Read the request's study, from files or from JSON."""
    if has_files():
        return read_files(form_fields())
    body = StudyJsonSchema().load(parse_json("The body", body_bytes(limits.UPLOAD_BYTES)))
    responses, bins, participants = (body.pop(name, None) for name in TABLES)
    return read_json_study(responses, bins, ReadOptions(**body), participants)


def either_body(as_json: type[Schema], as_files: type[Schema]) -> dict[str, Any]:
    """Describe a study's two forms for the OpenAPI document."""
    content = {"application/json": {"schema": as_json}, "multipart/form-data": {"schema": as_files}}
    return {"required": True, "content": content}
