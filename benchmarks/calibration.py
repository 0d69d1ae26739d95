"""Do crowd's 95% intervals hold the truth on simulated crowds? Run: python -m benchmarks.calibration [STUDIES]"""

import sys

import pandas as pd

from harness.calibration import calibrated, score, studies, summary
from harness.crowds import CROWDS
from harness.planted import fitted

DESIGNS = {
    "10 sliders": {"raters": 10},
    "30 sliders": {"raters": 30},
    "100 sliders": {"raters": 100},
    "10 sliders, 40 others' numbers": {"raters": 10, "namers": 40},
    "10 sliders, 40 others' comparisons": {"raters": 10, "comparers": 40},
    "30 numbers": {"raters": 0, "namers": 30},
}


def _scores(crowd, count, design):
    for seed, made in enumerate(studies(crowd, count, **design)):
        yield score(made, fitted(made.study, seed=seed).sampled.posterior.q())


def main(count: int = 100) -> int:
    """A table per design. The exit status is 1 where a design's coverage, over all crowds, is out of bounds."""
    passed = True
    for name, design in DESIGNS.items():
        scores = {crowd: list(_scores(crowd, count, design)) for crowd in CROWDS}
        scores["all"] = [each for own in scores.values() for each in own]
        table = {crowd: summary(own) for crowd, own in scores.items()}
        print(f"\n{name}\n{pd.DataFrame(table).T.round(3)}", flush=True)
        passed &= calibrated(table["all"])
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
