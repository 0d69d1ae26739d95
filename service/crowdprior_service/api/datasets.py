"""Studies: send one, see how it was understood, get it back."""

from typing import Any, TypedDict

from flask import Response, url_for
from marshmallow import Schema, fields

from crowdprior.priors.queries import about
from crowdprior_core.readers.summary import Dataset
from crowdprior_core.study.writing import bins_csv, responses_csv
from crowdprior_service.api.plumbing import Blueprint, PageQuery, store
from crowdprior_service.api.uploads import StudyFilesSchema, StudyJsonSchema, either_body, read_upload

blueprint = Blueprint("datasets", __name__, url_prefix="/v1/datasets", description=__doc__)


class DryRunQuery(Schema):
    dry_run = fields.Boolean(load_default=False, metadata=about("Show how it is understood, and store nothing."))


class Datasets(TypedDict):
    datasets: list[str]
    total: int


@blueprint.call("POST", "", Dataset, query=DryRunQuery, statuses={201: "Created", 200: "Already stored, or a dry run."})
@blueprint.doc(requestBody=either_body(StudyJsonSchema, StudyFilesSchema))
def add_dataset(dry_run: bool) -> Any:
    """Store a study. The same answers get the same id."""
    reading = read_upload()
    if dry_run:
        return reading.describe()
    location = {"Location": url_for(".get_dataset", dataset_id=reading.dataset_id)}
    return reading.describe(), 201 if store().datasets.add(reading) else 200, location


@blueprint.call("GET", "", Datasets, query=PageQuery)
def list_datasets(offset: int, limit: int) -> Datasets:
    """List the datasets' ids, the newest first."""
    ids, total = store().datasets.newest(offset, limit)
    return {"datasets": ids, "total": total}


@blueprint.call("GET", "/<dataset_id>", Dataset)
def get_dataset(dataset_id: str) -> Dataset:
    """How a study was understood when it was first sent."""
    return store().datasets.describe(dataset_id)


@blueprint.call("GET", "/<dataset_id>/responses.csv", str, media_type="text/csv")
def get_responses(dataset_id: str) -> Response:
    """The answers, a row each."""
    return Response(responses_csv(store().datasets.get(dataset_id)), mimetype="text/csv")


@blueprint.call("GET", "/<dataset_id>/bins.csv", str, media_type="text/csv")
def get_bins(dataset_id: str) -> Response:
    """The bins, a row each."""
    return Response(bins_csv(store().datasets.get(dataset_id)), mimetype="text/csv")


@blueprint.delete("/<dataset_id>")
@blueprint.response(204)
def delete_dataset(dataset_id: str) -> None:
    """Delete a dataset that no fit needs."""
    store().datasets.delete(dataset_id)
