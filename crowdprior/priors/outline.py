"""A prior as a stand-in sees it: its range, its spikes, and the CDF of the rest at cuts between its bins or values."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from crowdprior.priors.families import Moments
from crowdprior.priors.number_line import NumberLine
from crowdprior.priors.summaries import mass_below_edges, normalised
from crowdprior.shapes import Floats, Ints

MOST_SPIKES = 3
# Among other points, a spike has at least this share of the mass.
SPIKE_SHARE = 0.1
# It also has so many times its neighbours' share: fewer at an end, where answers pile up.
TIMES_INSIDE = 3
TIMES_AT_AN_END = 2
# A point bin among intervals is a point mass by design, and needs only this share.
POINT_BIN_SHARE = 0.02
# Of each tail, what the starting point ignores, and what may lie beyond a spike that ends the range.
TAIL = 0.05


@dataclass(frozen=True, eq=False)
class Outline:
    """What a family is fitted to. A spike is a single value with so much mass that it is kept as a point mass."""

    # The ends of the range.
    lower: float
    upper: float
    # The value of each spike, and its mass as (draw, spike).
    spikes: Floats
    spike_shares: Floats
    # Where the CDF is known. They rise from one end of the prior to the other, and may be infinite there.
    cuts: Floats
    # (draw, cut): the mass below each cut, without the spikes.
    below: Floats
    # How many bins or values are left for a family to match.
    places: int

    @classmethod
    def of(cls, line: NumberLine, draws: Floats, on_values: bool, with_spikes: bool) -> Self:
        """Outline (draw, span). Values are cut halfway between neighbours, as point bins are: people round."""
        mean_shares = draws.mean(axis=0)
        points = np.unique(line.lower[line.is_point])
        span_is_point = line.share_at(points)  # (span, point)

        spike_indices = np.empty(0, int)
        if with_spikes and points.size:
            among_points = on_values or bool(line.is_point.all())
            spike_indices = _find_spikes(draws @ span_is_point, among_points)
        span_is_spike = span_is_point[:, spike_indices]  # (span, spike)
        without_spikes = draws * (1 - span_is_spike.sum(axis=1))

        lower = line.lower.min()
        upper = line.upper.max()
        if on_values:
            bounds = np.union1d(line.lower, line.upper)
            midpoints = (bounds[:-1] + bounds[1:]) / 2
            cuts = np.array([lower, *midpoints, upper])
            between_cuts = line.rebin(without_spikes, cuts.tolist())
            # Past a spike at the last value that anyone gave, there is only the allowance for values that nobody gave.
            if 0 in spike_indices and mean_shares[line.lower < points[0]].sum() < TAIL:
                lower = points[0]
            if len(points) - 1 in spike_indices and mean_shares[line.upper > points[-1]].sum() < TAIL:
                upper = points[-1]
        else:
            midpoints = (line.upper[:-1] + line.lower[1:]) / 2
            cuts = np.array([lower, *midpoints, upper])
            between_cuts = without_spikes

        is_mostly_points = on_values and mean_shares[line.is_point].sum() > 0.5
        places = len(points) if is_mostly_points else len(cuts) - 1
        return cls(
            lower=float(lower),
            upper=float(upper),
            spikes=points[spike_indices],
            spike_shares=draws @ span_is_spike,
            cuts=cuts,
            below=mass_below_edges(between_cuts),
            places=places - len(spike_indices),
        )

    @property
    def moments(self) -> Moments:
        """Give a rough mean and standard deviation, from which a fit starts. Mass is uniform between two cuts."""
        shares = normalised(np.diff(self.below.mean(axis=0)))
        cuts = self._cuts_drawn_in(shares)
        middles = (cuts[:-1] + cuts[1:]) / 2
        mean = (shares * middles).sum()
        # The law of total variance. A uniform distribution's own variance is width² / 12.
        variance_within = np.diff(cuts) ** 2 / 12
        variance = (shares * ((middles - mean) ** 2 + variance_within)).sum()
        return Moments(mean, np.sqrt(variance), self.lower, self.upper)

    def _cuts_drawn_in(self, shares: Floats) -> Floats:
        """Winsorise the cuts, so that an open bin lies on its edge, and absurd values lie near the others."""
        first_span, last_span = shares.cumsum().searchsorted([TAIL, 1 - TAIL]).tolist()
        # Keep the spans that hold all but the tails, and one more on each side.
        first_cut = max(first_span - 1, 0)
        last_cut = min(last_span + 2, len(shares))
        finite_cuts = self.cuts[np.isfinite(self.cuts)]
        least, most = self.cuts[[first_cut, last_cut]].clip(finite_cuts[0], finite_cuts[-1])
        return self.cuts.clip(least, most)


def _find_spikes(draws: Floats, among_points: bool) -> Ints:
    """From (draw, point), give the indices of the largest points that stand out, rising."""
    shares = draws.mean(axis=0)
    needed = _share_to_stand_out(draws, shares) if among_points else POINT_BIN_SHARE
    stands_out = shares >= needed
    largest_first = np.argsort(-shares, kind="stable")
    candidates = largest_first[stands_out[largest_first]]
    return np.sort(candidates[:MOST_SPIKES])


def _share_to_stand_out(draws: Floats, shares: Floats) -> Floats:
    """Give the share that each point needs to be a spike among other points. `shares` is the mean of `draws`."""
    left_neighbour = np.append(0, shares[:-1])
    right_neighbour = np.append(shares[1:], 0)
    times = np.full(len(shares), TIMES_INSIDE)
    times[[0, -1]] = TIMES_AT_AN_END
    needed = (times * np.maximum(left_neighbour, right_neighbour)).clip(min=SPIKE_SHARE)

    # A few ties among few people are no spike, so inside the range the share must be there in nearly every draw.
    inside = np.arange(1, len(shares) - 1)
    is_doubtful = np.quantile(draws[:, 1:-1], TAIL, axis=0) < SPIKE_SHARE
    needed[inside[is_doubtful]] = np.inf
    return needed
