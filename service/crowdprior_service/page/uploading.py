"""The first page: choose files, see how they are read, and start a fit. The files stay in the browser until then."""

from contextlib import suppress
from typing import Any

from flask import Blueprint, Response, request
from marshmallow import ValidationError

from crowdprior.errors import Refused
from crowdprior.fitting.request import FitChoices, request_for
from crowdprior.readers.locating import IN_WORDS
from crowdprior.readers.options import ReadOptions, ReadOptionsSchema
from crowdprior.readers.summary import Reading
from crowdprior.study.example import example_study
from crowdprior.study.writing import bins_csv, responses_csv
from crowdprior.uploads import Upload
from crowdprior_service.api.fits import request_for_dataset, request_for_reading
from crowdprior_service.api.plumbing import store
from crowdprior_service.api.problems import as_refusal
from crowdprior_service.api.uploads import form_fields, read_files
from crowdprior_service.page import choices, columns
from crowdprior_service.page.fits import listed, started
from crowdprior_service.page.pasting import fit_command
from crowdprior_service.page.rendering import offset, paging, render

blueprint = Blueprint("uploading", __name__)

FITS_LISTED = 20
EXAMPLE_FILES = {"responses": responses_csv, "bins": bins_csv}


@blueprint.get("/")
def home() -> Any:
    # Under no-store, Firefox forgets the chosen files and options when you come Back.
    return _home(dry_run=None), {"Cache-Control": "private, no-cache"}


@blueprint.post("/")
def read_and_fit() -> Any:
    """Show a dry run, or with ?start start the fit. Both make the same checks, and a refusal shows as a dry run."""
    options = {name: value for name, value in form_fields().items() if not choices.is_choice(name)}
    reading = None
    try:
        reading = read_files(options)
        chosen = FitChoices().load(choices.chosen() | {"exclude": choices.excluded(reading.study.participants)})
        if "start" in request.args:
            return started(request_for_reading(reading, chosen))
        request_for(reading.study, reading.dataset_id, chosen)
    except (Refused, ValidationError) as error:
        refusal = as_refusal(error)
        return _home(_dry_run(options, reading, refusal)), refusal.status
    return _home(_dry_run(options, reading) | {"excluded": chosen["exclude"], "command": fit_command(options, chosen)})


@blueprint.post("/example")
def start_example() -> Any:
    datasets, reading = store().datasets, Reading(example_study())
    if datasets.add(reading):
        datasets.retitle(reading.dataset_id, "The simulated example")
    return started(request_for_dataset({"dataset": reading.dataset_id}))


@blueprint.get("/example/<any(responses, bins):name>.csv")
def example_file(name: str) -> Response:
    return Response(EXAMPLE_FILES[name](example_study()), mimetype="text/csv")


def _home(dry_run: dict[str, Any] | None) -> str:
    fits, total = store().fits.newest(offset(), FITS_LISTED)
    return render(
        "home.html",
        **choices.form_values(request.form),
        options=choices.described(ReadOptionsSchema()),
        roles=columns.ROLES,
        bins_by=IN_WORDS,
        dry_run=dry_run,
        fits=listed(fits),
        paging=paging(total, FITS_LISTED),
    )


def _dry_run(options: dict[str, str], reading: Reading | None, refusal: Refused | None = None) -> dict[str, Any]:
    summary = reading.describe() if reading else None
    participants = reading.study.participants if reading else ()
    faults = refusal.faults if refusal else []
    remarks = choices.remarks(summary) if summary else {}
    return {
        "refusal": refusal,
        "fixes": list({str(fix): fix for fault in faults for fix in fault.fixes}.values()),
        "file": _first_rows(options, {fault.file for fault in faults}),
        "summary": summary,
        # Ticks outlast a refusal, and other files.
        "boxes": choices.boxes(participants, request.form.getlist("exclude"), remarks),
        "gone": reading.gone if reading else [],
    }


def _first_rows(options: dict[str, str], at_fault: set[str | None]) -> dict[str, Any] | None:
    """Show the first file of responses that has a fault, or else the first."""
    files = [file for file in request.files.getlist("responses") if file.filename]
    if not files:
        return None
    file = next((file for file in files if file.filename in at_fault), files[0])
    file.seek(0)
    # Reading has refused it for the same cause, which is shown.
    with suppress(Refused, ValidationError):
        checked = ReadOptions(**ReadOptionsSchema().load(options))
        return columns.first_rows(Upload(str(file.filename), file.read()), checked)
    return None
