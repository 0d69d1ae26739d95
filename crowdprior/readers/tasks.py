"""Which task a table's rows are: from its task column, from the caller, or from what its columns show."""

import re

import numpy as np

from crowdprior.errors import BadInput
from crowdprior.readers import labels
from crowdprior.readers.bookkeeping import is_time_or_counter
from crowdprior.readers.entries import CHOICE, CODES, PROBABILITY, UNKNOWN, task_codes
from crowdprior.readers.findings import either, listed
from crowdprior.readers.names import is_missing, keyword, numbered
from crowdprior.readers.numerals import numeral
from crowdprior.readers.options import split
from crowdprior.readers.packed import PACKED, parts_of
from crowdprior.readers.pairs import possible_pairs
from crowdprior.readers.selecting import KINDS
from crowdprior.readers.sheet import ROWS_SAMPLED, TEXTS_SAMPLED, Sheet
from crowdprior.readers.slots.headers import Slot, caption
from crowdprior.readers.table import Column, combined

_LIKE_PROBABILITIES = re.compile("prob|likel|chance|certain|belie", re.IGNORECASE)


def name_tasks(sheet: Sheet) -> Sheet:
    """Put our names for the lab's in the task column, or find that the lab has that column for its own ends."""
    if "task" not in sheet.roles:
        return sheet
    our_name = {}
    for pair in split(sheet.options.task_names):
        lab_name, _, task = pair.rpartition("=")
        our_name[keyword(lab_name)] = task
    (position,) = sheet.roles["task"]
    tasks = sheet.column("task").distinct(lambda text: our_name.get(keyword(text), text))
    sheet = sheet.with_cells(position, tasks)
    if "task_column" in sheet.options_found or not _is_foreign(sheet, tasks):
        return sheet
    return sheet.without_roles("task").with_use([position], sheet.uses.get(position, "foreign task"))


def _is_foreign(sheet: Sheet, tasks: Column) -> bool:
    """Tell whether a column called task says something else than which of our tasks a row is."""
    known = _known_tasks(Column.of(tasks.texts))
    if sheet.options.task:
        # Experiments call all sorts of trials `choice` or `probability`, so the caller's word outweighs those.
        return known <= {CHOICE, PROBABILITY} and CODES[sheet.options.task] not in known
    return not known and bool(sheet.called(*KINDS))


def _known_tasks(column: Column) -> set[int]:
    return set(task_codes(column).tolist()) - {UNKNOWN}


def evident_task(sheet: Sheet, slots: list[Slot]) -> str:
    """Tell the task of rows that don't say it. Among several files the option is for those that show none."""
    stated = sheet.options.task
    if stated and not sheet.one_of_several:
        return stated
    if sheet.filled("other_bin").any():
        return "comparison"
    has_bins = bool(sheet.filled("bin").any())
    value_name = keyword(sheet.name("value"))
    once_each = sheet.once_each("participant", "item", "condition")
    if has_bins and value_name:
        _check_no_task_column(sheet)
        return "number" if once_each else "slider"
    texts = [text for slot in slots for text in sheet.cells(slot.column).compact().texts]
    if stated != "quantile" and any(map(_has_several_parts, texts)):
        return "slider"
    # Several rows each may be ratings whose bin column went unrecognised, and as numbers would give a wrong prior.
    if once_each and (sheet.has_guesses or value_name in ("value", "response", "answer")):
        if not stated:
            _check_numbers(sheet, slots, texts)
            return "number"
        if stated == "slider" and any(map(_is_one_number, texts[:TEXTS_SAMPLED])):
            return "number"
    if stated:
        return stated
    has_levels = "level_column" in sheet.options_found or sheet.options.levels
    if has_levels or keyword(sheet.name("level")) in ("quantile", "percentile"):
        return "quantile"
    raise _lacks_task(sheet, slots, has_bins, once_each)


def _has_several_parts(text: str) -> bool:
    return bool(PACKED.search(text)) and len(parts_of(text)) > 1


def _is_one_number(text: str) -> bool:
    return numeral(text) is not None and not re.search("[, ]", text)


def _lacks_task(sheet: Sheet, slots: list[Slot], has_bins: bool, once_each: bool) -> BadInput:
    cause = "the rows don't say what their task is"
    pairs = possible_pairs(sheet)
    if pairs:
        return sheet.refusal(cause, pairs)
    tasks = ["quantile"] if "level" in sheet.roles else []
    if has_bins:
        cause += ", and comparisons would need other_bin_column"
        # A person with one row for an item has made a choice, and one with many has placed balls.
        return sheet.refusal(cause, either("task", [*tasks, "choice"] if once_each else [*tasks, "slider", "choice"]))
    if not once_each and "participant" in sheet.roles:
        cause += ". Someone has several for an item: if those are sliders, name their bin_column instead"
    may_be_sliders = not once_each and sheet.has_item and bool(sheet.positions("participant", "item"))
    fixes = _possible_bins(sheet) if may_be_sliders else []
    return sheet.refusal(cause, fixes or either("task", tasks + _likely_tasks(sheet, slots)))


def _likely_tasks(sheet: Sheet, slots: list[Slot]) -> list[str]:
    """Give the tasks that such answers could be for, the likeliest first."""
    cells = Column.concat([sheet.cells(slot.column)[:ROWS_SAMPLED] for slot in slots] or [sheet.column("value")])
    texts = [text for cell in cells.per_row() for text in parts_of(cell).values() if not is_missing(text)]
    if any(len(parts_of(text, ";,")) > 2 and all(map(numeral, parts_of(text, ";,").values())) for text in texts):
        return ["slider"]
    numbers = [number for number in map(numeral, texts) if number]
    values = np.array([number.under("point") for number in numbers])
    # In a log of events, most rows may hold no answer.
    if len(numbers) <= len(texts) / 10:
        return ["choice"]
    names = " ".join(f"{sheet.names[slot.column]} {caption(sheet, slot.column)}" for slot in slots)
    named_so = bool(_LIKE_PROBABILITIES.search(names)) or any(number.unit == "%" for number in numbers)
    if ((values >= 0) & (values <= 1)).mean() > 0.9:
        return ["probability", "choice"] if np.isin(values, (0, 1)).all() else ["probability"]
    percentages = values[(values >= 0) & (values <= 100)]
    if named_so and len(percentages) > len(values) / 2:
        return ["probability"]
    tasks = ["number"]
    # Percentages come near both ends of their scale, and don't pass them.
    spans_percentages = 0 <= values.min() <= 20 and 90 <= values.max() <= 100
    if spans_percentages and not any(number.unit for number in numbers) and not sheet.has_guesses:
        tasks.append("probability")
    if np.isin(values, range(11)).all() and len(numbers) > 3 * len(set(values)):
        tasks.append("choice")
    return tasks


def _possible_bins(sheet: Sheet) -> list[dict[str, str]]:
    """Offer the columns that would make a row per slider: with each, every answer has the same three or more levels."""
    answer_roles = ("participant", "item", "condition")
    _, answers = combined(
        [sheet.cells(position).distinct() for position in sheet.positions(*answer_roles)], len(sheet.table)
    )
    fixes = []
    for position, name in sheet.free().items():
        if is_time_or_counter(name) and not re.search("slider|bin", name.lower()):
            continue
        levels = sheet.cells(position).distinct().texts
        has_every_level = len(levels) >= 3 and len(levels) * len(answers) == len(sheet.table)
        are_amounts = all(labels.span(level) or numbered(level) for level in levels[:TEXTS_SAMPLED])
        are_ranges = len(levels) >= 3 and all(
            labels.span(level) and not numeral(level) for level in levels[:TEXTS_SAMPLED]
        )
        once_each = has_every_level and sheet.with_role("bin", [position]).once_each(*answer_roles, "bin")
        if are_ranges or (are_amounts and once_each and "participant" in sheet.roles):
            fixes.append({"bin_column": sheet.reference(position)})
    return fixes


def _check_no_task_column(sheet: Sheet) -> None:
    """Refuse to take all rows for sliders where some have no bin, and an unused column names several tasks."""
    without_bin = sheet.filled("value") & ~sheet.filled("bin")
    if not without_bin.any():
        return
    for position in sheet.free():
        if len(_known_tasks(sheet.cells(position))) > 1:
            cause = f"some answers have no bin, and {sheet.quoted([position])} names several tasks"
            raise sheet.refusal(cause, [{"task_column": sheet.reference(position)}])


def _check_numbers(sheet: Sheet, slots: list[Slot], texts: list[str]) -> None:
    """Refuse to take for numbers, unasked, answers that are all words, or that have no bins and lie from 0 to 1."""
    missing_codes = split(sheet.options.missing)
    texts = [text for text in texts if not is_missing(text) and text.strip() not in missing_codes]
    if not texts:
        return
    # A number may follow one word, as in "about 20".
    if not any(re.match(r"\W*(\w+ )?\d", text) for text in texts):
        fixes = possible_pairs(sheet) or either("task", _likely_tasks(sheet, slots))
        raise sheet.refusal(f"the answers, such as {listed(texts, 3)}, are no plain numbers", fixes)
    if not sheet.bins_file and not sheet.has_guesses and all(map(_is_from_0_to_1, texts)):
        # Trying task=number would show nothing, since any probabilities read as numbers too.
        cause = "the answers all lie from 0 to 1, as probabilities do; they are amounts only if you say task=number"
        raise sheet.refusal(cause, either("task", ["probability"]))


def _is_from_0_to_1(text: str) -> bool:
    number = numeral(text)
    return number is not None and 0 <= number.under("point") <= 1
