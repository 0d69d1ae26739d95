"""Real signals to real processes."""

import json
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest

from crowdprior import limits
from crowdprior.client import Client
from crowdprior.errors import CannotStart
from crowdprior.study.example import example_study
from crowdprior_service.server.serve import listen
from crowdprior_service.store import keys
from crowdprior_service.store.store import Store
from crowdprior_stan.build import executable
from crowdprior_stan.toolchain import cache_folder, cmdstan_folder, redis_server
from harness import faults
from harness.running import COMMAND, Service, eventually, small_study


def long_fit(service, seed=0):
    """A fit that will be sampling for minutes."""
    path = service.submit(example_study(), model="franke2016", seed=seed, settings={"draws": limits.ITERATIONS})
    eventually(lambda: service.parts("stan"))
    return path


def attempt_is_running(service, path, attempt):
    fit = faults.answered(lambda: service.get(path)).json()
    return (fit["attempts"], fit["state"]) == (attempt, "running")


def is_clean(service):
    return not faults.stan_processes(service) and not faults.temporary_files(service)


def test_a_short_fault_run_loses_nothing(tmp_path):
    with Service(tmp_path, workers=2) as service:
        struck, attempts = faults.fault_run(service, fits=12, kills=7, rng=np.random.default_rng(0))
    assert len(struck) == 7
    assert max(attempts) > 1


def test_a_killed_workers_fit_runs_again_within_30_seconds_and_its_chains_stop(own_service):
    path = long_fit(own_service)
    first = own_service.parts("horse") + own_service.parts("stan")
    faults.kill(own_service.parts("worker"))
    eventually(lambda: not faults.alive(first), 5)
    eventually(lambda: attempt_is_running(own_service, path, 2), 30)
    own_service.delete(path)
    eventually(lambda: is_clean(own_service), 10)


@pytest.fixture(scope="module")
def scripted(tmp_path_factory):
    """A service whose default model runs the shell script `orders` before Stan, and that script's path."""
    folder = tmp_path_factory.mktemp("scripted")
    real, other = executable("crowd"), executable("franke2016").parent
    stand_in = folder / real.relative_to(cache_folder())
    stand_in.parent.mkdir(parents=True)
    stand_in.write_text(f'#!/bin/sh\ncd "{folder}"\n. ./orders\nexec "{real}" "$@"\n')
    stand_in.chmod(0o755)
    stand_in.with_suffix(".complete").touch()
    (folder / other.relative_to(cache_folder())).symlink_to(other)
    own = {"CROWDPRIOR_CACHE": folder, "CMDSTAN": cmdstan_folder(), "CROWDPRIOR_REDIS_SERVER": redis_server()}
    with Service(folder, environment={name: str(value) for name, value in own.items()}) as service:
        yield service, folder / "orders"


@pytest.mark.parametrize(
    ("call", "name"),
    # CmdStanPy asks Stan its version on loading it and before sampling, and we ask after the four chains.
    [(2, "KILL"), (3, "HUP"), (7, "KILL")],
)
def test_whichever_call_of_stan_is_killed_the_fit_runs_again(scripted, call, name):
    service, orders = scripted
    count = f"n=1; until mkdir call{call}-$n 2>/dev/null; do n=$((n+1)); done"
    orders.write_text(f"{count}; [ $n != {call} ] || kill -{name} $$")
    fit = service.wait(service.submit(small_study(call)))
    assert (fit["state"], fit["attempts"], fit["error"]) == ("succeeded", 2, None)
    faults.delete_everything(service)


def test_a_job_that_outlives_a_kill_of_everything_stops_and_cannot_fail_its_fit(scripted):
    service, orders = scripted
    orders.write_text('if [ "$1" != info ]; then touch held; until [ -e go ]; do sleep 0.05; done; echo no; exit 1; fi')
    path = service.submit(small_study())
    eventually(orders.with_name("held").exists)
    (horse,) = (each for each in service.parts("horse") if each.parent() in service.parts("worker"))
    survivors = [horse, *horse.children(recursive=True)]
    faults.kill_everything(service, spared=survivors)
    try:
        orders.write_text("")
        service.start()
        # Chains that were still there would now give up, while their ticket is valid.
        orders.with_name("go").touch()
        fit = service.wait(path)
        assert (fit["state"], fit["attempts"], fit["error"]) == ("succeeded", 2, None)
        assert not faults.alive(survivors)
    finally:
        faults.kill(survivors)


def test_a_fit_that_keeps_getting_killed_fails_with_the_reason(own_service):
    path = long_fit(own_service)
    for attempt in range(1, limits.FIT_ATTEMPTS + 1):
        eventually(lambda attempt=attempt: attempt_is_running(own_service, path, attempt))
        faults.kill(eventually(lambda: faults.alive(own_service.parts("stan" if attempt % 2 else "horse"))))  # noqa: B023
    fit = own_service.wait(path)
    assert fit["state"] == "failed"
    assert f"cut short {limits.FIT_ATTEMPTS} times" in fit["error"]
    eventually(lambda: is_clean(own_service), 10)


def test_deleting_a_running_fit_stops_it_and_a_late_worker_cannot_bring_it_back(own_service):
    path = long_fit(own_service, seed=1)
    store = Store(own_service.redis_url)
    (ticket,) = (ticket.decode() for ticket in store.redis.smembers(keys.TICKETS))
    faults.delete_everything(own_service)

    assert not store.tickets.succeed(ticket, {}, {"priors": b"{}"})
    assert not store.tickets.renew(ticket, 0.5)
    assert not store.tickets.hand_back(ticket, "it died")
    store.tickets.fail(ticket, "too late")
    eventually(lambda: not faults.leftovers(own_service), 10)
    assert own_service.get(path).status_code == 404


def test_with_redis_down_callers_are_told_and_the_service_recovers(own_service):
    path = own_service.fit(small_study())
    before = own_service.get(f"{path}/priors").content
    parent = psutil.Process(own_service.process.pid)
    # Paused, so that it cannot start Redis again just yet.
    parent.suspend()
    try:
        faults.kill(own_service.parts("redis"))
        replies = [own_service.get(asked) for asked in ("/health", f"{path}/priors", f"{path}?wait=30")]
    finally:
        parent.resume()
    assert [(reply.status_code, "Redis" in reply.json()["detail"]) for reply in replies] == [(503, True)] * 3
    eventually(lambda: faults.is_healthy(own_service))
    assert own_service.get(f"{path}/priors").content == before
    own_service.fit(small_study(1))


def test_a_fit_past_its_time_fails_and_leaves_nothing(tmp_path):
    with Service(tmp_path, environment={"CROWDPRIOR_FIT_SECONDS": "1.5"}) as service:
        assert "stopped after 1.5 s" in service.wait(long_fit(service))["error"]
        eventually(lambda: is_clean(service), 10)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_however_the_parent_ends_its_parts_stop_and_the_fit_resumes(tmp_path, number):
    service = Service(tmp_path).start()
    path = long_fit(service)
    parts = psutil.Process(service.process.pid).children(recursive=True)
    service.process.send_signal(number)
    assert service.process.wait(30) == (0 if number == signal.SIGINT else -number)
    eventually(lambda: not faults.alive(parts) and is_clean(service), 15)
    with service:
        eventually(lambda: service.parts("stan"), 30)
        assert service.get(path).json()["state"] == "running"


def test_two_workers_that_share_only_redis_split_a_queue_and_cover_for_each_other(tmp_path):
    def start_worker(service, name):
        (tmp_path / name).mkdir()
        environment = service.environment | {"CROWDPRIOR_REDIS_URL": service.redis_url, "TMPDIR": str(tmp_path / name)}
        with (tmp_path / f"{name}.log").open("w") as log:
            return subprocess.Popen([*COMMAND, "worker"], env=environment, stderr=log)

    def started(name):
        events = map(json.loads, (tmp_path / f"{name}.log").read_text().splitlines())
        return {f"/v1/fits/{event['fit']}" for event in events if event["event"] == "fit started"}

    with Service(tmp_path, workers=0) as service:
        assert "No worker" in service.get("/health").json()["detail"]
        workers = {name: start_worker(service, name) for name in "ab"}
        try:
            eventually(lambda: service.get("/health").json()["workers"] == 2)
            slow = service.submit(example_study(), model="franke2016", settings={"draws": 1500})
            holder, other = eventually(lambda: next((pair for pair in ("ab", "ba") if started(pair[0])), None))
            psutil.Process(workers[holder].pid).suspend()

            short = service.fit(small_study())
            assert (started(holder), started(other)) == ({slow}, {short})
            workers[holder].kill()
            assert service.wait(slow)["state"] == "succeeded"
            assert slow in started(other)
        finally:
            for worker in workers.values():
                worker.kill()
                worker.wait()


def test_a_redis_that_will_not_start_is_reported(tmp_path):
    command = [*Service(tmp_path, "--redis-memory", "plenty").command, "--port", "0"]
    refused = subprocess.run(command, capture_output=True, text=True, timeout=25)
    assert (refused.returncode, "Redis did not start" in refused.stderr) == (1, True)


def test_a_data_folder_in_use_is_refused(own_service):
    second = subprocess.run([*own_service.command, "--port", "0"], capture_output=True, text=True, timeout=60)
    assert second.returncode == 1
    assert "is in use" in second.stderr
    assert own_service.get("/health").ok


def test_after_a_power_cut_it_cuts_the_zeros_from_its_log_and_says_so(tmp_path):
    # With a space in it, as a Mac's data folder has.
    with Service(tmp_path / "Application Support") as service:
        before = faults.results(service, [service.fit(small_study())])
    folder = service.data_dir / "redis"
    (log,) = folder.glob("appendonlydir/*.incr.aof")
    log.write_bytes(log.read_bytes() + b"*3\r\n$3\r\nSE" + bytes(3_000_000))
    (folder / "temp-rewriteaof-bg-1.aof").write_text("answers from a rewrite that was cut short")
    (folder / ".partial-1.aof").write_text("answers from a restore that was cut short")
    with service:
        assert faults.results(service, list(before)) == before
    assert '"bytes": 3000000' in service.log
    assert not [*folder.glob("temp-*"), *folder.glob(".partial-*")]


def test_a_client_bears_with_a_service_that_restarts(tmp_path):
    with Service(tmp_path) as service, Client(service.url) as client, ThreadPoolExecutor() as pool:
        fit_id = service.fit(small_study()).rpartition("/")[2]
        before = client.checks(fit_id)
        faults.kill_everything(service)
        asked = pool.submit(client.checks, fit_id)
        service.start()
        assert asked.result() == before


def test_a_start_waits_a_moment_for_a_port_that_is_about_to_come_free():
    holder = listen("127.0.0.1", 0)
    port = holder.getsockname()[1]
    threading.Timer(0.5, holder.close).start()
    with listen("127.0.0.1", port), pytest.raises(CannotStart, match="another --port"):
        listen("127.0.0.1", port)
