"""Items with different numbers of bins, in one array."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from crowdprior.bins import Bin
from crowdprior.priors.prior import Prior


def stacked(by_item: Sequence[Any], fill: Any) -> np.ndarray:
    """Join arrays of (…, bin) into one of (…, item, bin)."""
    arrays = [np.asarray(values) for values in by_item]
    shape = (*arrays[0].shape[:-1], len(arrays), max(values.shape[-1] for values in arrays))
    result = np.full(shape, fill, object if isinstance(fill, str) else float)
    for number, values in enumerate(arrays):
        result[..., number, : values.shape[-1]] = values
    return result


def bounds(priors: Sequence[Prior], end: str) -> np.ndarray:
    """Give (item, bin): infinite at an open end, and NaN for padding and for a bin that is only a label."""
    bins = ([Bin(**bin) for bin in prior.bins] for prior in priors)
    return stacked([[bin.extent[end == "upper"] if bin.has_bounds else np.nan for bin in own] for own in bins], np.nan)
