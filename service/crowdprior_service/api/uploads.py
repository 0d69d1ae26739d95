"""A study in a request: multipart files, or JSON."""

from typing import Any

from flask import request
from marshmallow import Schema, fields

from crowdprior import limits
from crowdprior.errors import BadInput
from crowdprior.priors.queries import about
from crowdprior.uploads import Upload
from crowdprior_core.readers.formats import parse_json
from crowdprior_core.readers.options import ReadOptions, ReadOptionsSchema
from crowdprior_core.readers.reading import read_json_study, read_study
from crowdprior_core.readers.summary import Reading
from crowdprior_service.api.plumbing import body_bytes

FILE = {"type": "string", "format": "binary"}


class StudyFilesSchema(ReadOptionsSchema):
    responses = fields.List(fields.Raw(metadata=FILE), required=True, metadata=about("One file or several."))
    bins = fields.Raw(metadata=FILE)


class StudyJsonSchema(ReadOptionsSchema):
    responses = fields.Raw(required=True, metadata=about("A list of rows, or an object of columns."))
    bins = fields.Raw(allow_none=True, metadata=about("A list of rows, or an object of columns."))


def has_files() -> bool:
    return request.mimetype == "multipart/form-data"


def form_fields() -> dict[str, str]:
    """Give the fields that were filled in."""
    request.max_content_length = limits.UPLOAD_BYTES
    if misplaced := {"responses", "bins"} & {name for name, value in request.form.items() if value}:
        name = misplaced.pop()
        raise BadInput(f"{name} came as text, not as a file. With curl, write -F {name}=@{name}.csv.")
    return {name: value for name, value in request.form.items() if value}


def read_files(options: dict[str, Any]) -> Reading:
    if unknown := set(request.files) - {"responses", "bins"}:
        raise BadInput(f"Files are sent as responses and bins, not as {', '.join(sorted(unknown))}.")
    responses, bins = (
        [Upload(file.filename, file.read()) for file in request.files.getlist(name) if file.filename]
        for name in ("responses", "bins")
    )
    if not responses or len(bins) > 1:
        raise BadInput("Send one or more files as responses, and at most one as bins.")
    return read_study(responses, bins[0] if bins else None, ReadOptions(**ReadOptionsSchema().load(options)))


def read_upload() -> Reading:
    if has_files():
        return read_files(form_fields())
    body = StudyJsonSchema().load(parse_json("The body", body_bytes(limits.UPLOAD_BYTES)))
    return read_json_study(body.pop("responses"), body.pop("bins", None), ReadOptions(**body))


def either_body(as_json: type[Schema], as_files: type[Schema]) -> dict[str, Any]:
    """Describe a study's two forms for the OpenAPI document."""
    content = {"application/json": {"schema": as_json}, "multipart/form-data": {"schema": as_files}}
    return {"required": True, "content": content}
