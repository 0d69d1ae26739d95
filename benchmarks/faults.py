"""The long fault run, and a search for leaks. Run: python -m benchmarks.faults [kills|leaks]"""

import sys
import time
from collections import Counter

import numpy as np
from redis import Redis

from benchmarks.measuring import machine, megabytes, print_table, scratch_service
from harness import faults
from harness.running import eventually, small_study

FITS, KILLS, ROUNDS = 100, 54, 200


def kills():
    with scratch_service(workers=2) as service:
        struck, attempts = faults.fault_run(service, FITS, KILLS, np.random.default_rng(1))
    print_table("Killed with SIGKILL", ["part", "times"], Counter(struck).items())
    print_table("Fits by their attempts", ["attempts", "fits"], sorted(Counter(attempts).items()))
    print(f"\nAll {FITS} fits equal their undisturbed results, and nothing was left behind.")


def holdings(service):
    eventually(lambda: not faults.leftovers(service))
    # Time for Redis to rewrite its log.
    time.sleep(6)
    redis = Redis.from_url(service.redis_url)
    disk = sum(file.stat().st_size for file in service.data_dir.rglob("*") if file.is_file()) / 2**20
    memory = [megabytes(service.parts(kind)) for kind in ("api", "worker", "redis")]
    return redis.dbsize(), redis.info()["used_memory"] / 2**20, disk, *memory


def leaks():
    def rounds(numbers):
        for number in numbers:
            faults.results(service, [service.fit(small_study(number))])
            faults.delete_everything(service)

    with scratch_service() as service:
        # The first rounds load code and fill pools.
        rounds(range(20))
        before = holdings(service)
        rounds(range(20, 20 + ROUNDS))
        rows = [("before", *before), ("after", *holdings(service))]
    header = ["", "keys", "Redis's data, MB", "disk, MB", "API, MB", "worker, MB", "Redis, MB"]
    print_table(f"{ROUNDS} rounds of fit and delete", header, rows)


if __name__ == "__main__":
    print(machine())
    for name in sys.argv[1:] or ["kills", "leaks"]:
        {"kills": kills, "leaks": leaks}[name]()
