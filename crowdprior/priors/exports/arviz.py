"""The draws of Q in the NetCDF layout that ArviZ opens."""

import io
from collections.abc import Sequence
from typing import Any

import numpy as np

from crowdprior.extras import extra
from crowdprior.priors.exports.padding import bounds, stacked
from crowdprior.priors.item import BinnedItem
from crowdprior.priors.summaries import thinned


def netcdf(priors: Sequence[BinnedItem], count: int) -> bytes:
    """Write about `count` draws, the same number from each chain."""
    # Here, so that only a process that is asked for this file loads HDF5.
    h5netcdf = extra("h5netcdf")

    q = stacked([_thinned_chains(prior, count) for prior in priors], np.nan)
    axes = {
        "chain": np.arange(q.shape[0]),
        "draw": np.arange(q.shape[1]),
        "item": np.array([prior.item.name for prior in priors], object),
        "bin": np.arange(1, q.shape[3] + 1),
    }
    about_bins = {end: bounds(priors, end) for end in ("lower", "upper")}
    about_bins["label"] = stacked([[bin["label"] for bin in prior.bins] for prior in priors], "")
    content = io.BytesIO()
    with h5netcdf.File(content, "w") as file:
        group = file.create_group("posterior")
        group.attrs.update(inference_library="crowdprior", fit=priors[0].served["fit"], model=priors[0].served["model"])
        group.dimensions = {name: len(values) for name, values in axes.items()}
        for name, values in axes.items():
            _add(group, name, (name,), values)
        for name, values in about_bins.items():
            _add(group, name, ("item", "bin"), values)
        _add(group, "describes", ("item",), np.array([prior.served["describes"] for prior in priors], object))
        variable = _add(group, "Q", tuple(axes), q)
        variable.attrs["coordinates"] = " ".join([*about_bins, "describes"])
    return content.getvalue()


def _thinned_chains(prior: BinnedItem, count: int) -> np.ndarray:
    chains = prior.chains()
    per_chain = max(count // len(chains), 1)
    return thinned(chains, per_chain, axis=1)


def _add(group: Any, name: str, dimensions: tuple[str, ...], values: np.ndarray) -> Any:
    h5py = extra("h5py")
    dtype = h5py.string_dtype() if values.dtype == object else None
    return group.create_variable(name, dimensions, dtype, values)
