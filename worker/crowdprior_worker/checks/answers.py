"""An item's answers to one task, real or replicated, as the shares that a figure of the data shows."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from crowdprior.dataset.study import Floats, Ints, Item
from crowdprior.priors.summaries import RESAMPLES, bootstrap_mean
from crowdprior_worker.models.base import Replicates


class Task(ABC):
    """`answers` are always (draw, row, …). The real ones are a single draw."""

    real: Any
    # For each share: the bins that it is about, and how many participants' or comparisons' worth it rests on.
    bins: Ints
    counts: Ints
    # Differences below this are finer than the task can express.
    resolution = 1e-9

    def __init__(self, item: Item, participant: Ints) -> None:
        self.size = len(item.bins)
        self.who, self.first, repeats = np.unique(participant, return_index=True, return_counts=True)
        # Repeats count as one participant.
        self.weights = np.repeat(1 / (repeats * len(self.who)), repeats)
        self.bins, self.counts = np.arange(self.size)[:, None], np.full(self.size, len(self.who))

    @abstractmethod
    def answers(self, replicates: Replicates) -> Any: ...

    @abstractmethod
    def shares(self, answers: Any) -> Floats:
        """(draw, share)."""

    @abstractmethod
    def distances(self, answers: Any, q: Floats) -> Floats:
        """(draw, row): how far each answer is from the crowd's belief."""

    @abstractmethod
    def bootstrap(self, rng: np.random.Generator) -> dict[str, Any]:
        """The real shares' 95% intervals, as lower and upper."""

    def least_spread(self) -> Floats:
        """Of a share on the arcsine scale, where counting noise does not depend on the share."""
        return 0.5 / np.sqrt(self.counts)

    def by_participant(self, rows: Floats) -> Floats:
        """Each one's mean over the second axis."""
        return np.add.reduceat(rows * self.weights * len(self.who), self.first, axis=1)


class Rating(Task):
    resolution = 1e-3

    def __init__(self, item: Item) -> None:
        super().__init__(item, item.sliders.participant)
        self.sliders, self.real = item.sliders, item.sliders.normalised[None]

    def answers(self, replicates: Replicates) -> Floats:
        return replicates.sliders / (replicates.sliders @ np.ones((self.size, 1)))

    def shares(self, answers: Floats) -> Floats:
        return self.weights @ answers

    def distances(self, answers: Floats, q: Floats) -> Floats:
        # The earth mover's distance: how many bins the mass would have to travel.
        return abs((answers - q).cumsum(axis=-1)) @ np.ones(self.size)

    def bootstrap(self, rng: np.random.Generator) -> dict[str, Any]:
        return bootstrap_mean(self.sliders.shares()[1])

    def least_spread(self) -> Floats:
        return np.full(self.size, np.sqrt(self.resolution) / 2)


class Naming(Task):
    def __init__(self, item: Item) -> None:
        super().__init__(item, item.numbers.participant)
        self.real = item.numbers.bin[None]

    def answers(self, replicates: Replicates) -> Ints:
        return replicates.numbers

    def shares(self, answers: Ints) -> Floats:
        return _tally(answers, self.weights, self.size)

    def distances(self, answers: Ints, q: Floats) -> Floats:
        return (abs(self.bins - self.bins.T) @ q)[answers]

    def bootstrap(self, rng: np.random.Generator) -> dict[str, Any]:
        return bootstrap_mean(self.by_participant(self.bins == self.real).T)


class Choosing(Task):
    """An answer is whether the higher bin of the pair was chosen."""

    def __init__(self, item: Item) -> None:
        pairs = item.comparisons
        super().__init__(item, pairs.participant)
        codes = np.minimum(pairs.chosen, pairs.other) * self.size + np.maximum(pairs.chosen, pairs.other)
        codes, self.pair, self.counts = np.unique(codes, return_inverse=True, return_counts=True)
        self.bins, self.real = np.column_stack(np.divmod(codes, self.size)), (pairs.chosen > pairs.other)[None]

    def answers(self, replicates: Replicates) -> Any:
        return replicates.comparisons == self.real

    def shares(self, answers: Any) -> Floats:
        return _tally(np.broadcast_to(self.pair, answers.shape), answers, len(self.bins)) / self.counts

    def distances(self, answers: Any, q: Floats) -> Floats:
        # How much of the crowd's mass lies nearer the bin that was not chosen. Mass midway counts as half.
        nearer_higher = (1 + np.sign(np.arange(self.size) - self.bins.mean(axis=1, keepdims=True))) / 2
        return abs(answers - (nearer_higher @ q)[self.pair])

    def bootstrap(self, rng: np.random.Generator) -> dict[str, Any]:
        resampled = rng.binomial(self.counts, self.shares(self.real), (RESAMPLES, len(self.bins))) / self.counts
        return dict(zip(("lower", "upper"), np.quantile(resampled, [0.025, 0.975], axis=0).tolist(), strict=True))


def tasks_of(item: Item) -> dict[str, Task]:
    kinds = {"slider": Rating, "number": Naming, "comparison": Choosing}
    return {task: kinds[task](item) for task in item.tasks}  # type: ignore[abstract]


def _tally(codes: Ints, weights: Any, size: int) -> Floats:
    """(draw, code): the total weight of each draw's rows with that code."""
    flat = (codes + size * np.arange(len(codes))[:, None]).ravel()
    totals = np.bincount(flat, np.broadcast_to(weights, codes.shape).ravel(), size * len(codes))
    return totals.reshape(-1, size).astype(float)
