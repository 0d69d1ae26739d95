"""A prior as a stand-in sees it: its range, its spikes, and the CDF of the rest at cuts between its bins or values."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from crowdprior.priors.families import Moments
from crowdprior.priors.number_line import NumberLine
from crowdprior.priors.summaries import normalised
from crowdprior.shapes import Floats

MOST_SPIKES = 3
# Among other points, a spike has this share, and so many times its neighbours': fewer at an end, where answers pile up.
SPIKE_SHARE, TIMES_INSIDE, TIMES_AT_AN_END = 0.1, 3, 2
# A point bin among intervals is a point mass by design, and needs only this share.
POINT_BIN_SHARE = 0.02
# Of each tail, what the starting point ignores, and what may lie beyond a spike that ends the range.
TAIL = 0.05


@dataclass(frozen=True, eq=False)
class Outline:
    lower: float
    upper: float
    spikes: Floats
    # (draw, spike)
    spike_shares: Floats
    # They rise from one end of the prior to the other, and may be infinite there.
    cuts: Floats
    # (draw, cut): the mass below each cut, without the spikes.
    below: Floats
    # How many bins or values are left for a family to match.
    places: int

    @classmethod
    def of(cls, line: NumberLine, draws: Floats, on_values: bool, with_spikes: bool) -> Self:
        """Outline (draw, span). Values are cut halfway between neighbours, as point bins are: people round."""
        mean, points = draws.mean(axis=0), np.unique(line.lower[line.is_point])
        at = line.share_at(points)
        among_points = on_values or bool(line.is_point.all())
        spiked = _spikes(draws @ at, among_points) if with_spikes and points.size else np.empty(0, int)
        rest, spikes = draws * (1 - at[:, spiked].sum(axis=1)), points[spiked]
        lower, upper = line.lower.min(), line.upper.max()
        if on_values:
            anchors = np.union1d(line.lower, line.upper)
            cuts = np.array([lower, *(anchors[:-1] + anchors[1:]) / 2, upper])
            rest = line.rebin(rest, cuts.tolist())
            # Past a spike at the last value that anyone gave, there is only the allowance for values that nobody gave.
            if 0 in spiked and mean[line.lower < points[0]].sum() < TAIL:
                lower = points[0]
            if len(points) - 1 in spiked and mean[line.upper > points[-1]].sum() < TAIL:
                upper = points[-1]
        else:
            cuts = np.array([lower, *(line.upper[:-1] + line.lower[1:]) / 2, upper])
        places = len(points) if on_values and mean[line.is_point].sum() > 0.5 else len(cuts) - 1
        below = np.pad(rest.cumsum(axis=1), ((0, 0), (1, 0)))
        return cls(float(lower), float(upper), spikes, draws @ at[:, spiked], cuts, below, places - len(spikes))

    @property
    def moments(self) -> Moments:
        """Give a rough start. An open bin counts as lying on its edge, and absurd values as lying near the others."""
        shares = normalised(np.diff(self.below.mean(axis=0)))
        finite = self.cuts[np.isfinite(self.cuts)]
        first, last = shares.cumsum().searchsorted([TAIL, 1 - TAIL])
        least, most = self.cuts[[max(first - 1, 0), min(last + 2, len(shares))]].clip(finite[0], finite[-1])
        closed = self.cuts.clip(least, most)
        middles = (closed[:-1] + closed[1:]) / 2
        mean = (shares * middles).sum()
        variance = (shares * ((middles - mean) ** 2 + np.diff(closed) ** 2 / 12)).sum()
        return Moments(mean, np.sqrt(variance), self.lower, self.upper)


def _spikes(draws: Floats, among_points: bool) -> np.ndarray:
    """From (draw, point), give the places of the largest points that stand out, rising."""
    shares = draws.mean(axis=0)
    least = np.full(len(shares), POINT_BIN_SHARE)
    if among_points:
        times = np.full(len(shares), TIMES_INSIDE)
        times[[0, -1]] = TIMES_AT_AN_END
        least = (times * np.maximum(np.append(0, shares[:-1]), np.append(shares[1:], 0))).clip(SPIKE_SHARE)
        # A few ties among few people are no spike, so inside the range the share must be there in nearly every draw.
        least[1:-1][np.quantile(draws[:, 1:-1], TAIL, axis=0) < SPIKE_SHARE] = np.inf
    largest = np.argsort(-shares, kind="stable")
    return np.sort(largest[shares[largest] >= least[largest]][:MOST_SPIKES])
