"""An item's sample: what its participants said, as a distribution each over its bins."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from crowdprior.fitting.models.crowd.cells import ValueCells, value_cells
from crowdprior.fitting.models.crowd.constants import COMPARISONS_SAMPLE_SIZE, END_PSEUDO_COUNT, PSEUDO_COUNT
from crowdprior.fitting.models.crowd.strategies import peaks_from_comparisons
from crowdprior.priors.student import student_factor
from crowdprior.shapes import Describes, Floats, Ints, RestsOn
from crowdprior.study.direct import direct_answers
from crowdprior.study.study import Item


@dataclass(frozen=True, eq=False)
class Sample:
    item: Item
    describes: Describes
    rests_on: RestsOn
    # The participants' numbers in the study.
    who: Ints
    # (who, bin), each row summing to 1.
    shares: Floats
    # They sum to 1, and are equal unless other people answered the item in a less direct task.
    weights: Floats
    # Where the prior rests on values: where they lie inside the bins, and each participant's expected value.
    cells: ValueCells | None = None
    means: Floats | None = None

    @property
    def size(self) -> int:
        return len(self.who)

    @property
    def bin_count(self) -> int:
        return self.shares.shape[1]

    @cached_property
    def average(self) -> Floats:
        return self.weights @ self.shares

    @cached_property
    def positions(self) -> Floats | None:
        """Where each bin lies: at its middle, which is infinite if it is open. Three or more categories lie nowhere."""
        if self.item.scale.kind == "numbers":
            return self.item.scale.extents.mean(axis=0)
        if self.item.scale.kind == "ordered" or self.bin_count == 2:
            return np.arange(self.bin_count, dtype=float)
        return None

    @cached_property
    def effective_size(self) -> float:
        """How many single guesses, one from each person, would give an average as precise (Rao & Scott 1981).

        It is the number of participants for single guesses, and more for several guesses each or for whole beliefs.
        """
        one_guess_each = 1 - self.average @ self.average
        between_people = self.weights @ ((self.shares - self.average) ** 2).sum(axis=1)
        # One more participant, with a single guess, keeps this defined where everyone agrees.
        design_effect = (self.size * between_people + 1) / (self.size * one_guess_each + 1)
        return float(self.size / design_effect)

    @cached_property
    def unseen_variance(self) -> float:
        """An allowance for ways of answering that so few people cannot show, as a share of one guess's variance."""
        if self.rests_on == "comparisons":
            return 1 / min(self.size + 1, COMPARISONS_SAMPLE_SIZE)
        return 1 / (1 + self.size**4)

    @cached_property
    def pseudo_counts(self) -> Floats:
        """The Dirichlet prior that keeps every bin above 0."""
        counts = np.full(self.bin_count, PSEUDO_COUNT[self.describes] / self.bin_count)
        if self.describes == "best_guesses" and self.positions is not None:
            counts[[0, -1]] += END_PSEUDO_COUNT
        return counts

    @cached_property
    def student_factor(self) -> float:
        """How much wider Student's 95% interval is than the normal distribution's."""
        return student_factor(max(self.size - 1, 2))

    def influence(self, values: Floats, weights: Floats) -> Floats:
        """Give each participant's part in the error of a weighted mean. Their squares add up to its variance.

        `values` is (who, column), and so is the result.
        """
        bessel = np.sqrt(self.size / max(self.size - 1, 1))
        return bessel * weights[:, None] * (values - weights @ values)


def sample_of(item: Item, most_values: int) -> Sample:
    """Take an item's direct answers or, if it has only comparisons, where each participant's peak may lie."""
    direct = direct_answers(item)
    if direct is None:
        peaks = peaks_from_comparisons(item)
        return Sample(item, "best_guesses", "comparisons", item.participants, peaks, _equal(len(peaks)))
    weights = _equal(len(direct.who))
    if direct.pieces is None:
        return Sample(item, direct.describes, "bins", direct.who, direct.shares, weights)
    cells = value_cells(direct.pieces, item.scale, most_values)
    return Sample(item, direct.describes, "values", direct.who, direct.shares, weights, cells, direct.pieces.means())


def _equal(count: int) -> Floats:
    return np.full(count, 1 / count)
