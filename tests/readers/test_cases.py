"""The shapes in which labs' tools write their files: each is read as expected.csv has it, or refused."""

import csv
import io
import json
from pathlib import Path

import pandas as pd
import pytest

from crowdprior.errors import BadInput
from crowdprior.study.writing import bins_csv, responses_csv
from tests.readers.files import id_of, read

CASES = {
    path.parent.name: json.loads(path.read_text()) for path in sorted(Path(__file__).parent.glob("cases/*/case.json"))
}
COLUMNS = ["item", "task", "bin", "other_bin", "value", "level"]


def having(part):
    return [name for name, case in CASES.items() if part in case]


def files_of(name):
    files = {path.name: path.read_bytes() for path in sorted((Path(__file__).parent / "cases" / name).iterdir())}
    del files["case.json"]
    files.pop("participants.csv", None)
    return files, files.pop("bins.csv", None), files.pop("expected.csv", None)


def people_of(name):
    path = Path(__file__).parent / "cases" / name / "participants.csv"
    return path.read_bytes() if path.exists() else None


def answers(content):
    """Each participant's rows, without their name."""
    table = pd.read_csv(io.BytesIO(content), dtype=str).reindex(columns=["participant", *COLUMNS])
    table[COLUMNS[2:]] = table[COLUMNS[2:]].astype(float).round(8).fillna(-1e9)
    return sorted(sorted(map(tuple, rows[COLUMNS].to_numpy())) for _, rows in table.groupby("participant"))


@pytest.mark.parametrize("name", having("options"))
def test_a_case_is_read_with_its_options(name):
    files, bins, expected = files_of(name)
    reading = read(files, bins, people_of(name), **CASES[name]["options"])
    assert answers(responses_csv(reading.study)) == answers(expected)
    assert id_of(responses_csv(reading.study), bins_csv(reading.study)) == reading.dataset_id


@pytest.mark.parametrize("name", having("first_try"))
def test_a_first_try_is_never_misread(name):
    files, bins, expected = files_of(name)
    try:
        outcome = answers(responses_csv(read(files, bins, **CASES[name]["first_try"]).study))
    except BadInput as error:
        outcome = error.detail
    assert CASES[name].get("refusal_names", "") in outcome if isinstance(outcome, str) else outcome == answers(expected)


def readings_by_fixes(files, bins, options, depth=3):
    try:
        yield answers(responses_csv(read(files, bins, **options).study))
    except BadInput as error:
        for fix in error.faults[0].fixes if depth and error.faults else ():
            yield from readings_by_fixes(files, bins, options | fix, depth - 1)


# In these only the lab knows what a column or a name means, or the file must be mended.
NO_FIX = {"binary-format", "item-missing-from-bins", "header-longer-than-rows", "task-names", "shelf-chips"}


@pytest.mark.parametrize("name", sorted(set(having("first_try")) - NO_FIX))
def test_the_fixes_lead_to_the_right_reading(name):
    files, bins, expected = files_of(name)
    assert answers(expected) in list(readings_by_fixes(files, bins, CASES[name]["first_try"]))


def resaved(content, separator, title, encoding):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(
        [*title, *csv.reader(io.StringIO(content.decode()), skipinitialspace=True)]
    )
    return text.getvalue().encode(encoding)


@pytest.mark.parametrize(
    "how", [(";", [], "utf-8-sig"), ("\t", [], "utf-16"), (",", [["Pilot", "March"], []], "utf-8")]
)
@pytest.mark.parametrize("name", having("options"))
def test_a_case_saved_in_another_way(name, how):
    files, bins, expected = files_of(name)
    files = {file: resaved(content, *how) if file.endswith(".csv") else content for file, content in files.items()}
    options = CASES[name]["options"] | ({"rows": "4-6"} if how[1] and "rows" in CASES[name]["options"] else {})
    assert answers(responses_csv(read(files, bins, people_of(name), **options).study)) == answers(expected)
