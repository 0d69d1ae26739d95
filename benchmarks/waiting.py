"""How long a user waits for priors, beside a script that only averages. Run: python -m benchmarks.waiting [FOLDER]"""

import subprocess
import sys
import tempfile
import time
from itertools import count
from pathlib import Path
from statistics import median

import crowdprior
from benchmarks.measuring import print_table, scratch_service, study
from crowdprior.client import Client
from harness.running import COMMAND, study_files

AVERAGING = """
import sys, pandas
rows = pandas.read_csv(sys.argv[1]).query("task == 'slider'")
shares = rows.value / rows.groupby(["participant", "item"]).value.transform("sum")
print(shares.groupby([rows["item"], rows["bin"]]).mean())
"""
TURNS = 7


def seconds(work):
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def main(folder=None):
    with tempfile.TemporaryDirectory() as scratch, scratch_service() as service:
        for name, content in study_files(Path(folder) if folder else study("paper")).values():
            Path(scratch, name).write_bytes(content)
        responses, bins, seeds = Path(scratch, "responses.csv"), Path(scratch, "bins.csv"), count()
        client, fit = Client(service.url), [*COMMAND, "fit", responses, "--bins", bins]

        def command(*words):
            return subprocess.run(words, check=True, capture_output=True)

        ways = {
            "A pandas script that only averages": lambda: command(sys.executable, "-c", AVERAGING, responses),
            "`crowdprior fit`": lambda: command(*fit),
            "`crowdprior fit --out`, with the report": lambda: command(*fit, "--out", scratch, "--overwrite"),
            "`crowdprior.fit`, once imported": lambda: crowdprior.fit(
                responses, bins, seed=next(seeds), progress=False
            ),
            "`Client.fit`": lambda: client.fit(responses, bins, seed=next(seeds), progress=False),
        }
        times = [
            median(each) for each in zip(*([seconds(way) for way in ways.values()] for _ in range(TURNS)), strict=True)
        ]
    rows = [(name, time, time / times[0]) for name, time in zip(ways, times, strict=True)]
    print_table("From files to priors", ["way", "s", "times the script"], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
