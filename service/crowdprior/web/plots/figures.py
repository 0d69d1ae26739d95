"""Each figure's panel for one item, from the stored summaries."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from crowdprior.web.catalogue import FIGURES
from crowdprior.web.plots.marks import BLACK, BLUE, GREY, ORANGE, VERMILION, Bars, Curve, Dots, Mark, Ranges
from crowdprior.web.plots.sheet import Panel, Series, draw

Q = Curve("Q, with 95% HDI", BLUE)
PREDICTED = Curve("predicted, with 95% HDI", BLUE)
PREDICTED_PAIRS = Ranges("predicted, with 95% HDI", BLUE)
OBSERVED = Dots("observed", BLACK)
SURPRISING = Dots("outside the HDI", VERMILION, size=6.5, hollow=True)
ANSWERS = {"slider": Dots("mean slider", BLACK), "number": Bars("share of numbers", ORANGE)}
CHOICES = Bars("share choosing the higher bin", BLUE)
PARTICIPANTS = Curve("a participant", GREY, width=0.45, alpha=0.6)
FLAGGED = Curve("a flagged participant", VERMILION, width=0.8, dashes="--")


@dataclass(frozen=True)
class ItemView:
    name: str
    source: dict[str, Any]

    @property
    def prior(self) -> dict[str, Any]:
        return self.source["priors"]["items"][self.name]

    @property
    def tasks(self) -> dict[str, Any]:
        return self.source["checks"]["items"][self.name]["tasks"]

    def q(self) -> Series:
        return Series(Q, self.prior["probabilities"], self.prior["hdi"]["lower"], self.prior["hdi"]["upper"])

    def observed(self, task: str, mark: Mark) -> Series:
        observed = self.tasks[task]["observed"]
        return Series(mark, observed["mean"], observed["lower"], observed["upper"])

    def panel(self, series: list[Series], of_pairs: bool = False) -> Panel:
        labels = [bin["label"] for bin in self.prior["bins"]]
        if not of_pairs:
            return Panel(self.name, [[label] for label in labels], series)
        pairs = [[labels[high - 1], f"vs {labels[low - 1]}"] for low, high in self.tasks["comparison"]["bins"]]
        return Panel(self.name, pairs, series, top=1)


def _priors(item: ItemView) -> Panel:
    shown = [Series(mark, item.tasks[task]["observed"]["mean"]) for task, mark in ANSWERS.items() if task in item.tasks]
    panel = item.panel([item.q(), *shown[:1]] if "slider" in item.tasks else [*shown, item.q()])
    return replace(panel, title=f"{item.name} (best guesses)") if item.prior["describes"] == "best_guesses" else panel


def _answers(item: ItemView) -> Panel:
    return item.panel([item.observed(task, ANSWERS[task]) for task in ("number", "slider") if task in item.tasks])


def _choices(item: ItemView) -> Panel:
    return item.panel([item.observed("comparison", CHOICES)], of_pairs=True)


def _predicted(task: str, item: ItemView) -> Panel:
    check, of_pairs = item.tasks[task], task == "comparison"
    mean, hdi, observed = check["predicted"]["mean"], check["predicted"]["hdi"], check["observed"]["mean"]
    missed = [x["bins"] for x in item.source["checks"]["surprising"] if (x["item"], x["task"]) == (item.name, task)]
    rings = np.where([bins in missed for bins in check["bins"]], observed, np.nan)
    predicted = Series(PREDICTED_PAIRS if of_pairs else PREDICTED, mean, hdi["lower"], hdi["upper"])
    return item.panel([predicted, Series(OBSERVED, observed), Series(SURPRISING, rings)], of_pairs)


def _beliefs(item: ItemView) -> Panel:
    curves = item.source["curves"][item.name]
    people = [
        Series(mark, curves[who]) for who, mark in (("others", PARTICIPANTS), ("flagged", FLAGGED)) if curves[who]
    ]
    return item.panel([*people, item.q()])


PANELS: dict[str, tuple[Callable[[ItemView], Panel], str]] = {
    "priors": (_priors, "probability"),
    "answers": (_answers, "share"),
    "choices": (_choices, "share choosing the higher bin"),
    "predicted-sliders": (partial(_predicted, "slider"), "mean slider"),
    "predicted-numbers": (partial(_predicted, "number"), "share of numbers"),
    "predicted-comparisons": (partial(_predicted, "comparison"), "share choosing the higher bin"),
    "beliefs": (_beliefs, "probability"),
}


def figure(source: dict[str, Any], name: str, page: int, file_format: str) -> bytes:
    """Pages count from 1."""
    (panel, axis_title), spec, priors = PANELS[name], FIGURES[name], source["priors"]["items"]
    panels = [panel(ItemView(item, source)) for item in spec.pages(priors)[page - 1]]
    return draw(panels, spec.columns(priors), axis_title, file_format)
