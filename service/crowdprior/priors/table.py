"""A served prior as rows, one for each bin."""

from collections.abc import Iterator, Mapping
from typing import Any

COLUMNS = (
    *("item", "bin", "label", "lower", "upper", "probability", "hdi_lower", "hdi_upper", "hdi_mass"),
    *("mean_slider", "describes", "fit"),
)


def rows(prior: Mapping[str, Any]) -> Iterator[tuple[Any, ...]]:
    hdi, slider = prior["hdi"], prior["mean_slider"]
    for at, bin in enumerate(prior["bins"]):
        yield (
            *(prior["item"], at + 1, bin["label"], bin["lower"], bin["upper"]),
            *(prior["probabilities"][at], hdi["lower"][at], hdi["upper"][at], hdi["mass"]),
            *(slider and slider["probabilities"][at], prior["describes"], prior["fit"]),
        )
