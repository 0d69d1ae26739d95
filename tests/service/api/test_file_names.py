import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from werkzeug.datastructures import Headers
from werkzeug.http import parse_options_header

from crowdprior_service.api.file_names import header_fields, study_name


@pytest.mark.parametrize(
    ("title", "files", "name"),
    [
        ("storm 2.csv", {"storm 2.csv": "wide", "bins.csv": "bins"}, "storm-2"),
        ("Pilot v1.2", {"storm.csv": "wide"}, "Pilot-v1-2"),
        ("Responses.csv", {"Responses.csv": "wide"}, "rent"),
        ("anna.csv", {"anna.csv": "wide", "ben.csv": "wide"}, "rent"),
        ("anna.csv", {"sent again in one file.csv": "wide"}, "rent"),
    ],
)
def test_a_download_is_named_after_the_study_and_never_after_a_participants_file(title, files, name):
    listed = [{"name": file, "layout": layout} for file, layout in files.items()]
    assert study_name({"title": title, "files": listed, "items": [{"name": "rent"}]}) == name


@given(st.text() | st.text('a é家"\\/.;%\r\n-'), st.booleans())
def test_any_title_gives_a_plain_file_name_that_survives_its_header(title, is_a_file):
    study = {
        "title": title,
        "files": [{"name": title, "layout": "long"}] if is_a_file else [],
        "items": [{"name": "rent"}],
    }
    file = f"{study_name(study)}-priors.csv"
    assert re.fullmatch(r"\w[\w-]*\.csv", file)
    assert len(file.encode()) < 255

    headers = Headers()
    headers.set("Content-Disposition", "attachment", **header_fields(file))
    assert headers["Content-Disposition"].isascii()
    assert parse_options_header(headers["Content-Disposition"]) == ("attachment", {"filename": file})
