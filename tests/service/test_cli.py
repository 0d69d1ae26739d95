import json
import signal
import socket
import subprocess
import time

import pandas as pd
import psutil
import pytest
import requests
from click.testing import CliRunner

from crowdprior.fitting.scratch import YOUNG_SECONDS
from crowdprior.readers.options import ReadOptionsSchema
from crowdprior.study.example import example_study
from crowdprior_cli import main
from crowdprior_cli.printing import printable
from crowdprior_cli.results import RESULTS
from crowdprior_cli.welcome import welcome
from harness.running import COMMAND, Service, eventually, study_files
from tests.awkward import awkward_study
from tests.consumers import own_environment

FIT = ["fit", "responses.csv", "--bins", "bins.csv"]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    for name, content in study_files(example_study()).values():
        (tmp_path / name).write_bytes(content)
    (tmp_path / "tmp").mkdir()
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def cli(service, folder):
    def invoke(*words, code=0, url=service.url):
        result = CliRunner().invoke(main, words, env={"CROWDPRIOR_URL": url}, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return json.loads(result.stdout) if "--json" in words and not code else result.output

    return invoke


def started_alone(folder, *words):
    # A Redis of the user's own must not get the study. Using this one would fail, since nothing is there.
    environment = own_environment(TMPDIR=str(folder / "tmp"), CROWDPRIOR_REDIS_URL=f"unix://{folder}/none")
    return subprocess.Popen([*COMMAND, *FIT, *words], env=environment, stdout=subprocess.PIPE, text=True)


def test_fit_works_with_no_service_and_leaves_only_its_results(service, example_fit, folder):
    process = started_alone(folder, "--out", "results", "--json")
    answer = json.loads(process.communicate(timeout=900)[0])
    assert process.returncode == 0
    assert answer["items"] == service.get(f"{example_fit}/priors").json()["items"]
    assert {file.name for file in (folder / "results").iterdir()} == set(RESULTS)
    assert len(pd.read_csv(folder / "results" / "priors.csv")) == 48
    assert "film length" in (folder / "results" / "report.html").read_text()
    assert not list((folder / "tmp").iterdir())


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
@pytest.mark.slow
def test_a_local_fit_opens_no_port_and_leaves_nothing_when_it_is_stopped(folder, stop):
    process = started_alone(folder, "--model", "franke2016", "--set", "draws=20000")
    try:
        eventually(lambda: list((folder / "tmp").rglob("*.csv")), 900)
        parts = psutil.Process(process.pid).children(recursive=True)
        assert not psutil.Process(process.pid).net_connections("all")
    finally:
        process.send_signal(stop)
    assert process.wait(60) == (130 if stop == signal.SIGTERM else -stop)
    assert not psutil.wait_procs(parts, timeout=20)[1]
    if stop == signal.SIGKILL:
        # The next run clears the study away.
        time.sleep(YOUNG_SECONDS)
        assert started_alone(folder).communicate(timeout=900)[0]
    assert not list((folder / "tmp").glob("crowdprior*"))


@pytest.mark.service
def test_all_results_arrive_though_the_service_restarts_while_they_are_fetched(folder):
    with Service(folder / "own") as own:
        process = started_alone(folder, "--url", own.url, "--out", "results")
        eventually(lambda: (folder / "results" / "priors.csv").exists(), 900)
        process.send_signal(signal.SIGSTOP)
        own.stop()
        process.send_signal(signal.SIGCONT)
        own.start()
        printed = process.communicate(timeout=300)[0]
    assert (process.returncode, {file.name for file in (folder / "results").iterdir()}) == (0, set(RESULTS))
    fit = json.loads((folder / "results" / "fit.json").read_text())
    assert fit["checks"] == "ready"
    assert f"ESS at least {min(fit['diagnostics'][f'min_ess_{part}'] for part in ('bulk', 'tail')):.0f}," in printed


def test_a_study_from_fitting_to_deleting(cli, folder):
    choices = ["--seed", "504", "--exclude", "p01", "--set", "draws=600"]
    fit = cli(*FIT, *choices, "--publish", "by-hand", "--json")["fit"]
    assert (fit["seed"], fit["exclude"], fit["settings"]["draws"], fit["published"]) == (
        504,
        ["p01"],
        600,
        ["by-hand@1"],
    )
    assert "by-hand@1" in cli("list")
    assert "by-hand@1" in cli("list", "--names")
    assert cli("publish", "again", fit["id"], "--json") == cli("list", "again", "--json")[0]
    watch = cli("get", "by-hand", "watch", "--json")
    assert f"{watch['probabilities'][0]:.3f}" in cli("get", "by-hand@1")
    cli("export", "by-hand", "stan.json", "--item", "watch")
    assert json.loads((folder / "stan.json").read_text())["Q"] == [watch["probabilities"]]
    cli("report", "by-hand")
    assert fit["id"] in (folder / "report.html").read_text()
    assert "published as" in cli("delete", fit["id"], code=3)
    cli("delete", fit["id"], "--force")
    assert "withdrawn" in cli("get", "by-hand", code=4)


def test_earlier_results_are_not_overwritten(cli, folder):
    (folder / "results").mkdir()
    report = folder / "results" / "report.html"
    report.write_text("last year's")
    assert "there already" in cli(*FIT, "--out", "results", code=2)
    cli("report", "any", "--out", str(report), code=2)
    assert (list(report.parent.iterdir()), report.read_text()) == ([report], "last year's")
    cli(*FIT, "--out", "results", "--overwrite")
    assert "watch" in report.read_text()
    assert json.loads((folder / "results" / "fit.json").read_text())["checks"] == "ready"


def test_a_dry_run_takes_the_reading_options(cli, folder):
    assert all(f"--{name.replace('_', '-')}" in cli("fit", "--help") for name in ReadOptionsSchema().fields)
    file = folder / "responses.csv"
    file.write_text(file.read_text().replace("participant", "zork", 1))
    assert "zork as participant" in cli(*FIT, "--dry-run", "--participant-column", "zork")


@pytest.mark.parametrize("local", [True, False])
def test_where_may_be_repeated_and_an_option_with_one_value_may_not(cli, folder, service, local):
    url, words = None if local else service.url, [*FIT, "--dry-run", "--json"]
    (folder / "people.csv").write_text("id,group\np01,A\np02,B\n")
    two = ["--where", "participant=p01", "--where", "participant=p02", "--where", "item=watch"]
    dataset = cli(*words, *two, "--participants", "people.csv", url=url)
    assert [item["name"] for item in dataset["items"]] == ["watch/A", "watch/B"]
    assert "only once" in cli(*words, "--item-column", "item", "--item-column=task", url=url, code=2)


@pytest.mark.parametrize("local", [True, False])
def test_a_dry_run_checks_exclusions_and_settings_as_a_fit_does(cli, folder, service, local):
    url = None if local else service.url
    stored = service.get("/v1/datasets").json()["total"]
    rows = ["p1,ferry,3,9", "p2,ferry,4,8", "7,ferry,,", "quit,,,", "tester,ferry,1,1"]
    (folder / "a.csv").write_text("\n".join(["participant,item,bin1,bin2", *rows]))
    words = ["fit", "a.csv", "--dry-run", "--where", "participant!=tester"]
    dropouts = ["--exclude=7.0", "--exclude=quit", "--exclude=tester"]
    assert "would exclude 7.0, quit, tester, p1." in cli(*words, *dropouts, "--exclude=p1", url=url)
    assert "no participant 'p9'." in cli(*words, *dropouts, "--exclude=p9", url=url, code=3)
    assert "leaves no answers" in cli(*words, "--exclude=p1", "--exclude=p2", url=url, code=3)
    assert "settings.drows" in cli(*words, "--set", "drows=500", url=url, code=3)
    assert service.get("/v1/datasets").json()["total"] == stored


@pytest.mark.parametrize("local", [True, False])
def test_a_fit_takes_a_dropout_among_its_exclusions(cli, folder, service, local):
    with (folder / "responses.csv").open("a") as file:
        file.write("quit" + "," * (folder / "responses.csv").read_text().splitlines()[0].count(","))
    answer = cli(*FIT, "--exclude=quit", "--exclude=p01", "--json", url=None if local else service.url)
    assert answer["fit"]["exclude"] == ["p01"]


def test_a_dropout_whose_file_has_no_answers_may_be_excluded(cli, folder):
    (folder / "a.csv").write_text("trial_type,subject,item,bin1,bin2\nsliders,s1,ferry,3,9\n")
    (folder / "b.csv").write_text("trial_type,subject\ninstructions,s2\n")
    assert "would exclude s2." in cli("fit", "a.csv", "b.csv", "--dry-run", "--exclude=s2", url=None)


def test_a_dry_run_tells_files_that_were_read_alike_once(cli, folder):
    names = [f"{number:02}.csv" for number in range(60)]
    for name in names:
        (folder / name).write_text(f"participant,item,bin1,bin2\n{name},ferry,5,5\n{name},,,\n")
    (folder / "other.csv").write_text("subject,item,bin1,bin2\np1,ferry,3,9\n")
    lines = cli("fit", *names, "other.csv", "--dry-run", url=None).splitlines()
    assert lines[0].startswith("60 files (00.csv, 01.csv, 02.csv, …): 120 rows")
    assert lines[3].startswith("other.csv: 1 rows")
    assert "Left out of 60 files (60; in 00.csv, rows 3): rows with no answer" in lines
    assert len(lines) < 16


def test_exit_codes_say_what_went_wrong(cli):
    assert "CROWDPRIOR_URL" in cli("list", url=None, code=2)
    assert "keeps nothing" in cli(*FIT, "--publish", "x", url=None, code=2)
    assert "cannot be a name" in cli(*FIT, "--publish", "a b", code=2)
    assert "nobody" in cli(*FIT, "--exclude", "nobody", code=3)
    assert "absent" in cli("get", "absent", code=4)
    assert "did not converge" in cli(*FIT, "--set", "draws=20", "--set", "max_draws=20", code=5)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        assert "No service" in cli("list", url=f"http://127.0.0.1:{silent.getsockname()[1]}", code=6)


def test_text_cannot_steer_the_terminal():
    assert printable("é\x1b[2J\r\u202e") == "é\\x1b[2J\\r\\u202e"


def test_the_welcome_prints_a_working_address_and_spares_a_labs_own_example(service, capsys, monkeypatch):
    welcome(service.url, (), True, True)
    address = capsys.readouterr().out.split("curl ")[1].strip()
    assert address == f"{service.url}/v1/priors/example/watch"
    assert requests.get(address, timeout=30).json()["item"] == "watch"

    monkeypatch.setattr("crowdprior_cli.welcome.NAME", "taken")
    service.put("/v1/priors/taken", json={"fit": service.fit(awkward_study()).rpartition("/")[2]})
    welcome(service.url, (), True, True)
    assert len(service.get("/v1/versions/taken").json()["versions"]) == 1

    monkeypatch.setattr("crowdprior_cli.welcome.NAME", "no name")
    welcome(service.url, (), True, True)
    assert "could not be fitted. 'no name' cannot be a name" in capsys.readouterr().err
