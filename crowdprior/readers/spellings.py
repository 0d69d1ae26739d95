"""One spelling for a level that programs write in several ways: TRUE and True, or 25 and 25.0."""

from collections.abc import Iterable
from dataclasses import replace

import orjson

from crowdprior.readers.entries import Entries
from crowdprior.readers.names import tidy_id


def with_one_spelling(parts: list[Entries]) -> list[Entries]:
    """Respell the items, levels and bins that the study has in more than one way. Others stay as they are."""
    items = _respellings(text for entries in parts for text in entries.item.texts)
    bins = _respellings(text for entries in parts for text in [*entries.bin.texts, *entries.other_bin.texts])
    designs = {text: orjson.loads(text) for entries in parts for text in entries.design.texts}
    levels = _respellings(level for design in designs.values() for level in design.values())
    if not items and not bins and not levels:
        return parts

    def respelt_design(text: str) -> str:
        design = {factor: levels.get(level, level) for factor, level in designs[text].items()}
        return orjson.dumps(design).decode()

    return [
        replace(
            entries,
            item=entries.item.distinct(lambda text: items.get(text, text)),
            design=entries.design.distinct(respelt_design),
            bin=entries.bin.distinct(lambda text: bins.get(text, text)),
            other_bin=entries.other_bin.distinct(lambda text: bins.get(text, text)),
        )
        for entries in parts
    ]


def value_of(text: str) -> str:
    """Give what all the spellings of one value share."""
    return text.lower() if text.lower() in ("true", "false") else tidy_id(text)


def _respellings(texts: Iterable[str]) -> dict[str, str]:
    """Give the spelling to use for each text that has a rival: the first in alphabetical order."""
    first_spelling: dict[str, str] = {}
    respellings = {}
    for text in sorted(set(texts)):
        first = first_spelling.setdefault(value_of(text), text)
        if first != text:
            respellings[text] = first
    return respellings
