"""The panel that each of the report's figures has for an item."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from crowdprior.fitting.checks.beliefs import low_to_high
from crowdprior.fitting.checks.shapes import Checks, Prediction
from crowdprior.plotting.axis import BinAxis, Places, listed_axis, shared_axis
from crowdprior.plotting.layout import lay_out
from crowdprior.plotting.lettering import UNBROKEN_SPACE
from crowdprior.plotting.panel import (
    BLACK,
    BLUE,
    GREY,
    ORANGE,
    VERMILION,
    Areas,
    Dots,
    Mark,
    Panel,
    Shading,
    Strokes,
    bar_corners,
    dot_centres,
    pairs,
    thinned,
    whisker_ends,
)
from crowdprior.plotting.prior_panels import estimate_marks, observed_dots, prior_panel
from crowdprior.plotting.svg import as_svg
from crowdprior.priors.priors import Priors
from crowdprior.report.catalogue import FIGURES, FigureSpec
from crowdprior.shapes import ServedPrior
from crowdprior.study.tasks import TASKS
from crowdprior.study.tasks.base import Beliefs

# In the figure of beliefs the participants reach from 0 to 100%, and the prior stands above them.
PRIOR_BOTTOM, PRIOR_HEIGHT = 104, 26


@dataclass
class ItemPanels:
    """Has a method for each kind of figure in FIGURES."""

    prior: ServedPrior
    checks: Checks
    curves: dict[str, Any]

    def priors(self, spec: FigureSpec) -> Panel:
        return prior_panel(self.prior["item"], self.prior)

    def answers(self, spec: FigureSpec) -> Panel:
        """Show counts as bars and whole beliefs as dots, each with its interval."""
        tasks = [task for task in self.prior["tasks"] if task in spec.tasks]
        axis, places = self._axis(tasks[0])
        marks: list[Mark] = []
        for task in sorted(tasks, key=lambda task: issubclass(TASKS[task], Beliefs)):
            observed = self._prediction(task)["observed"]
            label = TASKS[task].words.share.capitalize()
            whiskers = whisker_ends(places, observed["lower"], observed["upper"])
            if issubclass(TASKS[task], Beliefs):
                marks += [
                    Strokes(whiskers, BLACK, thinned(0.6, places)),
                    observed_dots(places, observed["mean"], label),
                ]
            else:
                bars = Areas(bar_corners(places, observed["mean"]), ORANGE, 0.45, label)
                marks += [bars, Strokes(whiskers, ORANGE, thinned(1.2, places))]
        return Panel(self.prior["item"], axis, marks, spec.measure)

    def predicted(self, spec: FigureSpec) -> Panel:
        (task,) = spec.tasks
        prediction = self._prediction(task)
        axis, places = self._axis(task)
        observed = prediction["observed"]["mean"]
        here = (self.prior["item"], task)
        missed = [each["bins"] for each in self.checks["surprising"] if (each["item"], each["task"]) == here]
        is_missed = [bins in missed for bins in prediction["bins"]]
        marks = [
            *estimate_marks(places, prediction["predicted"]["mean"], prediction["predicted"]["hdi"], "Predicted", BLUE),
            observed_dots(places, observed, "Observed"),
            Dots(dot_centres(places, observed)[is_missed], VERMILION, 6, "Outside the interval", is_hollow=True),
        ]
        return Panel(self.prior["item"], axis, marks, spec.measure)

    def beliefs(self, spec: FigureSpec) -> Panel:
        axis, places = self._bins
        stored = self.curves[self.prior["item"]]
        beliefs = np.array([*stored["others"], *stored["flagged"]], float)  # (participant, bin)
        has_order = self.prior.get("scale") != "categories"
        order = low_to_high(beliefs, has_order)
        rows = beliefs[order]
        heights = 100 * (np.arange(len(rows)) + 0.5) / len(rows)

        prior = np.array(self.prior["probabilities"])
        prior_bars = bar_corners(places, PRIOR_HEIGHT * prior / (places.stretch * prior).max(), PRIOR_BOTTOM)
        marks: list[Mark] = [Areas(prior_bars, GREY, 1, "The crowd's prior")]
        if has_order:
            bin_numbers = np.arange(len(prior))
            expected = np.interp(rows @ bin_numbers, bin_numbers, places.middle)
            marks.append(Dots(pairs(expected, heights), ORANGE, 1.6, "A participant's expected bin"))
        flagged = heights[order >= len(stored["others"])]
        if len(flagged):
            at_the_edge = pairs(np.full(len(flagged), axis.limits[1]), flagged)
            marks.append(Dots(at_the_edge, VERMILION, 3, "A flagged participant", "pointer"))
        return Panel(self.prior["item"], axis, marks, spec.measure, shading=_shading(rows, places))

    @cached_property
    def _bins(self) -> tuple[BinAxis, Places]:
        axis, (places,) = shared_axis([self.prior])
        return axis, places

    def _axis(self, task: str) -> tuple[BinAxis, Places]:
        """Give the axis of a task's shares, which for comparisons has the pairs that were asked."""
        if task != "comparison":
            return self._bins
        # So that a pair takes its second line at "vs".
        labels = [bin["label"].replace(" to ", f"{UNBROKEN_SPACE}to{UNBROKEN_SPACE}") for bin in self.prior["bins"]]
        asked = self._prediction(task)["bins"]
        return listed_axis([f"{labels[higher - 1]} vs {labels[lower - 1]}" for lower, higher in asked])

    def _prediction(self, task: str) -> Prediction:
        return self.checks["items"][self.prior["item"]]["tasks"][task]


def _shading(beliefs: np.ndarray, places: Places) -> Shading:
    """Shade (participant, bin), with a blank column between each two bins, which has a width only at a break."""
    densities = beliefs * places.stretch
    # A few who are certain must not make everyone else pale.
    darkest = np.quantile(densities.max(axis=1), 0.75)
    darkness = np.zeros((len(beliefs), 2 * beliefs.shape[1] - 1))
    darkness[:, ::2] = (densities / darkest).clip(max=1)
    return Shading(np.maximum.accumulate(pairs(places.left, places.right).ravel()), darkness, top=100)


class ReportFigures:
    """Draws any page of a fit's figures."""

    def __init__(self, priors: Priors, checks: Checks, curves: dict[str, Any]) -> None:
        self.priors = priors
        self.items = {item: ItemPanels(prior, checks, curves) for item, prior in priors.served.items()}

    def file(self, name: str, number: int, format: str) -> bytes:
        """Draw one page of a figure. Pages count from 1."""
        spec = FIGURES[name]
        panels = [getattr(self.items[item], spec.kind)(spec) for item in spec.pages(self.priors)[number - 1]]
        page = lay_out(panels, spec.columns(self.priors))
        if format == "svg":
            return as_svg(page, spec.title).encode()
        from crowdprior.plotting.matplotlib_figure import as_figure, as_file

        return as_file(as_figure(page), format)
