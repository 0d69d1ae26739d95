"""`crowdprior ask` and `contrast`, and the sources that they share with other commands."""

import json
import shutil

import pytest
from click.testing import CliRunner

import crowdprior
from crowdprior_cli import main
from tests.consumers import ROOT

READING = ["--item-column", "route,weather", "--bin-edges", "0:80:10", "--exclude", "simulated-03"]
STORM = ["--factor", "weather", "--level", "storm", "--by", "route"]
DESIGN = {"factor": "weather", "level": "storm", "by": "route"}


@pytest.fixture(scope="module")
def fitted():
    export = ROOT / "examples" / "storm" / "export.csv"
    reading = {"item_column": "route,weather", "bin_edges": "0:80:10", "exclude": "simulated-03"}
    return crowdprior.fit(export, **reading, progress=False)


@pytest.fixture
def cli(fitted, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(ROOT / "examples" / "storm" / "export.csv", tmp_path)
    fitted.save("storm.zip")

    def invoke(*words, code=0, url=None):
        result = CliRunner().invoke(main, words, env={"CROWDPRIOR_URL": url}, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result.output if code else result.stdout

    return invoke


def as_csv(priors, answer):
    return priors.table(answer).to_csv().decode()


def test_a_bundle_answers_as_in_python(cli, fitted):
    calm, storm = "tunnel/calm", "tunnel/storm"
    cases = {
        ("quantiles", "--p", "0.1,0.5", "--p", "0.9"): fitted.ask("quantiles", p=[0.1, 0.5, 0.9]),
        ("probability", "--at-least=45", "--item", calm): fitted.ask("probability", at_least=45, item=calm),
        ("bins", "--edges=-inf,30,inf", "--mass=0.5"): fitted.ask("bins", edges="-inf,30,inf", mass=0.5),
        ("plan", "--participants", "100"): fitted.ask("plan", participants=100),
    }
    for words, answer in cases.items():
        assert cli("ask", "storm.zip", *words, "--csv") == as_csv(fitted, answer)
    difference = json.loads(cli("ask", "storm.zip", "difference/mean", "--other-item", calm, "--json"))
    assert difference["items"][storm]["mean"] == pytest.approx(fitted[storm].minus(fitted[calm])["mean"])
    assert f"{fitted[calm].mean()['mean']:.6g}" in cli("ask", "storm.zip", "mean")


def test_a_contrast_rests_on_the_answers_wherever_the_files_are_given(cli, fitted):
    expected = as_csv(fitted, fitted.contrast("mean", **DESIGN))
    assert ",answers," in expected
    for source in (["export.csv"], ["storm.zip", "export.csv"]):
        assert cli("contrast", *source, *READING, *STORM, "--csv") == expected
    plan = cli("ask", "storm.zip", "export.csv", "plan-contrast/mean", *READING, *STORM, "--power=0.9", "--csv")
    assert plan == as_csv(fitted, fitted.plan_contrast(**DESIGN, power=0.9))
    loaded = crowdprior.load("storm.zip")
    assert cli("contrast", "storm.zip", "sd", *STORM, "--csv") == as_csv(loaded, loaded.contrast("sd", **DESIGN))


def test_a_service_answers_and_is_sent_no_files(cli, fitted, service, example_fit):
    fit_id = example_fit.rpartition("/")[2]
    reaches = ["--highest", "commute=300", "--highest", "film length=400"]
    weights = ["--item", "commute", "--item", "film length", "--weights", "1,-1"]
    there = crowdprior.Client(service.url).priors(fit_id)
    expected = there.contrast(weights={"commute": 1, "film length": -1}, highest={"commute": 300, "film length": 400})
    assert cli("contrast", fit_id, *weights, *reaches, "--csv", url=service.url) == as_csv(there, expected)
    stored = service.get("/v1/datasets").json()["total"]
    cli("contrast", "export.csv", *READING, *STORM, url=service.url)
    assert service.get("/v1/datasets").json()["total"] == stored


def test_a_bundle_with_its_files_gives_the_owners_tables(cli, fitted, tmp_path):
    options = {"item_column": ["route", "weather"], "bin_edges": "0:80:10", "exclude": ["simulated-03"]}
    (tmp_path / "options.json").write_text(json.dumps(options))
    source = ["--options", "options.json", "storm.zip", "export.csv"]
    cli("export", *source, "individuals.csv")
    assert (tmp_path / "individuals.csv").read_bytes() == fitted.export("individuals.csv")
    assert json.loads(cli("flags", *source, "--json"))["participants"] == fitted.criticism.checks["participants"]


def test_nothing_is_dropped_unsaid(cli, tmp_path):
    assert "make fit" in cli("contrast", "storm.zip", "export.csv", *READING[:4], *STORM, code=3)
    assert "--exclude goes with a study's files" in cli("contrast", "storm.zip", "--exclude=x", *STORM, code=2)
    assert "only once" in cli("ask", "storm.zip", "probability", "--at-least=1", "--at-least=2", code=2)
    assert "at_least" in cli("ask", "storm.zip", "mean", "--at-least=1", code=3)
    assert "no question 'mode'" in cli("ask", "storm.zip", "mode", code=3)
    assert "no file exprot.csv" in cli("ask", "exprot.csv", "mean", code=2)
    cli("--refusal", "why.json", "ask", "storm.zip", "mean", "--item", "bridge", code=4)
    refusal = json.loads((tmp_path / "why.json").read_text())
    assert (refusal["status"], refusal["errors"][0]["column"]) == (404, "item")
