"""Studies sent to a running service."""

import csv
import io

import pytest

from crowdprior import limits, local
from tests.readers.files import BINS, id_of, rows_of, sample, workbook

WIDE = sample("wide.csv")


def send(service, *responses, dry_run=True, **options):
    files = [("responses", (f"r{at}.csv", content)) for at, content in enumerate(responses)]
    path = f"/v1/datasets?dry_run={dry_run}"
    return service.post(path, files=[*files, ("bins", ("bins.csv", BINS))], data=options)


def test_a_dry_run_stores_nothing_and_an_upload_comes_back(service):
    text = WIDE.replace("p1", "round trip")
    shown = send(service, workbook(data=rows_of(text)))
    path = f"/v1/datasets/{shown.json()['id']}"
    assert (shown.status_code, service.get(path).status_code) == (200, 404)
    assert [send(service, text, dry_run=False).status_code for _ in range(2)] == [201, 200]
    assert id_of(*(service.get(f"{path}/{name}.csv").content for name in ("responses", "bins"))) == id_of(text)
    assert service.delete(path).ok


def test_options_work_alike_in_a_form_and_in_json(service):
    text = WIDE.replace("participant", "who")
    body = {name: list(csv.DictReader(io.StringIO(table))) for name, table in (("responses", text), ("bins", BINS))}
    as_json = service.post("/v1/datasets?dry_run=true", json=body | {"participant_column": "who"})
    assert as_json.json()["id"] == send(service, text, participant_column="who").json()["id"] == id_of(WIDE)
    assert send(service, WIDE, participant_colum="who").status_code == 422


def test_faults_in_several_files_come_together(service):
    reply = send(service, WIDE.replace("62", "-62"), "id,item,estimate\nq,yacht,5\n")
    assert (reply.status_code, reply.headers["Content-Type"]) == (422, "application/problem+json")
    assert "r0.csv, row 2, column 'bin1': the rating '-62' is negative" in reply.json()["detail"]
    assert "r1.csv, row 2: item 'yacht' is not in the bins file" in reply.json()["detail"]


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b"[]", 422),
        (b'{"responses": 5}', 422),
        (b'{"responses": [{"a": ' + b"[" * 40 + b"]" * 40 + b"}]}", 413),
        (b'{"responses": [' + b"{}," * (limits.ROWS + limits.COLUMNS) + b"{}]}", 413),
    ],
    ids=["a list", "no rows", "too deep", "too many rows"],
)
def test_a_bad_json_body(service, body, status):
    assert service.post("/v1/datasets", data=body).status_code == status


def test_lists_groups_and_fixes_go_through_every_interface(service, tmp_path):
    text = "id,item,block,guess\na,x,pilot,1\na,x,main,2\nb,x,late,3\n"
    responses, people = tmp_path / "r.csv", tmp_path / "people.csv"
    responses.write_text(text)
    people.write_text("id,group\na,US\nb,AU\n")
    options = {"task": "number", "where": ["block=main", "block=late"], "bin_edges": [0, 2, 4]}
    expected = local.read(responses, participants=people, **options).describe()
    assert (expected["counts"]["numbers"], [item["name"] for item in expected["items"]]) == (2, ["x/AU", "x/US"])
    path, tables = "/v1/datasets?dry_run=true", {"responses": responses, "participants": people}
    files = {field: (file.name, file.read_bytes()) for field, file in tables.items()}
    body = {field: list(csv.DictReader(io.StringIO(file.read_text()))) for field, file in tables.items()}
    for reply in (service.post(path, files=files, data=options), service.post(path, json=body | options)):
        assert reply.json()["id"] == expected["id"]
    assert service.post(path, files=files, data={"task": ["number", "choice"]}).status_code == 422
    assert {"task": "number"} in service.post(path, files=files).json()["errors"][0]["fixes"]
