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


def titles(sheet: Sheet) -> dict[int, str]:
    """Name the free columns. Those from JSON go by their keys, and Qualtrics' loops by the items in their captions."""
    names = {at: sheet.keys.get(at, name) for at, name in sheet.free().items()}
    loops = {at: loop for at, name in names.items() if (loop := re.fullmatch(r"([0-9]+)_.+?(_[0-9]+)?", name))}
    captions = {at: _hyphened(caption(sheet, at)) for at in loops}
    items = {at: text.partition(" - ")[0] for at, text in captions.items() if " - " in text}
    if len(set(items.values())) == len({loops[at][1] for at in items}):
        names |= {at: item + (loops[at][2] or "") for at, item in items.items()}
    return names


def grids(sheet: Sheet) -> dict[str, list[int]]:
    """Give the free columns that differ only in a number, by their stem."""
    return families(titles(sheet))


def caption(sheet: Sheet, at: int) -> str:
    return sheet.captions[at] if at < len(sheet.captions) else ""


def choices(sheet: Sheet, found: list[int]) -> list[str]:
    """Give each slider's own text, which in a caption follows the question and a dash."""
    captions = [caption(sheet, at) for at in found]
    question, dash, _ = commonprefix(list(map(_hyphened, captions))).rpartition(" - ")  # noqa: RUF071
    return [text[len(question + dash) :] for text in captions]


def _hyphened(text: str) -> str:
    return text.replace(" – ", " - ")


def may_be_answer(sheet: Sheet, at: int, stem: str = "") -> bool:
    """Tell whether a column of numbers, named with this stem and more, could be one more answer of that name."""
    name = loose(sheet.names[at])
    rest = name.removeprefix(stem)
    return (
        name.startswith(stem)
        and not (stem and rest[:1].isalpha())
        and keyword(rest) not in _NOT_ANSWERS
        and sheet.numeric(at)
    )
