"""A pace far quicker than the others'."""

from collections.abc import Mapping

import numpy as np

from crowdprior.flags.robust import robust_sd
from crowdprior.study.study import Study

# A flag needs both: this many times the median pace, and this many standard deviations on the log scale.
TIMES_QUICKER = 3
DEVIATIONS = 2.5
FEWEST_TIMED = 5


def fast_pace(study: Study, response_times: Mapping[str, float]) -> dict[int, str]:
    """Give the reason for each participant whose median time is far below the others', by their index."""
    if not response_times:
        return {}
    times = np.array([response_times.get(name, np.nan) for name in study.participants])
    # Sliders take longer than a number, so only those who did the same tasks are compared.
    group = _sets_of_tasks(study)
    causes = {}
    for code in np.unique(group):
        timed = np.flatnonzero((group == code) & (times > 0))
        if len(timed) < FEWEST_TIMED:
            continue
        log_times = np.log(times[timed])
        lead = np.median(log_times) - log_times
        least_lead = max(np.log(TIMES_QUICKER), DEVIATIONS * robust_sd(log_times))
        for row in np.flatnonzero(lead > least_lead):
            causes[int(timed[row])] = f"answered {np.exp(lead[row]):.1f} times as fast as the median participant"
    return causes


def _sets_of_tasks(study: Study) -> np.ndarray:
    """Give each participant a code that is equal for those who did the same tasks."""
    tasks = study.tasks
    did_task = np.zeros((len(study.participants), len(tasks)), bool)
    for item in study.items:
        for task, answers in item.answers.items():
            did_task[answers.who, tasks.index(task)] = True
    return np.unique(did_task, axis=0, return_inverse=True)[1]
