"""A participant picks the likelier of two bins."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from crowdprior.shapes import Average, Floats, Ints, Mask
from crowdprior.study.bootstrap import bootstrap_share
from crowdprior.study.scale import NOWHERE, Scale
from crowdprior.study.tasks.base import Answers, Cells, Words, empty, in_order, tally


def share_nearer(beliefs: Floats, first: Ints, second: Ints, rows: Any = slice(None)) -> Floats:
    """Give the mass of these rows of (row, bin) that lies nearer the first bin of each pair. Midway counts as half."""
    below = np.pad(beliefs.cumsum(axis=1), ((0, 0), (1, 0)))
    lower = (below[rows, (first + second + 1) // 2] + below[rows, (first + second) // 2 + 1]) / 2
    return np.where(first < second, lower, 1 - lower).clip(0, 1)


def nearer(first: Ints, second: Ints, bins: int) -> Ints:
    """Tell, as (pair, bin), whether a bin is nearer the first of a pair (+1), the second (-1) or neither (0)."""
    return (2 * share_nearer(np.eye(bins), first, second).T - 1).astype(np.int64)


@dataclass(frozen=True, eq=False)
class Comparisons(Answers):
    """A model gives an answer again by saying whether the same bin is chosen."""

    task = "comparison"
    words = Words(
        "comparisons",
        "pairedcomparison",
        "share choosing the higher bin",
        "shares of comparisons",
        "{share} chose “{labels[1]}” over “{labels[0]}”",
    )

    chosen: Ints = empty(np.int64)
    other: Ints = empty(np.int64)

    @classmethod
    def faults(cls, filled: Mapping[str, Mask], cells: Cells) -> Iterator[tuple[Mask, str | None, str]]:
        yield ~filled["bin"] | ~filled["other_bin"], None, "a comparison needs the chosen bin and the other bin"
        yield (cells.bin == cells.other_bin) & (cells.bin != NOWHERE), None, "bin {bin} is compared with itself"
        # The value may say which side won, and to ignore it would turn half the comparisons round.
        yield filled["value"], "value", "a comparison has no value: its bin is the one that was chosen"

    @classmethod
    def from_cells(cls, participant: Ints, cells: Cells, bins: int) -> Self:
        return cls(*in_order(participant, cells.bin, cells.other_bin))

    def to_cells(self) -> tuple[Ints, Cells]:
        return self.participant, Cells.of(bin=self.chosen, other_bin=self.other)

    @cached_property
    def pairs(self) -> tuple[Ints, Ints, Ints]:
        """The distinct pairs as (pair, lower or higher bin), each row's pair, and how often each pair was asked."""
        lower, higher = np.sort([self.chosen, self.other], axis=0)
        size = higher.max(initial=0) + 1
        codes, pair, counts = np.unique(lower * size + higher, return_inverse=True, return_counts=True)
        return np.column_stack(np.divmod(codes, size)), pair, counts

    def given(self, scale: Scale) -> Mask:
        return np.ones(len(self), bool)

    def share_bins(self, scale: Scale) -> Ints:
        return self.pairs[0]

    def shares(self, given: Mask, scale: Scale) -> Floats:
        _, pair, counts = self.pairs
        return tally(np.broadcast_to(pair, given.shape), given == (self.chosen > self.other), len(counts)) / counts

    def distances(self, given: Mask, q: Floats, scale: Scale) -> Floats:
        # How much of the crowd's mass lies nearer the bin that was not chosen.
        pairs, pair, _ = self.pairs
        if scale.kind == "categories":
            return abs((given == (self.chosen > self.other)) - (q[pairs[:, 1]] / q[pairs].sum(axis=1))[pair])
        nearer_higher = share_nearer(q[None], pairs[:, 1], pairs[:, 0])[0]
        return abs((given == (self.chosen > self.other)) - nearer_higher[pair])

    def observed(self, scale: Scale) -> Average:
        return bootstrap_share(self.shares(self.given(scale)[None], scale)[0], self.pairs[2])

    def least_spread(self) -> Floats:
        return 0.5 / np.sqrt(self.pairs[2])
