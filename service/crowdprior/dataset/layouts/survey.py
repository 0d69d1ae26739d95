"""A row per participant, with columns such as `watch_1`, as Qualtrics and other survey tools write."""

from os.path import commonprefix

import numpy as np

from crowdprior.dataset import labels
from crowdprior.dataset.account import listed, shown
from crowdprior.dataset.entries import Entries
from crowdprior.dataset.layouts.source import Source
from crowdprior.dataset.names import families, keyword, loose, numbered, tidy
from crowdprior.dataset.study import Bin

# Qualtrics writes a response's status as words, or as the sum of these flags: preview, test, spam, synthetic.
_NOT_REAL_FLAGS = 1 | 2 | 8 | 256
_NOT_REAL_WORDS = ("preview", "test", "spam", "synthetic")


def read(source: Source) -> Entries | None:
    captions = _qualtrics_captions(source)
    if captions is None and (source.options.item_name or source.roles.keys() & {"item", "bin", "value"}):
        return None
    if "item" in source.roles and source.was_named("value"):
        return None
    for role in ("task", "bin", "other_bin", "value"):
        source.roles.pop(role, None)
    layout = "survey" if captions is None else "qualtrics"
    if source.task == "number" or (source.options.task == "number" and not families(source.free_names())):
        return _numbers(source, layout)
    columns: list[int] = []
    items: list[str] = []
    bins: list[str] = []
    for item, found in _questions(source, captions):
        columns += found
        items += [item] * len(found)
        bins += _bins(source, item, found, captions)
    named = {} if "item" in source.roles else {"item": items}
    return source.melt(layout, columns, bin=bins, task=["slider"] * len(columns), **named)


def _qualtrics_captions(source: Source) -> list[str] | None:
    """Take away Qualtrics' extra header rows and its previews, and give each column's question text."""
    ids = source.find("responseid")
    if not ids:
        return None
    first = source.table.columns[ids[0]][:2]
    captioned, tagged = first.map(lambda text: keyword(text) == "responseid"), first.map(lambda t: "ImportId" in t)
    captions = [tidy(column.text(0)) for column in source.table.columns] if captioned[0] else None
    source.table = source.table.take(slice(int((captioned | tagged).sum()), None))
    for at in source.find("status"):
        source.also_used[at] = "status"
        source.leave_out(source.table.columns[at].map(_not_real), "previews, tests and spam")
    return captions


def _not_real(status: str) -> bool:
    if status.strip().isdecimal() and len(status) < 10:
        return bool(int(status) & _NOT_REAL_FLAGS)
    return any(word in status.lower() for word in _NOT_REAL_WORDS)


def _questions(source: Source, captions: list[str] | None) -> list[tuple[str, list[int]]]:
    """Each item with its columns. A survey has other grids too, so something must mark these as sliders."""
    names, named = source.free_names(), set(source.named_sliders())
    if named:
        names = [name if at in named else "" for at, name in enumerate(names)]
    found = [(_parts(names[columns[0]])[0], columns) for columns in families(names).values()]
    stems = [stem for stem, _ in found]
    if "item" in source.roles or source.options.item_name:
        found = [(source.options.item_name or "", columns) for _, columns in found if len(found) == 1]
    elif source.catalogue and not named:
        found = [(stem, columns) for stem, columns in found if source.catalogue.find(stem)]
    elif not named:
        found = [(stem, columns) for stem, columns in found if _captioned_bins(source, columns, captions)]
    if not found and not stems:
        raise source.lacks("item", ", or item_name if there is one item")
    if not found:
        advice = "name them after the items of a bins file, or set slider_columns, item_column or item_name"
        raise source.refusal(f"nothing says which item the columns {listed(stems)} are about; {advice}")
    return found


def _bins(source: Source, item: str, columns: list[int], captions: list[str] | None) -> list[str]:
    """Qualtrics numbers a question's sliders as they were made, not as they were shown, so captions come first."""
    numbers = [_parts(source.table.header[at])[1] for at in columns]
    if captions is None:
        return list(map(str, numbers))
    texts = _choices(columns, captions)
    if source.catalogue and (name := source.catalogue.find(item)):
        found = np.array(labels.find_labels(texts, source.catalogue.bins(name))) + 1
        if found.all():
            return list(map(str, found))
        agree = ((found == 0) | (found == numbers)).all() and _rising(_captioned_bins(source, columns, captions))
    elif _captioned_bins(source, columns, captions):
        return texts
    else:
        agree = True
    if not agree or numbers != list(range(1, len(numbers) + 1)):
        question = shown(_parts(source.table.header[columns[0]])[0])
        raise source.refusal(f"the sliders of {question} are {listed(texts)}; give its bins these labels")
    return list(map(str, numbers))


def _rising(bins: list[Bin] | None) -> bool:
    return bins is None or bins == sorted(bins, key=labels.extent)


def _parts(name: str) -> tuple[str, int]:
    return numbered(name) or (name, 0)


def _choices(columns: list[int], captions: list[str]) -> list[str]:
    """A caption is the question, a dash, and the slider's own text."""
    question, dash, _ = commonprefix([captions[at] for at in columns]).rpartition(" - ")  # noqa: RUF071
    return [captions[at].removeprefix(question + dash) for at in columns]


def _captioned_bins(source: Source, columns: list[int], captions: list[str] | None) -> list[Bin] | None:
    return labels.bins_from_labels(_choices(columns, captions), source.options.decimal) if captions else None


def _numbers(source: Source, layout: str) -> Entries:
    known = {loose(name) for name in source.catalogue.items} if source.catalogue else set()
    columns = [at for at, name in enumerate(source.free_names()) if name and loose(name) in known]
    if not columns:
        raise source.lacks("item", ", or name a column after each item of the bins file")
    items = [source.table.header[at] for at in columns]
    entries = source.melt(layout, columns, item=items, task=["number"] * len(columns))
    source.account.leave_out(entries, entries.value.blank, "numbers that are blank")
    return entries.where(~entries.value.blank)
