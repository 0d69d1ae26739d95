"""An item's direct answers, as a distribution for each participant. Only the owner of a study may see them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from crowdprior.bins import Bin
from crowdprior.shapes import Describes, Floats, Ints, ScaleKind


class Pieces(NamedTuple):
    """Participants' distributions on the number line, in pieces. A piece's mass is even between its bounds.

    Equal bounds make a point. The pieces are sorted by their owner, and each owner's masses sum to 1.
    """

    # Counted from 0 among those who gave these answers.
    owner: Ints
    lower: Floats
    upper: Floats
    mass: Floats

    def means(self) -> Floats:
        """Give each owner's expected value."""
        middles = (self.lower + self.upper) / 2
        return np.bincount(self.owner, weights=self.mass * middles).astype(float)

    def variances(self) -> Floats:
        """Give each owner's variance. An even piece has width² / 12 of its own."""
        deviations = (self.lower + self.upper) / 2 - self.means()[self.owner]
        within = (self.upper - self.lower) ** 2 / 12
        return np.bincount(self.owner, weights=self.mass * (deviations**2 + within)).astype(float)

    def shares_between(self, cuts: Floats) -> Floats:
        """Give, as (owner, span), the mass below the first cut, between each two, and from the last on."""
        first_span = np.searchsorted(cuts, self.lower, side="right")
        last_span = np.maximum(np.searchsorted(cuts, self.upper, side="left"), first_span)
        # One entry for each piece and each span that it reaches into.
        reach = last_span - first_span + 1
        piece = np.repeat(np.arange(len(reach)), reach)
        first_entry = reach.cumsum() - reach
        span = first_span[piece] + np.arange(len(piece)) - first_entry[piece]

        edges = np.concatenate([[-np.inf], cuts, [np.inf]])
        overlap = np.minimum(self.upper[piece], edges[span + 1]) - np.maximum(self.lower[piece], edges[span])
        width = (self.upper - self.lower)[piece]
        fraction = np.divide(overlap, width, out=np.ones(len(piece)), where=width > 0)

        shape = (self.owner[-1] + 1, len(cuts) + 1)
        place = np.ravel_multi_index((self.owner[piece], span), shape)
        shares = np.bincount(place, weights=self.mass[piece] * fraction, minlength=shape[0] * shape[1])
        return shares.reshape(shape).astype(float)


class Roster(NamedTuple):
    """Who took part in a fit. A participant's number is their place in `ids`."""

    ids: Sequence[str]
    # By item, the numbers of all who answered it in any task, rising.
    answered: Mapping[str, Ints]
    # By id, the kinds of flag of those who have any.
    flags: Mapping[str, Sequence[str]]


@dataclass(frozen=True, eq=False)
class DirectAnswers:
    """The answers that show whole beliefs or, where nobody gave any, the numbers and choices."""

    describes: Describes
    # The participants' numbers in the study, rising.
    who: Ints
    bins: tuple[Bin, ...]
    scale: ScaleKind
    # (who, bin), each row summing to 1. A participant's repeats are averaged.
    shares: Floats
    # Where the answers are numbers or quantiles, which say more than their bins do.
    pieces: Pieces | None
