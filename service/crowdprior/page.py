"""The web page. It calls the API's own functions, and stays out of the OpenAPI document."""

import shlex
from typing import Any
from urllib.parse import quote

import orjson
from flask import Blueprint, Response, redirect, request
from marshmallow.validate import OneOf

from crowdprior.api.checks import is_checked
from crowdprior.api.fits import choices_from_form, request_for_dataset, request_from_files, submit
from crowdprior.api.plumbing import store
from crowdprior.api.problems import problem_response
from crowdprior.api.schemas import PageQuery
from crowdprior.api.uploads import form_fields, read_files
from crowdprior.dataset.example import example_study
from crowdprior.dataset.locating import IN_WORDS
from crowdprior.dataset.options import ReadOptionsSchema
from crowdprior.dataset.summary import Reading
from crowdprior.dataset.writing import bins_csv, responses_csv
from crowdprior.errors import BadInput, Fault
from crowdprior.models import DEFAULT_MODEL, DEFAULT_SEED, MODELS
from crowdprior.web.templating import PAGE_POLICY, counted, render
from crowdprior.web.verdict import verdict

blueprint = Blueprint("page", __name__)

FITS_LISTED, FILES_SHOWN, ITEMS_NAMED = 20, 20, 3
EXAMPLE_FILES = {"responses": responses_csv, "bins": bins_csv}


@blueprint.get("/")
def home() -> str:
    return _home(PageQuery().load({"offset": request.args.get("offset", 0)})["offset"])


@blueprint.post("/preview")
def preview() -> str:
    """A dry run."""
    form = form_fields()
    choices_from_form(form)
    return _home(reading=read_files(form))


@blueprint.post("/fits")
def start() -> Any:
    return _started(request_from_files())


@blueprint.post("/example")
def start_example() -> Any:
    reading = Reading(example_study())
    return _started(request_for_dataset({"dataset": store().datasets.add(reading.dataset, reading.summary())[0]}))


@blueprint.get("/example/<any(responses, bins):name>.csv")
def example_file(name: str) -> Response:
    return Response(EXAMPLE_FILES[name](example_study()), mimetype="text/csv")


@blueprint.post("/fits/<fit_id>/again")
def start_again(fit_id: str) -> Any:
    fit, ticked = store().fits.get(fit_id), request.form.getlist("exclude")
    if not ticked:
        raise BadInput("Go back and tick at least one participant to leave out.")
    same = {name: fit[name] for name in ("dataset", "model", "seed", "settings")}
    return _started(request_for_dataset(same | {"exclude": fit["exclude"] + ticked}))


@blueprint.get("/fits/<fit_id>")
def show_fit(fit_id: str) -> str:
    fit, results = store().fits.get(fit_id), store().results
    checks = orjson.loads(results.get(fit_id, "checks")) if fit["checks"] == "ready" else None
    items = results.priors(fit_id) if fit["state"] == "succeeded" else {}
    return render(
        "fit.html",
        fit=fit,
        busy=not is_checked(fit),
        study=_study(fit["dataset"]),
        verdict=checks and verdict(fit, checks),
        flagged=checks and [each for each in checks["participants"] if each["flagged"]],
        all_line=_curl(f"v1/fits/{fit_id}/priors"),
        lines={item: _curl(f"v1/fits/{fit_id}/priors/{quote(item, safe='')}") for item in items},
    )


@blueprint.errorhandler(Exception)
def show_problem(error: Exception) -> Response:
    """The API's status and headers, with a body that people can read."""
    response = problem_response(error)
    problem = orjson.loads(response.get_data())
    response.set_data(render("problem.html", problem=problem, faults=[Fault(**each) for each in problem["errors"]]))
    response.content_type = "text/html; charset=utf-8"
    return response


@blueprint.after_request
def restrict(response: Response) -> Response:
    response.headers.update({"Content-Security-Policy": PAGE_POLICY, "Cache-Control": "no-store"})
    return response


def _home(offset: int = 0, reading: Reading | None = None) -> str:
    fits, total = store().fits.newest(offset, FITS_LISTED)
    return render(
        "home.html",
        form=request.form,
        options=_reading_options(),
        models={DEFAULT_MODEL: MODELS[DEFAULT_MODEL]} | MODELS,
        default_seed=DEFAULT_SEED,
        summary=reading and reading.summary(),
        participants=reading and set(reading.dataset.participants),
        bins_by=IN_WORDS,
        files_shown=FILES_SHOWN,
        fits=fits,
        studies={dataset_id: _study(dataset_id) for dataset_id in {fit["dataset"] for fit in fits}},
        older=offset + FITS_LISTED if offset + FITS_LISTED < total else None,
    )


def _reading_options() -> list[dict[str, Any]]:
    return [
        {
            "name": name,
            "description": field.metadata["description"],
            "choices": next((rule.choices for rule in field.validators if isinstance(rule, OneOf)), None),
        }
        for name, field in ReadOptionsSchema().fields.items()
    ]


def _started(checked_request: dict[str, Any]) -> Any:
    return redirect(f"/fits/{submit(checked_request)[0]}", 303)


def _study(dataset_id: str) -> str:
    """Datasets have no titles, so people know one by its items."""
    summary = store().datasets.summary(dataset_id)
    names = [item["name"] for item in summary["items"]]
    more = f" and {len(names) - ITEMS_NAMED:,} more" if len(names) > ITEMS_NAMED else ""
    return f"{counted(summary['counts']['participants'], 'participant')} on {', '.join(names[:ITEMS_NAMED])}{more}"


def _curl(path: str) -> str:
    token = ' -H "Authorization: Bearer $CROWDPRIOR_TOKEN"' if request.authorization else ""
    return f"curl{token} {shlex.quote(request.root_url + path)}"
