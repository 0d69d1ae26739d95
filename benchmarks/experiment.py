"""How long 200 items take to write as an experiment, each with bins of its own, and how large our files are.

python -m benchmarks.experiment
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import pandas as pd

import crowdprior
from benchmarks.measuring import machine, print_table

RUNS = 5


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main():
    widths = range(1, 201)
    bins = [f"0:{14 * width}:{width},inf" for width in widths]
    with tempfile.TemporaryDirectory() as folder:
        items = Path(folder, "items.csv")
        site = Path(folder, "site")
        pd.DataFrame({"item": widths, "question": "How long?", "bins": bins}).to_csv(items, index=False)
        command = [sys.executable, "-m", "crowdprior_cli", "experiment", items, "--out", site, "--overwrite"]
        ways = {
            "the call": lambda: crowdprior.experiment(items, site, overwrite=True),
            "the command, with its start": lambda: subprocess.run(command, check=True, capture_output=True),
        }
        rows = [(name, median(seconds(work) for _ in range(RUNS))) for name, work in ways.items()]
        own_bytes = sum(file.stat().st_size for file in site.iterdir() if file.name != "design.js")
    print_table(f"Writing 200 items. Our own files have {own_bytes / 1000:.0f} kB", ["by", "median seconds"], rows)


if __name__ == "__main__":
    print(machine())
    main()
