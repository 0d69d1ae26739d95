"""How much of the crowd's prior, mixed into a participant's sliders, best predicts the number that they named?

Run: python -m benchmarks.mixing FOLDER ...
Each folder holds the responses.csv and bins.csv of a real study in which the same people gave sliders and numbers.
"""

import sys
from pathlib import Path

import numpy as np

import crowdprior
from crowdprior import local
from crowdprior.priors.individuals.measures import CROWD_SHARE, mixed
from crowdprior.study.tasks import Numbers, Sliders

SHARES = np.arange(1, 1001) / 1000
RESAMPLES = 2000


def chances_of_named_bins(folder: Path) -> np.ndarray:
    """Give, for each number, who named it and its bin's probability under their own sliders and under the prior."""
    files = folder / "responses.csv", folder / "bins.csv"
    priors = crowdprior.fit(*files, progress=False)
    found = []
    for item in local.read(*files).study.items:
        sliders = item[Sliders]
        numbers = item[Numbers].without(np.setdiff1d(item.participants, sliders.who))
        if numbers:
            rows = np.searchsorted(sliders.who, numbers.participant)
            own = sliders.histograms(item.scale)[rows, numbers.bin]
            found.append([numbers.participant, own, priors[item.name].probabilities[numbers.bin]])
    return np.hstack(found)


def main() -> None:
    rng = np.random.default_rng(0)
    for folder in map(Path, sys.argv[1:]):
        who, own, crowd = chances_of_named_bins(folder)
        scores = np.log([mixed(own, crowd, share) for share in SHARES]).T  # (number, share)
        by_participant = np.array([scores[who == each].sum(axis=0) for each in np.unique(who)])
        resampled = [rng.choice(by_participant, len(by_participant)).sum(axis=0) for _ in range(RESAMPLES)]
        lower, upper = np.quantile(SHARES[np.argmax(resampled, axis=1)], [0.025, 0.975])
        mean_scores = dict(zip(SHARES.tolist(), scores.mean(axis=0), strict=True))
        best = SHARES[scores.mean(axis=0).argmax()]
        print(f"{folder.name}: {len(own)} numbers, {(own == 0).sum()} in a bin that its giver rated 0")
        print(f"  best share {best:g} ({lower:g} to {upper:g})")
        for share in sorted({best, CROWD_SHARE, 0.1, 0.5, 1}):
            print(f"  mean log probability at {share:g}: {mean_scores[share]:.3f}")


if __name__ == "__main__":
    main()
