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

_BELOW = "(?:<=?|≤|less than|fewer than|under|below|up to|at most|no more than)"
_ABOVE = "(?:>=?|≥|more than|greater than|over|above|at least|no less than)"
_FORMS = [
    re.compile(form)
    for form in (
        rf"{_BELOW} ?(?P<upper>.+)",
        r"(?P<upper>.+) (?:or|and) (?:less|fewer|under|below|lower)",
        rf"{_ABOVE} ?(?P<lower>.+)",
        r"(?P<lower>.+?)(?: ?\+(?: [^\W\d]+)?| (?:or|and) (?:more|over|above|up|higher))",
        r"[(\[](?:-inf|(?P<lower>[^,;]+))[,;] ?(?:inf|(?P<upper>[^,;]+))[)\]]",
        r"[(\[](?P<lower>.*?[0-9].*?) ?[-–] ?(?P<upper>.+)[)\]]",
        r"(?:from |between )?(?P<lower>.*?[0-9].*?) ?(?:[-–—]|\.\.+| to | and ) ?(?P<upper>.+)",
        rf"{_ABOVE}? ?(?P<lower>.*?[0-9].*?),? ?(?:[-–—]| to | and | but | ) ?{_BELOW} ?(?P<upper>.+)",
        rf"{_ABOVE} ?(?P<lower>.*?[0-9].*?) ?(?:[-–—]| to ) ?(?P<upper>.+)",
    )
]
_NUMBER = re.compile(r"(?:(?<![0-9])-)?[0-9][0-9,]*(?:\.[0-9]+)?")


class Span(NamedTuple):
    """The bounds that a label gives, with None for an open end, and the units that it names."""

    lower: float | None
    upper: float | None
    units: frozenset[str]


def span(label: str, decimal: str = "point") -> Span | None:
    """Read a label's bounds, if it has any."""
    return _span(label, decimal) if len(label) <= 100 else None


@lru_cache(maxsize=4096)
def _span(label: str, decimal: str) -> Span | None:
    text = loose(label)
    point = _span_between({"lower": text, "upper": text}, decimal)
    if point:
        return point
    for form in _FORMS:
        match = form.fullmatch(text)
        found = _span_between(match.groupdict(), decimal) if match else None
        if found:
            return found
    return None


def _span_between(ends: dict[str, str], decimal: str) -> Span | None:
    """Read the texts of a lower and an upper bound. One may be absent, and any that is there must be a number."""
    bounds = {}
    units_named = set()
    for end, text in ends.items():
        if not text:
            continue
        number = numeral(text)
        if number is None or abs(number.under(decimal)) > limits.MAGNITUDE:
            return None
        bounds[end] = number.under(decimal)
        if number.unit:
            units_named.add(number.unit)
    if not bounds:
        return None
    return Span(bounds.get("lower"), bounds.get("upper"), frozenset(units_named))


def units(labels: Sequence[str]) -> set[str]:
    """Give all the units that these labels name."""
    spans = filter(None, map(span, labels))
    return {unit for found in spans for unit in found.units}


def bins_from_labels(labels: Sequence[str], decimal: str | None) -> list[Bin] | None:
    """Give a bin per label, or None unless all have bounds, in one unit, that can be read in only one way."""
    if len(units(labels)) > 1:
        return None
    marks = [decimal] if decimal else ["point", "comma"]
    attempts = [_bins_under(labels, mark) for mark in marks]
    readings = [bins for bins in attempts if bins is not None]
    readings = [bins for bins in readings if not _overlap(bins)] or readings
    if not readings:
        return None
    mark_matters = readings[0] != readings[-1] and any("," in label for label in labels)
    return None if mark_matters else readings[0]


def _bins_under(labels: Sequence[str], decimal: str) -> list[Bin] | None:
    """Read all the labels with one decimal mark, or give None if one has no bounds or has them backwards."""
    bins = []
    for label in labels:
        bounds = span(label, decimal)
        if bounds is None:
            return None
        bins.append(Bin(label, bounds.lower, bounds.upper))
    return None if any(map(backwards, bins)) else bins


def _overlap(bins: list[Bin]) -> bool:
    rising = sorted(bins, key=lambda bin: bin.extent)
    return any(clash(first, second) for first, second in pairwise(rising))


def backwards(bin: Bin) -> bool:
    lower, upper = bin.extent
    return lower > upper


def clash(first: Bin, second: Bin) -> bool:
    """Tell whether the second bin fails to lie above the first. They may share an edge."""
    _, first_upper = first.extent
    second_lower, _ = second.extent
    return first_upper > second_lower or first.extent == second.extent


def numbers_in(label: str) -> list[float]:
    return [float(text.replace(",", "")) for text in _NUMBER.findall(label[:300])]


def find_labels(texts: Sequence[str], bins: Sequence[Bin], roughly: bool = False) -> list[int]:
    """Give for each text the one bin that it names, by its label or else by its bounds, or -1.

    With `roughly`, 10-19 and `under 10 min` name the bins that they lie in, if each bin is named once.
    """
    bin_with: dict[object, int] = {}
    for number, bin in enumerate(bins):
        for key in {*_keys(bin.label), (bin.lower, bin.upper)}:
            # A key that two bins share names neither.
            bin_with[key] = -1 if key in bin_with else number
    found = []
    for text in texts:
        matches = [bin_with[key] for key in _keys(text) if key in bin_with]
        found.append(matches[0] if matches else -1)
    if roughly and -1 in found and bins:
        return _by_middles(texts, bins) or found
    return found


def _by_middles(texts: Sequence[str], bins: Sequence[Bin]) -> list[int] | None:
    """Give the bin in which the middle of each text's range lies, if that names every bin once."""
    ranges = bins_from_labels(texts, None)
    if not ranges:
        return None
    lowest, _ = bins[0].extent
    _, highest = bins[-1].extent
    middles = np.clip([bin.extent for bin in ranges], lowest, highest).mean(axis=1)
    found = Scale(tuple(bins)).bin_of(middles).tolist()
    return found if sorted(found) == list(range(len(bins))) else None


def _keys(label: str) -> list[object]:
    """Give what a label may be matched by, the most exact first."""
    keys: list[object] = [label, ("loosely", loose(label))]
    bounds = span(label)
    if bounds:
        keys.append((bounds.lower, bounds.upper))
    return keys
