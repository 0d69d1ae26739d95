"""Each figure's panel for one item. Colours are Okabe and Ito's, and no two series differ by colour alone."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from crowdprior.fitting.checks.beliefs import low_to_high
from crowdprior.fitting.checks.shapes import Checks
from crowdprior.priors.individuals.measures import moments_of_bin_numbers
from crowdprior.priors.prior import Prior
from crowdprior.priors.priors import Priors
from crowdprior.report.catalogue import FIGURES
from crowdprior.report.grid import draw
from crowdprior.study.tasks import TASKS
from crowdprior.study.tasks.base import Beliefs

BLUE, ORANGE, VERMILION, GREY = "#0072b2", "#e69f00", "#d55e00", "#8c8c8c"
# In the figure of beliefs the participants reach from 0 to 100%, and Q stands above them.
Q_BOTTOM, Q_HEIGHT = 104, 26


@dataclass
class Panel:
    """Has a method for each kind of figure in FIGURES, which takes the item's tasks that the figure is about."""

    axes: Axes
    prior: Prior
    checks: Checks
    curves: dict[str, Any]

    def priors(self, tasks: list[str]) -> None:
        self._estimate("Q", self.prior.probabilities, self.prior.hdi)
        for task in sorted(filter(self._is_per_bin, tasks), key=lambda task: not issubclass(TASKS[task], Beliefs))[:1]:
            self._observed(task, whiskers=False)

    def answers(self, tasks: list[str]) -> None:
        for task in tasks:
            self._observed(task, whiskers=True)

    def predicted(self, tasks: list[str]) -> None:
        check, here = self._check(tasks[0]), (self.prior.item, tasks[0])
        self._estimate("predicted", check["predicted"]["mean"], check["predicted"]["hdi"], self._is_per_bin(tasks[0]))
        self.axes.plot(observed := check["observed"]["mean"], "o", color="black", ms=2.6, mew=0, label="observed")
        missed = [each["bins"] for each in self.checks["surprising"] if (each["item"], each["task"]) == here]
        rings = np.where([bins in missed for bins in check["bins"]], observed, np.nan)
        self.axes.plot(rings, "o", color=VERMILION, ms=6.5, mfc="none", mew=0.9, label="outside the HDI")

    def beliefs(self, tasks: list[str]) -> None:
        stored = self.curves[self.prior.item]
        beliefs = np.array([*stored["others"], *stored["flagged"]], float)  # (participant, bin)
        has_order = self.prior.served.get("scale") != "categories"
        order = low_to_high(beliefs, has_order)
        is_flagged = order >= len(stored["others"])
        rows = beliefs[order]
        heights = 100 * (np.arange(len(rows)) + 0.5) / len(rows)
        bin_count = len(self.prior.bins)

        # A few who are certain must not make everyone else pale.
        darkest = np.quantile(rows.max(axis=1), 0.75)
        style: dict[str, Any] = {"cmap": "Blues", "origin": "lower", "aspect": "auto", "interpolation": "nearest"}
        self.axes.imshow(rows, extent=(-0.5, bin_count - 0.5, 0, 100), vmin=0, vmax=darkest, zorder=1, **style)
        if has_order:
            places = moments_of_bin_numbers(rows).mean - 1
            self.axes.plot(places, heights, "o", color=ORANGE, ms=1.8, mew=0, label="a participant's expected bin")
        if is_flagged.any():
            at_the_edge = np.full(is_flagged.sum(), bin_count - 0.5)
            marker: dict[str, Any] = {"color": VERMILION, "ms": 3.5, "mew": 0, "clip_on": False}
            self.axes.plot(at_the_edge, heights[is_flagged], "<", label="a flagged participant", **marker)

        q = self.prior.probabilities
        self._bars(np.full(bin_count, Q_BOTTOM), Q_BOTTOM + Q_HEIGHT * q / q.max(), color=GREY, label="Q")
        self.axes.set_ylim(0, Q_BOTTOM + Q_HEIGHT)

    def labels(self, task: str | None) -> list[str]:
        labels = [bin["label"] for bin in self.prior.bins]
        return (
            ["\nvs ".join(labels[k - 1] for k in bins[::-1]) for bins in self._check(task)["bins"]] if task else labels
        )

    @property
    def _is_ordered(self) -> bool:
        return self.prior.served.get("scale") != "categories" and len(self.prior.bins) > 2

    def _check(self, task: str) -> Any:
        return self.checks["items"][self.prior.item]["tasks"][task]

    def _is_per_bin(self, task: str) -> bool:
        return len(self._check(task)["bins"][0]) == 1

    def _estimate(self, name: str, mean: Any, hdi: Any, joined: bool = True) -> None:
        x, label = np.arange(len(mean)), f"{name}, with 95% HDI"
        if joined and self._is_ordered:
            self.axes.fill_between(x, hdi["lower"], hdi["upper"], color=BLUE, alpha=0.25, lw=0)
            self.axes.plot(mean, color=BLUE, lw=1.1, label=label)
        elif joined:
            self._bars(np.zeros(len(mean)), mean, color=BLUE, alpha=0.35, label=label)
            self.axes.vlines(x + 0.15, hdi["lower"], hdi["upper"], color=BLUE, lw=1.1)
        else:
            self._bars(hdi["lower"], hdi["upper"], color=BLUE, alpha=0.25)
            self.axes.hlines(mean, x - 0.4, x + 0.4, color=BLUE, lw=1.1, label=label)

    def _observed(self, task: str, whiskers: bool) -> None:
        observed, label = self._check(task)["observed"], TASKS[task].words.share
        # Among categories the estimate has the bars.
        as_dots = issubclass(TASKS[task], Beliefs) or not (self._is_ordered or whiskers)
        colour = "black" if as_dots else ORANGE
        if as_dots:
            self.axes.plot(observed["mean"], "o", color=colour, ms=2.6, mew=0, label=label)
        else:
            self._bars(np.zeros(len(observed["mean"])), observed["mean"], color=colour, alpha=0.5, label=label)
        if whiskers:
            self.axes.vlines(range(len(observed["mean"])), observed["lower"], observed["upper"], color=colour, lw=0.8)

    def _bars(self, bottom: Any, top: Any, **style: Any) -> None:
        """Draw bars as one shape with gaps. Axes.bar makes one for each, which is ten times as slow."""
        x = (np.arange(len(top))[:, None] + [-0.4, 0.4, np.nan]).ravel()
        self.axes.fill_between(x, np.repeat(bottom, 3), np.repeat(top, 3), lw=0, zorder=0.8, **style)


def figure(priors: Priors, checks: Checks, curves: dict[str, Any], name: str, page: int, format: str) -> bytes:
    """Draw one page of a figure. Pages count from 1."""
    spec = FIGURES[name]

    def panel(prior: Prior, axes: Axes) -> tuple[str, list[str]]:
        own, tasks = Panel(axes, prior, checks, curves), [task for task in prior.served["tasks"] if task in spec.tasks]
        getattr(own, spec.kind)(tasks)
        guesses = spec.kind == "priors" and prior.served["describes"] == "best_guesses"
        return prior.item + " (best guesses)" * guesses, own.labels(tasks[0] if len(spec.tasks) == 1 else None)

    panels = [partial(panel, priors[item]) for item in spec.pages(priors)[page - 1]]
    return draw(panels, spec.columns(priors), spec.y_label, format)
