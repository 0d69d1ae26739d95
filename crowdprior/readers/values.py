"""The entries' values and levels as numbers, and the bins that they fall in."""

import re
from collections import Counter

import numpy as np

from crowdprior.bins import Bin
from crowdprior.readers import labels
from crowdprior.readers.entries import NUMBER, PROBABILITY, Entries
from crowdprior.readers.findings import Findings, either, shown
from crowdprior.readers.numerals import Parsed, read_numbers
from crowdprior.readers.options import ReadOptions, joined, split
from crowdprior.readers.table import Column, first_of_each, groups
from crowdprior.shapes import Floats, Ints, Mask
from crowdprior.study.scale import NOWHERE, Scale

_LEVEL = re.compile(r"(?:q|p|pct|quantile|percentile)?[ _]?([0-9]*[.,]?[0-9]+) ?(st|nd|rd|th|%)?(?: ?percentile)?")


def ratings(rows: Entries, options: ReadOptions, findings: Findings) -> Floats:
    """Read sliders or probabilities. NaN is a blank."""
    parsed = read_numbers(rows.value, options.decimal, semicolons=rows.form.semicolons)
    flawed = ~parsed.flaw.blank | parsed.unit.map(lambda unit: unit not in ("", "%"))
    cause = rows.quoting(parsed.flaw.distinct(lambda flaw: flaw or "is not a number"), "the rating ")
    findings.flag(rows, flawed, cause, rows.column, _fixes(rows, parsed, options))
    # The study is refused already, and must not be refused again for a blank.
    return np.where(flawed, 1, parsed.value)


def certainty(parts: list[Entries], options: ReadOptions, findings: Findings) -> int:
    """Tell whether the study's probabilities run to 1 or to 100."""
    if options.probability_scale:
        return int(options.probability_scale)
    rows = Entries.concat([part.where(part.tasks == PROBABILITY) for part in parts])
    value, _, unit = read_numbers(rows.value, options.decimal)
    above, fraction = (value > 1) | ~unit.blank, (value > 0) & (value < 1) & unit.blank
    if not above.any():
        return 1
    # One person, item or file on the other scale is enough, and so are ratings that might run from 1 to 7.
    codes = (names.distinct().codes for names in (rows.participant, rows.item, rows.file))
    apart = any(((np.bincount(each, fraction) > 1) & (np.bincount(each, above) == 0)).any() for each in codes)
    if apart or 10 * fraction.sum() > above.sum() or (np.nanmax(value) <= 10 and unit.blank.all()):
        odd = fraction if 0 < fraction.sum() < above.sum() else above
        cause = rows.quoting("leaves in doubt whether probabilities run to 1 or to 100")
        findings.flag(rows, odd, cause, rows.column, either("probability_scale", ["1", "100"]))
    return 100


def level_in(text: str) -> float:
    """Read `0.05`, `5%`, `Q5th` or `p95` as a share. Anything else is NaN."""
    if not (match := _LEVEL.fullmatch(text.strip().lower().replace("median", "50%"))):
        return np.nan
    number = float(match[1].replace(",", "."))
    return round(number / 100, 12) if match[2] or number >= 1 else number


def levels(rows: Entries) -> Floats:
    texts = rows.level.distinct()
    bare = read_numbers(texts, None)
    plain = np.where(bare.unit.blank, bare.value, np.nan)
    if (plain < 1).any():
        # Beside 0.5, neither 1 nor 50 is a percentage.
        return np.where(np.isnan(plain), texts.map(level_in, float), plain)
    return texts.map(level_in, float)


def amounts(
    rows: Entries, given: Ints, bins: list[tuple[Bin, ...]], options: ReadOptions, findings: Findings
) -> tuple[Floats, Ints]:
    """Read numbers and quantiles, and give each number its bin, unless it has one."""
    parsed = read_numbers(rows.value, options.decimal, typed=True, semicolons=rows.form.semicolons)
    flawed = ~parsed.flaw.blank
    findings.flag(rows, flawed, rows.quoting(parsed.flaw), rows.column, _fixes(rows, parsed, options))
    unplaced, number = rows.bin.blank & ~np.isnan(parsed.value), rows.tasks == NUMBER
    found, lost, rounded = given.copy(), np.zeros(len(rows), bool), np.zeros(len(rows), bool)
    for own, at in zip(bins, groups(rows.item.codes, len(bins)), strict=True):
        if len(at):
            _check_units(rows, at, parsed.unit, own, findings)
        if own and len(at := at[unplaced[at]]):
            found[at] = Scale(own).bin_of(parsed.value[at])
            lost[at] = found[at] == NOWHERE
            at = at[number[at] & ~lost[at]]
            rounded[at] = _misfits(Scale(own), parsed.value[at], found[at], findings)

    def outside(at: int) -> str:
        value, item = shown(rows.value.text(at)), shown(rows.item.text(at))
        if all(bin.has_bounds for bin in bins[rows.item.codes[at]]):
            return f"{value} is outside all bins of item {item}"
        return f"{value} cannot be binned, as the bins of item {item} have no bounds; give them in a bins file"

    def between(at: int) -> str:
        chance = [bin.extent for bin in bins[rows.item.codes[at]]] in ([(0, 0), (1, 1)], [(0, 0), (100, 100)])
        advice = "the chance of yes is the task 'probability'" if chance else "as the task 'number' it needs no bins"
        return f"{shown(rows.value.text(at))} lies between the points of item {shown(rows.item.text(at))}; {advice}"

    findings.flag(rows, lost, outside, rows.column)
    findings.flag(rows, first_of_each(rows.item.codes, rounded), between, rows.column)
    return np.where(flawed, 1, parsed.value), np.where(number, found, given)


def _fixes(rows: Entries, parsed: Parsed, options: ReadOptions) -> list[dict[str, str]]:
    """Offer the decimal marks for a number in doubt, and to take cells with no digit, such as `none`, as missing."""
    flaws = parsed.flaw.compact().texts
    if any("may mean" in flaw for flaw in flaws):
        return either("decimal", ["point", "comma"])
    words = [text for text in rows.value[~parsed.flaw.blank].distinct().texts[:6] if not re.search("[0-9#]", text)]
    return either("missing", [joined(split(options.missing) + words)] * bool(words))


def _misfits(scale: Scale, values: Floats, bin: Ints, findings: Findings) -> Mask:
    """Mark the numbers whose meaning the nearest point would change: there are two points, or too few for them."""
    lower, upper = scale.extents[:, bin]
    moved = np.where(lower == upper, values - lower, 0)
    if not (between := abs(moved) > 1e-9 * abs(values)).any():
        return between
    findings.remarks.append("Some numbers lie between two point bins. Their shares count them at the nearer.")
    return between & (len(scale) == 2 or (between.mean() > 0.5 and np.mean(moved**2) > values.var() / 4))


def _check_units(rows: Entries, at: Ints, units: Column, bins: tuple[Bin, ...], findings: Findings) -> None:
    """Refuse mixed units. They are dropped, which is right only if an item's numbers and bins have the same one."""
    typed = Counter(filter(None, units.texts[units.codes[at]]))
    if not typed:
        return
    labelled = labels.units([bin.label for bin in bins])
    usual, rows, units = min(labelled, default=typed.most_common(1)[0][0]), rows.take(at), units[at]
    if usual == "m" and not labelled and typed["m"] < len(at):
        findings.flag(rows, ~units.blank, rows.quoting("may be in metres or millions"), rows.column)
    cause = rows.quoting(f"is in another unit than the item's, which is {shown(usual)}")
    findings.flag(rows, units.map(lambda unit: unit not in ("", usual)), cause, rows.column)
    findings.remarks.append("Some numbers were typed with a unit, which was taken to be that of their item.")
