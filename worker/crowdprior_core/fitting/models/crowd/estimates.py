"""Six estimates of an item's mean belief, as functions of how much each participant counts.

A row of weights is a study with some participants left out, or one draw of the Bayesian bootstrap. Both go through
the same code, so the blend is learned for the very estimates that are served.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import lru_cache

import numpy as np

from crowdprior.priors.summaries import evenly, normalised
from crowdprior.shapes import Floats
from crowdprior_core.fitting.models.crowd.habits import Habits
from crowdprior_core.fitting.models.crowd.panels import Panel

ESTIMATES = ("average", "typical", "smooth", "broad", "similar", "balanced")
# An item is compared with at most this many, which keeps the cost linear in the number of items.
MOST_PEERS = 100
# What an item counts for among its peers, where an identical one counts 1. Without a close peer it stays as it is.
OWN_WEIGHT = 0.1
# Items compared at a time, which bounds the memory.
BATCH = 20


class Estimates:
    """For items of one kind, beliefs or best guesses, each with at least one member."""

    def __init__(self, panels: Sequence[Panel], participants: int) -> None:
        self.panels = panels
        self.habits = Habits(panels, participants)
        self.families: dict[Hashable, list[Panel]] = defaultdict(list)
        for panel in panels:
            self.families[panel.item.scale.key].append(panel)

    def given(self, weights: Floats, own: dict[Panel, Floats]) -> Iterator[tuple[Panel, Floats]]:
        """Each panel's (estimate, row, bin), from weights on all participants and on its own members."""
        tilts = self.habits.tilts(weights)
        for family in self.families.values():
            for panel, similar in zip(family, _similar(family, own), strict=True):
                average, typical = own[panel] @ panel.shares, _typical(panel, own[panel])
                smooth, broad = typical @ kernel(panel.bins, 1), average @ kernel(panel.bins, max(panel.bins / 8, 2))
                balanced = normalised(own[panel] * tilts(panel)) @ panel.shares
                estimates = np.stack([average, typical, smooth, broad, similar, balanced])
                yield panel, panel.reach * estimates + (1 - panel.reach) * average


def _typical(panel: Panel, own: Floats) -> Floats:
    """The average, with less weight on those who are far from it."""
    average = own @ panel.shares
    distances = _squared_distances(average, panel.shares)
    usual = (own * distances).sum(axis=1, keepdims=True) + 1e-12
    return normalised(own * np.exp(-distances / usual)) @ panel.shares


def _squared_distances(rows: Floats, others: Floats) -> Floats:
    """Between each of `rows` and each of `others`, over any leading axes."""
    distances = (-2 * rows) @ others.mT
    distances += np.vecdot(rows, rows)[..., None]
    distances += np.vecdot(others, others)[..., None, :]
    return distances.clip(0, out=distances)


@lru_cache(maxsize=32)
def kernel(bins: int, width: float) -> Floats:
    """Row k spreads bin k over its neighbours. Mass that would leave the scale is reflected back."""
    k = np.arange(bins)
    images = np.stack([k, -1 - k, 2 * bins - 1 - k])[:, None]
    return normalised(np.exp(-0.5 * ((k[:, None] - images) / width) ** 2).sum(axis=0))


def _similar(family: list[Panel], own: dict[Panel, Floats]) -> Iterator[Floats]:
    """The averages of items with the same bins, weighted by how well chance explains their distance from this one.

    Distances are between cumulative distributions, so that mass in the next bin is nearly a match.
    """
    peers = [family[position] for position in evenly(len(family), MOST_PEERS)]
    peer_averages, peer_sizes = _averages(peers, own), np.array([peer.size for peer in peers])
    scatter = sum(peer.shares.cumsum(axis=1).var(axis=0).sum() * peer.size for peer in peers)
    # Pooled over the peers, with a little added for when each has a single member.
    variance = (scatter + 0.1) / ((peer_sizes - 1).sum() + 1)
    for start in range(0, len(family), BATCH):
        batch = family[start : start + BATCH]
        averages, sizes = _averages(batch, own), np.array([[panel.size] for panel in batch])
        distances = _squared_distances(averages.cumsum(axis=2), peer_averages.cumsum(axis=2))
        closeness = np.exp(distances / (-2 * variance * (1 / sizes + 1 / peer_sizes)))
        closeness *= [[peer is not panel for peer in peers] for panel in batch]
        yield from normalised(closeness @ peer_averages + OWN_WEIGHT * averages).swapaxes(0, 1)


def _averages(panels: list[Panel], own: dict[Panel, Floats]) -> Floats:
    return np.stack([own[panel] @ panel.shares for panel in panels], axis=1)
