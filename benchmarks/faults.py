"""The long fault run, and a search for leaks. Run: python -m benchmarks.faults [kills [COUNT [FITS]]|leaks]"""

import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from redis import Redis

from benchmarks.measuring import machine, megabytes, print_table, scratch_service
from harness import faults
from harness.running import Service, eventually, small_study

KILLS, ROUNDS = 300, 200


def kills(count=KILLS, fits=None):
    folder = Path(tempfile.mkdtemp(prefix="crowdprior-kills-"))
    fits = int(fits or int(count) * 2 // 3)
    print(f"If the run fails, its logs and data stay in {folder}", flush=True)
    with Service(folder, workers=2) as service:
        struck, attempts = faults.fault_run(service, fits, int(count), np.random.default_rng(1))
    shutil.rmtree(folder)
    print_table("Killed with SIGKILL", ["part", "times"], Counter(struck).items())
    print_table("Fits by their attempts", ["attempts", "fits"], sorted(Counter(attempts).items()))
    print(f"\nAll {fits} fits equal their undisturbed results, and nothing was left behind.")


def holdings(service):
    eventually(lambda: not faults.leftovers(service))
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
    if sys.argv[1:]:
        {"kills": kills, "leaks": leaks}[sys.argv[1]](*sys.argv[2:])
    else:
        kills()
        leaks()
