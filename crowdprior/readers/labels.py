"""Bounds read from a bin's label, such as `$50-$100`, `0–6`, `<44` or `more than 750`."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from crowdprior import limits
from crowdprior.bins import Bin
from crowdprior.readers.names import loose
from crowdprior.readers.numerals import numeral
from crowdprior.study.scale import Scale

_FORMS = [
    re.compile(form)
    for form in (
        r"(?:<=?|≤|less than|fewer than|under|below|up to|at most) ?(?P<upper>.+)",
        r"(?P<upper>.+) (?:or|and) (?:less|fewer|under|below|lower)",
        r"(?:>=?|≥|more than|greater than|over|above|at least) ?(?P<lower>.+)",
        r"(?P<lower>.+?)(?: ?\+(?: [^\W\d]+)?| (?:or|and) (?:more|over|above|up|higher))",
        r"[(\[](?:-inf|(?P<lower>[^,;]+))[,;] ?(?:inf|(?P<upper>[^,;]+))[)\]]",
        r"[(\[](?P<lower>.*?[0-9].*?) ?[-–] ?(?P<upper>.+)[)\]]",
        r"(?:from |between )?(?P<lower>.*?[0-9].*?) ?(?:[-–—]|\.\.+| to | and ) ?(?P<upper>.+)",
    )
]
_NUMBER = re.compile(r"(?:(?<![0-9])-)?[0-9][0-9,]*(?:\.[0-9]+)?")


class Span(NamedTuple):
    lower: float | None
    upper: float | None
    units: frozenset[str]


def span(label: str, decimal: str = "point") -> Span | None:
    return _span(label, decimal) if len(label) <= 100 else None


@lru_cache(maxsize=4096)
def _span(label: str, decimal: str) -> Span | None:
    text = loose(label)
    readings = [{"lower": text, "upper": text}, *(match.groupdict() for f in _FORMS if (match := f.fullmatch(text)))]
    for ends in readings:
        numerals = {end: numeral(part) for end, part in ends.items() if part}
        values = {end: number.under(decimal) for end, number in numerals.items() if number}
        if values and len(values) == len(numerals) and all(abs(value) <= limits.MAGNITUDE for value in values.values()):
            units = frozenset(number.unit for number in numerals.values() if number and number.unit)
            return Span(values.get("lower"), values.get("upper"), units)
    return None


def units(labels: Sequence[str]) -> set[str]:
    return {unit for label in labels if (found := span(label)) for unit in found.units}


def bins_from_labels(labels: Sequence[str], decimal: str | None) -> list[Bin] | None:
    """A bin per label, or None unless all have bounds, in one unit, that can be read in only one way."""
    if len(units(labels)) > 1:
        return None
    readings = []
    for mark in [decimal] if decimal else ["point", "comma"]:
        bins = [Bin(label, found.lower, found.upper) for label in labels if (found := span(label, mark))]
        if len(bins) == len(labels) and not any(map(backwards, bins)):
            readings.append(bins)
    rising = [bins for bins in readings if not any(map(clash, pairwise(sorted(bins, key=lambda bin: bin.extent))))]
    readings = rising or readings
    if not readings or (readings[0] != readings[-1] and any("," in label for label in labels)):
        return None
    return readings[0]


def backwards(bin: Bin) -> bool:
    return bin.extent[0] > bin.extent[1]


def clash(pair: tuple[Bin, Bin]) -> bool:
    """Whether the second fails to lie above the first. They may share an edge."""
    first, second = (bin.extent for bin in pair)
    return first[1] > second[0] or first == second


def numbers_in(label: str) -> list[float]:
    return [float(text.replace(",", "")) for text in _NUMBER.findall(label[:300])]


def find_labels(texts: Sequence[str], bins: Sequence[Bin], roughly: bool = False) -> list[int]:
    """Give for each text the one bin that it names, by its label or else by its bounds, or -1.

    With `roughly`, 10-19 and `under 10 min` name the bins that they lie in, if each bin is named once.
    """
    index: dict[object, int] = {}
    for number, bin in enumerate(bins):
        for key in {*_keys(bin.label), (bin.lower, bin.upper)}:
            index[key] = -1 if key in index else number
    found = [next((index[key] for key in _keys(text) if key in index), -1) for text in texts]
    if roughly and -1 in found and bins and (own := bins_from_labels(texts, None)):
        middles = np.clip([bin.extent for bin in own], bins[0].extent[0], bins[-1].extent[1]).mean(axis=1)
        inside = Scale(tuple(bins)).bin_of(middles).tolist()
        return inside if sorted(inside) == list(range(len(bins))) else found
    return found


def _keys(label: str) -> list[object]:
    found = span(label)
    return [label, ("loosely", loose(label)), *([(found.lower, found.upper)] if found else [])]
