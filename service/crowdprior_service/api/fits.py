"""Fits: start one, wait for it, stop it, delete it."""

from typing import Any, TypedDict

from flask import url_for
from marshmallow import Schema, fields

from crowdprior.fitting.request import FitChoices, request_for
from crowdprior.fitting.shapes import Fit, Request
from crowdprior.fitting.uploaded import request_for_upload
from crowdprior.priors.queries import about
from crowdprior_service.api.plumbing import Blueprint, PageQuery, WaitQuery, json_body, store, wait_for
from crowdprior_service.api.uploads import StudyFilesSchema, either_body, form_fields, has_files, read_files
from crowdprior_service.store.fits import TitledFit

blueprint = Blueprint("fits", __name__, url_prefix="/v1/fits", description=__doc__)


class FitRequestSchema(FitChoices):
    dataset = fields.String(required=True, metadata=about("A dataset's id."))


class FitFilesSchema(FitChoices, StudyFilesSchema):
    pass


class ForceQuery(Schema):
    force = fields.Boolean(load_default=False, metadata=about("Delete it even if it is published."))


class FitList(TypedDict):
    fits: list[TitledFit]
    total: int


@blueprint.call("POST", "", Fit, statuses={202: "Accepted", 200: "The same request was made before."})
@blueprint.doc(requestBody=either_body(FitRequestSchema, FitFilesSchema))
def add_fit() -> Any:
    """Queue a fit of a stored dataset, or of files sent along."""
    if has_files():
        form = form_fields()
        choices = FitChoices().load(choices_from_form(form))
        reading = read_files(form)
        fit, queued = store().fits.submit(request_for_upload(reading, choices), reading)
    else:
        fit, queued = store().fits.submit(request_for_dataset(json_body()))
    return fit, 202 if queued else 200, {"Location": url_for(".get_fit", fit_id=fit["id"])}


def request_for_dataset(body: dict[str, Any], reading_notes: list[str] | None = None) -> Request:
    """Check a request on a stored study. Its notes are the latest upload's, unless an earlier fit's are given."""
    choices = FitRequestSchema().load(body)
    dataset_id, datasets = choices["dataset"], store().datasets
    summary = datasets.describe(dataset_id)
    if reading_notes is not None:
        summary["notes"] = reading_notes
    return request_for(datasets.get(dataset_id), dataset_id, choices, summary)


def choices_from_form(form: dict[str, Any]) -> dict[str, Any]:
    """Take a fit's fields out of the form."""
    return {name: form.pop(name) for name in FitChoices().fields if name in form}


@blueprint.call("GET", "", FitList, query=PageQuery)
def list_fits(offset: int, limit: int) -> FitList:
    """List the fits, the newest first."""
    fits, total = store().fits.newest(offset, limit)
    return {"fits": fits, "total": total}


@blueprint.call("GET", "/<fit_id>", Fit, query=WaitQuery)
def get_fit(fit_id: str, wait: float) -> Fit:
    """A fit's state and progress, and in the end its parameters and diagnostics."""
    return wait_for(fit_id, wait)


@blueprint.call("POST", "/<fit_id>/stop", Fit)
def stop_fit(fit_id: str) -> Fit:
    """Stop a fit that is waiting or running. It stays, as `failed` with `stopped`, and can be submitted again."""
    return store().fits.stop(fit_id)


@blueprint.delete("/<fit_id>")
@blueprint.arguments(ForceQuery, location="query", as_kwargs=True)
@blueprint.response(204)
def delete_fit(fit_id: str, force: bool) -> None:
    """Stop a fit if it runs, and erase it. Its dataset stays."""
    store().deletions.delete_fit(fit_id, force)
