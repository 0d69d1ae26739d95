"""How long a user waits for priors, beside a script that only averages. Run: python -m benchmarks.waiting [FOLDER]"""

import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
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
SCRIPT, FIT, FIT_OUT = "A pandas script that only averages", "`crowdprior fit`", "`crowdprior fit --out`"


@contextmanager
def written(simulated_or_folder):
    """Give the paths of a study's responses and bins, in a scratch folder."""
    with tempfile.TemporaryDirectory() as scratch:
        for name, content in study_files(simulated_or_folder).values():
            Path(scratch, name).write_bytes(content)
        yield Path(scratch, "responses.csv"), Path(scratch, "bins.csv")


def commands(responses, bins):
    def command(*words):
        return lambda: subprocess.run(words, check=True, capture_output=True)

    fit = [*COMMAND, "fit", responses, "--bins", bins]
    return {
        SCRIPT: command(sys.executable, "-c", AVERAGING, responses),
        FIT: command(*fit),
        FIT_OUT: command(*fit, "--out", responses.with_name("out"), "--overwrite"),
    }


def median_seconds(ways):
    """The ways take turns, so that a slow spell of the machine meets them all."""
    times = {name: [] for name in ways}
    for _ in range(TURNS):
        for name, way in ways.items():
            began = time.perf_counter()
            way()
            times[name].append(time.perf_counter() - began)
    return {name: median(each) for name, each in times.items()}


def main(folder=None):
    with written(Path(folder) if folder else study("paper")) as files, scratch_service() as service:
        client, seeds = Client(service.url), count()
        calls = {
            "`crowdprior.fit`, once imported": lambda: crowdprior.fit(*files, seed=next(seeds), progress=False),
            "`Client.fit`": lambda: client.fit(*files, seed=next(seeds), progress=False),
        }
        times = median_seconds(commands(*files) | calls)
    rows = [(name, seconds, seconds / times[SCRIPT]) for name, seconds in times.items()]
    print_table("From files to priors", ["way", "s", "times the script"], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
