"""Bins from a pilot of numbers: round, and equal or doubling in width, with an open top."""

import itertools
import math
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
from marshmallow import Schema, fields, validate

from crowdprior import limits
from crowdprior.errors import BadInput
from crowdprior.escaping import csv_bytes, escape, unescape
from crowdprior.experiment.items import COLUMNS
from crowdprior.experiment.scales import read_scale
from crowdprior.experiment.tables import FOR_EXCEL, Mistake, open_table
from crowdprior.readers.findings import shown
from crowdprior.readers.names import tidy_level
from crowdprior.shapes import Floats
from crowdprior.study.study import Item, Study
from crowdprior.study.tasks import Numbers
from crowdprior.uploads import Upload

SPACINGS = ("equal", "doubling")
ROUND_WIDTHS = (1, 1.5, 2, 2.5, 3, 4, 5)
# These stay easy to read when they are doubled again and again.
ROUND_STARTS = (1, 2.5, 5)
# Answers are very skewed if the 95th percentile is this many times the median. An exponential has 4.3.
SKEWED = 8
LEAST_ANSWERS = 5


class SuggestionSchema(Schema):
    count = fields.Integer(strict=True, load_default=15, validate=validate.Range(4, 40))
    spacing = fields.String(load_default=None, validate=validate.OneOf(SPACINGS))


def suggested_bins(pilot: Study, items: Upload | None, count: int, spacing: str | None) -> dict[str, str]:
    """Give bins for each item that has typed numbers, written as for bin_edges."""
    answers: dict[str, list[float]] = {}
    for item in pilot.items:
        values = item[Numbers].value
        answers.setdefault(_bare_name(item), []).extend(values[~np.isnan(values)])
    range_of = _ranges(items) if items else {}
    bins_of = {}
    for name, numbers in answers.items():
        if 0 < len(numbers) < LEAST_ANSWERS:
            raise BadInput(f"Bins need {LEAST_ANSWERS} numbers or more, and item {shown(name)} has {len(numbers)}.")
        if numbers:
            edges = suggested_edges(np.array(numbers), count, spacing)
            bins_of[name] = as_text(within_range(edges, *range_of.get(name, (-math.inf, math.inf))))
    if not bins_of:
        raise BadInput("The pilot has no typed numbers. Run it with the task number.")
    return bins_of


def _ranges(items: Upload) -> dict[str, tuple[float, float]]:
    """Give the least and greatest number that the pilot's participants could type, for the items that say."""
    sheet = open_table(items, COLUMNS, needed=("item",))
    ranges = {}
    for name, cell in zip(sheet.column("item").per_row(), sheet.column("bins").per_row(), strict=True):
        # The cell is about to be replaced, so a mistake in it does no harm.
        with suppress(Mistake):
            edges = read_scale(cell.strip()).parameters.get("edges", [None])
            lowest = -math.inf if edges[0] is None else edges[0]
            highest = math.inf if edges[-1] is None else edges[-1]
            ranges[tidy_level(name)] = (lowest, highest)
    return ranges


def within_range(edges: list[float], lowest: float, highest: float) -> list[float]:
    """Drop the bins that no answer can fall in. Where the bottom is open, as many are added there."""
    inner = edges[1:-1]
    bottom = edges[0]
    excess = sum(edge >= highest for edge in inner)
    if bottom == -math.inf:
        width = inner[1] - inner[0]
        inner = [_denoised(inner[0] - steps * width, width) for steps in range(excess, 0, -1)] + inner
    kept = [edge for edge in inner if lowest < edge < highest]
    if not kept:
        return edges
    is_next_to_lowest = len(kept) < len(inner) - excess
    return [lowest if is_next_to_lowest else bottom, *kept, math.inf]


def _denoised(edge: float, width: float) -> float:
    """Take off floating point's noise. Adding 0.0 turns −0.0 into 0.0."""
    return round(float(edge), 3 - math.floor(math.log10(width))) + 0.0


def _bare_name(item: Item) -> str:
    """An item gets the same bins at every level of its factors, so that those can be compared."""
    return next(iter(item.factors.values()), item.name)


def items_with_bins(pilot: Study, items: Upload | None, bins_of: dict[str, str]) -> bytes:
    """Write an items.csv: the pilot's own with the new bins, or else one whose texts are yet to be filled in."""
    if items:
        return _with_bins(items, bins_of)
    unit_of = {_bare_name(item): item.scale.unit for item in pilot.items}
    rows = ([escape(name), "", "", escape(bins), escape(unit_of[name])] for name, bins in bins_of.items())
    return FOR_EXCEL + csv_bytes(["item", "context", "question", "bins", "unit"], rows)


def suggested_edges(values: Floats, bin_count: int, spacing: str | None = None) -> list[float]:
    """Give edges whose closed bins hold the middle nine tenths of the answers, so that no wild one stretches them."""
    low, median, high = np.quantile(values, [0.05, 0.5, 0.95], method="nearest")
    are_whole = bool((values % 1 == 0).all())
    is_skewed = low >= 0 and high > SKEWED * median > 0
    if spacing == "doubling" and (low < 0 or high == 0):
        raise BadInput.of_field("spacing", "cannot be doubling for answers that are negative, or nearly all 0")
    if spacing == "doubling" or (is_skewed and spacing is None):
        edges = _doubling_edges(median or high, high, bin_count, are_whole)
    else:
        edges = _equal_edges(low, high, bin_count, are_whole)
    return [_denoised(edge, width=edges[2] - edges[1]) for edge in edges]


def _equal_edges(low: float, high: float, bin_count: int, are_whole: bool) -> list[float]:
    """Start at 0, unless the answers are negative or so far from it that an open bin at the bottom serves better."""
    if 0 <= low <= high / 2:
        widths = _round_numbers(ROUND_WIDTHS, high / (bin_count - 1), are_whole)
        width = next(width for width in widths if width * (bin_count - 1) > high)
        return [*(width * np.arange(bin_count)), math.inf]
    closed_count = bin_count - 2
    span = max(high - low, abs(high) / 1000)
    for width in _round_numbers(ROUND_WIDTHS, span / closed_count, are_whole):
        first = math.floor(low / width)
        spare = first + closed_count - (math.floor(high / width) + 1)
        if spare >= 0:
            break
    first -= spare // 2
    if first <= 0 <= low:
        return [*(width * np.arange(bin_count)), math.inf]
    return [-math.inf, *(width * np.arange(first, first + closed_count + 1)), math.inf]


def _doubling_edges(median: float, high: float, bin_count: int, are_whole: bool) -> list[float]:
    """Put the median near the middle bin, unless the top would then be too low."""
    doublings = bin_count - 2
    least = max(median / 2 ** (doublings / 2 + 1), high / 2**doublings)
    start = next(start for start in _round_numbers(ROUND_STARTS, least, are_whole) if start * 2**doublings > high)
    return [0, *(start * 2.0 ** np.arange(doublings + 1)), math.inf]


def _round_numbers(multiples: tuple[float, ...], least: float, whole: bool) -> Iterator[float]:
    """Give the round numbers from `least` up."""
    least = max(least, 1 if whole else 1 / limits.MAGNITUDE) if least else 1
    for exponent in itertools.count(math.floor(math.log10(least))):
        for multiple in multiples:
            number = float(f"{multiple}e{exponent}")
            if number >= least and (number % 1 == 0 or not whole):
                yield number


def as_text(edges: list[float]) -> str:
    """Write edges as for bin_edges: equal steps as a range, which is easy to change."""
    texts = [np.format_float_positional(edge, trim="-") for edge in edges]
    closed = [edge for edge in edges if math.isfinite(edge)]
    steps = {float(f"{upper - lower:.6g}") for lower, upper in itertools.pairwise(closed)}
    if len(steps) > 1 or len(closed) < 4 or not 1e-6 < min(steps) < 1e12:
        return ",".join(texts)
    first = 0 if math.isfinite(edges[0]) else 1
    step = np.format_float_positional(steps.pop(), trim="-")
    return ",".join([*texts[:first], f"{texts[first]}:{texts[-2]}:{step}", texts[-1]])


def _with_bins(items: Upload, bins_of: dict[str, str]) -> bytes:
    """Copy the items with the new bins. Whatever described the old ones, or asked for numbers only, is emptied."""
    sheet = open_table(items, COLUMNS, needed=("item",))
    header = list(sheet.table.header) if "bins" in sheet.roles else [*sheet.table.header, "bins"]
    bins_position = sheet.positions("bins")[0] if "bins" in sheet.roles else len(header) - 1
    outdated = sheet.positions("points", "labels", "reach", "task")
    rows = []
    names = [tidy_level(name) for name in sheet.column("item").per_row()]
    for row, name in enumerate(names):
        cells = [column.text(row) for column in sheet.table.columns]
        cells += [""] * (len(header) - len(cells))
        if name in bins_of:
            cells = ["" if position in outdated else cell for position, cell in enumerate(cells)]
            cells[bins_position] = bins_of[name]
        rows.append([escape(unescape(cell)) for cell in cells])
    for name in bins_of.keys() - set(names):
        raise sheet.refusal(f"the pilot's item {shown(name)} is not here; give the items that the pilot was made from")
    return FOR_EXCEL + csv_bytes(map(escape, header), rows)
