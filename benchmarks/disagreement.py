"""How often do the intervals of the variance's split hold the truth, and how often does the verdict warn of it?

Run: python -m benchmarks.disagreement
"""

import numpy as np

from harness.crowds import CROWDS
from harness.differing import splits_and_truth

STUDIES = 1000
SIZES = 10, 30, 200


def main() -> None:
    print("| Crowd | True share | Participants | Own | Disagreement | Share | Warned |\n|---|---|---|---|---|---|---|")
    for crowd in CROWDS:
        for size in SIZES:
            splits, truth = splits_and_truth(crowd, size, STUDIES, np.random.default_rng(size))
            held = [np.mean([s[part]["lower"] <= truth[part] <= s[part]["upper"] for s in splits]) for part in truth]
            warned = np.mean([split["share"]["lower"] > 0.5 for split in splits])
            rates = " | ".join(f"{rate:.1%}" for rate in [*held, warned])
            print(f"| {crowd} | {truth['share']:.0%} | {size} | {rates} |")


if __name__ == "__main__":
    main()
