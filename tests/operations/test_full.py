"""Running out of memory, disk, queue and threads."""

import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from redis import Redis

from crowdprior import limits
from crowdprior.fitting.request import FitChoices, request_for
from crowdprior.study.example import example_study, random_truth, simulate
from crowdprior_service.store.connection import DISK_FULL, MEMORY_FULL
from crowdprior_service.store.store import Store
from crowdprior_worker import memory
from crowdprior_worker.worker import FitWorker
from harness import faults
from harness.running import COMMAND, Service, eventually, small_study, study_files


@pytest.fixture
def small_disk(tmp_path):
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=24m", "tmpfs", tmp_path], capture_output=True).returncode:
        pytest.skip("mounting a small disk needs root")
    yield tmp_path
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


def fill(disk, name="filler"):
    with pytest.raises(OSError, match="No space"):
        (disk / name).write_bytes(bytes(32 * 2**20))
    return disk / name


def test_with_redis_full_priors_are_served_writes_are_refused_and_deleting_makes_room(tmp_path):
    with Service(tmp_path) as service:
        kept, spare = service.fit(small_study()), service.fit(small_study(2))
        faults.results(service, [kept, spare])
    with Service(tmp_path, "--redis-memory", "1kb") as service:
        for reply in (service.post("/v1/fits", files=study_files(small_study(1))), service.get("/health")):
            assert (reply.status_code, reply.json()["detail"]) == (503, MEMORY_FULL)
        assert service.get(f"{kept}/priors").ok
        redis = Redis.from_url(service.redis_url)
        before = redis.dbsize()
        assert service.delete(spare).status_code == 204
        assert redis.dbsize() < before


def assert_refuses_writes_but_serves(service, path, priors):
    # Long enough for a worker's heartbeats, which are writes.
    for _ in range(8):
        for reply in (service.post("/v1/fits", files=study_files(small_study(9))), service.get("/health")):
            assert (reply.status_code, reply.json()["detail"]) == (503, DISK_FULL)
        assert service.get(f"{path}/priors").content == priors
        time.sleep(0.25)


@pytest.mark.root
def test_with_the_data_disk_full_writes_are_refused_while_serving_and_deleting_go_on(small_disk, tmp_path_factory):
    service = Service(tmp_path_factory.mktemp("service"))
    service.data_dir.symlink_to(small_disk)
    with service:
        kept, spare = service.fit(small_study()), service.fit(example_study())
        before = faults.results(service, [kept, spare])
        log = small_disk / "redis" / "appendonlydir"
        logged = sum(file.stat().st_size for file in log.iterdir())
        filler = fill(small_disk)
        assert_refuses_writes_but_serves(service, kept, before[kept][0])

        # Whatever filled the disk takes each byte that comes free.
        fill(small_disk, "more")
        assert service.delete(spare).status_code == 204
        assert sum(file.stat().st_size for file in log.iterdir()) < logged / 2
        assert "restarting" not in service.log

        filler.unlink()
        eventually(lambda: faults.is_healthy(service))
        assert faults.results(service, [kept]) == {kept: before[kept]}
        assert faults.results(service, [faults.submit(service, 2)])


@pytest.mark.root
def test_it_starts_on_a_disk_that_filled_while_it_was_stopped(small_disk, tmp_path_factory):
    # The disk had terabytes to spare when the service last ran, and holds its temporary files too.
    subprocess.run(["mount", "-o", "remount,size=2t", small_disk], check=True)
    service = Service(tmp_path_factory.mktemp("service"), environment={"TMPDIR": str(small_disk)})
    service.data_dir.symlink_to(small_disk)
    with service:
        kept, spare = service.fit(small_study()), service.fit(small_study(2))
        before = faults.results(service, [kept, spare])
    subprocess.run(["mount", "-o", "remount,size=24m", small_disk], check=True)
    filler = fill(small_disk)
    with service:
        assert_refuses_writes_but_serves(service, kept, before[kept][0])
        assert [service.delete(spare).status_code, service.get(spare).status_code] == [204, 404]
        assert "restarting" not in service.log
        filler.unlink()
        eventually(lambda: faults.is_healthy(service))

    (small_disk / "reserve").unlink()
    fill(small_disk)
    refused = subprocess.run([*service.command, "--port", "0"], capture_output=True, text=True, timeout=60)
    assert "is full. Free a few megabytes" in refused.stderr


@pytest.mark.root
def test_its_own_writes_stop_before_the_disk_is_full(small_disk, tmp_path_factory):
    service = Service(tmp_path_factory.mktemp("service"), workers=0)
    service.data_dir.symlink_to(small_disk)

    def upload(seed):
        rng = np.random.default_rng(seed)
        return service.post("/v1/datasets", files=study_files(simulate(random_truth(10, 20, rng), 300, rng)))

    with service:
        refused = next(reply for reply in map(upload, range(200)) if not reply.ok)
        assert (refused.status_code, refused.json()["detail"]) == (503, DISK_FULL)
        faults.delete_everything(service)
        assert upload(0).status_code == 201
        assert "restarting" not in service.log


def test_a_fit_too_large_for_the_workers_memory_fails_at_its_first_attempt(tmp_path):
    with Service(tmp_path, environment={"CROWDPRIOR_FIT_MEGABYTES": "20"}) as service:
        fit = service.wait(service.submit(example_study(), model="franke2016", settings={"draws": 5000}))
        assert (fit["state"], fit["attempts"], "worker's 20 MB of memory" in fit["error"]) == ("failed", 1, True)


def test_a_fit_that_the_system_kills_for_memory_is_not_tried_again(tmp_path, monkeypatch):
    counts = tmp_path / "vmstat"
    counts.write_text("pgfault 7\noom_kill 2\n")

    def killed(*_):
        counts.write_text("pgfault 9\noom_kill 3\n")
        return "its process was killed"

    monkeypatch.setattr(memory, "KERNEL_COUNTS", counts)
    monkeypatch.setattr(FitWorker, "_run_in_horse", killed)
    with Service(tmp_path, workers=0) as service:
        path, store = service.submit(small_study()), Store(service.redis_url)
        FitWorker(store).execute_job(store.tickets.queue.jobs[0], store.tickets.queue)
        fit = service.get(path).json()
        assert (fit["state"], fit["attempts"], "ran out of memory" in fit["error"]) == ("failed", 1, True)


@pytest.mark.root
def test_with_the_workers_disk_full_the_fit_says_so(small_disk, tmp_path_factory):
    with Service(tmp_path_factory.mktemp("service"), environment={"TMPDIR": str(small_disk)}) as service:
        service.fit(small_study())
        eventually(lambda: not list(small_disk.iterdir()))
        filler = fill(small_disk)
        assert "disk for temporary files is full" in service.wait(service.submit(small_study(1)))["error"]
        filler.unlink()
        service.fit(small_study(1))


def test_a_full_queue_and_too_many_waiters_are_refused_while_reads_go_on(tmp_path):
    # With the 256 open files that a Mac gives a process.
    with Service(tmp_path, workers=0, command=["sh", "-c", 'ulimit -Sn 256; exec "$@"', "sh", *COMMAND]) as service:
        path = service.submit(small_study())
        first, store = service.get(path).json(), Store(service.redis_url)
        for seed in range(limits.QUEUE_LENGTH - 1):
            store.fits.submit(request_for(small_study(), first["dataset"], FitChoices().load({"seed": seed})))
        assert service.get("/health").json()["queue"] == {"waiting": limits.QUEUE_LENGTH, "running": 0}
        assert service.post("/v1/fits", files=study_files(small_study(1))).status_code == 429
        assert service.get("/v1/datasets").json()["total"] == 1
        assert service.post("/v1/fits", files=study_files(small_study())).status_code == 200

        # Each of the API's two processes holds that many.
        clients = 2 * limits.WAITING_CLIENTS + 5
        with ThreadPoolExecutor(clients) as pool:
            held = [pool.submit(service.get, path, wait=60) for _ in range(clients)]
            eventually(lambda: sum(reply.done() for reply in held) >= 5)
            assert service.get(path).json()["state"] == "queued"
            service.delete(path)
        assert {reply.result().status_code for reply in held} == {404, 429}
