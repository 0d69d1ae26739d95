"""The web page. It calls the API's own functions, and stays out of the OpenAPI document."""

import shlex
from importlib.resources import files
from typing import Any
from urllib.parse import quote

import orjson
from flask import Blueprint, Response, redirect, request
from jinja2 import ChoiceLoader, PackageLoader
from markupsafe import Markup
from marshmallow.validate import OneOf

from crowdprior.errors import BadInput, Fault
from crowdprior_core.fitting.models import MODELS
from crowdprior_core.fitting.request import DEFAULT_SEED
from crowdprior_core.fitting.shapes import Request
from crowdprior_core.readers.locating import IN_WORDS
from crowdprior_core.readers.options import ReadOptionsSchema
from crowdprior_core.readers.summary import Reading
from crowdprior_core.report.templating import NOTHING_BUT_STYLE, TEMPLATES, counted, hashed
from crowdprior_core.report.verdict import verdict
from crowdprior_core.study.example import example_study
from crowdprior_core.study.writing import bins_csv, responses_csv
from crowdprior_service.api.fits import choices_from_form, request_for_dataset, request_from_files, submit
from crowdprior_service.api.plumbing import PageQuery, store
from crowdprior_service.api.problems import problem_response
from crowdprior_service.api.uploads import form_fields, read_files
from crowdprior_service.store.fits import is_checked

blueprint = Blueprint("page", __name__)

FITS_LISTED, FILES_SHOWN, ITEMS_NAMED = 20, 20, 3
EXAMPLE_FILES = {"responses": responses_csv, "bins": bins_csv}
SCRIPT = (files(__package__) / "templates" / "page.js").read_text("utf-8")
PAGE_POLICY = f"{NOTHING_BUT_STYLE}; form-action 'self'; connect-src 'self'; script-src {hashed(SCRIPT)}"
_templates = TEMPLATES.overlay(
    loader=ChoiceLoader([PackageLoader(__package__), PackageLoader("crowdprior_core.report")])
)


def render(template: str, **values: Any) -> str:
    return _templates.get_template(template).render(values, script=Markup(SCRIPT))


@blueprint.get("/")
def home() -> str:
    return _home(PageQuery().load({"offset": request.args.get("offset", 0)})["offset"])


@blueprint.post("/preview")
def preview() -> str:
    """Show a dry run."""
    form = form_fields()
    choices_from_form(form)
    return _home(reading=read_files(form))


@blueprint.post("/fits")
def start() -> Any:
    return _started(request_from_files())


@blueprint.post("/example")
def start_example() -> Any:
    store().datasets.add(reading := Reading(example_study()))
    return _started(request_for_dataset({"dataset": reading.dataset_id}))


@blueprint.get("/example/<any(responses, bins):name>.csv")
def example_file(name: str) -> Response:
    return Response(EXAMPLE_FILES[name](example_study()), mimetype="text/csv")


@blueprint.post("/fits/<fit_id>/again")
def start_again(fit_id: str) -> Any:
    fit, ticked = store().fits.get(fit_id), request.form.getlist("exclude")
    if not ticked:
        raise BadInput("Go back and tick at least one participant to leave out.")
    same = {name: fit.get(name) for name in ("dataset", "model", "seed", "settings")}
    return _started(request_for_dataset(same | {"exclude": fit["exclude"] + ticked}))


@blueprint.get("/fits/<fit_id>")
def show_fit(fit_id: str) -> str:
    fit, results = store().fits.get(fit_id), store().results
    checks = orjson.loads(results.get(fit_id, "checks")) if fit["checks"] == "ready" else None
    items = list(results.priors(fit_id)) if fit["state"] == "succeeded" else []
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
    """Send the API's status and headers, with a body that people can read."""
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
        models=MODELS,
        default_seed=DEFAULT_SEED,
        summary=reading and reading.describe(),
        participants=reading and set(reading.study.participants),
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


def _started(checked_request: Request) -> Any:
    return redirect(f"/fits/{submit(checked_request)[0]}", 303)


def _study(dataset_id: str) -> str:
    """Name a dataset by its items, since it has no title."""
    summary = store().datasets.describe(dataset_id)
    names = [item["name"] for item in summary["items"]]
    more = f" and {len(names) - ITEMS_NAMED:,} more" if len(names) > ITEMS_NAMED else ""
    return f"{counted(summary['counts']['participants'], 'participant')} on {', '.join(names[:ITEMS_NAMED])}{more}"


def _curl(path: str) -> str:
    token = ' -H "Authorization: Bearer $CROWDPRIOR_TOKEN"' if request.authorization else ""
    return f"curl{token} {shlex.quote(request.root_url + path)}"
