"""Erasing, and what other users of the machine get."""

import os
import socket
import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from ipaddress import ip_address

import psutil
import pytest
from redis import Redis

from crowdprior_service.api import peers
from crowdprior_service.api.access import Tokens
from crowdprior_service.app import create_app
from crowdprior_service.server.backups import back_up
from crowdprior_service.store import keys
from crowdprior_service.store.store import Store
from crowdprior_worker import memory
from harness import faults
from harness.running import COMMAND, eventually, small_study, study_files

NOBODY = 65534


def named_study(mark, seed=0):
    study = small_study(seed)
    return replace(study, participants=tuple(f"{mark}-{name}" for name in study.participants))


def files_holding(service, mark):
    return [file.name for file in service.data_dir.rglob("*") if file.is_file() and mark.encode() in file.read_bytes()]


@pytest.fixture
def redis(own_service):
    connection = Redis.from_url(own_service.redis_url)
    # So that a search of its files finds whatever they hold.
    connection.config_set("rdbcompression", "no")
    yield connection
    connection.config_set("save", "")


@pytest.mark.parametrize("snapshots", ["", "3600 1"])
def test_when_a_delete_answers_the_study_and_its_fits_are_gone_from_the_data_folder(own_service, redis, snapshots):
    redis.config_set("save", snapshots)
    kept = own_service.fit(named_study("stays", 1))
    paths = [own_service.fit(named_study("leaves"), seed=seed) for seed in (1, 2)]
    faults.results(own_service, [kept, *paths])
    own_service.put("/v1/priors/erased", json={"fit": paths[0].rpartition("/")[2]})
    dataset = f"/v1/datasets/{own_service.get(paths[0]).json()['dataset']}"
    if snapshots:
        redis.save()

    assert "fits=true" in own_service.delete(dataset).json()["detail"]
    assert "erased@" in own_service.delete(dataset, fits=True).json()["detail"]
    assert all(own_service.get(path).ok for path in (dataset, *paths))
    assert files_holding(own_service, "leaves-")

    assert own_service.delete(dataset, fits=True, force=True).status_code == 204
    assert not files_holding(own_service, "leaves-")
    assert files_holding(own_service, "stays-")
    assert [own_service.get(path).status_code for path in (dataset, *paths, "/v1/priors/erased")] == [404] * 3 + [410]
    assert own_service.get(f"{kept}/priors").ok


def test_a_deletion_just_after_a_backup_leaves_nothing_in_rediss_backlog(own_service, redis, tmp_path):
    back_up(own_service.data_dir, tmp_path / "backup.rdb")
    dataset = own_service.post("/v1/datasets", files=study_files(named_study("leaves"))).json()["id"]
    assert own_service.delete(f"/v1/datasets/{dataset}").status_code == 204
    backlog = redis.info("replication")
    assert (backlog["repl_backlog_active"], redis.info("memory")["mem_total_replication_buffers"]) == (0, 0)


def test_deletions_at_once_each_erase_their_own_before_they_answer(own_service, redis):
    def erase(seed):
        dataset = own_service.get(own_service.submit(named_study(f"mark{seed}", seed))).json()["dataset"]
        assert own_service.delete(f"/v1/datasets/{dataset}", fits=True).status_code == 204
        # Another deletion's rewrite may remove a file under the search.
        while True:
            try:
                return files_holding(own_service, f"mark{seed}-")
            except FileNotFoundError:
                continue

    with ThreadPoolExecutor(4) as pool:
        assert not any(pool.map(erase, range(8)))


def test_a_deletion_that_was_cut_short_is_erased_by_its_second_try(own_service, redis):
    redis.set("crowdprior:cut-short", "half-gone")
    redis.pipeline().delete("crowdprior:cut-short").sadd(keys.UNERASED, "mark").execute()
    assert own_service.delete("/v1/datasets/0").status_code == 404
    assert not files_holding(own_service, "half-gone")


@pytest.mark.root
@pytest.mark.skipif(os.geteuid() != 0, reason="acting as another user needs root")
def test_another_user_of_the_machine_gets_priors_and_nothing_else(own_service):
    def status(path, *options):
        command = ["curl", "-sq", "--noproxy", "*", "-o", os.devnull, "-w", "%{http_code}", *options]
        return int(subprocess.check_output([*command, own_service.url + path], user=NOBODY, cwd="/"))

    fit = own_service.fit(small_study())
    dataset = f"/v1/datasets/{own_service.get(fit).json()['dataset']}"
    private = ["/v1/fits", fit, f"{fit}/checks", f"{fit}/report", dataset, f"{dataset}/responses.csv"]
    assert {status(path) for path in (f"{fit}/priors", f"{fit}/draws", "/v1/priors", "/health")} == {200}
    assert {status(path) for path in private} == {403}
    assert {status(fit, "-X", "DELETE"), status(f"{fit}/stop", "-X", "POST"), status(dataset, "-X", "PATCH")} == {403}
    assert status("/sign-in") == 401

    token = subprocess.check_output([*COMMAND, "token", "--data-dir", own_service.data_dir], text=True).strip()
    assert [status(path, "-u", f":{token}") for path in (fit, "/sign-in")] == [200, 303]
    assert stat.S_IMODE((own_service.data_dir / "token").stat().st_mode) == 0o600
    assert token not in own_service.log


@pytest.mark.parametrize("find", [peers.in_own_processes, *[peers.in_socket_tables] * bool(peers.SOCKET_TABLES)])
def test_a_connection_is_ours_only_while_a_process_of_this_user_holds_it(find, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as listener, socket.create_connection(listener.getsockname()) as caller:
        theirs, ours = ((ip_address(host), port) for host, port in (caller.getsockname(), caller.getpeername()))
        assert find(theirs, ours)
        with monkeypatch.context() as other_user:
            other_user.setattr(os, "geteuid", lambda: NOBODY)
            assert not find(theirs, ours)
        caller.close()
        eventually(lambda: not find(theirs, ours), 5)


@pytest.mark.parametrize("error", [OSError(22, "Invalid argument"), RuntimeError("proc_pidinfo failed")])
@pytest.mark.parametrize("failing", ["pids", "Process", "another process"])
def test_when_psutil_fails_as_on_a_mac_the_owner_is_known_or_needs_a_token(own_service, monkeypatch, failing, error):
    usual = psutil.Process

    def fail(pid=None):
        if failing == "another process" and pid == os.getpid():
            return usual(pid)
        raise error

    token = "t" * 16
    client = create_app(Store(own_service.redis_url), Tokens(write=(token,), local=True)).test_client()
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        socket.create_connection(listener.getsockname()),
        listener.accept()[0] as accepted,
        monkeypatch.context() as mac,
    ):
        mac.setattr(peers, "SOCKET_TABLES", [])
        mac.setattr(psutil, "pids" if failing == "pids" else "Process", fail)
        client.environ_base["gunicorn.socket"] = accepted
        reply = client.get("/v1/fits")
        if failing == "another process":
            assert reply.status_code == 200
        else:
            assert (reply.status_code, "`crowdprior token`" in reply.json["detail"]) == (403, True)
        assert client.get("/v1/fits", headers={"Authorization": f"Bearer {token}"}).status_code == 200
        if failing == "Process":
            # The worker's look at a job's memory must not fail the fit either.
            assert memory.used_bytes(os.getpid()) == 0
