"""The cells of items.csv that give an item's bins, read as a bins file is, so that a fit will take them."""

import math
import re
from dataclasses import dataclass, replace
from typing import Any

from crowdprior.errors import TooLarge
from crowdprior.experiment.tables import Mistake
from crowdprior.readers.bin_options import bins_in_options, open_bins
from crowdprior.readers.bins import EVERY_ITEM, read_bins
from crowdprior.readers.findings import Findings, Unread, listed, shown
from crowdprior.readers.names import flaw, is_missing, loose
from crowdprior.readers.numerals import numeral
from crowdprior.readers.options import SCALES, ReadOptions, split
from crowdprior.study.scale import Scale

# As Excel rewrites 0:90:1. What it makes of other ranges no longer rises.
_LIKE_A_TIME = re.compile(r"0?[1-9][0-9]?:[0-9]{2}:0[0-9]")
_EXCEL = "a spreadsheet may have taken a range for a time of day: format the cell as text, and type it again"


@dataclass(frozen=True)
class ItemScale:
    """An item's bins as a fit will have them, and as the plugin's parameters."""

    stored: Scale
    # The column that gave them.
    column: str
    parameters: dict[str, Any]

    @property
    def bin_count(self) -> int:
        return len(self.stored)

    @property
    def is_given(self) -> bool:
        return self.column in ("points", "labels") or "edges" in self.parameters


def read_scale(
    edges: str, points: str = "", labels: str = "", scale: str = "", unit: str = "", reach: str = ""
) -> ItemScale:
    if edges and points:
        raise Mistake("points", "the row has bins too; give intervals in bins, or points in points")
    if scale.lower() not in ("", *SCALES):
        raise Mistake("scale", f"the scale is one of {listed(list(SCALES))}")
    if unit and flaw(unit):
        raise Mistake("unit", f"the unit {flaw(unit)}")
    if _LIKE_A_TIME.fullmatch(edges or points):
        raise Mistake("bins" if edges else "points", _EXCEL)

    column = "points" if points else "labels" if labels and not edges else "bins"
    parameters: dict[str, Any] = {"unit": unit}
    stored = Scale()
    if column == "labels":
        stored = _read("labels", ReadOptions(bin_labels=labels, scale="categories"))
        parameters["scale"] = scale.lower() or None
    elif points:
        stored = _read("points", ReadOptions(bin_points=points))
        parameters["points"] = [bin.lower for bin in stored.bins]
    elif len(split(edges)) == 2 and ":" not in edges:
        parameters["edges"] = _range(edges)
    elif edges:
        stored = _read("bins", ReadOptions(bin_edges=edges))
        parameters["edges"] = _edges(stored)
    if labels:
        stored = _labelled(stored, labels, column)
        parameters["labels"] = [bin.label for bin in stored.bins]
    return ItemScale(stored, column, parameters | _reaches(stored, reach))


def _read(column: str, options: ReadOptions) -> Scale:
    text = options.bin_edges or options.bin_points or options.bin_labels or ""
    if "" in split(text) or (column != "labels" and any(map(is_missing, split(text)))):
        raise Mistake(column, f"{shown(text)} has an empty part; write an open end as inf or -inf")
    if column == "bins" and len(split(text)) == 1 and ":" not in text:
        raise Mistake(column, f"{shown(text)} is no list of edges, such as 0,10,30,inf or 0:60:10")
    try:
        table = bins_in_options(options, None)
        assert table is not None
        return read_bins(open_bins(table, options, Findings())).scales[EVERY_ITEM]
    except Unread as unread:
        cause = unread.groups[0].first[0].cause.replace("every item", "this item")
        hint = f"; {_EXCEL}" if re.fullmatch(r"[0-9]{1,2}:[0-9]{2}:[0-9]{2}( [AP]M)?", text) else ""
        raise Mistake(column, cause + hint) from unread
    except TooLarge as error:
        raise Mistake(column, error.detail.partition(".")[0].replace("An item", "this item")) from error


def _edges(scale: Scale) -> list[float | None]:
    edges = [scale.bins[0].lower, *(bin.upper for bin in scale.bins)]
    if None in edges[1:-1] or any(bin.lower == bin.upper for bin in scale.bins):
        raise Mistake("bins", "the edges must be numbers that rise")
    # Whole numbers are shorter so, in a file that every participant loads.
    return [int(edge) if edge is not None and edge.is_integer() else edge for edge in edges]


def _range(edges: str) -> list[float | None]:
    """Read two edges. They make no bins, and only say which numbers may be typed."""
    open_ends = {"-inf": -math.inf, "inf": math.inf}
    lower, upper = (open_ends.get(edge.lower()) or _number("bins", edge) for edge in split(edges))
    if lower >= upper:
        raise Mistake("bins", "the edges must be numbers that rise")
    return [end if math.isfinite(end) else None for end in (lower, upper)]


def _number(column: str, text: str) -> float:
    number = numeral(text)
    if number is None or not math.isfinite(number.under("point")):
        raise Mistake(column, f"{shown(text)} is not a number")
    return number.under("point")


def _labelled(scale: Scale, text: str, column: str) -> Scale:
    labelled = scale if column == "labels" else _read("labels", ReadOptions(bin_labels=text, scale="categories"))
    labels = [bin.label for bin in labelled.bins]
    if len(labels) != len(scale):
        raise Mistake("labels", f"there are {len(labels)} labels for {len(scale)} bins")
    if len(set(map(loose, labels))) < len(labels):
        raise Mistake("labels", "two labels are the same")
    return Scale(tuple(replace(bin, label=label) for bin, label in zip(scale.bins, labels, strict=True)))


def _reaches(scale: Scale, text: str) -> dict[str, float]:
    """Give each number to the open bin that it lies in."""
    reaches = {}
    for part in filter(None, split(text)):
        reach = _number("reach", part)
        holding = [bin for bin in scale.bins if bin.is_open and bin.extent[0] < reach < bin.extent[1]]
        if not holding:
            raise Mistake("reach", f"{shown(part)} lies in no open bin of this item")
        reaches["lowest" if holding[0].lower is None else "highest"] = reach
    return reaches
