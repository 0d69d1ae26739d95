"""What a reader must know before trusting a crowd fit."""

from collections.abc import Sequence

import numpy as np

from crowdprior.fitting.models.crowd.sample import Sample

FEWEST_TRUSTED = 5
NAMES_SHOWN = 5
GUESSES = (
    "Nobody rated whole beliefs for {}: what is served is the distribution of people's best guesses, which is sharper "
    "than their beliefs."
)
COMPARISONS = (
    "Only comparisons for {}: they say little, so the intervals are wide, the prior is flatter than the truth, and "
    "questions about numbers are refused. Ask for sliders or numbers too."
)
FEW = (
    f"Fewer than {FEWEST_TRUSTED} participants answered {{}} directly: the data say little about how people differ, so "
    "the intervals are wide and rest largely on the model's assumptions."
)
UNANIMOUS = (
    "Everyone gave the same answer for {}: the intervals only allow for people who were not asked. Check that the "
    "answers are not the form's defaults."
)


def notes(samples: Sequence[Sample]) -> list[str]:
    direct = [sample for sample in samples if sample.rests_on != "comparisons"]
    affected = {
        GUESSES: [sample for sample in samples if sample.describes == "best_guesses"],
        COMPARISONS: [sample for sample in samples if sample.rests_on == "comparisons"],
        FEW: [sample for sample in direct if sample.size < FEWEST_TRUSTED],
        UNANIMOUS: [sample for sample in direct if _is_unanimous(sample)],
    }
    return [note.format(_named(those)) for note, those in affected.items() if those]


def _is_unanimous(sample: Sample) -> bool:
    return sample.size > 1 and sample.describes == "beliefs" and np.allclose(sample.shares, sample.shares[0])


def _named(samples: list[Sample]) -> str:
    names = ", ".join(f"'{sample.item.name}'" for sample in samples[:NAMES_SHOWN])
    if len(samples) > NAMES_SHOWN:
        return f"{names} and {len(samples) - NAMES_SHOWN:,} more items"
    return names
