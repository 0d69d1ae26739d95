"""What the headers of a table say about its columns."""

import re
from os.path import commonprefix
from typing import NamedTuple

from crowdprior.readers.names import families, keyword, loose
from crowdprior.readers.sheet import Sheet

_NOT_ANSWERS = {"", "age", "rt", "time", "duration", "order", "total", "sum"}


class Slot(NamedTuple):
    """A column of answers. What is blank here is said by each row. A bin such as #2 is given by its position."""

    column: int
    task: str = ""
    item: str = ""
    bin: str = ""
    level: str = ""
    # For an end of an interval, whose level is then "low" or "high", the column with each person's confidence in it.
    confidence: int | None = None


def titles(sheet: Sheet) -> dict[int, str]:
    """Name the free columns. Those from JSON go by their keys, and Qualtrics' loops by the items in their captions."""
    names = {position: title(sheet, position) for position in sheet.free()}
    return names | _loop_titles(sheet, names)


def slider_titles(sheet: Sheet) -> dict[int, str]:
    """Name the free columns as `titles` does, but subquestions after their question and a number."""
    names = titles(sheet)
    return names | {position: slider_title(sheet, position) for position in names if position in sheet.subquestions}


def slider_title(sheet: Sheet, position: int) -> str:
    subquestion = sheet.subquestions.get(position)
    return f"{subquestion.question}_{subquestion.number}" if subquestion else title(sheet, position)


def title(sheet: Sheet, position: int) -> str:
    """Give a column's name, or its key if it came out of JSON cells."""
    return sheet.json_keys.get(position, sheet.names[position])


def _loop_titles(sheet: Sheet, names: dict[int, str]) -> dict[int, str]:
    """Rename a column such as 2_Q5_3, captioned "watch - ...", to watch_3, if each turn of the loop has an item."""
    renamed = {}
    turns = set()
    items = set()
    for position, name in names.items():
        loop = re.fullmatch(r"(?P<turn>[0-9]+)_.+?(?P<slider>_[0-9]+)?", name)
        item, dash, _ = hyphened(caption(sheet, position)).partition(" - ")
        if loop and dash:
            renamed[position] = item + (loop["slider"] or "")
            turns.add(loop["turn"])
            items.add(item)
    return renamed if len(items) == len(turns) else {}


def grids(sheet: Sheet) -> dict[str, list[int]]:
    """Give the free columns that differ only in a number, by their stem."""
    return families(slider_titles(sheet))


def caption(sheet: Sheet, position: int) -> str:
    return sheet.captions[position] if position < len(sheet.captions) else ""


def choices(sheet: Sheet, sliders: list[int]) -> list[str]:
    """Give each slider's own text, which in a caption follows the question and a dash."""
    own_labels = [sheet.subquestions[position].label for position in sliders if position in sheet.subquestions]
    if len(own_labels) == len(sliders) and all(own_labels):
        return own_labels
    captions = [caption(sheet, position) for position in sliders]
    shared_start = commonprefix([hyphened(text) for text in captions])  # noqa: RUF071
    question, dash, _ = shared_start.rpartition(" - ")
    return [text[len(question + dash) :] for text in captions]


def hyphened(text: str) -> str:
    return text.replace(" – ", " - ")


def may_be_answer(sheet: Sheet, position: int, stem: str = "") -> bool:
    """Tell whether a column of numbers, named with this stem and more, could be one more answer of that name."""
    name = loose(sheet.names[position])
    if not name.startswith(stem):
        return False
    rest = name.removeprefix(stem)
    is_another_word = bool(stem) and rest[:1].isalpha()
    return not is_another_word and keyword(rest) not in _NOT_ANSWERS and sheet.numeric(position)
