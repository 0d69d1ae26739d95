"""Items with different numbers of bins, in one array."""

from collections.abc import Sequence
from typing import Any

import numpy as np


def stacked(by_item: Sequence[Any], fill: Any) -> np.ndarray:
    """Arrays of (…, bin) as one of (…, item, bin)."""
    arrays = [np.asarray(values) for values in by_item]
    shape = (*arrays[0].shape[:-1], len(arrays), max(values.shape[-1] for values in arrays))
    result = np.full(shape, fill, object if isinstance(fill, str) else float)
    for number, values in enumerate(arrays):
        result[..., number, : values.shape[-1]] = values
    return result


def bounds(priors: Sequence[dict[str, Any]], end: str) -> np.ndarray:
    """(item, bin). Infinite at an open end, and NaN for padding and for a bin that is only a label."""

    def bound(bin: dict[str, Any]) -> float:
        if bin["lower"] is None and bin["upper"] is None:
            return np.nan
        return {"lower": -np.inf, "upper": np.inf}[end] if bin[end] is None else bin[end]

    return stacked([[bound(bin) for bin in prior["bins"]] for prior in priors], np.nan)
