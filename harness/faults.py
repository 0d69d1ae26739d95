"""Killing a service's parts at random, and looking for what they leave behind."""

import time
from contextlib import suppress

import psutil
import requests
from redis import Redis

from crowdprior import limits
from harness.running import eventually, small_study, study_files

AT_A_START = "everything, just as a fit starts"
TARGETS = ("api", "worker", "horse", "stan", "redis", "everything", AT_A_START)
# What an idle, empty service keeps in Redis.
OWN_KEYS = (b"crowdprior:format", b"crowdprior:workers", b"rq:worker", b"rq:queues", b"rq:queue:crowdprior-2:")


def kill(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def alive(processes):
    found = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
    return found


def kill_everything(service, spared=()):
    parent = psutil.Process(service.process.pid)
    # Or it could start a part between the listing and the kill.
    parent.suspend()
    kill(process for process in [parent, *parent.children(recursive=True)] if process not in spared)
    service.process.wait()


def kill_as_a_fit_starts(service, queue_a_fit, rng):
    """Half of the time the new job's process is missed, as one that is forked between a listing and its kill is."""
    service.note(f"killing {AT_A_START}")
    earlier = set(service.parts("horse"))
    queue_a_fit()
    deadline = time.monotonic() + 10
    while not (new := set(service.parts("horse")) - earlier) and time.monotonic() < deadline:
        time.sleep(0.005)
    if new:
        kill_everything(service, spared=new if rng.random() < 0.5 else ())
        service.start()
    return bool(new)


def is_healthy(service):
    with suppress(requests.ConnectionError):
        return service.get("/health").ok


def answered(call):
    """Ask until the service is there to answer."""

    def attempt():
        with suppress(requests.RequestException):
            reply = call()
            return reply.status_code != 503 and [reply]

    return eventually(attempt)[0]


def stan_processes(service):
    """By their files, so that orphans count too."""
    found = psutil.process_iter(["cmdline"])
    return alive(p for p in found if any(str(service.temp_dir) in word for word in p.info["cmdline"] or []))


def temporary_files(service):
    return list(service.temp_dir.iterdir())


def leftovers(service):
    """Of a service whose fits and datasets were all deleted."""
    keys = [key for key in Redis.from_url(service.redis_url).keys() if not key.startswith(OWN_KEYS)]  # noqa: SIM118
    unfinished = list(service.data_dir.rglob("temp-*"))
    return keys + stan_processes(service) + temporary_files(service) + unfinished


def delete_everything(service):
    for dataset in service.get("/v1/datasets", limit=1000).json()["datasets"]:
        assert service.delete(f"/v1/datasets/{dataset}", fits=True, force=True).status_code == 204


def submit(service, number):
    form = {"model": "franke2016" if number % 2 else "crowd"}
    reply = answered(lambda: service.post("/v1/fits", files=study_files(small_study(number)), data=form))
    assert reply.ok, reply.text
    return reply.headers["Location"]


def results(service, paths):
    def ended(path):
        fit = answered(lambda: service.get(path, wait=5)).json()
        return (fit["state"] == "failed" or fit["checks"] in ("ready", "failed")) and fit

    fits = [eventually(lambda path=path: ended(path), 300) for path in paths]
    assert all(fit["checks"] == "ready" for fit in fits), [fit["error"] for fit in fits if fit["error"]]
    return {path: [service.get(f"{path}/{part}").content for part in ("priors", "draws", "checks")] for path in paths}


def strike(service, target, rng):
    """False if there was no such process just then."""
    service.note(f"killing {target}")
    if target == "everything":
        kill_everything(service)
        service.start()
        return True
    deadline = time.monotonic() + 2
    while not (found := alive(service.parts(target))) and time.monotonic() < deadline:
        time.sleep(0.01)
    kill([found[rng.integers(len(found))]] if found else [])
    return bool(found)


def spare_fits_near_their_limit(service):
    """Let them finish. On a busy machine the same fits are hit again and again, and the last attempt rightly fails."""
    fits = answered(lambda: service.get("/v1/fits", limit=1000)).json()["fits"]
    results(service, [f"/v1/fits/{fit['id']}" for fit in fits if fit["attempts"] >= limits.FIT_ATTEMPTS - 2])


def fault_run(service, fits, kills, rng):
    """Fit the same studies twice, the second time under fire. Returns what was killed and each fit's attempts."""
    undisturbed = results(service, [submit(service, number) for number in range(fits)])
    delete_everything(service)

    paths, struck = [], []

    def queue_a_fit():
        if len(paths) < fits:
            paths.append(submit(service, len(paths)))

    # Each kind in turn, in a random order. Spare rounds make up for those that found nothing to kill.
    for target in (str(target) for _ in range(kills) for target in rng.permutation(TARGETS)):
        if len(struck) == kills:
            break
        due = fits * (len(struck) + 1) // kills
        # That kill queues a fit of its own.
        while len(paths) < due - (target == AT_A_START):
            queue_a_fit()
        time.sleep(rng.uniform(0, 0.4))
        if kill_as_a_fit_starts(service, queue_a_fit, rng) if target == AT_A_START else strike(service, target, rng):
            struck.append(target)
        eventually(lambda: is_healthy(service))
        spare_fits_near_their_limit(service)

    assert len(struck) == kills
    disturbed = results(service, paths)
    assert disturbed == undisturbed, [path for path in undisturbed if disturbed.get(path) != undisturbed[path]]
    attempts = [service.get(path).json()["attempts"] for path in paths]
    delete_everything(service)
    with suppress(AssertionError):
        eventually(lambda: not leftovers(service), 15)
    assert not (left := leftovers(service)), left
    return struck, attempts
