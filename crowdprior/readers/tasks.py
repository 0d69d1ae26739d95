"""Which task a table's rows are: from its task column, from the caller, or from what its columns show."""

import re

from crowdprior.readers.entries import CHOICE, CODES, PROBABILITY, UNKNOWN, task_codes
from crowdprior.readers.findings import either, listed
from crowdprior.readers.names import is_missing, keyword
from crowdprior.readers.numerals import numeral
from crowdprior.readers.options import split
from crowdprior.readers.selecting import KINDS
from crowdprior.readers.sheet import Sheet
from crowdprior.readers.slots.headers import Slot
from crowdprior.readers.table import Column
from crowdprior.readers.unnesting import PACKED, parts_of


def name_tasks(sheet: Sheet) -> None:
    """Put our names for the lab's in the task column, or find that the lab has that column for its own ends."""
    if "task" not in sheet.roles:
        return
    ours = {keyword(name): task for name, _, task in (part.rpartition("=") for part in split(sheet.options.task_names))}
    (at,) = sheet.roles["task"]
    sheet.table.columns[at] = tasks = sheet.column("task").distinct(lambda text: ours.get(keyword(text), text))
    stated, codes = sheet.options.task, set(task_codes(Column.of(tasks.texts)).tolist()) - {UNKNOWN}
    # Experiments call all sorts of trials `choice` or `probability`, so the caller's word outweighs those.
    foreign = codes <= {CHOICE, PROBABILITY} - {CODES[stated]} if stated else not codes and sheet.called(*KINDS)
    if foreign and "task_column" not in sheet.named:
        sheet.drop_roles("task")
        sheet.uses.setdefault(at, "foreign task")


def evident_task(sheet: Sheet, slots: list[Slot]) -> str:
    """Tell the task of rows that don't say it. Among several files the option is for those that show none."""
    stated, has_bins, name = sheet.options.task, sheet.filled("bin").any(), keyword(sheet.name("value"))
    once = sheet.once_each("participant", "item", "condition")
    if stated and not sheet.one_of_several:
        return stated
    if sheet.filled("other_bin").any():
        return "comparison"
    if has_bins and name:
        _check_no_task_column(sheet)
        return "number" if once else "slider"
    texts = [text for slot in slots for text in sheet.table.columns[slot.column].compact().texts]
    if stated != "quantile" and any(PACKED.search(text) and len(parts_of(text)) > 1 for text in texts):
        return "slider"
    # Several rows each may be ratings whose bin column went unrecognised, and as numbers would give a wrong prior.
    like_numbers = sheet.has_guesses or name in ("value", "response", "answer")
    single = any(numeral(text) and not re.search("[, ]", text) for text in texts[:50])
    if once and like_numbers and (not stated or (stated == "slider" and single)):
        if not stated:
            _check_numbers(sheet, texts)
        return "number"
    if stated or "level_column" in sheet.named or keyword(sheet.name("level")) in ("quantile", "percentile"):
        return stated or "quantile"
    lists = any(len(parts_of(text, ";,")) > 2 for text in texts[:50])
    tasks = ["choice", "slider"] if has_bins else ["slider"] if lists else ["number", "probability", "choice"]
    cause = "the rows don't say what their task is"
    if has_bins:
        cause += ", and comparisons would need other_bin_column"
    elif not once:
        cause += ". Someone has several for an item: if those are sliders, name their bin_column instead"
    raise sheet.refusal(cause, either("task", ["quantile"] * ("level" in sheet.roles) + tasks))


def _check_no_task_column(sheet: Sheet) -> None:
    """Refuse to take all rows for sliders where some have no bin, and an unused column names several tasks."""
    for at in sheet.free() if (sheet.filled("value") & ~sheet.filled("bin")).any() else ():
        if len(set(task_codes(sheet.table.columns[at]).tolist()) - {UNKNOWN}) > 1:
            cause = f"some answers have no bin, and {sheet.quoted([at])} names several tasks"
            raise sheet.refusal(cause, [{"task_column": sheet.reference(at)}])


def _check_numbers(sheet: Sheet, texts: list[str]) -> None:
    """Refuse to take for numbers, unasked, answers that are all words, or that have no bins and lie from 0 to 1."""
    codes = split(sheet.options.missing)
    texts = [text for text in texts if not is_missing(text) and text.strip() not in codes]
    if texts and not any(re.match(r"\W*(\w+ )?\d", text) for text in texts):
        raise sheet.refusal(f"the answers, such as {listed(texts, 3)}, are no numbers", [{"task": "choice"}])
    chances = (number is not None and 0 <= number.under("point") <= 1 for number in map(numeral, texts))
    if texts and not sheet.bins_file and not sheet.has_guesses and all(chances):
        raise sheet.refusal("the answers all lie from 0 to 1", either("task", ["probability", "number"]))
