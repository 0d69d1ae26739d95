"""Where numbers and quantiles lie inside their bins. A prior that rests on values is stored on these cells."""

from typing import NamedTuple

import numpy as np

from crowdprior.fitting.models.crowd.constants import CUTS_PER_ITEM
from crowdprior.priors.direct import Pieces
from crowdprior.priors.summaries import thinned
from crowdprior.shapes import Floats, Ints
from crowdprior.study.scale import Scale


class ValueCells(NamedTuple):
    """Points and spans of the number line, in the order of their bins. They may overlap."""

    lower: Floats
    upper: Floats
    bin: Ints
    # The plain average's mass in each cell.
    plain: Floats
    # True for one cell in each bin, which covers all of it and takes the values that nobody gave.
    is_whole_bin: np.ndarray

    @property
    def middles(self) -> Floats:
        return (self.lower + self.upper) / 2


def value_cells(pieces: Pieces, scale: Scale, most_values: int) -> ValueCells:
    """Pool the participants' pieces into a cell for each value, spans for the rest, and a cell for each whole bin."""
    owners = pieces.owner[-1] + 1
    pooled = pieces._replace(owner=np.zeros_like(pieces.owner), mass=pieces.mass / owners)
    is_point = pieces.lower == pieces.upper
    points = Pieces._make(column[is_point] for column in pooled)
    spans = Pieces._make(column[~is_point] for column in pooled)

    # Each is (bin, lower, upper, plain mass) × cell.
    parts = [_whole_bins(scale, pieces)]
    if is_point.any():
        parts.append(_point_cells(points, scale, most_values))
    if not is_point.all():
        parts.append(_span_cells(spans, scale, min(most_values, CUTS_PER_ITEM)))
    found = np.hstack(parts)

    # A point bin is one cell with the value that lies on it.
    (bin, lower, upper), merged = np.unique(found[:3], axis=1, return_inverse=True)
    is_whole_bin = np.isin(np.arange(len(bin)), merged[: len(scale)])
    plain = np.bincount(merged, weights=found[3]).astype(float)
    return ValueCells(lower, upper, bin.astype(np.int64), plain, is_whole_bin)


def _whole_bins(scale: Scale, pieces: Pieces) -> Floats:
    """Give the bins as cells, with an open one reaching a bin's width past the furthest value."""
    bounds = np.unique(scale.extents[np.isfinite(scale.extents)])
    known = np.concatenate([bounds, [pieces.lower.min(), pieces.upper.max()]])
    widths = np.diff(bounds) if len(bounds) > 1 else [np.ptp(known) or 1]
    lower, upper = scale.extents.clip(known.min() - widths[0], known.max() + widths[-1])
    return np.array([np.arange(len(scale)), lower, upper, np.zeros(len(scale))])


def _point_cells(points: Pieces, scale: Scale, most: int) -> Floats:
    """Make a cell of each distinct value. Past `most` of them, neighbours in a bin are merged at their mean."""
    values, which = np.unique(points.lower, return_inverse=True)
    mass = np.bincount(which, weights=points.mass)
    bins = np.searchsorted(scale.cuts, values, side="right")
    if len(values) <= most:
        return np.array([bins, values, values, mass])

    # Groups have about equal mass. A value that has that much by itself stays alone.
    group_mass = mass.sum() / most
    group = mass.cumsum() // group_mass
    starts_group = (np.diff(group) > 0) | (np.diff(bins) > 0) | (mass[:-1] >= group_mass)
    starts = np.flatnonzero(np.append(True, starts_group))
    merged_mass = np.add.reduceat(mass, starts)
    mean = np.add.reduceat(mass * values, starts) / merged_mass
    is_alone = np.diff(starts, append=len(values)) == 1
    merged_values = np.where(is_alone, values[starts], mean)
    return np.array([bins[starts], merged_values, merged_values, merged_mass])


def _span_cells(spans: Pieces, scale: Scale, most: int) -> Floats:
    """Cut the pooled spans at the bins' edges, and at `most` of their own bounds."""
    bounds = np.unique([spans.lower, spans.upper])
    bin_edges = scale.cuts[(bounds[0] < scale.cuts) & (scale.cuts < bounds[-1])]
    edges = np.unique(np.concatenate([thinned(bounds, most), bounds[-1:], bin_edges]))
    (mass,) = spans.shares_between(edges[1:-1])
    bins = np.searchsorted(scale.cuts, edges[:-1], side="right")
    return np.array([bins, edges[:-1], edges[1:], mass])[:, mass > 0]
