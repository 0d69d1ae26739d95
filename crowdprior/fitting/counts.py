"""Count what a fit's methods paragraph tells of its study, and cannot read off the priors."""

from collections.abc import Iterable

import numpy as np

from crowdprior.fitting.shapes import StudyCounts
from crowdprior.shapes import Ints
from crowdprior.study.direct import direct_tasks
from crowdprior.study.study import Study
from crowdprior.study.tasks import Answers, Choices, Quantiles


def study_counts(kept: Study) -> StudyCounts:
    """Count a study after its exclusions, and before any bins are chosen for it."""
    by_task = {}
    for task in kept.tasks:
        by_task[task] = _distinct(item.answers[task].who for item in kept.items if task in item.answers)
    repeated = [[answers for answers in direct_tasks(item) if _has_repeats(answers)] for item in kept.items]
    return {
        "participants": _distinct(item.participants for item in kept.items),
        "by_task": by_task,
        "items_without_bins": sum(not item.scale.bins for item in kept.items),
        "items_with_repeats": sum(map(bool, repeated)),
        "items_with_repeated_guesses": sum(isinstance(tasks[0], Choices) for tasks in repeated if tasks),
    }


def _distinct(participants: Iterable[Ints]) -> int:
    return len(np.unique(np.concatenate(list(participants))))


def _has_repeats(answers: Answers) -> bool:
    # One answer in quantiles has several rows.
    return not isinstance(answers, Quantiles) and len(answers) > len(answers.who)
