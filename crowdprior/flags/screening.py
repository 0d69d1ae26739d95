"""The one list of flags that the dry run, the checks, the report and `exclude_flagged` all use."""

from collections.abc import Mapping
from typing import NamedTuple, TypedDict

from crowdprior.flags.outliers import far_numbers
from crowdprior.flags.pace import fast_pace
from crowdprior.flags.randomness import random_answers
from crowdprior.flags.straightlining import level_sliders, same_answers
from crowdprior.study.study import Study

# Each kind of flag, and what it says of those who have it.
KINDS = {
    "random": "gave answers that cannot be told from random ones",
    "level": "left the sliders level or at their default",
    "same_answer": "gave the same answer to everything",
    "outlier": "gave a number far beyond all others",
    "fast": "answered far more quickly than the others",
}


class Flag(TypedDict):
    """`participant` is the uploaded id. `cause` is the reason in plain words, and names nobody."""

    participant: str
    kind: str
    cause: str


class Screening(NamedTuple):
    # By participant, in the study's order. A participant has at most one of each kind.
    flags: list[Flag]
    # The ids of those without a flag who answered too little for random answers to show.
    too_short: list[str]


def screen(study: Study, response_times: Mapping[str, float] | None = None) -> Screening:
    """Flag the careless. Give it the whole study, before any exclusion, and each participant's median time by id."""
    random, too_short = random_answers(study)
    causes_by_kind = {
        "random": dict.fromkeys(random, KINDS["random"]),
        "level": level_sliders(study),
        "same_answer": same_answers(study),
        "outlier": far_numbers(study),
        "fast": fast_pace(study, response_times or {}),
    }
    flags = []
    for number, name in enumerate(study.participants):
        for kind, causes in causes_by_kind.items():
            if number in causes:
                flags.append(Flag(participant=name, kind=kind, cause=causes[number]))
    flagged = {flag["participant"] for flag in flags}
    too_short_ids = [study.participants[number] for number in too_short]
    return Screening(flags, [name for name in too_short_ids if name not in flagged])
