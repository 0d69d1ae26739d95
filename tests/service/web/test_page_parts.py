"""What the page does that needs no browser."""

import html
import re
import subprocess
from pathlib import Path

import pytest

from crowdprior.readers.options import ReadOptions
from crowdprior_service.page.choices import pasted_ids
from crowdprior_service.page.columns import Mark, options_after
from harness.running import COMMAND, Service, small_study, study_files
from tests.consumers import run, with_r_package


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("p1\r\n\r\n p2 \r\n", ["p1", "p2"]),
        ("p1, p2;p3\tp4 p5,", ["p1", "p2", "p3", "p4", "p5"]),
        ("\"p1\", 'p2'", ["p1", "p2"]),
        ("Doe, J\nlab 2, p1", ["Doe, J", "lab 2", "p1"]),
    ],
)
def test_pasted_ids(text, ids):
    assert pasted_ids(text, {"p1", "Doe, J", "lab 2"}) == ids


@pytest.mark.parametrize(
    ("given", "mark", "changed"),
    [
        ({"slider_columns": "s1,s10"}, ("s2", "slider_columns"), {"slider_columns": "s1,s2,s10"}),
        ({"slider_columns": "s10,s1"}, ("s2", "slider_columns"), {"slider_columns": "s10,s2,s1"}),
        ({"slider_columns": "high"}, ("low", "slider_columns"), {"slider_columns": "low,high"}),
        ({"slider_columns": "s*"}, ("s10", ""), {"slider_columns": "s1,s2"}),
        ({"item_column": "high"}, ("low", "item_column"), {"item_column": "high,low"}),
        ({"item_column": "LOW,elsewhere"}, ("low", "bin_column"), {"item_column": "elsewhere", "bin_column": "low"}),
        ({"bin_column": "#1"}, ("low", ""), {"bin_column": ""}),
        ({"bin_column": "low"}, ("low", "bin_column"), {}),
    ],
)
def test_marking_a_column(given, mark, changed):
    assert options_after([Mark(*mark)], ["low", "high", "s1", "s10", "s2"], ReadOptions(**given)) == changed


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"crowd.draws": "{"}, "<p>draws: Must be a whole number"),
        ({"model": "franke2016", "franke2016.sigma": "0"}, "<p>sigma: Must be from 0.01 to 10."),
        ({"pasted": "nobody"}, "Ids to exclude: the study has no participant &#39;nobody&#39;"),
        ({"decimal": "dot"}, "decimal: Must be one of"),
    ],
)
@pytest.mark.parametrize("path", ["/", "/?start"])
def test_a_dry_run_refuses_what_a_fit_would_and_neither_stores_it(service, path, fields, cause):
    stored = service.get("/v1/datasets").json()["total"]
    refused = service.post(path, files=study_files(small_study(77)), data=fields)
    assert (refused.status_code, cause in refused.text) == (422, True)
    assert service.get("/v1/datasets").json()["total"] == stored


@pytest.mark.r
@pytest.mark.node
def test_the_lines_for_r_and_webppl_run(service, example_fit, tmp_path):
    page = service.get(example_fit.removeprefix("/v1")).text
    r, _, webppl = map(html.unescape, re.findall("<pre>(.*?)</pre>", page))
    (tmp_path / "model.wppl").write_text('crowdPrior("watch").support().length')
    assert run(["Rscript", "-e", f"{r}; cat(nrow(priors))"], tmp_path, with_r_package()) == "48"
    assert run(["sh", "-c", webppl], tmp_path, with_r_package()).strip() == "12"


def test_what_the_first_release_stored_has_every_page(tmp_path):
    service = Service(tmp_path, workers=0)
    snapshot = Path(__file__).parents[2] / "operations" / "format1" / "snapshot.rdb"
    subprocess.run([*COMMAND, "restore", snapshot, "--data-dir", service.data_dir], check=True)
    with service:
        waiting, seen = ["/"], {"/"}
        while waiting:
            page = service.get(path := waiting.pop())
            assert page.ok, path
            found = set(re.findall(r'href="(/(?:fits|studies|names|questions)[^"#]*)', page.text)) - seen
            waiting, seen = [*waiting, *found], seen | found
    assert all(any(part in path for path in seen) for part in ("/fit?like=", "@1", "/plan", "/remove"))


def test_a_table_of_answers_has_the_hdi_that_its_heading_names(service, example_fit):
    path = f"/questions/{example_fit.rpartition('/')[2]}/ask?question=mean&item=watch&highest=1000"
    assert "95% HDI from" in (page := service.get(path).text)
    assert service.get(f"{path}&mass=0.5").text == page


def test_errors_are_html_and_the_page_is_not_in_the_api_document(service):
    missing = service.get("/fits/<b>")
    assert (missing.status_code, missing.headers["Content-Type"]) == (404, "text/html; charset=utf-8")
    assert "There is no fit &#39;&lt;b&gt;&#39;" in missing.text
    assert missing.headers["Content-Security-Policy"].startswith("default-src 'none'")
    foreign = service.post("/example", headers={"Sec-Fetch-Site": "cross-site"})
    assert (foreign.status_code, foreign.text[:15]) == (403, "<!doctype html>")
    assert service.request("GET", "/v1/fits/none", headers={"Accept": "text/html, */*"}).json()["status"] == 404
    assert all(path.startswith(("/v1/", "/health")) for path in service.get("/openapi.json").json()["paths"])
