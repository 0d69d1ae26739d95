"""What a fit under the default model takes of a server: time, a worker's memory, and room in Redis."""

import time

from redis import Redis

from benchmarks.measuring import SIZES, peak_megabytes, print_table, scratch_service, study
from crowdprior_service.store import keys
from harness.running import eventually


def measure(size):
    with scratch_service() as service:

        def worker():
            return [process for kind in ("worker", "horse", "stan") for process in service.parts(kind)]

        with peak_megabytes(worker, every=0.2) as peak:
            path = service.fit(study(size))
            served = time.perf_counter()
            eventually(lambda: service.get(path).json()["checks"] == "ready", 600)
            checks = time.perf_counter() - served
        fit, redis = service.get(path).json(), Redis.from_url(service.redis_url)
        own = keys.study(fit["dataset"]), keys.results(fit["id"])
        stored = [redis.memory_usage(key, samples=0) / 2**20 for key in own]
    return " × ".join(f"{count:,}" for count in size), fit["timing"]["cpu_seconds"], checks, peak[0], *stored


def main():
    header = ["participants × items × bins", "fit, CPU s", "checks, s", "worker, MB", "dataset, MB", "results, MB"]
    print_table("One crowd fit", header, [measure(size) for size in (SIZES["paper"], (2000, 8, 15), (2000, 50, 20))])


if __name__ == "__main__":
    main()
