"""Fits: start one, wait for it, delete it."""

from contextlib import suppress
from typing import Any

import orjson
from flask import Response, request, url_for
from marshmallow import Schema, fields

from crowdprior.api.fit_schemas import ChoicesSchema, FitFilesSchema, FitListSchema, FitRequestSchema, FitSchema
from crowdprior.api.plumbing import Blueprint, json_body, json_response, store, wait_for
from crowdprior.api.schemas import PageQuery, WaitQuery, described
from crowdprior.api.shortcut import outlast_tick
from crowdprior.api.uploads import either_body, form_fields, has_files, read_files
from crowdprior.logs import log
from crowdprior.submission import fit_request

blueprint = Blueprint("fits", __name__, url_prefix="/v1/fits", description=__doc__)


class ForceQuery(Schema):
    force = fields.Boolean(load_default=False, metadata=described("Delete it even if it is published."))


@blueprint.post("")
@blueprint.doc(requestBody=either_body(FitRequestSchema, FitFilesSchema))
@blueprint.response(202, FitSchema)
@blueprint.alt_response(200, schema=FitSchema, description="The same request was made before.", success=True)
def add_fit() -> Response:
    """Queue a fit of a stored dataset, or of files sent along."""
    fit_id, queued = submit(request_from_files() if has_files() else request_for_dataset(json_body()))
    response = json_response(store().fits.get(fit_id), 202 if queued else 200)
    response.location = url_for(".get_fit", fit_id=fit_id)
    return response


def submit(checked_request: dict[str, Any]) -> tuple[str, bool]:
    fit_id, queued = store().fits.submit(checked_request)
    if queued:
        log.info("fit queued", fit=fit_id, model=checked_request["model"])
    return fit_id, queued


def request_for_dataset(body: dict[str, Any]) -> dict[str, Any]:
    choices = FitRequestSchema().load(body)
    return {"dataset": choices["dataset"]} | fit_request(store().datasets.get(choices["dataset"]), choices)


def choices_from_form(form: dict[str, Any]) -> dict[str, Any]:
    """Take a fit's fields out of the form, as they would be in JSON."""
    choices = {name: form.pop(name) for name in ChoicesSchema().fields if name in form}
    for name in {"seed", "settings"} & set(choices):
        # What does not parse stays text, which the schema then refuses by name.
        with suppress(orjson.JSONDecodeError):
            choices[name] = orjson.loads(choices[name])
    return choices | {"exclude": [name for name in request.form.getlist("exclude") if name]}


def request_from_files() -> dict[str, Any]:
    form = form_fields()
    choices = ChoicesSchema().load(choices_from_form(form))
    reading = read_files(form)
    checked = fit_request(reading.dataset, choices)
    # The study is stored last, so that a refusal leaves nothing behind.
    store().fits.check_room()
    return {"dataset": store().datasets.add(reading.dataset, reading.summary())[0]} | checked


@blueprint.get("")
@blueprint.arguments(PageQuery, location="query", as_kwargs=True)
@blueprint.response(200, FitListSchema)
def list_fits(offset: int, limit: int) -> Response:
    """List the fits."""
    fits, total = store().fits.newest(offset, limit)
    return json_response({"fits": fits, "total": total})


@blueprint.get("/<fit_id>")
@blueprint.arguments(WaitQuery, location="query", as_kwargs=True)
@blueprint.response(200, FitSchema)
def get_fit(fit_id: str, wait: float) -> Response:
    """A fit's state and progress, and in the end its parameters and diagnostics."""
    return json_response(wait_for(fit_id, wait))


@blueprint.delete("/<fit_id>")
@blueprint.arguments(ForceQuery, location="query", as_kwargs=True)
@blueprint.response(204)
def delete_fit(fit_id: str, force: bool) -> None:
    """Stop a fit if it runs, and remove it. Its dataset stays."""
    store().fits.delete(fit_id, force)
    outlast_tick()
    log.info("fit deleted", fit=fit_id)
