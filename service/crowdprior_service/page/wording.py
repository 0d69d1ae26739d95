"""Refusals in the page's words. The API's own speak of requests, headers and fields' paths."""

import re
from collections.abc import Mapping
from dataclasses import replace

from werkzeug.exceptions import HTTPException

from crowdprior.errors import Fault, Refused
from crowdprior_service.api.access import NeedsToken
from crowdprior_service.api.problems import as_refusal

# The other fields have the same name on the page as in the API.
LABELS = {"exclude": "Ids to exclude", "exclude_flagged": "Leave out by rule", "title": "Title"}
# marshmallow's words, and a form's.
CAUSES = {
    r"Not a valid integer\.": "Must be a whole number.",
    r"Not a valid number\.": "Must be a number.",
    r"Missing data for required field\.": "Must be filled in.",
    r"Unknown field\.": "There is no such option.",
    r"greater than or equal to (\S+) and less than or equal to": r"from \1 to",
    r"greater than or equal to": "at least",
}
BY_STATUS = {
    400: "The form did not arrive whole. Load its page again, and send it from there.",
    404: "There is no page at this address.",
    405: "This address is not a page. It only takes what a form or a program sends.",
}


def in_page_words(error: Exception, labels: Mapping[str, str] = LABELS) -> Refused:
    """Say what any error means to someone who sees a form. `labels` has the fields' names there."""
    refusal = as_refusal(error)
    if isinstance(error, NeedsToken):
        return Refused(error.cause, status=refusal.status)
    if isinstance(error, HTTPException) and refusal.status in BY_STATUS:
        return Refused(BY_STATUS[refusal.status], status=refusal.status)
    detail = refusal.detail
    faults: list[Fault] = []
    for fault in refusal.faults:
        as_in_api = f"{fault.column}: {fault.cause}"
        if fault.file is None and as_in_api in detail:
            reworded = _on_form(fault, labels)
            # Each entry of a list can have the same fault.
            detail = detail.replace(as_in_api, "" if reworded in faults else reworded.cause, 1)
            faults.append(reworded)
        else:
            faults.append(fault)
    return Refused(detail.strip(), list(dict.fromkeys(faults)), refusal.status)


def _on_form(fault: Fault, labels: Mapping[str, str]) -> Fault:
    """Name a field by its label: settings.draws as draws, and exclude.0 as Ids to exclude."""
    path = str(fault.column)
    field = re.sub(r"(\.\d+)+$", "", path).removeprefix("settings.")
    cause = fault.cause
    for pattern, words in CAUSES.items():
        cause = re.sub(pattern, words, cause)
    return replace(fault, column=None, cause=f"{labels.get(field, field)}: {cause}")
