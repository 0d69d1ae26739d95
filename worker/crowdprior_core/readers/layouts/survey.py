"""A row per participant, with columns such as `watch_1`, as Qualtrics and other survey tools write."""

from os.path import commonprefix

import numpy as np

from crowdprior.bins import Bin
from crowdprior_core.readers import labels
from crowdprior_core.readers.entries import Entries
from crowdprior_core.readers.findings import listed, shown
from crowdprior_core.readers.layouts.sheet import Sheet
from crowdprior_core.readers.names import families, keyword, loose, numbered, tidy

# Qualtrics writes a response's status as words, or as the sum of these flags: preview, test, spam, synthetic.
_NOT_REAL_FLAGS = 1 | 2 | 8 | 256
_NOT_REAL_WORDS = ("preview", "test", "spam", "synthetic")


def read(sheet: Sheet) -> Entries | None:
    captions = _qualtrics_captions(sheet)
    if captions is None and (sheet.options.item_name or sheet.roles.keys() & {"item", "bin", "value"}):
        return None
    if "item" in sheet.roles and sheet.was_named("value"):
        return None
    for role in ("task", "bin", "other_bin", "value"):
        sheet.roles.pop(role, None)
    layout = "survey" if captions is None else "qualtrics"
    if sheet.task == "number" or (sheet.options.task == "number" and not families(sheet.free_names())):
        return _numbers(sheet, layout)
    columns: list[int] = []
    items: list[str] = []
    bins: list[str] = []
    for item, found in _questions(sheet, captions):
        columns += found
        items += [item] * len(found)
        bins += _bins(sheet, item, found, captions)
    named = {} if "item" in sheet.roles else {"item": items}
    return sheet.melt(layout, columns, bin=bins, task=["slider"] * len(columns), **named)


def _qualtrics_captions(sheet: Sheet) -> list[str] | None:
    """Take away Qualtrics' extra header rows and its previews, and give each column's question text."""
    ids = sheet.find("responseid")
    if not ids:
        return None
    first = sheet.table.columns[ids[0]][:2]
    captioned, tagged = first.map(lambda text: keyword(text) == "responseid"), first.map(lambda t: "ImportId" in t)
    captions = [tidy(column.text(0)) for column in sheet.table.columns] if captioned[0] else None
    sheet.table = sheet.table.take(slice(int((captioned | tagged).sum()), None))
    for at in sheet.find("status"):
        sheet.also_used[at] = "status"
        sheet.leave_out(sheet.table.columns[at].map(_not_real), "previews, tests and spam")
    return captions


def _not_real(status: str) -> bool:
    if status.strip().isdecimal() and len(status) < 10:
        return bool(int(status) & _NOT_REAL_FLAGS)
    return any(word in status.lower() for word in _NOT_REAL_WORDS)


def _questions(sheet: Sheet, captions: list[str] | None) -> list[tuple[str, list[int]]]:
    """Each item with its columns. A survey has other grids too, so something must mark these as sliders."""
    names, named = sheet.free_names(), set(sheet.named_sliders())
    if named:
        names = [name if at in named else "" for at, name in enumerate(names)]
    found = [(_parts(names[columns[0]])[0], columns) for columns in families(names).values()]
    stems = [stem for stem, _ in found]
    if "item" in sheet.roles or sheet.options.item_name:
        found = [(sheet.options.item_name or "", columns) for _, columns in found if len(found) == 1]
    elif sheet.catalogue and not named:
        found = [(stem, columns) for stem, columns in found if sheet.catalogue.find(stem)]
    elif not named:
        found = [(stem, columns) for stem, columns in found if _captioned_bins(sheet, columns, captions)]
    if not found and not stems:
        raise sheet.lacks("item", ", or item_name if there is one item")
    if not found:
        advice = "name them after the items of a bins file, or set slider_columns, item_column or item_name"
        raise sheet.refusal(f"nothing says which item the columns {listed(stems)} are about; {advice}")
    return found


def _bins(sheet: Sheet, item: str, columns: list[int], captions: list[str] | None) -> list[str]:
    """Qualtrics numbers a question's sliders as they were made, not as they were shown, so captions come first."""
    numbers = [_parts(sheet.table.header[at])[1] for at in columns]
    if captions is None:
        return list(map(str, numbers))
    texts = _choices(columns, captions)
    if sheet.catalogue and (name := sheet.catalogue.find(item)):
        found = np.array(labels.find_labels(texts, sheet.catalogue.bins(name))) + 1
        if found.all():
            return list(map(str, found))
        agree = ((found == 0) | (found == numbers)).all() and _rising(_captioned_bins(sheet, columns, captions))
    elif _captioned_bins(sheet, columns, captions):
        return texts
    else:
        agree = True
    if not agree or numbers != list(range(1, len(numbers) + 1)):
        question = shown(_parts(sheet.table.header[columns[0]])[0])
        raise sheet.refusal(f"the sliders of {question} are {listed(texts)}; give its bins these labels")
    return list(map(str, numbers))


def _rising(bins: list[Bin] | None) -> bool:
    return bins is None or bins == sorted(bins, key=lambda bin: bin.extent)


def _parts(name: str) -> tuple[str, int]:
    return numbered(name) or (name, 0)


def _choices(columns: list[int], captions: list[str]) -> list[str]:
    """A caption is the question, a dash, and the slider's own text."""
    question, dash, _ = commonprefix([captions[at] for at in columns]).rpartition(" - ")  # noqa: RUF071
    return [captions[at].removeprefix(question + dash) for at in columns]


def _captioned_bins(sheet: Sheet, columns: list[int], captions: list[str] | None) -> list[Bin] | None:
    return labels.bins_from_labels(_choices(columns, captions), sheet.options.decimal) if captions else None


def _numbers(sheet: Sheet, layout: str) -> Entries:
    known = {loose(name) for name in sheet.catalogue.items} if sheet.catalogue else set()
    columns = [at for at, name in enumerate(sheet.free_names()) if name and loose(name) in known]
    if not columns:
        raise sheet.lacks("item", ", or name a column after each item of the bins file")
    items = [sheet.table.header[at] for at in columns]
    entries = sheet.melt(layout, columns, item=items, task=["number"] * len(columns))
    sheet.findings.leave_out(entries, entries.value.blank, "numbers that are blank")
    return entries.where(~entries.value.blank)
