"""The ways in which labs ask. A new task is a module here and an entry at the end of this table."""

from crowdprior_core.study.tasks.base import Answers
from crowdprior_core.study.tasks.choice import Choices
from crowdprior_core.study.tasks.comparison import Comparisons
from crowdprior_core.study.tasks.number import Numbers
from crowdprior_core.study.tasks.probability import Probabilities
from crowdprior_core.study.tasks.quantile import Quantiles
from crowdprior_core.study.tasks.slider import Sliders

TASKS: dict[str, type[Answers]] = {
    kind.task: kind for kind in (Sliders, Numbers, Comparisons, Probabilities, Choices, Quantiles)
}

__all__ = ["TASKS", "Answers", "Choices", "Comparisons", "Numbers", "Probabilities", "Quantiles", "Sliders"]
