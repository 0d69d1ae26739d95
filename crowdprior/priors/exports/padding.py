"""Items with different numbers of bins, in one array."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from crowdprior.bins import Bin
from crowdprior.priors.item import BinnedItem


def stacked(by_item: Sequence[Any], fill: Any) -> np.ndarray:
    """Join arrays of (…, bin) into one of (…, item, bin), with `fill` where an item has fewer bins."""
    arrays = [np.asarray(values) for values in by_item]
    most_bins = max(values.shape[-1] for values in arrays)
    shape = (*arrays[0].shape[:-1], len(arrays), most_bins)
    result = np.full(shape, fill, object if isinstance(fill, str) else float)
    for number, values in enumerate(arrays):
        result[..., number, : values.shape[-1]] = values
    return result


def bounds(priors: Sequence[BinnedItem], end: str) -> np.ndarray:
    """Give (item, bin): infinite at an open end, and NaN for padding and for a bin that is only a label."""
    return stacked([[_bound(Bin(**bin), end) for bin in prior.bins] for prior in priors], np.nan)


def _bound(bin: Bin, end: str) -> float:
    if not bin.has_bounds:
        return np.nan
    lower, upper = bin.extent
    return lower if end == "lower" else upper
