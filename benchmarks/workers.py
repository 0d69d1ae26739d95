"""What a second worker gains, and how much of a job is not Stan. A folder with a study may be given for the latter."""

import sys
import time
from pathlib import Path
from statistics import median

from benchmarks.measuring import print_table, scratch_service, study
from crowdprior_core.fitting.models import MODELS
from harness.running import study_files

QUEUED = 24


def queue_seconds(workers):
    with scratch_service(workers) as service:
        while service.get("/health").json()["workers"] < workers:
            time.sleep(0.1)
        for core, worker in enumerate(service.parts("worker")):
            worker.cpu_affinity([core])
        dataset = service.post("/v1/datasets", files=study_files(study("paper"))).json()["id"]
        began = time.perf_counter()
        fits = [service.post("/v1/fits", json={"dataset": dataset, "seed": seed}) for seed in range(QUEUED)]
        assert all(service.wait(fit.headers["Location"])["state"] == "succeeded" for fit in fits)
        return time.perf_counter() - began


def second_worker():
    one, two = map(median, zip(*((queue_seconds(1), queue_seconds(2)) for _ in range(2)), strict=True))
    header = ["one worker, s", "two workers, s", "ratio"]
    print_table(f"A queue of {QUEUED} fits, each worker held to a core", header, [(one, two, one / two)])


def around_stan(source):
    files, rows = study_files(source), []
    with scratch_service() as service:
        for model in MODELS:
            turns = []
            for seed in range(5):
                began = time.perf_counter()
                path = service.post("/v1/fits", files=files, data={"model": model, "seed": seed}).headers["Location"]
                fit = service.wait(path)
                service.get(f"{path}/priors")
                whole = time.perf_counter() - began
                turns.append((whole, whole - fit["timing"]["stan_wall_seconds"]))
                service.get(f"{path}/checks")
            whole, rest = map(median, zip(*turns, strict=True))
            rows.append((model, whole, rest, f"{rest / whole:.0%}"))
    print_table("From sending the files to holding the priors", ["model", "s", "of that not Stan, s", "share"], rows)


def main(folder=None):
    around_stan(Path(folder) if folder else study("paper"))
    second_worker()


if __name__ == "__main__":
    main(*sys.argv[1:])
