"""A request for a fit of files that were just read, which know of more people than their study does."""

from collections.abc import Mapping
from typing import Any

from crowdprior.fitting.request import request_for
from crowdprior.fitting.shapes import Request
from crowdprior.readers.names import tidy_id
from crowdprior.readers.notes import NOBODY
from crowdprior.readers.summary import Reading


def request_for_upload(reading: Reading, choices: Mapping[str, Any]) -> Request:
    """Check loaded choices against a reading. A list of exclusions may name dropouts, who are left out already."""
    left_out = dropouts(reading)
    exclude = [given for given in choices["exclude"] if tidy_id(given) not in left_out]
    return request_for(reading.study, reading.dataset_id, {**choices, "exclude": exclude}, reading.describe())


def dropouts(reading: Reading) -> set[str]:
    """Give those who are in the files and not in the study: they gave no answer, or all their rows were left out."""
    named = set(reading.gone)
    for rows_by_participant in reading.note_sources["counted"].values():
        named.update(rows_by_participant)
    return named - {NOBODY, *reading.study.participants}
