import pickle
import socket
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from crowdprior.client import Client, CrowdpriorError, FitFailed, Refused, Unreachable
from crowdprior.study.example import example_study
from crowdprior.study.writing import bins_csv, responses_csv
from harness.running import COMMAND, small_study
from tests.awkward import BINS, awkward_study
from tests.consumers import own_environment, run

RESPONSES, BINS_TABLE = (pd.read_csv(BytesIO(write(example_study()))) for write in (responses_csv, bins_csv))


@pytest.fixture
def client(service):
    with Client(service.url) as connected:
        yield connected


@contextmanager
def scripted(*replies):
    """A server that gives these (status, headers, body) in turn, and the requests that it got."""
    waiting, seen = list(replies), []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append((time.monotonic(), self.headers))
            status, headers, body = waiting.pop(0)
            if status:
                self.send_response_only(status)
                for name, value in headers.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", seen
        server.shutdown()


def test_dataframes_give_the_same_fit_as_files(client, service, example_fit, capsys):
    by_task = [rows.set_index("participant") for _, rows in RESPONSES.groupby("task")]
    priors = client.fit(by_task, BINS_TABLE, ids="shared")
    assert example_fit.endswith(priors.source)
    assert "%|" in capsys.readouterr().err
    served = service.get(f"{example_fit}/priors/watch").json()
    assert_array_equal(priors["watch"].probabilities, served["probabilities"])
    frame = priors.to_frame()
    assert_array_equal(frame[frame["item"] == "watch"].hdi_upper, served["hdi"]["upper"])
    assert_array_equal(priors.draws(9)["watch"], priors["watch"].draws(9))


def test_choices_and_reading_options_reach_the_service(client):
    renamed = RESPONSES.rename(columns={"participant": "zork"})
    understood = client.dry_run(renamed[renamed.zork != "p02"], BINS_TABLE, participant_column="zork")
    assert understood["counts"]["participants"] == 23
    with pytest.raises(Refused, match="no dataset"):
        client.get_dataset(understood["id"])
    choices = {"seed": 503, "exclude": ["p01", "p03"], "settings": {"draws": np.int64(600)}}
    fit = client.wait(client.submit(renamed, BINS_TABLE, participant_column="zork", **choices)["id"], progress=False)
    assert (fit["seed"], fit["exclude"], fit["settings"]["draws"]) == (503, ["p01", "p03"], 600)


def test_groups_from_a_file_get_priors_and_a_contrast(client):
    groups = pd.DataFrame({"participant": RESPONSES.participant.unique(), "group": ["young", "old"] * 12})
    priors = client.fit(RESPONSES, BINS_TABLE, participants=groups, where=["task=slider"], progress=False)
    found = priors.contrast("probability", at_most=40, factor="group", level="old", by="item")["each"][-1]
    difference = priors["watch/old"].minus(priors["watch/young"], "probability", at_most=40)
    assert (found["by"], found["hdi"]) == ({"item": "watch"}, difference["hdi"])
    assert priors.served["watch/old"]["participants"] == 12


def test_a_prior_stays_with_its_version(client, service, example_fit):
    client.publish("staying", example_fit.rpartition("/")[2])
    watch, priors = client.prior("staying", "watch"), client.priors("staying", mass=0.5)
    client.publish("staying", service.fit(awkward_study()).rpartition("/")[2])
    assert watch.source == priors.source == "staying@1"
    assert_allclose(watch.draws(4000).mean(axis=0), watch.probabilities)
    assert_allclose(watch.update(np.ones(12))["probabilities"], watch.probabilities)
    assert watch.update([1, 0], edges=np.array([0, 50, np.inf]))["evidence"]["mean"] == pytest.approx(
        watch.probability(at_most=50)["mean"]
    )
    assert watch.rebin(np.array([0, 50, np.inf]))["probabilities"][0] == pytest.approx(watch.probabilities[0])
    tables = [prior.to_frame().fillna({"upper": 900}) for prior in (watch, priors["commute"])]
    difference = np.subtract(*(table.mean_slider @ (table.lower + table.upper) / 2 for table in tables))
    assert watch.minus(priors["commute"], highest={"watch": 900, "commute": 900})["mean"] == pytest.approx(difference)
    assert (np.diff(watch.quantiles()["mean"]) > 0).all()
    assert watch.stand_in(family="gamma")["parameters"].keys() == {"shape", "rate", "scale"}
    assert [client.prior("staying", item).item for item in BINS] == list(BINS)


def test_errors_carry_the_services_explanation(client, example_fit):
    broken = RESPONSES.copy()
    broken.loc[3, "value"] = -4
    with pytest.raises(Refused, match="negative") as refused:
        client.fit(broken, BINS_TABLE)
    assert (refused.value.status, refused.value.errors[0]["row"]) == (422, 5)
    assert pickle.loads(pickle.dumps(refused.value)).errors == refused.value.errors
    with pytest.raises(Refused, match="must span"):
        client.prior(example_fit.rpartition("/")[2], "watch").rebin(np.linspace(0, 1000 / 3, 500))
    with pytest.raises(FitFailed, match="did not converge"):
        client.fit(RESPONSES, BINS_TABLE, settings={"draws": 20, "max_draws": 20}, progress=False)


def test_there_is_no_default_address(monkeypatch):
    monkeypatch.delenv("CROWDPRIOR_URL", raising=False)
    with pytest.raises(CrowdpriorError, match="CROWDPRIOR_URL"):
        Client()
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(Unreachable):
            Client(f"http://127.0.0.1:{silent.getsockname()[1]}").health()


def test_a_wait_outlasts_a_busy_and_a_restarting_service(monkeypatch):
    replies = [(429, {"Retry-After": "1"}, b""), (None, {}, b""), (503, {"Retry-After": "0"}, b"")]
    with scripted(*replies, (200, {}, b'{"state": "succeeded"}')) as (url, seen):
        monkeypatch.setenv("CROWDPRIOR_URL", url)
        monkeypatch.setenv("CROWDPRIOR_TOKEN", "sesame")
        assert Client().wait("f", progress=False) == {"state": "succeeded"}
    assert seen[1][0] - seen[0][0] >= 1
    assert [headers["Authorization"] for _, headers in seen] == ["Bearer sesame"] * 4


def test_the_report_is_waited_for_however_long_the_checks_take():
    fits = [(200, {}, b'{"checks": "%s"}' % state) for state in (b"pending", b"pending", b"ready")]
    with scripted(*fits, (200, {}, b"<html>")) as (url, _):
        assert Client(url).report("f") == b"<html>"


def test_failed_checks_are_asked_for_again_and_waited_for_through_a_restart():
    failed, pending, ready = ((200, {}, b'{"checks": "%s"}' % state) for state in (b"failed", b"pending", b"ready"))
    down, unfinished = (None, {}, b""), (409, {}, b"")
    with scripted(failed, unfinished, pending, down, pending, ready, down, (200, {}, b"{}")) as (url, _):
        assert Client(url).checks("f") == {}
    with scripted(failed, unfinished, failed) as (url, _), pytest.raises(Refused, match="409"):
        Client(url).checks("f")


def test_a_study_is_erased_with_its_fits(client, service):
    fit = service.get(service.fit(small_study(seed=1515))).json()
    client.publish("erased", fit["id"])
    with pytest.raises(Refused, match="published"):
        client.delete_dataset(fit["dataset"], fits=True)
    run([*COMMAND, "delete-study", fit["dataset"], "--force", "--url", service.url], None, own_environment())
    assert service.get(f"/v1/fits/{fit['id']}").status_code == 404
    assert service.get(f"/v1/datasets/{fit['dataset']}").status_code == 404


def test_patience_and_timeouts_end():
    with scripted((503, {"Retry-After": "900"}, b""), (200, {}, b'{"state": "queued"}')) as (url, _):
        with pytest.raises(Refused, match="503"):
            Client(url).health()
        with pytest.raises(Unreachable, match="still queued"):
            Client(url).wait("f", progress=False, timeout=0)


def test_nothing_goes_to_a_proxy_or_after_a_redirect(monkeypatch):
    with scripted() as (elsewhere, strayed), scripted((307, {"Location": elsewhere}, b"")) as (url, _):
        for name, value in {"http_proxy": elsewhere, "no_proxy": "", "NO_PROXY": ""}.items():
            monkeypatch.setenv(name, value)
        with pytest.raises(Refused, match="points to"):
            Client(url).health()
    assert not strayed
