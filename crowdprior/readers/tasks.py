"""Which task a table's rows are: from its task column, from the caller, or from what its columns show."""

import re

from crowdprior.errors import BadInput
from crowdprior.readers.entries import CHOICE, CODES, PROBABILITY, UNKNOWN, task_codes
from crowdprior.readers.findings import either, listed
from crowdprior.readers.names import is_missing, keyword
from crowdprior.readers.numerals import numeral
from crowdprior.readers.options import split
from crowdprior.readers.packed import PACKED, parts_of
from crowdprior.readers.selecting import KINDS
from crowdprior.readers.sheet import TEXTS_SAMPLED, Sheet
from crowdprior.readers.slots.headers import Slot
from crowdprior.readers.table import Column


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
            _check_numbers(sheet, texts)
            return "number"
        if stated == "slider" and any(map(_is_one_number, texts[:TEXTS_SAMPLED])):
            return "number"
    if stated:
        return stated
    if "level_column" in sheet.options_found or keyword(sheet.name("level")) in ("quantile", "percentile"):
        return "quantile"
    raise _lacks_task(sheet, texts, has_bins, once_each)


def _has_several_parts(text: str) -> bool:
    return bool(PACKED.search(text)) and len(parts_of(text)) > 1


def _is_one_number(text: str) -> bool:
    return numeral(text) is not None and not re.search("[, ]", text)


def _lacks_task(sheet: Sheet, texts: list[str], has_bins: bool, once_each: bool) -> BadInput:
    tasks = ["quantile"] if "level" in sheet.roles else []
    cause = "the rows don't say what their task is"
    if has_bins:
        cause += ", and comparisons would need other_bin_column"
        return sheet.refusal(cause, either("task", [*tasks, "choice", "slider"]))
    if not once_each:
        cause += ". Someone has several for an item: if those are sliders, name their bin_column instead"
    has_lists = any(len(parts_of(text, ";,")) > 2 for text in texts[:TEXTS_SAMPLED])
    tasks += ["slider"] if has_lists else ["number", "probability", "choice"]
    return sheet.refusal(cause, either("task", tasks))


def _check_no_task_column(sheet: Sheet) -> None:
    """Refuse to take all rows for sliders where some have no bin, and an unused column names several tasks."""
    without_bin = sheet.filled("value") & ~sheet.filled("bin")
    if not without_bin.any():
        return
    for position in sheet.free():
        if len(_known_tasks(sheet.cells(position))) > 1:
            cause = f"some answers have no bin, and {sheet.quoted([position])} names several tasks"
            raise sheet.refusal(cause, [{"task_column": sheet.reference(position)}])


def _check_numbers(sheet: Sheet, texts: list[str]) -> None:
    """Refuse to take for numbers, unasked, answers that are all words, or that have no bins and lie from 0 to 1."""
    missing_codes = split(sheet.options.missing)
    texts = [text for text in texts if not is_missing(text) and text.strip() not in missing_codes]
    if not texts:
        return
    # A number may follow one word, as in "about 20".
    if not any(re.match(r"\W*(\w+ )?\d", text) for text in texts):
        raise sheet.refusal(f"the answers, such as {listed(texts, 3)}, are no numbers", [{"task": "choice"}])
    if not sheet.bins_file and not sheet.has_guesses and all(map(_is_from_0_to_1, texts)):
        raise sheet.refusal("the answers all lie from 0 to 1", either("task", ["probability", "number"]))


def _is_from_0_to_1(text: str) -> bool:
    number = numeral(text)
    return number is not None and 0 <= number.under("point") <= 1
