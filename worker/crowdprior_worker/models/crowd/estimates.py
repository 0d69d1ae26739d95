"""Six estimates of an item's mean belief, as functions of how much each participant counts.

A row of weights is a study with some participants left out, or one draw of the Bayesian bootstrap. Both go through
the same code, so the blend is learned for the very estimates that are served.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import lru_cache

import numpy as np

from crowdprior.dataset.study import Floats, Item
from crowdprior_worker.models.crowd.panels import Panel, evenly, normalised

ESTIMATES = ("average", "typical", "smooth", "broad", "similar", "balanced")
# An item is compared with at most this many, which keeps the cost linear in the number of items.
MOST_PEERS = 100
# What an item counts for among its peers, where an identical one counts 1. Without a close peer it stays as it is.
OWN_WEIGHT = 0.2


class Estimates:
    """For items of one kind, beliefs or best guesses, each with at least one member."""

    def __init__(self, panels: Sequence[Panel], participants: int) -> None:
        self.panels = panels
        self.styles = {panel: _styles(panel) for panel in panels}
        self.style_sums, self.items_answered = np.zeros((participants, 2)), np.zeros(participants)
        self.families: dict[Hashable, list[Panel]] = defaultdict(list)
        for panel in panels:
            self.style_sums[panel.members] += self.styles[panel]
            self.items_answered[panel.members] += 1
            self.families[_scale(panel.item)].append(panel)

    def given(self, weights: Floats, own: dict[Panel, Floats]) -> Iterator[tuple[Panel, Floats]]:
        """Each panel's (estimate, row, bin), from weights on all participants and on its own members."""
        for family in self.families.values():
            for panel, similar in zip(family, _similar(family, own), strict=True):
                average, typical = own[panel] @ panel.shares, _typical(panel, own[panel])
                smooth, broad = typical @ kernel(panel.bins, 1), average @ kernel(panel.bins, max(panel.bins / 8, 2))
                balanced = self._balanced(panel, weights, own[panel])
                estimates = np.stack([average, typical, smooth, broad, similar, balanced])
                yield panel, panel.reach * estimates + (1 - panel.reach) * average

    def _balanced(self, panel: Panel, weights: Floats, own: Floats) -> Floats:
        """Lean against the way in which the members, judged on their other items, differ from the whole study."""
        sums, counts = self.style_sums.copy(), self.items_answered.copy()
        sums[panel.members] -= self.styles[panel]
        counts[panel.members] -= 1
        # Two unremarkable answers are added, so that a habit is not inferred from a single item.
        habits = sums / (counts[:, None] + 2)
        everyone = weights @ habits / (weights @ (self.items_answered > 0))[:, None]
        gap = normalised(weights[:, panel.members]) @ habits[panel.members] - everyone
        # Twice the tilt that would close the gap, so that a part share of the blend is enough.
        return normalised(own * np.exp((-2 * gap @ self.styles[panel].T).clip(-20, 20))) @ panel.shares


def _styles(panel: Panel) -> Floats:
    """How high each member answers, and how much they stake on the crowd's favourite bins, in standard deviations."""
    styles = panel.shares @ np.column_stack([np.arange(panel.bins), panel.shares.mean(axis=0)])
    return (styles - styles.mean(axis=0)) / (styles.std(axis=0) + 1e-9)


def _typical(panel: Panel, own: Floats) -> Floats:
    """The average, with less weight on those who are far from it."""
    average = own @ panel.shares
    distances = _squared_distances(average, panel.shares)
    usual = (own * distances).sum(axis=1, keepdims=True) + 1e-12
    return normalised(own * np.exp(-distances / usual)) @ panel.shares


def _squared_distances(rows: Floats, others: Floats) -> Floats:
    return ((rows**2).sum(axis=1)[:, None] + (others**2).sum(axis=1) - 2 * rows @ others.T).clip(0)


@lru_cache(maxsize=32)
def kernel(bins: int, width: float) -> Floats:
    """Row k spreads bin k over its neighbours. Mass that would leave the scale is reflected back."""
    k = np.arange(bins)
    images = np.stack([k, -1 - k, 2 * bins - 1 - k])[:, None]
    return normalised(np.exp(-0.5 * ((k[:, None] - images) / width) ** 2).sum(axis=0))


def _scale(item: Item) -> Hashable:
    """Equal for items with the same bins."""
    return tuple(own.label if own.lower is None and own.upper is None else (own.lower, own.upper) for own in item.bins)


def _similar(family: list[Panel], own: dict[Panel, Floats]) -> Iterator[Floats]:
    """The averages of items with the same bins, weighted by how well chance explains their distance from this one.

    Distances are between square roots, where one participant's spike counts for less.
    """
    peers = [family[position] for position in evenly(len(family), MOST_PEERS)]
    averages = np.stack([own[peer] @ peer.shares for peer in peers], axis=1)
    roots = np.stack([own[peer] @ np.sqrt(peer.shares) for peer in peers], axis=1)
    lengths, sizes = (roots**2).sum(axis=2), np.array([peer.size for peer in peers])
    scatter = sum(np.sqrt(peer.shares).var(axis=0).sum() * peer.size for peer in peers)
    variance = (scatter + 0.1) / ((sizes - 1).sum() + 1)
    for panel in family:
        root = own[panel] @ np.sqrt(panel.shares)
        distances = (root**2).sum(axis=1)[:, None] + lengths - 2 * (roots @ root[..., None])[..., 0]
        closeness = np.exp(-distances / (variance * (1 / panel.size + 1 / sizes))) * [p is not panel for p in peers]
        yield normalised((closeness[:, None] @ averages)[:, 0] + OWN_WEIGHT * own[panel] @ panel.shares)
