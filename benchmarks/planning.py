"""How near is the width that a pilot plans to the one that the whole study gives?

Run: python -m benchmarks.planning PILOT_SIZE FOLDER ...
Each folder holds a real study's responses.csv, and bins.csv if it has bins.
"""

import sys
from pathlib import Path

import numpy as np

from harness.pilots import planned_over_real

PILOTS = 20


def main() -> None:
    for folder in map(Path, sys.argv[2:]):
        ratios = planned_over_real(folder, int(sys.argv[1]), range(PILOTS))
        given = ratios[~np.isnan(ratios)]
        print(
            f"{folder.name}: {1 - given.size / ratios.size:.0%} refused; planned over real {np.median(given):.2f} in "
            f"the median; within a quarter {np.mean(abs(given - 1) <= 0.25):.0%}",
            flush=True,
        )


if __name__ == "__main__":
    main()
