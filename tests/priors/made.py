"""Priors from draws that a test makes, with no model."""

from itertools import pairwise

import numpy as np

from crowdprior.bins import Bin
from crowdprior.priors.bundle import open_bundle
from crowdprior.priors.bundling import LINEAGE, write_bundle
from crowdprior.priors.draws import Draws, pack, unpack
from crowdprior.priors.origin import PackedDraws
from crowdprior.priors.summaries import distribution, pooled

FIT_ID = "0123456789abcdef"
RECORD = dict.fromkeys(LINEAGE) | {"id": FIT_ID, "exclude": []}


class Made(PackedDraws):
    def fit(self):
        return RECORD


def on_points(draws):
    """(draw, bin) on the points 0, 1, …"""
    return Draws(np.asarray(draws)[None]), [Bin.between(k, k) for k in range(len(draws[0]))]


def on_values(values, edges, rng, draws=1000):
    """A Bayesian bootstrap of these values, and a little mass on a span in each bin."""
    distinct, counts = np.unique(values, return_counts=True)
    reach = np.clip(edges, distinct[0] - 1, distinct[-1] + 1)
    spans = np.array([reach[:-1], reach[1:], np.arange(len(edges) - 1)])
    cells = np.hstack([[distinct, distinct, np.searchsorted(edges, distinct, "right") - 1], spans])
    order = np.argsort(cells[2], kind="stable")
    chains = rng.dirichlet(np.append(counts, np.full(len(edges) - 1, 0.1))[order], (2, draws // 2))
    return Draws(chains, cells[:, order]), [Bin.between(*bounds) for bounds in pairwise(edges)]


def made(items, factors=None, **fields):
    """From each item's (Draws, bins), by way of a bundle."""
    packed = {item: pack(draws) for item, (draws, _) in items.items()}
    served = {
        item: {
            **{"item": item, "fit": FIT_ID, "model": "crowd", "participants": 20, "tasks": [], "describes": "beliefs"},
            "bins": [vars(bin) for bin in bins],
            **distribution(pooled(unpack(packed[item]).on_bins())),
            **{"mean_slider": None, "scale": "numbers", "factors": (factors or {}).get(item, {})},
            "rests_on": "bins" if draws.cells is None else "values",
            **fields,
        }
        for item, (draws, bins) in items.items()
    }
    return open_bundle(write_bundle(served, Made(packed)), "made.zip")
