"""A participant picks the likelier of two bins."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from crowdprior.priors.summaries import mass_below_edges
from crowdprior.shapes import Average, Floats, Ints, Mask
from crowdprior.study.bootstrap import bootstrap_share
from crowdprior.study.scale import NOWHERE, Scale
from crowdprior.study.tasks.base import Answers, Cells, Words, empty, in_order


def share_nearer(beliefs: Floats, first: Ints, second: Ints, rows: Any = slice(None)) -> Floats:
    """Give the mass of a belief that lies nearer the first bin of a pair than the second. Midway counts as half.

    `beliefs` is (row, bin). `rows` says which row goes with each pair; by default all do, which gives (row, pair).
    """
    below = mass_below_edges(beliefs)
    # The edges on either side of a bin that is exactly midway. Where no bin is, they are the same edge.
    edge_before_middle = (first + second + 1) // 2
    edge_after_middle = (first + second) // 2 + 1
    nearer_lower_bin = (below[rows, edge_before_middle] + below[rows, edge_after_middle]) / 2
    return np.where(first < second, nearer_lower_bin, 1 - nearer_lower_bin).clip(0, 1)


def nearer(first: Ints, second: Ints, bins: int) -> Ints:
    """Tell, as (pair, bin), whether a bin is nearer the first of a pair (+1), the second (-1) or neither (0)."""
    all_mass_on_one_bin = np.eye(bins)
    share = share_nearer(all_mass_on_one_bin, first, second).T  # 1, 0 or ½
    return (2 * share - 1).astype(np.int64)


class AskedPairs(NamedTuple):
    """The distinct pairs of bins that an item's comparisons ask about."""

    # (pair, 2): the lower bin and the higher.
    bins: Ints
    # Each row's pair.
    of_row: Ints
    # How often each pair was asked.
    counts: Ints


@dataclass(frozen=True, eq=False)
class Comparisons(Answers):
    """An answer is `given` as whether the bin in `chosen` wins: always for a real one, not so for a simulated one."""

    task = "comparison"
    words = Words(
        plural="comparisons",
        aliases="pairedcomparison",
        share="share choosing the higher bin",
        shares="shares of comparisons",
        observed="{share} chose “{labels[1]}” over “{labels[0]}”",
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
    def pairs(self) -> AskedPairs:
        lower, higher = np.sort([self.chosen, self.other], axis=0)
        # A pair is coded as one number, whose two digits in this base are its bins.
        base = higher.max(initial=0) + 1
        codes, pair_of_row, counts = np.unique(lower * base + higher, return_inverse=True, return_counts=True)
        bins = np.column_stack(np.divmod(codes, base))
        return AskedPairs(bins, pair_of_row, counts)

    def given(self, scale: Scale) -> Mask:
        return np.ones(len(self), bool)

    def share_bins(self, scale: Scale) -> Ints:
        return self.pairs.bins

    def shares(self, given: Mask, scale: Scale) -> Floats:
        """Give the share who chose the higher bin, as (draw, pair)."""
        pair_by_pair = self._higher_wins(given).take(np.argsort(self.pairs.of_row), axis=1)
        pair_starts = self.pairs.counts.cumsum() - self.pairs.counts
        # A draw at a time, since reduceat would first make integers of them all.
        times_higher_won = np.array([np.add.reduceat(wins, pair_starts, dtype=np.int32) for wins in pair_by_pair])
        return times_higher_won / self.pairs.counts

    def observed(self, scale: Scale) -> Average:
        as_one_draw = self.given(scale)[None]
        shares = self.shares(as_one_draw, scale)[0]
        return bootstrap_share(shares, self.pairs.counts)

    def least_spread(self) -> Floats:
        return 0.5 / np.sqrt(self.pairs.counts)

    def _higher_wins(self, given: Mask) -> Mask:
        """Turn "the participant's bin wins" into "the higher bin wins"."""
        participant_chose_higher = self.chosen > self.other
        return given == participant_chose_higher
