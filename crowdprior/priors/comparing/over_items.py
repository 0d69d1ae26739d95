"""Treat the items as a sample too, as crossed random effects do. This is Clark's (1973) quasi-F, as an interval."""

from collections.abc import Sequence

import numpy as np

from crowdprior.priors.comparing.sums import WeightedSum


def over_items(overall: WeightedSum, by_item: Sequence[WeightedSum], shares: Sequence[float]) -> WeightedSum:
    """Add to a contrast's variance over participants that of the true effect over items.

    `by_item` has each sampled item's own effect, and `shares` the weights by which these average to `overall`.
    """
    count = len(by_item)
    squared_shares = np.square(shares)
    effects = np.array([item.centre for item in by_item])
    variances = np.array([item.variance for item in by_item])

    # What the spread of the items' effects adds to their average's variance, and how much of that is only noise.
    between_items = count / (count - 1) * squared_shares @ (effects - overall.centre) ** 2
    noise = (count * squared_shares @ variances - overall.variance).clip(min=0) / (count - 1)
    items_vary = between_items > noise
    variance = np.where(items_vary, overall.variance + between_items - noise, overall.variance)

    # Satterthwaite's approximation, from each part's share of the variance.
    total = np.where(items_vary, variance, 1)
    df = overall.degrees_of_freedom
    uncertainty = (overall.variance / total) ** 2 / df
    uncertainty += (between_items / total) ** 2 / (count - 1)
    uncertainty += (noise / total) ** 2 / (df * (count - 1))
    combined_df = np.divide(1, uncertainty, out=df.copy(), where=items_vary)
    return WeightedSum(overall.heading, overall.estimate, overall.centre, variance, combined_df.clip(min=1))
