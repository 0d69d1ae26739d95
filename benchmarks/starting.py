"""How long things take to start. The first start fetches Stan and Redis and compiles, so it takes minutes."""

import tempfile
import time
from pathlib import Path
from statistics import median

import psutil

from benchmarks.measuring import peak_megabytes, print_table
from harness.running import Service, eventually


def timed(work, repeats=1):
    times = []
    with peak_megabytes(lambda: psutil.Process().children(recursive=True), every=0.05) as peak:
        for _ in range(repeats):
            began = time.perf_counter()
            work()
            times.append(time.perf_counter() - began)
    return median(times), float(round(peak[0]))


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        empty = {"CROWDPRIOR_CACHE": str(folder / "cache")}
        service, rows = Service(folder, "--example", environment=empty), []

        def until_the_example_is_served():
            service.start()
            eventually(lambda: service.get("/v1/priors/example").ok)

        for start in ("first", "second"):
            rows.append((f"`serve --example`, {start} start, to a prior", *timed(until_the_example_is_served)))
            service.stop()
    print_table("Starting", ["what", "s", "peak MB"], rows)


if __name__ == "__main__":
    main()
