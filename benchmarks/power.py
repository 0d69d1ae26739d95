"""How often do studies that were planned for a power of 0.8 find their effect?

Run: python -m benchmarks.power PILOTS [FOLDER FACTOR] ...
Each folder holds a real study's responses.csv, with numbers, and items.csv, with a factor of two levels.
"""

import sys
from itertools import batched
from pathlib import Path

import numpy as np

from harness.pilots import EFFECTS, found_in_real, planned_and_found

STUDIES_PER_PILOT = 10


def main() -> None:
    pilots = int(sys.argv[1])
    rng = np.random.default_rng(0)

    def show(name: str, found: list[float]) -> None:
        print(f"{name}: found in {np.mean(found):.0%}; {1 - len(found) / pilots:.0%} of pilots refused", flush=True)

    for design in EFFECTS:
        for pilot_size in (20, 60):
            _, found = planned_and_found(rng, design, pilot_size, pilots, STUDIES_PER_PILOT)
            show(f"{design}, pilot of {pilot_size}", found)
    _, found = planned_and_found(rng, "within", 60, pilots, STUDIES_PER_PILOT, scenarios=16, item_sd=0.15, over="items")
    show("within, over 16 items, pilot of 60", found)
    for folder, factor in batched(sys.argv[2:], 2, strict=True):
        show(f"{folder}, pilot of 60", found_in_real(Path(folder), factor, rng, 60, pilots, STUDIES_PER_PILOT))


if __name__ == "__main__":
    main()
