"""Effective samples of Q per CPU second under franke2016, beside other samplers of the same model.

    python -m benchmarks.samplers STUDY_FOLDER JAGS='command' NumPyro='command'

The folder holds responses.csv and bins.csv. Each command fits that study, and prints JSON with ess_per_cpu_second.
"""

import json
import shlex
import subprocess
import sys
from pathlib import Path
from statistics import median

from benchmarks.measuring import machine, print_table, scratch_service

SEEDS = range(1, 6)


def ours(folder):
    with scratch_service() as service:
        fits = [service.get(service.fit(folder, model="franke2016", seed=seed)).json() for seed in SEEDS]
    rows = [
        (
            fit["seed"],
            fit["diagnostics"]["draws"],
            fit["diagnostics"]["min_ess_bulk_q"],
            fit["timing"]["wall_seconds"],
            fit["timing"]["cpu_seconds"],
            fit["diagnostics"]["min_ess_bulk_q"] / fit["timing"]["cpu_seconds"],
        )
        for fit in fits
    ]
    print_table("Whole jobs", ["seed", "draws per chain", "smallest ESS", "wall s", "CPU s", "ESS per CPU s"], rows)
    return median(row[-1] for row in rows)


def peer(command):
    output = subprocess.run(shlex.split(command), check=True, stdout=subprocess.PIPE).stdout
    return json.loads(output)["ess_per_cpu_second"]


def main(folder, *peers):
    print(machine())
    rates = {"crowdprior, median": ours(Path(folder))}
    rates |= {name: peer(command) for name, _, command in (given.partition("=") for given in peers)}
    rows = [(name, rate, rates["crowdprior, median"] / rate) for name, rate in rates.items()]
    print_table("Side by side", ["sampler", "ESS per CPU s", "ours over it"], rows)


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) > 1 else sys.exit(__doc__)
