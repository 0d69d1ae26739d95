"""The main costs, each beside what it is measured against and its target. Run: python -m benchmarks.cost FOLDER

The folder holds the responses.csv and bins.csv of Franke et al. (2016). The machine should be doing nothing else.
The exit status is 1 where a target is missed.
"""

import sys
from pathlib import Path

from benchmarks import corners, items
from benchmarks.measuring import machine, print_table, study
from benchmarks.waiting import FIT, FIT_OUT, SCRIPT, commands, median_seconds, written


def ratio(name, seconds, against, target):
    return name, f"{seconds:.3g} s over {against:.3g} s", seconds / against, target


def waiting(folder):
    with written(Path(folder)) as files:
        paper = median_seconds(commands(*files))
    with written(study("10× items")) as files:
        larger = median_seconds(commands(*files))
    return [
        ratio("`fit --out` on the paper's data, over a script that averages", paper[FIT_OUT], paper[SCRIPT], 6),
        ratio("The same for 20 × 80 × 15 in three tasks", larger[FIT_OUT], larger[SCRIPT], 14),
        ratio("`fit` alone, on the paper's data", paper[FIT], paper[SCRIPT], 3.5),
    ]


def memory():
    added = [max(corners.measure(*corner).added) for corner in (corners.MOST_BINS, corners.MOST_ITEMS)]
    name = "MB that the whole service adds, for 20 × 40 × 500 and 20 × 2,000 × 10"
    return name, " and ".join(f"{each:,.0f} MB" for each in added), max(added), corners.MOST_MB


def ten_times_the_items():
    few, many = items.few_and_many(items.following_the_peak)
    return ratio("`franke2016`, CPU for 80 items over 8, where answers follow the peak", many, few, 20)


def main(folder):
    print(machine())
    rows = [*waiting(folder), memory(), ten_times_the_items()]
    print_table("Cost", ["what", "measured", "result", "at most"], rows)
    return int(any(result > target for *_, result, target in rows))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) == 2 else __doc__)
