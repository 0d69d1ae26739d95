import json
import re
from dataclasses import fields
from pathlib import Path

import pytest

from crowdprior.readers.options import ReadOptions, ReadOptionsSchema
from crowdprior.readers.reading import read_json_study
from crowdprior.study.tasks import Sliders
from tests.readers.files import read

PAGE = (Path(__file__).parents[2] / "docs" / "files.md").read_text(encoding="utf-8")
OWN, BINS, BODY, *OTHERS = re.findall(r"```(?:csv|json)\n(.*?)```", PAGE, re.DOTALL)


def test_every_example_holds_the_same_answer():
    readings = [read(example, BINS) for example in (OWN, *OTHERS)]
    for reading in [*readings, read_json_study(**json.loads(BODY), options=ReadOptions())]:
        assert reading.study.items[0][Sliders].given(reading.study.items[0].scale)[0] == pytest.approx(
            [62 / 173, 80 / 173, 31 / 173]
        )


def test_every_option_is_in_the_schema_and_on_the_page():
    names = [option.name for option in fields(ReadOptions)]
    assert names == list(ReadOptionsSchema().fields)
    assert [name for name in names if f"`{name}`" not in PAGE] == []
