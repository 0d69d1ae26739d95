"""What every task provides: its rules, its stored arrays, its observed shares and its words."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from crowdprior.priors.summaries import normalised
from crowdprior.shapes import Average, Floats, Ints, Mask
from crowdprior.study.bootstrap import bootstrap_mean
from crowdprior.study.scale import NOWHERE, Scale


def empty(dtype: type, dimensions: int = 1) -> Any:
    """Declare one of a task's arrays. Its default tells the stored format its type; a second axis runs over bins."""
    return field(default_factory=lambda: np.empty((0,) * dimensions, dtype))


class Cells(NamedTuple):
    """Rows of our own layout, as numbers. Bins count from 0, and an empty cell is NOWHERE or NaN."""

    bin: Ints
    other_bin: Ints
    value: Floats
    level: Floats

    @classmethod
    def of(cls, **columns: np.ndarray) -> Self:
        """Make rows from these columns, and leave the others empty."""
        any_column = next(iter(columns.values()))
        # Views of one value, which take no memory.
        no_bins = np.broadcast_to(NOWHERE, len(any_column))
        no_numbers = np.broadcast_to(np.nan, len(any_column))
        blank = cls(bin=no_bins, other_bin=no_bins, value=no_numbers, level=no_numbers)
        return blank._replace(**columns)


class Words(NamedTuple):
    """How files, messages and the report speak of a task."""

    plural: str
    # Other names for the task in a file, in lower case with no spaces.
    aliases: str
    # What is observed and predicted, such as "share of numbers", and its plural.
    share: str
    shares: str
    # An observed share in a sentence, from {share} and the {labels} of its bins.
    observed: str


@dataclass(frozen=True, eq=False)
class Answers(ABC):
    """One item's answers to one task, a row each, sorted by participant. A participant may have several rows."""

    task: ClassVar[str]
    words: ClassVar[Words]
    # Shares that differ by less than this are the same, as far as the task can express.
    resolution: ClassVar[float] = 1e-9

    participant: Ints = field(default_factory=lambda: np.empty(0, np.int64))

    def __len__(self) -> int:
        return len(self.participant)

    @property
    def arrays(self) -> dict[str, np.ndarray]:
        """The task's arrays by name, each with an entry for every row."""
        return {column.name: getattr(self, column.name) for column in fields(self)}

    def without(self, participants: Collection[int]) -> Self:
        """Drop these participants' rows."""
        keep = ~np.isin(self.participant, list(participants))
        return replace(self, **{name: array[keep] for name, array in self.arrays.items()})

    @cached_property
    def who(self) -> Ints:
        """The participants who answered, each once and in order."""
        return np.unique(self.participant)

    @cached_property
    def weights(self) -> Floats:
        """Each row's share of the whole. Repeats count as one participant."""
        repeats = np.bincount(self.participant)[self.participant]
        return 1 / (repeats * len(self.who))

    def by_participant(self, rows: np.ndarray, axis: int = 0) -> Floats:
        """Take each participant's mean over an axis that follows the rows."""
        if len(self.who) == len(self):
            return np.asarray(rows, float)
        first_rows = np.searchsorted(self.participant, self.who)
        sums = np.add.reduceat(rows, first_rows, axis=axis, dtype=float)
        row_counts = np.bincount(self.participant)[self.who]
        # Division broadcasts along the last axis, so the participants go there and back.
        means = sums.swapaxes(axis, -1) / row_counts
        return means.swapaxes(axis, -1)

    @classmethod
    @abstractmethod
    def faults(cls, filled: Mapping[str, Mask], cells: Cells) -> Iterator[tuple[Mask, str | None, str]]:
        """Give the rows that break each rule, the column at fault, and the cause, which may quote {value} or {bin}."""

    @classmethod
    @abstractmethod
    def from_cells(cls, participant: Ints, cells: Cells, bins: int) -> Self:
        """Gather sound rows, in any order. Equal answers must end in one order, since a dataset's id rests on it."""

    @abstractmethod
    def to_cells(self) -> tuple[Ints, Cells]:
        """Give the rows again, each with its participant."""

    @abstractmethod
    def given(self, scale: Scale) -> np.ndarray:
        """Give the answers as (row, …), the form in which a model gives them again as (draw, row, …)."""

    @abstractmethod
    def shares(self, given: np.ndarray, scale: Scale) -> Floats:
        """Reduce (draw, row, …) to (draw, share): what a figure of the answers shows."""

    def histograms(self, scale: Scale) -> Floats:
        """Give each participant's answers as (participant, bin), summing to 1."""
        return self.by_participant(self.given(scale))

    def observed(self, scale: Scale) -> Average:
        """Give the shares in the real answers, with bootstrap intervals."""
        return bootstrap_mean(self.histograms(scale))

    def share_bins(self, scale: Scale) -> Ints:
        """Give the bin that each share is about, as (share, 1), or its pair of bins, as (share, 2)."""
        return np.arange(len(scale))[:, None]

    def least_spread(self) -> Floats | float:
        """Give a share's least standard deviation on the arcsine scale. For a count among n, it is 1 / (2 √n)."""
        return 0.5 / np.sqrt(len(self.who))


class Beliefs(Answers):
    """Answers that each show a whole distribution over the bins, and are given as (row, bin)."""

    resolution = 1e-3

    def shares(self, given: Floats, scale: Scale) -> Floats:
        return self.weights @ normalised(given)

    def least_spread(self) -> float:
        return np.sqrt(self.resolution) / 2


def in_order(*arrays: np.ndarray) -> list[np.ndarray]:
    """Sort columns together: by the first, then among ties by the second, and so on."""
    # lexsort takes its main key last.
    order = np.lexsort(arrays[::-1])
    return [array[order] for array in arrays]


def tally(codes: Ints, weights: Any, size: int) -> Floats:
    """Make a weighted histogram for each draw: turn (draw, row) of codes below `size` into (draw, code)."""
    draw_count = len(codes)
    # Each draw gets its own range of codes, so that one call counts them all.
    distinct_codes = codes + size * np.arange(draw_count)[:, None]
    all_weights = np.broadcast_to(weights, codes.shape)
    totals = np.bincount(distinct_codes.ravel(), all_weights.ravel(), minlength=size * draw_count)
    return totals.reshape(-1, size).astype(float)
