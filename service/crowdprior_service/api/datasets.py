"""Studies: send one, see how it was understood, get it back, erase it."""

from typing import Any, TypedDict

from flask import Response, url_for
from marshmallow import Schema, fields
from marshmallow.validate import Length, Regexp

from crowdprior import limits
from crowdprior.fitting.request import FitChoices
from crowdprior.fitting.uploaded import request_for_upload
from crowdprior.priors.queries import about
from crowdprior.readers.summary import Dataset, Reading
from crowdprior.study.writing import bins_csv, responses_csv
from crowdprior_service.api.fits import choices_from_form
from crowdprior_service.api.plumbing import Blueprint, PageQuery, download, store
from crowdprior_service.api.uploads import (
    StudyFilesSchema,
    StudyJsonSchema,
    either_body,
    form_fields,
    has_files,
    read_files,
    read_upload,
)
from crowdprior_service.store.datasets import TitledDataset

blueprint = Blueprint("datasets", __name__, url_prefix="/v1/datasets", description=__doc__)


class DryRunQuery(Schema):
    dry_run = fields.Boolean(load_default=False, metadata=about("Show how it is understood, and store nothing."))


class DeleteQuery(Schema):
    fits = fields.Boolean(load_default=False, metadata=about("Delete all its fits too."))
    force = fields.Boolean(load_default=False, metadata=about("Delete those even if they are published."))


class TitleSchema(Schema):
    title = fields.String(
        required=True,
        validate=[Length(max=limits.NAME_LENGTH), Regexp(r"\s*\S", error="Must not be blank.")],
        metadata=about("What to call the study. Read-only callers never see it."),
    )


class DatasetList(TypedDict):
    datasets: list[str]
    total: int


@blueprint.call("POST", "", Dataset, query=DryRunQuery, statuses={201: "Created", 200: "Already stored, or a dry run."})
@blueprint.doc(requestBody=either_body(StudyJsonSchema, StudyFilesSchema))
def add_dataset(dry_run: bool) -> Any:
    """Store a study. The same answers get the same id. A dry run of files also checks any of a fit's fields."""
    if dry_run:
        return _dry_run().describe()
    reading = read_upload()
    location = {"Location": url_for(".get_dataset", dataset_id=reading.dataset_id)}
    return reading.describe(), 201 if store().datasets.add(reading) else 200, location


def _dry_run() -> Reading:
    if not has_files():
        return read_upload()
    form = form_fields()
    choices = choices_from_form(form)
    reading = read_files(form)
    if choices:
        request_for_upload(reading, FitChoices().load(choices))
    return reading


@blueprint.call("GET", "", DatasetList, query=PageQuery)
def list_datasets(offset: int, limit: int) -> DatasetList:
    """List the datasets' ids, the newest first."""
    ids, total = store().datasets.newest(offset, limit)
    return {"datasets": ids, "total": total}


@blueprint.call("GET", "/<dataset_id>", TitledDataset)
def get_dataset(dataset_id: str) -> TitledDataset:
    """A study's title, and how it was understood when it was last sent."""
    return store().datasets.describe(dataset_id)


@blueprint.call("PATCH", "/<dataset_id>", TitledDataset)
@blueprint.arguments(TitleSchema, as_kwargs=True)
def retitle_dataset(dataset_id: str, title: str) -> TitledDataset:
    """Change a study's title. No id changes."""
    store().datasets.retitle(dataset_id, title)
    return store().datasets.describe(dataset_id)


@blueprint.call("GET", "/<dataset_id>/responses.csv", str, media_type="text/csv")
def get_responses(dataset_id: str) -> Response:
    """The answers, a row each."""
    return download(responses_csv(store().datasets.get(dataset_id)), "responses.csv", "text/csv")


@blueprint.call("GET", "/<dataset_id>/bins.csv", str, media_type="text/csv")
def get_bins(dataset_id: str) -> Response:
    """The bins, a row each."""
    return download(bins_csv(store().datasets.get(dataset_id)), "bins.csv", "text/csv")


@blueprint.delete("/<dataset_id>")
@blueprint.arguments(DeleteQuery, location="query", as_kwargs=True)
@blueprint.response(204)
def delete_dataset(dataset_id: str, fits: bool, force: bool) -> None:
    """Erase a study that no fit needs, or with `fits` a study and all its fits."""
    store().deletions.delete_dataset(dataset_id, fits, force)
