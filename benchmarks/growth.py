"""What ten times the participants, items or bins cost under crowd, in CPU time. Run: python -m benchmarks.growth"""

import os

from benchmarks.corners import made
from benchmarks.measuring import print_table
from harness.planted import fitted

BASE = (100, 10, 20)
GROWN = {"participants": (1000, 10, 20), "items": (100, 100, 20), "bins": (100, 10, 200)}
TASKS = ("slider", "number", "choice", "comparison", "probability", "value", "quantile")


def cpu_seconds(size, task):
    simulated, before = made(size, task), sum(os.times()[:4])
    fitted(simulated).criticise()
    return sum(os.times()[:4]) - before


def main():
    # The first fit loads libraries.
    cpu_seconds(BASE, "slider")
    rows = []
    for task in TASKS:
        base = cpu_seconds(BASE, task)
        rows.append((task, base, *(cpu_seconds(size, task) / base for size in GROWN.values())))
    print_table("Fit and checks for ten times the …", ["task", "100 × 10 × 20, CPU s", *GROWN], rows)


if __name__ == "__main__":
    main()
