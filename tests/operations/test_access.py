import stat
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from redis import Redis

from crowdprior_service.store.store import Store
from harness.running import COMMAND, Service, eventually, small_study, study_files

READER, WRITER = "reader-0123456789abcdef", "writer-0123456789abcdef"


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    tokens = {"CROWDPRIOR_READ_TOKENS": f"another-0123456789abcdef, {READER}", "CROWDPRIOR_WRITE_TOKENS": WRITER}
    with Service(tmp_path_factory.mktemp("guarded"), environment=tokens, token=WRITER) as service:
        yield service


def status(service, method, path, token):
    return service.request(method, path, headers={"Authorization": token and f"Bearer {token}"}).status_code


def test_each_token_gets_what_it_should_and_no_more(guarded):
    fit = guarded.fit(small_study(), exclude=["p3"])
    dataset = f"/v1/datasets/{guarded.get(fit).json()['dataset']}"
    guarded.put("/v1/priors/study", json={"fit": fit.rpartition("/")[2]})
    priors = [f"{fit}/priors", f"{fit}/priors/item 0001", f"{fit}/draws", "/v1/priors/study@1/item 0001"]
    private = [
        "/",
        "/v1/fits",
        fit,
        f"{fit}/checks",
        f"{fit}/report",
        "/v1/exports/study@1/individuals.csv",
        "/v1/exports/study@1/beliefs.csv",
        "/v1/datasets",
        dataset,
        f"{dataset}/responses.csv",
    ]
    changes = [("POST", "/v1/fits"), ("POST", "/v1/datasets"), ("DELETE", fit), ("PUT", "/v1/priors/study")]

    for path in priors:
        assert [status(guarded, "GET", path, token) for token in (None, "wrong", READER, WRITER)] == [
            401,
            401,
            200,
            200,
        ]
    for path in private:
        assert [status(guarded, "GET", path, token) for token in (None, READER, WRITER)] == [401, 403, 200], path
    for method, path in changes:
        assert [status(guarded, method, path, token) for token in (None, READER)] == [401, 403]
    assert {status(guarded, "GET", path, None) for path in ("/health", "/docs/", "/openapi.json")} == {200}
    assert guarded.request("GET", "/", headers={"Authorization": None}, auth=("", WRITER)).ok


def test_logs_carry_the_fit_and_no_token_or_participant(guarded):
    study = small_study(1)
    named = type(study)(tuple(f"secret-{name}" for name in study.participants), study.items)
    fit = guarded.fit(named, exclude=["secret-p1"]).rpartition("/")[2]
    guarded.post("/v1/fits", files=study_files(named), data={"exclude": "secret-nobody"})
    eventually(lambda: any(fit in line and "fit succeeded" in line for line in guarded.log.splitlines()))
    assert not any(secret in guarded.log for secret in (READER, WRITER, "secret-"))


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://elsewhere.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "iframe"},
        {"Host": "rebound.example", "Sec-Fetch-Site": "same-origin"},
    ],
)
def test_another_sites_page_can_neither_read_submit_nor_delete(service, example_fit, headers):
    calls = [("GET", f"{example_fit}/priors"), ("POST", "/v1/fits"), ("DELETE", example_fit)]
    assert {service.request(method, path, headers=headers).status_code for method, path in calls} == {403}


def test_a_link_from_another_site_may_be_followed_but_its_form_may_not_be_sent(service):
    followed = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    assert service.request("GET", "/v1/fits", headers=followed).ok
    assert service.request("POST", "/v1/fits", headers=followed).status_code == 403
    assert service.request("GET", "/v1/fits", headers={"Origin": service.url}).ok


@pytest.mark.parametrize("command", [["serve"], ["api", "--redis-url", "unix:///nonexistent"]])
def test_it_will_not_listen_beyond_loopback_without_tokens(service, command):
    refused = subprocess.run(
        [*COMMAND, *command, "--host", "0.0.0.0"], capture_output=True, text=True, env=service.environment, timeout=60
    )
    assert refused.returncode == 1
    assert "CROWDPRIOR_WRITE_TOKENS" in refused.stderr


def test_only_the_api_listens_on_loopback_and_redis_is_for_its_owner(service):
    parent = psutil.Process(service.process.pid)
    processes = [parent, *service.parts("api"), *service.parts("redis"), *service.parts("worker")]
    listening = {c.laddr for process in processes for c in process.net_connections() if c.status == "LISTEN"}
    assert listening == {("127.0.0.1", int(service.port))}
    assert stat.S_IMODE((service.data_dir / "redis").stat().st_mode) == 0o700


def test_modules_in_the_working_folder_are_not_imported(tmp_path):
    service = Service(tmp_path, command=[Path(sys.executable).with_name("crowdprior")])
    (service.temp_dir / "queue.py").write_text("raise SystemExit('imported')")
    with service:
        assert service.get(f"{service.fit(small_study())}/report").ok


def test_a_job_written_into_redis_runs_no_code(own_service, tmp_path):
    job = Store(own_service.redis_url).tickets.queue.enqueue("os.mkdir", str(tmp_path / "made"))
    eventually(lambda: not Redis.from_url(own_service.redis_url).exists(job.key))
    own_service.fit(small_study())
    assert not (tmp_path / "made").exists()
