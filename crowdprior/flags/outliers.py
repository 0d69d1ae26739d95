"""Numbers far beyond all others, such as a price typed in cents."""

import math

import numpy as np

from crowdprior.shapes import Floats, Mask
from crowdprior.study.study import Study
from crowdprior.study.tasks import Numbers

# How far from the median a number must be, in widths of the middle 80% of its item's numbers.
OUTLIER_SPREADS = 20


def far_numbers(study: Study) -> dict[int, str]:
    """Give the reason for each participant who has an outlier, by their index."""
    said: dict[int, list[str]] = {}
    for item in study.items:
        numbers = item[Numbers]
        for row in np.flatnonzero(far_from_median(numbers.value)):
            participant = int(numbers.participant[row])
            said.setdefault(participant, []).append(f"said {numbers.value[row]:g} for {item.name!r}")
    causes = {}
    for participant, outliers in said.items():
        causes[participant] = f"{outliers[0]}, far from all others"
        if len(outliers) > 1:
            causes[participant] += f", and gave {len(outliers) - 1} more like it"
    return causes


def far_from_median(values: Floats) -> Mask:
    """Mark the outliers among an item's numbers, if it has at least four."""
    ordered = np.sort(values[~np.isnan(values)])
    if len(ordered) < 4:
        return np.zeros(len(values), bool)
    tenth = math.ceil(len(ordered) / 10)
    median = ordered[len(ordered) // 2]
    middle_width = ordered[-1 - tenth] - ordered[tenth]
    # Where most people agree the width is near 0, and any other number would be an outlier.
    spread = max(middle_width, abs(median) / 2) or 1
    return abs(values - median) > OUTLIER_SPREADS * spread
