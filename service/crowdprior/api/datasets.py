"""Studies: send one, see how it was understood, get it back."""

from typing import Any

from flask import Response, url_for
from marshmallow import Schema, fields

from crowdprior.api.plumbing import Blueprint, json_response, store
from crowdprior.api.schemas import PageQuery, described
from crowdprior.api.uploads import StudyFilesSchema, StudyJsonSchema, either_body, read_upload
from crowdprior.dataset.schema import SummarySchema
from crowdprior.dataset.storage import dataset_id
from crowdprior.dataset.writing import bins_csv, responses_csv

blueprint = Blueprint("datasets", __name__, url_prefix="/v1/datasets", description=__doc__)


class DryRunQuery(Schema):
    dry_run = fields.Boolean(load_default=False, metadata=described("Show how it is understood, and store nothing."))


class DatasetSchema(SummarySchema):
    id = fields.String(required=True)


class DatasetListSchema(Schema):
    datasets = fields.List(fields.String(), required=True, metadata=described("Ids, the newest first."))
    total = fields.Integer(required=True)


@blueprint.post("")
@blueprint.doc(requestBody=either_body(StudyJsonSchema, StudyFilesSchema))
@blueprint.arguments(DryRunQuery, location="query", as_kwargs=True)
@blueprint.response(201, DatasetSchema)
@blueprint.alt_response(200, schema=DatasetSchema, description="Already stored, or a dry run.", success=True)
def add_dataset(dry_run: bool) -> Response:
    """Store a study. The same answers get the same id."""
    reading = read_upload()
    summary = reading.summary()
    if dry_run:
        return json_response({"id": dataset_id(reading.dataset)} | summary)
    stored_id, is_new = store().datasets.add(reading.dataset, summary)
    response = json_response({"id": stored_id} | summary, 201 if is_new else 200)
    response.location = url_for(".get_dataset", dataset_id=stored_id)
    return response


@blueprint.get("")
@blueprint.arguments(PageQuery, location="query", as_kwargs=True)
@blueprint.response(200, DatasetListSchema)
def list_datasets(offset: int, limit: int) -> dict[str, Any]:
    """List the datasets."""
    ids, total = store().datasets.newest(offset, limit)
    return {"datasets": ids, "total": total}


@blueprint.get("/<dataset_id>")
@blueprint.response(200, DatasetSchema)
def get_dataset(dataset_id: str) -> Response:
    """How a study was understood when it was first sent."""
    return json_response(store().datasets.summary(dataset_id))


@blueprint.get("/<dataset_id>/responses.csv")
@blueprint.response(200, {"type": "string"}, content_type="text/csv")
def get_responses(dataset_id: str) -> Response:
    """The answers, a row each."""
    return Response(responses_csv(store().datasets.get(dataset_id)), mimetype="text/csv")


@blueprint.get("/<dataset_id>/bins.csv")
@blueprint.response(200, {"type": "string"}, content_type="text/csv")
def get_bins(dataset_id: str) -> Response:
    """The bins, a row each."""
    return Response(bins_csv(store().datasets.get(dataset_id)), mimetype="text/csv")


@blueprint.delete("/<dataset_id>")
@blueprint.response(204)
def delete_dataset(dataset_id: str) -> None:
    """Delete a dataset that no fit needs."""
    store().datasets.delete(dataset_id)
