"""An item's participants, split into those whose beliefs were seen and those whose were not."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from crowdprior.priors.summaries import normalised
from crowdprior.shapes import Floats, Ints
from crowdprior_core.fitting.random import dirichlet
from crowdprior_core.study.study import Item
from crowdprior_core.study.tasks import Numbers, Sliders

# Up to this many participants an item may borrow in full. Beyond it borrowing fades like 1 / n, as a prior does.
FEW = 10
# The share of the stranger's belief that is spread over all bins. It keeps every bin of every draw above 0.
OPEN_MIND = 0.1


@dataclass(frozen=True, eq=False)
class Panel:
    """The members are those who gave sliders or, where nobody did, those who gave numbers."""

    item: Item
    members: Ints
    # (member, bin), each row summing to 1.
    shares: Floats

    @classmethod
    def of(cls, item: Item) -> "Panel":
        answers = item[Sliders] or item[Numbers]
        return cls(item, answers.who, answers.histograms(item.scale) if answers else np.empty((0, len(item.scale))))

    @property
    def size(self) -> int:
        return len(self.members)

    @property
    def bins(self) -> int:
        return len(self.item.scale)

    @property
    def best_guesses(self) -> bool:
        return not len(self.item[Sliders])

    @cached_property
    def outsiders(self) -> Ints:
        """Those who answered the item, but only in a task that says less."""
        return np.setdiff1d(self.item.participants, self.members)

    @property
    def outsider_weight(self) -> float:
        """Together they count for less than a few members, so that a link that is somewhat wrong cannot take over."""
        return FEW / (FEW + len(self.outsiders))

    @property
    def reach(self) -> float:
        """The most of Q that may come from anywhere but the plain average."""
        return min(1, 2 * FEW / (self.size + FEW))

    @cached_property
    def concentration(self) -> float:
        """Of the Dirichlet that disagrees as much as the members do, and somewhat more where they are few."""
        average = self.shares.mean(axis=0)
        disagreement = ((self.shares - average) ** 2).sum() / max(1 - average @ average, 1e-9)
        return max(self.size / (disagreement + 0.5 / self.size) - 1, 0.5)

    @property
    def surprise(self) -> float:
        """The chance that the stranger is nothing like the members. It matters only where they are very few."""
        return 1 / (self.size**2 + 1)

    def stranger(self, blend: Floats, rng: np.random.Generator) -> Floats:
        """For each row, the belief of someone who was not asked."""
        surprising = rng.random((len(blend), 1)) < self.surprise
        belief = dirichlet(np.where(surprising, 1 / self.bins, self.concentration * blend + 1e-9), rng)
        return (1 - OPEN_MIND) * belief + OPEN_MIND * normalised(rng.standard_exponential(blend.shape))

    def expected_stranger(self, blend: Floats) -> Floats:
        kept = (1 - OPEN_MIND) * (1 - self.surprise)
        return kept * blend + (1 - kept) / self.bins
