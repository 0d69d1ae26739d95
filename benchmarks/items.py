"""What ten times the items cost under franke2016, in CPU time, on two kinds of simulated sliders.

python -m benchmarks.items
"""

from dataclasses import replace
from statistics import mean

import numpy as np

from benchmarks.measuring import machine, print_table, study
from crowdprior.study.tasks import Sliders
from harness.planted import fitted

SEEDS = (1, 2, 3)


def with_bumps(whole):
    """Give everyone sliders that are a bump over a noisy floor, which no Dirichlet describes."""
    rng = np.random.default_rng(5)

    def answered(item):
        participants, bins = item[Sliders].ratings.shape
        peaks = rng.normal(rng.uniform(0.15, 0.85), 0.12, (participants, 1))
        bumps = 90 * np.exp(-0.5 * ((np.linspace(0, 1, bins) - peaks) / 0.12) ** 2)
        return item.having(replace(item[Sliders], ratings=np.round(bumps + rng.uniform(0, 10, bumps.shape))))

    return replace(whole, items=tuple(map(answered, whole.items)))


SLIDERS = {"like the paper": lambda whole: whole, "bumps over a noisy floor": with_bumps}


def cpu_seconds(whole):
    return mean(fitted(whole, "franke2016", seed).outcome["timing"]["cpu_seconds"] for seed in SEEDS)


def main():
    rows = []
    for name, answer in SLIDERS.items():
        few, many = (cpu_seconds(answer(study(size))) for size in ("paper", "10× items"))
        rows.append((name, few, many, many / few))
    print_table("franke2016, mean CPU seconds", ["sliders", "8 items", "80 items", "ratio"], rows)


if __name__ == "__main__":
    print(machine())
    main()
