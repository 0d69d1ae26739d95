"""Codes and blanks that mean no answer."""

import re
from dataclasses import replace

import numpy as np

from crowdprior.readers.entries import SLIDER, UNKNOWN, Entries
from crowdprior.readers.findings import Findings, either
from crowdprior.readers.names import is_missing
from crowdprior.readers.options import ReadOptions, split
from crowdprior.readers.table import Column

_USUAL_CODES = {f"{code}{end}" for code in (-77, -99, -999, -9999) for end in ("", ".0", ".00", ",0", ",00")}


def mark_missing(entries: Entries, options: ReadOptions, findings: Findings) -> Entries:
    """Turn the codes for no answer into NA, and leave out what is then no answer at all."""
    if options.missing and options.missing != "none":
        entries = _codes_to_na(entries, {_code(text) for text in split(options.missing)})
    elif not options.missing and entries.form.layout != "own":
        _check_usual_codes(entries, findings)
    return _without_blank_answers(entries, findings)


def _code(text: str) -> str:
    """Give one spelling for -99, -99.0 and -99,00."""
    return re.sub(r"[.,]0+$", "", text.strip().casefold())


def _codes_to_na(entries: Entries, codes: set[str]) -> Entries:
    def marked(column: Column) -> Column:
        return column.distinct(lambda text: "NA" if _code(text) in codes else text)

    return replace(entries, bin=marked(entries.bin), other_bin=marked(entries.other_bin), value=marked(entries.value))


def _check_usual_codes(entries: Entries, findings: Findings) -> None:
    """Refuse a value such as -99 in an item that has no other negative value."""
    if _USUAL_CODES.isdisjoint(entries.value.texts):
        return
    item = entries.item.distinct().codes
    coded = entries.value.isin(_USUAL_CODES)
    negative = entries.value.map(lambda text: text.strip().startswith(("-", "−"))) & ~coded
    suspect = coded & ~np.isin(item, item[negative])
    codes = sorted(entries.value[suspect].distinct(_code).texts)
    cause = entries.quoting("may be a code for no answer, since nothing else is negative")
    findings.flag(entries, suspect, cause, entries.column, either("missing", [",".join(codes), "none"]))
    findings.stop_at_faults()


def _without_blank_answers(entries: Entries, findings: Findings) -> Entries:
    # A blank slider is only a part of an answer, and is judged with the rest of it.
    whole_answer = ((entries.tasks != SLIDER) | entries.form.balls) & (entries.tasks != UNKNOWN)
    empty = whole_answer & entries.bin.map(is_missing)
    if not empty.any():
        return entries
    empty &= entries.value.map(is_missing) & entries.other_bin.map(is_missing)
    if entries.form.layout == "own":
        # In our own layout nobody would write a row with nothing in it, so something was lost.
        empty &= ~entries.value.blank
    findings.leave_out(entries, empty, "answers that are blank or missing", entries.participant)
    return entries.where(~empty)
