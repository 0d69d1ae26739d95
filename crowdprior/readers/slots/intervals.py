"""Quantiles that are headed by words, such as low, best and high, whose levels an option or a confidence gives."""

import numpy as np

from crowdprior.readers.findings import listed, shown
from crowdprior.readers.names import keyword, words_of
from crowdprior.readers.numerals import read_numbers
from crowdprior.readers.sheet import Sheet
from crowdprior.readers.slots.headers import Slot, title
from crowdprior.readers.table import Column

_PARTS = {
    "low": "low lower lowest min minimum lo lb lowerbound",
    "best": "best mid middle median bestguess bestestimate estimate guess mostlikely",
    "high": "high higher highest upper max maximum hi ub upperbound",
    "confidence": "conf confidence certainty",
}
_PART_OF_WORD = {word: part for part, words in _PARTS.items() for word in words.split()}
_EXAMPLE = "levels=low=0.05,best=0.5,high=0.95"


def interval_slots(sheet: Sheet, positions: list[int]) -> list[Slot]:
    """Find the quantiles among these columns. What else a header says is its item, unless the rows name theirs."""
    stated = sheet.options.level_names()
    if stated:
        return _with_stated_levels(sheet, positions, stated)
    slots = []
    confidences = _by_item(sheet, list(sheet.free()), _PART_OF_WORD)
    for item, columns in intervals(sheet, positions).items():
        confidence = confidences.get(item, {}).get("confidence", confidences.get("", {}).get("confidence"))
        if confidence is None:
            headed = sheet.quoted(columns.values())
            advice = f"say so as in {_EXAMPLE}, or add a column with each person's confidence"
            raise sheet.refusal(f"the columns {headed} don't say which quantiles they are; {advice}")
        slots += [Slot(columns[end], "quantile", item, level=end, confidence=confidence) for end in ("low", "high")]
        if "best" in columns:
            slots.append(Slot(columns["best"], "quantile", item, level="0.5"))
    if slots:
        sheet.findings.remark("Intervals were taken as central, and best guesses as medians.")
    return slots


def _with_stated_levels(sheet: Sheet, positions: list[int], stated: dict[str, str]) -> list[Slot]:
    exact = {word: word for word in stated}
    by_item = _by_item(sheet, positions, exact)
    if not by_item or any(columns.keys() != stated.keys() for columns in by_item.values()):
        # The word `best` also finds a column headed `Best estimate`.
        synonyms = {word: part for word, part in _PART_OF_WORD.items() if part in stated}
        by_item = _by_item(sheet, positions, synonyms | exact)
    slots = []
    for item, columns in by_item.items():
        slots += [Slot(column, "quantile", item, level=stated[word]) for word, column in columns.items()]
    absent = stated.keys() - {word for columns in by_item.values() for word in columns}
    if absent:
        raise sheet.refusal(f"levels has {listed(sorted(absent))}, but the columns are {listed(sheet.table.header)}")
    return slots


def check_no_interval(sheet: Sheet) -> None:
    """Refuse to read only the estimate where each person gave an interval round it too."""
    if "bin" in sheet.roles or "value_column" in sheet.options_found:
        return
    for columns in intervals(sheet, list(sheet.free())).values():
        ends = [columns["low"], columns["high"]]
        are_the_items = all(sheet.determine([sheet.column("item")], sheet.cells(end)) for end in ends)
        if all(map(sheet.numeric, ends)) and not are_the_items:
            estimate = shown(sheet.name("value"))
            cause = f"{sheet.quoted(ends)} may be quantiles round {estimate}; task=number would read that alone"
            raise sheet.refusal(cause, [{"task": "quantile"}])


def intervals(sheet: Sheet, positions: list[int]) -> dict[str, dict[str, int]]:
    """Give the columns of each item that has a low and a high one, by their part."""
    by_item = _by_item(sheet, positions, _PART_OF_WORD)
    return {item: columns for item, columns in by_item.items() if {"low", "high"} <= columns.keys()}


def level_cells(sheet: Sheet, slot: Slot) -> Column:
    """Give a slot's level in each row. An interval with confidence c runs from level (1 − c) / 2 to (1 + c) / 2."""
    if slot.confidence is None:
        return Column.filled(slot.level, len(sheet.table))
    cells = sheet.cells(slot.confidence)
    confidence = read_numbers(cells, sheet.options.decimal).value
    are_percentages = (confidence > 1).sum() > (confidence < 1).sum()
    share = confidence / 100 if are_percentages else confidence
    # One of 10% or less is rather a rating, from 1 to 7 or the like.
    is_sound = (share > 0.1) & (share < 1)
    if slot.level == "low":
        unsound = ~is_sound & sheet.given(slot.column)
        cause = "gives an interval no levels; it must be above 10% and below 100%"
        column = sheet.names[slot.confidence]
        sheet.findings.flag(
            sheet.table, unsound, lambda row: f"the confidence {shown(cells.text(row))} {cause}", column
        )
    # The study is refused already for the others, and must not be refused again.
    share = np.where(is_sound, share, 0.8)
    levels = (1 - share) / 2 if slot.level == "low" else (1 + share) / 2
    return Column.of(f"{level:.12g}" for level in levels)


def _by_item(sheet: Sheet, positions: list[int], part_of_word: dict[str, str]) -> dict[str, dict[str, int]]:
    """Group the columns whose headers end or begin with one of these words, by the rest of the header."""
    by_item: dict[str, dict[str, int]] = {}
    for position in positions:
        header = title(sheet, position)
        words = words_of(header)
        # Each way to cut the header into a word, of one part or two, and the rest. The longest word comes first.
        cuts = [(header, "")]
        for count in (2, 1):
            if len(words) > count:
                cuts.append((header[words[-count].start() :], header[: words[-count - 1].end()]))
                cuts.append((header[: words[count - 1].end()], header[words[count].start() :]))
        for word, item in cuts:
            if keyword(word) in part_of_word:
                by_item.setdefault(item, {})[part_of_word[keyword(word)]] = position
                break
    return by_item
