"""Codes and blanks that mean no answer."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from crowdprior.readers.conditions import COMPARISONS, meets, parse_condition
from crowdprior.readers.entries import SLIDER, UNKNOWN, Entries
from crowdprior.readers.findings import Findings, either
from crowdprior.readers.names import is_missing
from crowdprior.readers.numerals import read_numbers
from crowdprior.readers.options import ReadOptions, joined, split
from crowdprior.readers.table import Column

_USUAL_CODES = {"-9", "-66", "-77", "-88", "-97", "-98", "-99", "-888", "-998", "-999", "-9999"}
# These may well be answers, so they are doubted only where they stand apart from all others.
_CODES_IF_APART = {"-1", "-2", "-7", "-8", "999", "9999", "99999"}


def mark_missing(entries: Entries, options: ReadOptions, findings: Findings) -> Entries:
    """Turn the codes for no answer into NA, and leave out what is then no answer at all."""
    if options.missing and options.missing != "none":
        entries = _codes_to_na(entries, {_code(text) for text in split(options.missing)})
        entries = _ranges_to_na(entries, options)
    elif not options.missing and entries.form.layout != "own":
        _check_usual_codes(entries, options, findings)
    return _without_blank_answers(entries, findings)


def also_missing(options: ReadOptions, codes: list[str]) -> dict[str, str]:
    """Give the fix that adds these codes to `missing`."""
    given = [] if options.missing == "none" else split(options.missing)
    return {"missing": joined(given + codes)}


def _code(text: str) -> str:
    """Give one spelling for -99, -99.0 and -99,00."""
    return re.sub(r"[.,]0+$", "", text.strip().casefold())


def _codes_to_na(entries: Entries, codes: set[str]) -> Entries:
    def marked(column: Column) -> Column:
        return column.distinct(lambda text: "NA" if _code(text) in codes else text)

    return replace(entries, bin=marked(entries.bin), other_bin=marked(entries.other_bin), value=marked(entries.value))


def _ranges_to_na(entries: Entries, options: ReadOptions) -> Entries:
    """Apply the ranges in `missing`, such as >100."""
    for condition in map(parse_condition, split(options.missing)):
        if condition.sign in COMPARISONS and not condition.column:
            in_range = meets(entries.value, [condition], options.decimal)
            entries = replace(entries, value=entries.value.but(in_range, Column.filled("NA", len(entries))))
    return entries


def _check_usual_codes(entries: Entries, options: ReadOptions, findings: Findings) -> None:
    """Refuse a value such as -99 in an item that has no other negative value."""
    all_codes = _USUAL_CODES | _CODES_IF_APART
    if not any(_code(text) in all_codes for text in entries.value.texts if text.startswith(("-", "999"))):
        return
    code = entries.value.distinct(_code)
    item = entries.item.distinct().codes
    value = read_numbers(entries.value, options.decimal or "point").value
    others = pd.Series(np.where(code.isin(all_codes), np.nan, value)).groupby(item)
    least = others.transform("min").to_numpy()
    greatest = others.transform("max").to_numpy()
    stands_apart = np.where(value < 0, least >= 5, value > 5 * greatest)
    suspect = (code.isin(_USUAL_CODES) & ~(least < 0)) | (code.isin(_CODES_IF_APART) & stands_apart)
    if not suspect.any():
        return
    # A code for one item is one for all, unless others have negative answers.
    is_code = suspect | (code.isin(all_codes) & (value < 0) & ~(least < 0).any())
    codes = sorted(code[is_code].compact().texts)
    cause = entries.quoting("may be a code for no answer, since no other answer is like it")
    findings.flag(entries, suspect, cause, entries.column, either("missing", [",".join(codes), "none"]))
    findings.stop_at_faults()


def _without_blank_answers(entries: Entries, findings: Findings) -> Entries:
    # A blank slider is only a part of an answer, and is judged with the rest of it.
    whole_answer = ((entries.tasks != SLIDER) | entries.form.balls) & (entries.tasks != UNKNOWN)
    empty = whole_answer & entries.bin.map(is_missing)
    if not empty.any():
        return entries
    empty &= entries.value.map(is_missing) & entries.other_bin.map(is_missing)
    findings.leave_out(entries, empty, "answers that are blank or missing", entries.participant)
    return entries.where(~empty)
