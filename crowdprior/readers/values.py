"""The entries' values and levels as numbers, and the bins that they fall in."""

import re
from collections import Counter
from functools import partial

import numpy as np

from crowdprior.bins import Bin
from crowdprior.readers import labels
from crowdprior.readers.entries import NUMBER, PROBABILITY, Entries
from crowdprior.readers.findings import Findings, either, listed, shown
from crowdprior.readers.missing import also_missing
from crowdprior.readers.numerals import Parsed, read_numbers
from crowdprior.readers.options import ReadOptions
from crowdprior.readers.table import Column, first_of_each, groups
from crowdprior.shapes import Floats, Ints, Mask
from crowdprior.study.scale import NOWHERE, Scale

MISSING_WORDS = 20
# An answer in words is one to mend, and not to lose.
_NUMBER_WORD = re.compile(
    r"\b(zero|two|three|four|five|six|seven|eight|nine|ten|twel|twen|thirt|fift|forty|half|hundred|thousand)|^one$",
    re.IGNORECASE,
)
_LEVEL = re.compile(r"(?:q|p|pct|quantile|percentile)?[ _]?([0-9]*[.,]?[0-9]+) ?(st|nd|rd|th|%)?(?: ?percentile)?")


def ratings(rows: Entries, options: ReadOptions, findings: Findings) -> Floats:
    """Read sliders or probabilities. NaN is a blank."""
    parsed = read_numbers(rows.value, options.decimal, semicolons=rows.form.semicolons)
    flawed = ~parsed.flaw.blank | parsed.unit.map(lambda unit: unit not in ("", "%"))
    flaws = parsed.flaw.distinct(lambda flaw: flaw or "is not a number")
    cause = rows.quoting(flaws, before="the rating ")
    findings.flag(rows, flawed, cause, rows.column, _fixes(rows, parsed, options))
    # The study is refused already, and must not be refused again for a blank.
    return np.where(flawed, 1, parsed.value)


def certainty(parts: list[Entries], options: ReadOptions, findings: Findings) -> int:
    """Tell whether the study's probabilities run to 1 or to 100."""
    if options.probability_scale:
        return int(options.probability_scale)
    rows = Entries.concat([part.where(part.tasks == PROBABILITY) for part in parts])
    value, _, unit = read_numbers(rows.value, options.decimal)
    percentage = (value > 1) | ~unit.blank
    if not percentage.any():
        return 1
    fraction = (value > 0) & (value < 1) & unit.blank
    sources = (rows.participant, rows.item, rows.file)
    one_source_differs = any(_has_only_fractions(source, fraction, percentage) for source in sources)
    many_fractions = fraction.sum() > percentage.sum() / 10
    # Such ratings might run from 1 to 7.
    all_small = np.nanmax(value) <= 10 and unit.blank.all()
    if one_source_differs or many_fractions or all_small:
        rarer = fraction if 0 < fraction.sum() < percentage.sum() else percentage
        cause = rows.quoting("leaves in doubt whether probabilities run to 1 or to 100")
        # A few slips above 1 don't make all the others fractions of a percent.
        scales = ["1"] if percentage.sum() < fraction.sum() / 4 else ["100", "1"]
        findings.flag(rows, rarer, cause, rows.column, either("probability_scale", scales))
    return 100


def _has_only_fractions(source: Column, fraction: Mask, percentage: Mask) -> bool:
    """Tell whether some participant, item or file has several fractions and no percentage."""
    codes = source.distinct().codes
    fractions = np.bincount(codes, fraction)
    percentages = np.bincount(codes, percentage)
    return bool(((fractions > 1) & (percentages == 0)).any())


def level_in(text: str) -> float:
    """Read `0.05`, `5%`, `Q5th` or `p95` as a share. Anything else is NaN."""
    match = _LEVEL.fullmatch(text.strip().lower().replace("median", "50%"))
    if not match:
        return np.nan
    digits, suffix = match.groups()
    number = float(digits.replace(",", "."))
    is_percentage = suffix or number >= 1
    return round(number / 100, 12) if is_percentage else number


def levels(rows: Entries) -> Floats:
    """Read the levels of quantiles as shares."""
    cells = rows.level.distinct()
    shares = cells.map(level_in, float)
    parsed = read_numbers(cells, None)
    bare_numbers = np.where(parsed.unit.blank, parsed.value, np.nan)
    # Shares and percentages don't mix, and the rarer kind is at fault: 50 among shares, or 0.5 among percentages.
    if (bare_numbers < 1).sum() >= (bare_numbers >= 1).sum():
        return np.where(np.isnan(bare_numbers), shares, bare_numbers)
    return np.where(bare_numbers < 1, np.nan, shares)


def amounts(
    rows: Entries, given_bin: Ints, bins: list[tuple[Bin, ...]], options: ReadOptions, findings: Findings
) -> tuple[Floats, Ints]:
    """Read numbers and quantiles, and give each number its bin, unless it has one."""
    parsed = read_numbers(rows.value, options.decimal, typed=True, semicolons=rows.form.semicolons)
    flawed = ~parsed.flaw.blank
    findings.flag(rows, flawed, rows.quoting(parsed.flaw), rows.column, _fixes(rows, parsed, options))
    needs_bin = rows.bin.blank & ~np.isnan(parsed.value)
    is_number = rows.tasks == NUMBER
    bin = given_bin.copy()
    outside = np.zeros(len(rows), bool)
    between_points = np.zeros(len(rows), bool)
    for item_bins, item_rows in zip(bins, groups(rows.item.codes, len(bins)), strict=True):
        if not len(item_rows):
            continue
        _check_units(rows, item_rows, parsed.unit, item_bins, findings)
        to_place = item_rows[needs_bin[item_rows]]
        if not item_bins or not len(to_place):
            continue
        scale = Scale(item_bins)
        bin[to_place] = scale.bin_of(parsed.value[to_place])
        outside[to_place] = bin[to_place] == NOWHERE
        if scale.kind == "numbers":
            # A quantile is only a cut, which may well lie on such an edge.
            outside[to_place] |= is_number[to_place] & np.isin(parsed.value[to_place], scale.excluded_edges)
        placed = to_place[is_number[to_place] & ~outside[to_place]]
        between_points[placed] = _misfits(scale, parsed.value[placed], bin[placed], rows.participant[placed], findings)
    findings.flag(rows, outside, partial(_outside_bins, rows, bins), rows.column)
    once_per_item = first_of_each(rows.item.codes, between_points)
    findings.flag(rows, once_per_item, partial(_between_points, rows, bins), rows.column)
    return np.where(flawed, 1, parsed.value), np.where(is_number, bin, given_bin)


def _outside_bins(rows: Entries, bins: list[tuple[Bin, ...]], row: int) -> str:
    value = shown(rows.value.text(row))
    item = shown(rows.item.text(row))
    item_bins = bins[rows.item.codes[row]]
    if all(bin.has_bounds for bin in item_bins):
        return f"{value} is outside all bins of item {item}, which are {listed([bin.label for bin in item_bins], 6)}"
    return f"{value} cannot be binned, as the bins of item {item} have no bounds; give them in a bins file"


def _between_points(rows: Entries, bins: list[tuple[Bin, ...]], row: int) -> str:
    extents = [bin.extent for bin in bins[rows.item.codes[row]]]
    no_or_yes = extents in ([(0, 0), (1, 1)], [(0, 0), (100, 100)])
    advice = "the chance of yes is the task 'probability'" if no_or_yes else "as the task 'number' it needs no bins"
    return f"{shown(rows.value.text(row))} lies between the points of item {shown(rows.item.text(row))}; {advice}"


def _fixes(rows: Entries, parsed: Parsed, options: ReadOptions) -> list[dict[str, str]]:
    """Offer the decimal marks for a number in doubt, and to take cells with no digit, such as `none`, as missing."""
    if any("may mean" in flaw for flaw in parsed.flaw.compact().texts):
        return either("decimal", ["point", "comma"])
    flawed = ~parsed.flaw.blank
    # Where most cells are words, the column or the task is wrong, and nothing is missing.
    if flawed.sum() > (~np.isnan(parsed.value)).sum():
        return []
    texts = rows.value[flawed].distinct(str.strip).texts[:MISSING_WORDS]
    words = [text for text in texts if not re.search("[0-9#]", text) and not _NUMBER_WORD.search(text)]
    return [also_missing(options, words)] if words else []


def beyond_the_scale(values: Floats, certainty: int, options: ReadOptions) -> list[dict[str, str]]:
    """Offer to take as missing the few probabilities that are below 0 or above 1."""
    beyond = {"<0": values < 0, f">{certainty}": values > 1}
    if not 0 < sum(rows.sum() for rows in beyond.values()) <= len(values) / 4:
        return []
    return [also_missing(options, [code for code, rows in beyond.items() if rows.any()])]


def _misfits(scale: Scale, values: Floats, bin: Ints, participant: Column, findings: Findings) -> Mask:
    """Mark the numbers whose meaning the nearest point would change: there are two points, or too few for them."""
    lower, upper = scale.extents[:, bin]
    rounding_error = np.where(lower == upper, values - lower, 0)
    between = abs(rounding_error) > 1e-9 * abs(values)
    if not between.any():
        return between
    findings.remark(
        "Some numbers lie between two point bins. Their shares count them at the nearer.", participant[between]
    )
    too_coarse = between.mean() > 0.5 and np.mean(rounding_error**2) > values.var() / 4
    return between & (len(scale) == 2 or too_coarse)


def _check_units(rows: Entries, item_rows: Ints, units: Column, bins: tuple[Bin, ...], findings: Findings) -> None:
    """Refuse mixed units. They are dropped, which is right only if an item's numbers and bins have the same one."""
    units = units[item_rows]
    typed = Counter(filter(None, units.per_row()))
    if not typed:
        return
    rows = rows.take(item_rows)
    in_labels = labels.units([bin.label for bin in bins])
    most_typed, _ = typed.most_common(1)[0]
    usual = min(in_labels) if in_labels else most_typed
    if usual == "m" and not in_labels and typed["m"] < len(rows):
        findings.flag(rows, ~units.blank, rows.quoting("may be in metres or millions"), rows.column)
    cause = rows.quoting(f"is in another unit than the item's, which is {shown(usual)}")
    findings.flag(rows, ~units.isin(("", usual)), cause, rows.column)
    with_unit = rows.participant[~units.blank]
    findings.remark("Some numbers were typed with a unit, which was taken to be that of their item.", with_unit)
