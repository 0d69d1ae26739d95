"""The figures that a fit has: what each shows, and which items are on each of its pages."""

from dataclasses import dataclass
from typing import Any

from crowdprior.dataset.study import TASKS

# A page fits a page of a journal.
ROWS_PER_PAGE = 6
FORMATS = {"svg": "image/svg+xml", "png": "image/png"}


@dataclass(frozen=True)
class FigureSpec:
    title: str
    caption: str
    # An item has a panel if it has any of these.
    tasks: tuple[str, ...]

    def pages(self, priors: dict[str, Any]) -> list[list[str]]:
        items = [name for name, prior in priors.items() if set(prior["tasks"]) & set(self.tasks)]
        size = ROWS_PER_PAGE * self.columns(priors)
        return [items[start : start + size] for start in range(0, len(items), size)]

    def columns(self, priors: dict[str, Any]) -> int:
        bins = [len(prior["bins"]) for prior in priors.values() if set(prior["tasks"]) & set(self.tasks)]
        return 1 if len(bins) <= 1 else 2 if len(bins) in (2, 4) or max(bins) > 30 else 3


_PREDICTED = "Rings mark what lies outside the 95% HDI; up to one in twenty does so by chance."

FIGURES = {
    "priors": FigureSpec(
        "The priors",
        "The crowd's belief Q, as the posterior mean with its 95% HDI, over the mean normalised sliders. An item "
        "without sliders shows the share of numbers instead.",
        TASKS,
    ),
    "answers": FigureSpec(
        "Sliders and numbers",
        "The mean of the normalised sliders, and the share of numbers in each bin, with bootstrap 95% intervals.",
        ("slider", "number"),
    ),
    "choices": FigureSpec(
        "Paired comparisons",
        "The share who chose the higher bin of each pair over the lower, with bootstrap 95% intervals.",
        ("comparison",),
    ),
    "predicted-sliders": FigureSpec(
        "Sliders, predicted and observed",
        f"The posterior predictive mean of the sliders, with the observed mean. {_PREDICTED}",
        ("slider",),
    ),
    "predicted-numbers": FigureSpec(
        "Numbers, predicted and observed",
        f"The posterior predictive share of numbers in each bin, with the observed share. {_PREDICTED}",
        ("number",),
    ),
    "predicted-comparisons": FigureSpec(
        "Comparisons, predicted and observed",
        f"The posterior predictive share choosing the higher bin, with the observed share. {_PREDICTED}",
        ("comparison",),
    ),
    "beliefs": FigureSpec(
        "Participants' beliefs around Q",
        "Each thin line is the posterior mean of one participant's belief. A panel shows an even spread of up to 40 "
        "participants, and up to five who were flagged.",
        TASKS,
    ),
}
