"""The participants as the checks list them: by number, id and label, with their flags."""

from collections import defaultdict
from functools import cache

import numpy as np

from crowdprior.fitting.checks.shapes import Identity, Participant, Reason
from crowdprior.flags.screening import Screening
from crowdprior.study.study import Study


def listed(kept: Study, screening: Screening) -> list[Participant]:
    """List those whose answers were fitted. The screening is of the whole study, so that excluding moves no flag."""
    reasons: defaultdict[str, list[Reason]] = defaultdict(list)
    for flag in screening.flags:
        reasons[flag["participant"]].append({"kind": flag["kind"], "cause": flag["cause"]})
    participants: list[Participant] = []
    for index in np.unique(np.concatenate([item.participants for item in kept.items])).tolist():
        flags = reasons[kept.participants[index]]
        participants.append({**identity(kept.participants, index), "flagged": bool(flags), "flags": flags})
    return participants


@cache
def label(number: int) -> str:
    """Name a participant as a spreadsheet names its columns (A … Z, AA …), since a number could be taken for an id."""
    leading, last = divmod(number - 1, 26)
    last_letter = chr(ord("A") + last)
    if leading:
        return label(leading) + last_letter
    return last_letter


def identity(names: tuple[str, ...], index: int) -> Identity:
    """Give the three ways to name the participant at this index of the study's ids."""
    return {"number": index + 1, "id": names[index], "label": label(index + 1)}
