"""What a reader must know before trusting a crowd fit."""

from collections.abc import Sequence

import numpy as np

from crowdprior.fitting.models.crowd.sample import Sample

FEWEST_TRUSTED = 5
NAMES_SHOWN = 5


def notes(samples: Sequence[Sample]) -> list[str]:
    direct = [sample for sample in samples if sample.direct]
    cases = {
        "Nobody rated whole beliefs for {}: what is served is the distribution of people's best guesses, which is "
        "sharper than their beliefs.": [sample for sample in samples if sample.describes == "best_guesses"],
        "Only comparisons for {}: they say little, so the intervals are wide, the prior is flatter than the truth, "
        "and questions about numbers are refused. Ask for sliders or numbers too.": [
            x for x in samples if not x.direct
        ],
        f"Fewer than {FEWEST_TRUSTED} participants answered {{}} directly: the data say little about how people "
        "differ, so the intervals are wide and rest largely on the model's assumptions.": [
            sample for sample in direct if sample.size < FEWEST_TRUSTED
        ],
        "Everyone gave the same answer for {}: the intervals only allow for people who were not asked. Check that the "
        "answers are not the form's defaults.": [sample for sample in direct if _unanimous(sample)],
    }
    return [text.format(_named(affected)) for text, affected in cases.items() if affected]


def _unanimous(sample: Sample) -> bool:
    return sample.size > 1 and sample.describes == "beliefs" and np.allclose(sample.shares, sample.shares[0])


def _named(samples: list[Sample]) -> str:
    names = ", ".join(f"'{sample.item.name}'" for sample in samples[:NAMES_SHOWN])
    return names + (f" and {len(samples) - NAMES_SHOWN:,} more items" if len(samples) > NAMES_SHOWN else "")
