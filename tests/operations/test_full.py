"""Running out of memory, disk, queue and threads."""

import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from redis import Redis

from crowdprior import limits
from crowdprior_core.fitting.request import request_for
from crowdprior_core.study.example import example_study
from crowdprior_service.store.store import Store
from harness import faults
from harness.running import Service, eventually, small_study, study_files


@pytest.fixture
def small_disk(tmp_path):
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=24m", "tmpfs", tmp_path], capture_output=True).returncode:
        pytest.skip("mounting a small disk needs root")
    yield tmp_path
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


def fill(disk):
    with pytest.raises(OSError, match="No space"):
        (disk / "filler").write_bytes(bytes(32 * 2**20))
    return disk / "filler"


def test_with_redis_full_priors_are_served_writes_are_refused_and_deleting_makes_room(own_service):
    kept, spare = own_service.fit(small_study()), own_service.fit(example_study(), settings={"draws": 2000})
    faults.results(own_service, [kept, spare])
    redis = Redis.from_url(own_service.redis_url)
    limit = redis.config_get("maxmemory")["maxmemory"]
    redis.config_set("maxmemory", 1)

    for reply in (own_service.post("/v1/fits", files=study_files(small_study(1))), own_service.get("/health")):
        assert (reply.status_code, "no memory left" in reply.json()["detail"]) == (503, True)
    assert own_service.get(f"{kept}/priors").ok
    before = redis.dbsize()
    assert own_service.delete(spare).status_code == 204
    assert redis.dbsize() < before

    redis.config_set("maxmemory", limit)
    own_service.fit(small_study(1))


@pytest.mark.root
def test_with_the_data_disk_full_nothing_is_accepted_or_lost(small_disk, tmp_path_factory):
    service = Service(tmp_path_factory.mktemp("service"))
    service.data_dir.symlink_to(small_disk)
    with service:
        path = service.fit(small_study())
        before = faults.results(service, [path])
        filler = fill(small_disk)
        refused = service.post("/v1/fits", files=study_files(example_study()))
        assert (refused.status_code, "disk" in refused.json()["detail"]) == (503, True)

        filler.unlink()
        eventually(lambda: faults.is_healthy(service))
        assert faults.results(service, [path]) == before
        assert faults.results(service, [faults.submit(service, 2)])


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
    with Service(tmp_path, workers=0) as service:
        path = service.submit(small_study())
        first, store = service.get(path).json(), Store(service.redis_url)
        for seed in range(limits.QUEUE_LENGTH - 1):
            store.fits.submit(request_for(small_study(), first["dataset"], first | {"seed": seed}))
        assert service.get("/health").json()["queue"] == {"waiting": limits.QUEUE_LENGTH, "running": 0}
        assert service.post("/v1/fits", files=study_files(small_study(1))).status_code == 429
        assert service.get("/v1/datasets").json()["total"] == 1

        # Each of the API's two processes holds that many.
        clients = 2 * limits.WAITING_CLIENTS + 5
        with ThreadPoolExecutor(clients) as pool:
            held = [pool.submit(service.get, path, wait=60) for _ in range(clients)]
            eventually(lambda: sum(reply.done() for reply in held) >= 5)
            assert service.get(path).json()["state"] == "queued"
            service.delete(path)
        assert {reply.result().status_code for reply in held} == {404, 429}
