"""An experiment for participants' browsers, from a table of items. Nothing is stored, and no answers come here."""

import io

from flask import Response, request, send_file
from marshmallow import fields

from crowdprior import limits
from crowdprior.errors import BadInput
from crowdprior.experiment.attachments import from_uploads
from crowdprior.experiment.building import Site, build_site
from crowdprior.experiment.options import ExperimentOptions, ExperimentSchema, ListField
from crowdprior.experiment.words import checked_words, default_words, read_words, words_csv
from crowdprior.priors.queries import about
from crowdprior.priors.zipping import zipped
from crowdprior.uploads import Upload
from crowdprior_service.api.plumbing import Blueprint
from crowdprior_service.api.uploads import FILE

blueprint = Blueprint("experiments", __name__, url_prefix="/v1/experiments", description=__doc__)

FILE_FIELDS = ("items", "words", "files")
PAGES = ("consent", "instructions")


class ExperimentFilesSchema(ExperimentSchema):
    items = fields.Raw(required=True, metadata=FILE)
    words = fields.Raw(metadata=FILE)
    files = fields.List(fields.Raw(metadata=FILE), metadata=about("The pictures, and any copy of jsPsych, by name."))
    consent = fields.String(metadata=about("The text of the consent page."))
    instructions = fields.String(metadata=about("The text of the instructions."))


@blueprint.call("POST", "", bytes, media_type="application/zip")
@blueprint.doc(requestBody={"required": True, "content": {"multipart/form-data": {"schema": ExperimentFilesSchema}}})
def write_experiment() -> Response:
    """A zip of the folder that `crowdprior experiment` writes. Its index.html is the experiment."""
    return as_zip(site_in_request())


@blueprint.call("GET", "/words.csv", str, media_type="text/csv")
def get_words() -> Response:
    """Every word that a participant sees, to edit and send as `words`."""
    return send_file(io.BytesIO(words_csv(default_words())), "text/csv", as_attachment=True, download_name="words.csv")


def as_zip(site: Site) -> Response:
    archive = io.BytesIO(zipped(site.files.items()))
    return send_file(archive, "application/zip", as_attachment=True, download_name="experiment.zip")


def site_in_request() -> Site:
    """Build the experiment that the request's form describes. The items may also be pasted as text."""
    request.max_content_length = limits.UPLOAD_BYTES
    form = _filled_fields()
    items, words, others = (_uploads(name) for name in FILE_FIELDS)
    pasted = form.pop("items", "")
    if set(request.files) - set(FILE_FIELDS):
        raise BadInput("Files are sent as items, words and files. With curl, a text is -F 'consent=<consent.txt'.")
    if not items and "\n" in pasted:
        items = [Upload("items", pasted.encode())]
    if len(items) != 1 or len(words) > 1:
        raise BadInput("Send one table as items, and at most one as words. With curl, write -F items=@items.csv.")
    own_words = read_words(words[0]) if words else {}
    for page in form.keys() & PAGES:
        own_words |= checked_words(page, {page: form.pop(page)})
    return build_site(items[0], own_words, ExperimentOptions.of(form), from_uploads(others))


def _filled_fields() -> dict[str, str]:
    """Give the fields that are not empty. One that takes a list may be repeated."""
    lists = [name for name, field in ExperimentSchema().fields.items() if isinstance(field, ListField)]
    form = {}
    for name, values in request.form.lists():
        filled = [value for value in values if value.strip()]
        if len(filled) > 1 and name not in lists:
            raise BadInput.of_field(name, "takes one value, and was given several")
        if filled:
            form[name] = ",".join(filled) if name == "items" else ",".join(map(str.strip, filled))
    return form


def _uploads(field: str) -> list[Upload]:
    return [Upload(file.filename, file.read()) for file in request.files.getlist(field) if file.filename]
