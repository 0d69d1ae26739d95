"""The first page: choose files, see how they are read, and start a fit. The files stay in the browser until then."""

from collections.abc import Collection
from contextlib import suppress
from itertools import zip_longest
from typing import Any

from flask import Blueprint, Response, request
from marshmallow import ValidationError

from crowdprior.errors import Fault, NotFound, Refused
from crowdprior.fitting.request import FitChoices
from crowdprior.fitting.shapes import Request
from crowdprior.fitting.uploaded import dropouts, request_for_upload
from crowdprior.readers.locating import IN_WORDS
from crowdprior.readers.options import ReadOptions, ReadOptionsSchema
from crowdprior.readers.preview import Preview, preview
from crowdprior.readers.summary import Reading
from crowdprior.study.example import example_study
from crowdprior.study.study import Item
from crowdprior.study.writing import bins_csv, responses_csv
from crowdprior.uploads import Upload
from crowdprior_service.api.datasets import TitleSchema
from crowdprior_service.api.plumbing import store
from crowdprior_service.api.uploads import form_fields, read_files
from crowdprior_service.page import choices, columns
from crowdprior_service.page.fits import listed, started
from crowdprior_service.page.pasting import fit_command
from crowdprior_service.page.rendering import offset, paging, render
from crowdprior_service.page.wording import in_page_words

blueprint = Blueprint("uploading", __name__)

FITS_LISTED = 20
# These stand beside the file of bins, and not among the other options.
BIN_OPTIONS = ("bin_edges", "bin_points", "bin_labels")
EXAMPLE_FILES = {"responses": responses_csv, "bins": bins_csv}


@blueprint.get("/")
def home() -> Any:
    # Under no-store, Firefox forgets the chosen files and options when you come Back.
    return _home(dry_run=None), {"Cache-Control": "private, no-cache"}


@blueprint.post("/")
def read_and_fit() -> Any:
    """Show a dry run, or with ?start start the fit. Both make the same checks, and a refusal shows as a dry run."""
    fields = form_fields()
    typed = {name: text for name, text in fields.items() if not choices.is_choice(name) and not columns.is_mark(name)}
    marked = _marked_options(typed)
    options = {name: text for name, text in (typed | marked).items() if text}
    reading = None
    try:
        reading = read_files(options)
        exclude = choices.excluded([*reading.study.participants, *dropouts(reading)])
        chosen = FitChoices().load(choices.chosen() | {"exclude": exclude})
        checked = request_for_upload(reading, chosen)
        title = _typed_title()
        if "start" in request.args:
            return _start(checked, reading, title)
    except (Refused, ValidationError) as error:
        refusal = in_page_words(error)
        return _home(_dry_run(options, marked, reading, refusal)), refusal.status
    ready = {"excluded": checked["exclude"], "command": fit_command(options, chosen)}
    return _home(_dry_run(options, marked, reading) | ready)


@blueprint.post("/example")
def start_example() -> Any:
    reading = Reading(example_study())
    store().datasets.add(reading, title="The simulated example")
    return started(request_for_upload(reading, FitChoices().load({})), reading)


@blueprint.get("/example/<any(responses, bins):name>.csv")
def example_file(name: str) -> Response:
    return Response(EXAMPLE_FILES[name](example_study()), mimetype="text/csv")


def _typed_title() -> str | None:
    title = request.form.get("title", "").strip()
    return TitleSchema().load({"title": title})["title"] if title else None


def _start(checked: Request, reading: Reading, title: str | None) -> Any:
    fits_page = started(checked, reading)
    if title:
        # Somebody may have removed the study already, which the fit's page then says.
        with suppress(NotFound):
            store().datasets.retitle(reading.dataset_id, title)
    return fits_page


def _home(dry_run: dict[str, Any] | None) -> str:
    fits, total = store().fits.newest(offset(), FITS_LISTED)
    return render(
        "home.html",
        **choices.form_values(request.form),
        chosen_kinds=request.form.getlist("exclude_flagged"),
        options=choices.described(ReadOptionsSchema()),
        bin_options=BIN_OPTIONS,
        roles=columns.ROLES,
        bins_by=IN_WORDS,
        dry_run=dry_run,
        fits=listed(fits),
        paging=paging(total, FITS_LISTED),
    )


def _dry_run(
    options: dict[str, str], marked: dict[str, str], reading: Reading | None, refusal: Refused | None = None
) -> dict[str, Any]:
    summary = reading.describe() if reading else None
    participants = reading.study.participants if reading else ()
    faults = refusal.faults if refusal else []
    remarks = choices.remarks(summary) if summary else {}
    file = _preview(options, {fault.file for fault in faults})
    return {
        "refusal": refusal,
        "bins_at_fault": bool(faults) and all(map(_is_in_bin_options, faults)),
        "fixes": _fixes(faults),
        "marked": marked,
        "file": columns.first_rows(file, _loaded(options)) if file else None,
        "summary": summary,
        "only_numbered": _only_numbered(reading, options) if reading else [],
        "boxes": choices.boxes(participants, choices.ticked(participants), remarks),
        "gone": reading.gone if reading else [],
    }


def _fixes(faults: list[Fault]) -> list[tuple[dict[str, str], str]]:
    """Give each fix once, with what it gave if it was tried."""
    offered: dict[str, Any] = {}
    for fault in faults:
        for fix, outcome in zip_longest(fault.fixes, fault.outcomes, fillvalue=""):
            offered.setdefault(str(fix), (fix, outcome))
    return list(offered.values())


def _marked_options(options: dict[str, str]) -> dict[str, str]:
    """Give the options that the columns' pickers have just changed."""
    marks = columns.marks_in(request.form)
    file = _preview(options, {request.form.get("marked_file")}) if marks else None
    return columns.options_after(marks, file["header"], _loaded(options)) if file else {}


def _preview(options: dict[str, str], preferred: Collection[str | None]) -> Preview | None:
    """Look into the first file of responses that has one of these names, or else the first."""
    files = [file for file in request.files.getlist("responses") if file.filename]
    if not files:
        return None
    file = next((file for file in files if file.filename in preferred), files[0])
    file.seek(0)
    upload = Upload(str(file.filename), file.read())
    file.seek(0)
    try:
        return preview(upload, _loaded(options), columns.ROWS_SEARCHED)
    except Refused, ValidationError:
        # Reading refuses it for the same cause, which is shown.
        return None


def _loaded(options: dict[str, str]) -> ReadOptions:
    return ReadOptions(**ReadOptionsSchema().load(options))


def _is_in_bin_options(fault: Fault) -> bool:
    """Tell a fault in bins that were typed. The readers name the options where they would name a file."""
    return set((fault.file or "").split(" and ")) <= set(BIN_OPTIONS)


def _only_numbered(reading: Reading, options: dict[str, str]) -> list[Item]:
    """Give the items whose bins nobody has described, so that they are only called 1, 2, 3 and so on."""
    if request.files.get("bins") or options.keys() & {*BIN_OPTIONS, "scale"}:
        return []
    numbered = []
    for item in reading.study.items:
        has_no_values = item.scale.bins and item.scale.kind != "numbers"
        if has_no_values and all(bin.label.isdecimal() for bin in item.scale.bins):
            numbered.append(item)
    return numbered
