"""What ten times the items cost under franke2016, in CPU time, on three kinds of simulated answers.

python -m benchmarks.items
"""

from statistics import mean

import numpy as np

from benchmarks.measuring import machine, print_table, study
from harness.planted import by_the_peak, fitted, with_bumps

SEEDS = (1, 2, 3)


def following_the_peak(whole, rng):
    return by_the_peak(with_bumps(whole, rng), rng)


ANSWERS = {
    "like the paper's": lambda whole, rng: whole,
    "sliders that are bumps over a noisy floor": with_bumps,
    "the same, with numbers and comparisons that always follow their peak": following_the_peak,
}


def cpu_seconds(answer, size):
    """Each seed has a study of its own."""
    studies = {seed: answer(study(size, seed), np.random.default_rng(seed)) for seed in SEEDS}
    return mean(fitted(each, "franke2016", seed).outcome["timing"]["cpu_seconds"] for seed, each in studies.items())


def few_and_many(answer):
    return cpu_seconds(answer, "paper"), cpu_seconds(answer, "10× items")


def main():
    seconds = {name: few_and_many(answer) for name, answer in ANSWERS.items()}
    rows = [(name, few, many, many / few) for name, (few, many) in seconds.items()]
    print_table("franke2016, mean CPU seconds", ["answers", "8 items", "80 items", "ratio"], rows)


if __name__ == "__main__":
    print(machine())
    main()
