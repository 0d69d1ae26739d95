"""Treat the items as a sample too, as crossed random effects do. This is Clark's (1973) quasi-F, as an interval."""

from collections.abc import Sequence

import numpy as np

from crowdprior.priors.comparing.sums import WeightedSum
from crowdprior.shapes import Floats


def over_items(overall: WeightedSum, by_item: Sequence[WeightedSum], shares: Sequence[float]) -> WeightedSum:
    """Add to a contrast's variance over participants that of the true effect over items.

    `by_item` has each sampled item's own effect, and `shares` the weights by which these average to `overall`.
    """
    between_items, noise = between_and_noise(overall, by_item, shares)
    variance, df = with_item_variance(overall.variance, overall.degrees_of_freedom, between_items, noise, len(by_item))
    return WeightedSum(overall.heading, overall.estimate, overall.centre, variance, df)


def between_and_noise(
    overall: WeightedSum, by_item: Sequence[WeightedSum], shares: Sequence[float]
) -> tuple[Floats, Floats]:
    """Give what the spread of the items' effects adds to their average's variance, and how much of it is only noise."""
    count = len(by_item)
    squared_shares = np.square(shares)
    effects = np.array([item.centre for item in by_item])
    variances = np.array([item.variance for item in by_item])
    between_items = count / (count - 1) * squared_shares @ (effects - overall.centre) ** 2
    noise = (count * squared_shares @ variances - overall.variance).clip(min=0) / (count - 1)
    return between_items, noise


def with_item_variance(
    over_participants: Floats, df: Floats, between_items: Floats, noise: Floats, count: int
) -> tuple[Floats, Floats]:
    """Give the variance over participants and `count` sampled items, and its degrees of freedom."""
    items_vary = between_items > noise
    variance = np.where(items_vary, over_participants + between_items - noise, over_participants)

    # Satterthwaite's approximation, from each part's share of the variance.
    total = np.where(items_vary, variance, 1)
    uncertainty = (over_participants / total) ** 2 / df
    uncertainty += (between_items / total) ** 2 / (count - 1)
    uncertainty += (noise / total) ** 2 / (df * (count - 1))
    combined_df = np.divide(1, uncertainty, out=df.copy(), where=items_vary)
    return variance, combined_df.clip(min=1)
