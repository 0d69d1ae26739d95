"""What the numbers and comparisons say about a, b and the beliefs, roughly, by importance sampling.

Sliders leave it uncertain which bin is a belief's mode. Where the other answers follow the mode almost without fail,
that uncertainty decides how large a and b are and how far they spread. So it is averaged over, with a few candidate
beliefs for each cell.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit, log_expit, log_softmax, logsumexp, softmax

from crowdprior.shapes import Floats

# A scalar's log is sought on a grid, which closes in until enough of its points are within so many nats of the top.
WIDEST_GRID = (-15.0, 15.0)
GRID_POINTS, ENOUGH_POINTS, NATS = 13, 5, 8


class LogScalar(NamedTuple):
    """The mean and standard deviation of a scalar's log."""

    centre: float
    scale: float

    @property
    def value(self) -> float:
        return float(np.exp(self.centre))


class Candidates:
    """Beliefs drawn from what the sliders alone imply, as (candidate, bin, cell). `data` is Stan's."""

    def __init__(self, beliefs: Floats, choice_counts: Floats, data: dict[str, Any]) -> None:
        self.beliefs, self.data = beliefs, data
        _, bins, cells = beliefs.shape
        # Added to a softmax's input, this leaves out the padding.
        self.padding = np.where(data["slider_weight"] > 0, 0, -np.inf)
        self.modes = softmax(data["sharpness"] * beliefs + self.padding, axis=1)

        # These three are counts, as (bin, cell).
        named = np.bincount(data["number_at"] - 1, minlength=bins * cells)
        self.named = named[: bins * cells].reshape(bins, cells, order="F")
        self.agree, self.disagree = choice_counts[:cells].transpose(1, 2, 0)

        # Comparisons under the difference link.
        rated = data["chosen_at"] <= bins * cells
        self.cell, self.chosen = np.divmod(data["chosen_at"][rated] - 1, bins)
        self.other = (data["other_at"][rated] - 1) % bins

    def a_and_b(self) -> tuple[LogScalar, LogScalar]:
        """Estimate each given the other, since numbers and comparisons speak of the same mode."""
        shape, rate = self.data["shape"], self.data["rate"]
        first_b = log_scalar(self.comparisons, shape[3], rate[3])
        comparisons = self.comparisons(first_b.value)
        a = log_scalar(lambda a: self.numbers(a) + comparisons, shape[2], rate[2])
        numbers = self.numbers(a.value)
        b = log_scalar(lambda b: numbers + self.comparisons(b), shape[3], rate[3])
        return a, b

    def numbers(self, a: float) -> Floats:
        """Give the log likelihood of each cell's numbers, as (candidate, cell)."""
        log_naming = log_softmax(a * self.beliefs + self.padding, axis=1)
        return np.einsum("kc,rkc->rc", self.named, np.where(self.named, log_naming, 0))

    def comparisons(self, b: float) -> Floats:
        """Give the log likelihood of each cell's comparisons, as (candidate, cell)."""
        given_mode = self._given_mode(b)
        best = given_mode.max(axis=0)
        total = best + np.log(np.einsum("rkc,kc->rc", self.modes, np.exp(given_mode - best)))
        for belief, its_total in zip(self.beliefs, total, strict=True):
            np.add.at(its_total, self.cell, log_expit(2 * b * self._leads(belief)))
        return total

    def curvature(self, a: float, b: float) -> Floats:
        """Give how sharply those log likelihoods bend along each log P, as (candidate, bin, cell)."""
        sharpness = self.data["sharpness"]
        naming = softmax(a * self.beliefs + self.padding, axis=1)
        total = a**2 * self.named.sum(axis=0) * naming * (1 - naming)
        modes_after = softmax(sharpness * self.beliefs + self._given_mode(b), axis=1)
        total += sharpness**2 * (self.modes * (1 - self.modes) - modes_after * (1 - modes_after))
        for belief, its_total in zip(self.beliefs, total, strict=True):
            chance = expit(2 * b * self._leads(belief))
            for bins in (self.chosen, self.other):
                np.add.at(its_total, (bins, self.cell), (2 * b) ** 2 * chance * (1 - chance))
        return total * self.beliefs**2

    def _given_mode(self, b: float) -> Floats:
        """Give the log likelihood of a cell's comparisons under the mode link, as (mode, cell)."""
        return self.agree * log_expit(2 * b) + self.disagree * log_expit(-2 * b) + self.padding

    def _leads(self, belief: Floats) -> Floats:
        return belief[self.chosen, self.cell] - belief[self.other, self.cell]


def log_scalar(log_likelihood: Callable[[float], Floats], shape: float, rate: float) -> LogScalar:
    """Work out a scalar's posterior from its Gamma prior and its likelihood, which is averaged over the candidates."""
    lowest, highest = WIDEST_GRID
    while True:
        grid, step = np.linspace(lowest, highest, GRID_POINTS, retstep=True)
        marginal = [logsumexp(log_likelihood(value), axis=0).sum() for value in np.exp(grid)]
        density = np.array(marginal) + shape * grid - rate * np.exp(grid)
        near_top = grid[density > density.max() - NATS]
        if len(near_top) >= ENOUGH_POINTS:
            break
        lowest, highest = near_top[0] - step, near_top[-1] + step
    weights = softmax(density)
    centre = weights @ grid
    return LogScalar(centre, np.sqrt(weights @ (grid - centre) ** 2))
