"""How often do the checks flag data from the model, and someone who answers backwards?

Run: python -m benchmarks.flags [MODEL ...]
"""

import sys
from collections import Counter
from typing import Any

import numpy as np

from harness.planted import backwards, checks_of, fitted, flagged, from_crowd, from_franke2016

STUDIES, PLANTED = {"crowd": 100, "franke2016": 20}, 10
# Participants, items and bins.
SIZE = 30, 4, 8


def checked(model: str, seed: int, planted: bool) -> dict[str, Any]:
    rng = np.random.default_rng(seed)
    study = (from_crowd if model == "crowd" else from_franke2016)(*SIZE, rng)
    return checks_of(fitted(backwards(study, 1) if planted else study, model))


def main() -> None:
    for model in sys.argv[1:] or STUDIES:
        counts: Counter[str] = Counter()
        for checks in (checked(model, seed, planted=False) for seed in range(STUDIES[model])):
            counts.update(
                participants=len(checks["participants"]),
                flagged=len(flagged(checks)),
                shares=sum(task["checked"] for task in checks["tasks"].values()),
                surprising=len(checks["surprising"]),
                plain=sum(each["plain"] for each in checks["surprising"]),
            )
        caught = sum(1 in flagged(checked(model, seed, planted=True)) for seed in range(PLANTED))
        print(f"{model}: {dict(counts)}; backwards caught in {caught} of {PLANTED}", flush=True)


if __name__ == "__main__":
    main()
