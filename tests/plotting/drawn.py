"""Served priors on any bins, and what can be read off their SVG."""

import re
from itertools import pairwise
from xml.etree import ElementTree

import numpy as np

from crowdprior.bins import Bin

SVG = "{http://www.w3.org/2000/svg}"


def between(*edges):
    return [Bin.between(*bounds) for bounds in pairwise(edges)]


def served(bins, item="item", shares=None, **fields):
    shares = np.arange(1.0, len(bins) + 1) if shares is None else np.array(shares, float)
    shares = shares / shares.sum()
    return {
        "item": item,
        "bins": [vars(bin) for bin in bins],
        "scale": "numbers" if bins[0].has_bounds else "categories",
        "probabilities": shares.tolist(),
        "hdi": {"mass": 0.95, "lower": (shares / 2).tolist(), "upper": (1.2 * shares).tolist()},
        "describes": "beliefs",
        "mean_slider": None,
        **fields,
    }


def words_in(svg):
    return [text.text for text in ElementTree.fromstring(svg).iter(f"{SVG}text")]


def paths_in(svg, **attributes):
    """Each matching path of the first panel, as (part, point, 2)."""
    panel = ElementTree.fromstring(svg).find(f"{SVG}g[@class='panel']")
    found = [path for path in panel.iter(f"{SVG}path") if attributes.items() <= path.attrib.items()]
    parts = [re.findall(r"M([-\d. ]+)", path.get("d")) for path in found]
    return [np.array([part.split() for part in path], float).reshape(len(path), -1, 2) for path in parts]
