"""The ways in which labs ask. A new task is a module here and an entry at the end of this table."""

from crowdprior.study.tasks.base import Answers
from crowdprior.study.tasks.choice import Choices
from crowdprior.study.tasks.comparison import Comparisons
from crowdprior.study.tasks.number import Numbers
from crowdprior.study.tasks.probability import Probabilities
from crowdprior.study.tasks.quantile import Quantiles
from crowdprior.study.tasks.slider import Sliders

TASKS: dict[str, type[Answers]] = {
    kind.task: kind for kind in (Sliders, Numbers, Comparisons, Probabilities, Choices, Quantiles)
}

__all__ = ["TASKS", "Answers", "Choices", "Comparisons", "Numbers", "Probabilities", "Quantiles", "Sliders"]
