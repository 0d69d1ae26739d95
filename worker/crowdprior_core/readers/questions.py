"""Which columns hold answers, and what their headers say of each: its item, task, bin or level."""

import re
from os.path import commonprefix
from typing import NamedTuple

import numpy as np

from crowdprior_core.readers import columns, labels
from crowdprior_core.readers.bins import EVERY_ITEM, Catalogue
from crowdprior_core.readers.findings import either, listed, shown
from crowdprior_core.readers.names import families, is_missing, keyword, loose, numbered, tidy
from crowdprior_core.readers.numerals import read_numbers
from crowdprior_core.readers.sheet import Sheet
from crowdprior_core.readers.table import first_of_each
from crowdprior_core.readers.unnesting import parts_of
from crowdprior_core.readers.values import level_in

_SLIDER_STEMS = {"bin", "slider", "rating", "response", "value", "prob", "p"}
_NOT_BINS = {"", "age", "rt", "time", "duration", "order", "total", "sum"}


class Slot(NamedTuple):
    """A column of answers. What is blank here is said by each row. A bin such as #2 is given by its position."""

    column: int
    task: str = ""
    item: str = ""
    bin: str = ""
    level: str = ""


def find_slots(sheet: Sheet, catalogue: Catalogue) -> list[Slot]:
    task, named = sheet.options.task, "value_column" in sheet.named
    # Among several files the option is only for those that show no task of their own.
    sliders = task in (None, "slider") or sheet.one_of_several
    has_item = "item" in sheet.roles or bool(sheet.options.item_name)
    if sheet.captions and not named and (task in (None, "slider") or not has_item) and _families(sheet):
        sheet.roles = {
            role: at for role, at in sheet.roles.items() if role not in ("task", "bin", "other_bin", "value")
        }
    if task == "quantile" and "level" not in sheet.roles and (slots := _quantiles(sheet, has_item)):
        return slots
    if not has_item and ("bin" in sheet.roles or ("value" in sheet.roles and not named and not sheet.captions)):
        raise sheet.lacks_item()
    if not has_item:
        return (sliders and not named and _slider_questions(sheet, catalogue)) or _single_questions(sheet, catalogue)
    found = _named_sliders(sheet) or (_likely_sliders(sheet, catalogue) if sliders and not named else [])
    if not found:
        return [Slot(at) for at in _values(sheet)]
    beside = sheet.roles.get("value", []) if named or keyword(sheet.name("value")) in columns.NUMBER.split() else []
    sheet.roles = {role: at for role, at in sheet.roles.items() if role not in ("bin", "other_bin", "value")}
    return _sliders(sheet, catalogue, "", found) + [Slot(at, "number") for at in beside]


def _values(sheet: Sheet) -> list[int]:
    """Give the columns of a table with a row per answer."""
    found, numeric = sheet.roles.get("value", []), (at for at in sheet.free() if sheet.numeric(at))
    if not found and "bin" not in sheet.roles:
        advice = ", or slider_columns if each bin has a column"
        raise sheet.lacks("value", advice, either("value_column", map(sheet.reference, numeric)))
    more = [at for at in _families(sheet, 1).get(loose(sheet.name("value")), []) if sheet.numeric(at)]
    if more and "value_column" not in sheet.named:
        fixes = either("value_column", [sheet.listing(found + more), sheet.listing(found)])
        raise sheet.refusal(f"the columns {listed([sheet.names[at] for at in more])} may be answers too", fixes)
    return found


def _titles(sheet: Sheet) -> dict[int, str]:
    """Name the free columns by their keys, if from JSON, and those of Qualtrics' loops after each loop's item."""
    titles = {at: sheet.keys.get(at, name) for at, name in sheet.free().items()}
    for at, name in titles.items():
        if (loop := re.fullmatch(r"[0-9]+_(.+?)(_[0-9]+)?", name)) and " - " in _caption(sheet, at):
            titles[at] = _caption(sheet, at).partition(" - ")[0] + (loop[2] or "")
    return titles


def _caption(sheet: Sheet, at: int) -> str:
    return sheet.captions[at] if at < len(sheet.captions) else ""


def _families(sheet: Sheet, least: int = 2) -> dict[str, list[int]]:
    return families(_titles(sheet), least)


def _named_sliders(sheet: Sheet) -> list[int]:
    return sheet.picked("slider_columns", sheet.taken())


def _likely_sliders(sheet: Sheet, catalogue: Catalogue) -> list[int]:
    """Find the columns, one per bin, of a table whose rows name their item."""
    if "bin" in sheet.roles:
        return []
    known = {loose(bin.label) for bins in catalogue.items.values() for bin in bins}
    by_label = [at for at, name in _titles(sheet).items() if loose(name) in known or labels.span(name)]
    by_stem = {stem: found for stem, found in _families(sheet).items() if not set(found) <= set(by_label)}
    likely = [found for stem, found in by_stem.items() if stem in _SLIDER_STEMS] + [by_label] * (len(by_label) > 1)
    candidates = likely if likely or "value" in sheet.roles else list(by_stem.values())
    fixes = either("slider_columns", (sheet.listing(_by_number(sheet, found)) for found in candidates))
    if candidates and "value" in sheet.roles and keyword(sheet.name("value")) not in columns.NUMBER.split():
        fixes.append({"value_column": sheet.name("value")})
    if len(fixes) > 1:
        raise sheet.refusal("more than one set of columns could hold the ratings", fixes)
    if not sheet.options.task:
        _check_not_quantiles(sheet)
    return candidates[0] if candidates else []


def _slider_questions(sheet: Sheet, catalogue: Catalogue) -> list[Slot]:
    """Find the items of a table with columns such as watch_1. It has other grids too, which must not be taken."""
    named, titles = _named_sliders(sheet), _titles(sheet)
    found = families({at: titles.get(at, "") for at in named}) if named else _families(sheet)
    if len(named) > sum(map(len, found.values())):
        raise sheet.lacks_item()
    stems = {(numbered(titles[own[0]]) or [""])[0]: own for own in found.values()}
    captioned = {
        stem for stem, own in stems.items() if labels.bins_from_labels(_choices(sheet, own), sheet.options.decimal)
    }
    rated = [stem for stem, own in stems.items() if any(map(sheet.numeric, own))]
    known = rated if EVERY_ITEM in catalogue.items else filter(catalogue.find, stems) if catalogue.items else captioned
    taken = list(stems if named else known)
    sizes = set(map(len, catalogue.items.values())) or {len(stems[stem]) for stem in taken}
    for stem in rated if taken else ():
        if stem not in taken and (stem in captioned or len(stems[stem]) in sizes):
            cause = f"the question {shown(stem)} looks like sliders, but {catalogue.contents}"
            raise sheet.refusal(cause, [sheet.ignoring(stems[stem])])
    return [slot for stem in taken for slot in _sliders(sheet, catalogue, stem, stems[stem])]


def _single_questions(sheet: Sheet, catalogue: Catalogue) -> list[Slot]:
    """Find the items of a table with a column for each."""
    found, task, known = sheet.roles.pop("value", []), sheet.options.task, set(map(loose, catalogue.items))
    titles = _titles(sheet)
    if "value_column" not in sheet.named:
        fit = [at for at in titles if (_holds_lists(sheet, at) if task == "slider" else sheet.numeric(at))]
        found = [at for at, name in titles.items() if loose(name) in known]
        if not found and (task == "slider" or sheet.keys) and not known - {EVERY_ITEM}:
            found = [at for at in fit if at in sheet.keys or task == "slider"]
        if not found:
            grids = [at for own in _families(sheet).values() for at in _by_number(sheet, own) if at in fit]
            fixes = [{"slider_columns": sheet.listing(grids)}] if grids and not task else []
            fixes += [{"value_column": sheet.listing(fit)}] if fit and task else []
            raise sheet.lacks_item(fixes)
        spare = not sheet.one_of_several and known - {EVERY_ITEM} - {loose(titles[at]) for at in found}
        if lacking := [
            at for at in fit if at not in found and (spare or at in sheet.keys or found[0] < at < found[-1])
        ]:
            cause = f"{listed([titles[at] for at in lacking])} may be answers, but {catalogue.contents}"
            raise sheet.refusal(cause, [sheet.ignoring(lacking)])
    elif (
        len(found) == 1
        and not sheet.keys
        and len(sheet.column("participant").distinct().texts) < len(sheet.table)
        and "participant" in sheet.roles
    ):
        raise sheet.lacks_item()
    items = {at: titles.get(at, sheet.reference(at)) for at in found}
    first = {loose(item): at for at, item in reversed(items.items())}
    if twin := next((at for at in found if first[loose(items[at])] != at), None):
        fixes = [sheet.ignoring([twin]), sheet.ignoring([first[loose(items[twin])]])]
        raise sheet.refusal(f"two columns are both the item {shown(items[twin])}; rename one", fixes)
    return [Slot(at, item=item) for at, item in items.items()]


def _holds_lists(sheet: Sheet, at: int) -> bool:
    texts = [text for text in sheet.table.columns[at].compact().texts[:50] if not is_missing(text)]
    return bool(texts) and all(re.fullmatch(r'[][0-9.,;|" ]+', t) and len(parts_of(t, "|;,")) > 2 for t in texts)


def _levels(sheet: Sheet, found: list[int]) -> list[Slot]:
    """Give the columns whose headers end in a level, such as Q5th, 95% or price_p05, with what precedes it."""
    slots = []
    for at in found:
        title = sheet.keys.get(at, sheet.names[at])
        stem, level = ("", title) if level_in(title) > 0 else re.split(r"[ _](?=[^ _]*$)", f" {title}")
        slots += [Slot(at, "quantile", stem.strip(), level=level)] * (0 < level_in(level) < 1)
    return slots


def _quantiles(sheet: Sheet, has_item: bool) -> list[Slot]:
    named = sheet.roles.get("value", []) if "value_column" in sheet.named else []
    slots = _levels(sheet, named or list(sheet.free()))
    stems = {slot.item: [other.column for other in slots if other.item == slot.item] for slot in slots}
    # Q1, Q2 and Q3 are quartiles or questions, and not the first three percentiles.
    low = [stem for stem in stems if all(level_in(slot.level) < 0.2 for slot in slots if slot.item == stem)]
    if slots and (low or len(slots) < len(named) or (len(stems) > 1 if has_item else "" in stems)):
        fixes = either(
            "value_column", (sheet.listing(own) for stem, own in stems.items() if stem not in low and has_item)
        )
        raise sheet.refusal(
            "it is not clear which columns are an item's quantiles; head them as 5% or price_95%", fixes
        )
    return [slot._replace(item="") if has_item else slot for slot in slots]


def _check_not_quantiles(sheet: Sheet) -> None:
    slots = [slot for slot in _levels(sheet, list(sheet.free())) if not slot.item and not labels.is_plain(slot.level)]
    slots.sort(key=lambda slot: level_in(slot.level))
    if len(slots) > 1 and level_in(slots[-1].level) >= 0.5:
        values = [read_numbers(sheet.table.columns[slot.column][:200], None).value for slot in slots]
        if (np.diff(values, axis=0) < 0).any(axis=0).mean() < 0.25:
            cause = f"the columns {listed([slot.level for slot in slots])} rise like quantiles"
            raise sheet.refusal(cause, either("task", ["quantile", "slider"]))


def _by_number(sheet: Sheet, found: list[int]) -> list[int]:
    def place(at: int) -> float:
        bounds = labels.span(sheet.names[at]) or (None, None)
        return next((x for x in bounds[:1] if x is not None), -np.inf) if any(bounds[:2]) else _number(sheet, at)

    return sorted(found, key=place)


def _number(sheet: Sheet, at: int) -> int:
    return int(match[1]) if (match := re.search(r"([0-9]{1,9})\]?$", sheet.names[at])) else 0


def _choices(sheet: Sheet, found: list[int]) -> list[str]:
    """Give each slider's own text, which in a caption follows the question and a dash."""
    captions = [_caption(sheet, at) for at in found]
    question, dash, _ = commonprefix(captions).rpartition(" - ")  # noqa: RUF071
    return [caption.removeprefix(question + dash) for caption in captions]


def _sliders(sheet: Sheet, catalogue: Catalogue, item: str, found: list[int]) -> list[Slot]:
    if not catalogue.items:
        _check_whole(sheet, found)
    bins = _bins(sheet, catalogue, item, found)
    return [Slot(at, "slider", item, bin) for at, bin in zip(found, bins, strict=True)]


def _bins(sheet: Sheet, catalogue: Catalogue, item: str, found: list[int]) -> list[str]:
    """Tell each column's bin: by its label, else by the caller's order, else by its number."""
    names, numbers = [sheet.keys.get(at, sheet.names[at]) for at in found], [_number(sheet, at) for at in found]
    captioned = any(texts := _choices(sheet, found)) and texts != names
    texts = texts if captioned else names
    known = catalogue.find(item or sheet.options.item_name or "")
    for bins in [catalogue.items[known]] if known is not None else set(catalogue.items.values()):
        if captioned and min(at := labels.find_labels(texts, bins, roughly=known is not None)) >= 0:
            return texts if known is None else [f"#{bin + 1}" for bin in at]
    one_by_one = "slider_columns" in sheet.named and not re.search(r"[*?]", sheet.options.slider_columns or "")
    spans = all(map(labels.span, texts)) and not (
        one_by_one and all(map(labels.is_plain, texts)) and numbers[0] > numbers[-1]
    )
    every = {loose(bin.label) for bins in catalogue.items.values() for bin in bins}
    labelled = (spans or every.issuperset(map(loose, texts))) and not (captioned and catalogue.items)
    counted = numbers in (list(range(len(found))), list(range(1, len(found) + 1)))
    if one_by_one and not labelled and (captioned or not counted or len(families(dict(enumerate(names)))) != 1):
        return [f"#{place}" for place, _ in enumerate(found, 1)]
    if labelled or not captioned:
        return list(map(str, numbers)) if item and not labelled else texts
    bare = [labels.numbers_in(text) for text in texts] == [[number] for number in numbers]
    if counted and (bare or not catalogue.items):
        return list(map(str, numbers))
    middles = [np.mean(labels.numbers_in(text) or np.nan) for text in texts]
    orders = [found, found[::-1]] if np.isnan(middles).any() else [[found[at] for at in np.argsort(middles)]]
    cause = f"the sliders {listed(texts)} don't match; give the bins these labels, or list the columns in their order"
    raise sheet.refusal(
        cause, [] if len(_families(sheet)) > 1 and item else either("slider_columns", map(sheet.listing, orders))
    )


def _check_whole(sheet: Sheet, found: list[int]) -> None:
    """Refuse to lose a slider headed `more` or `rating_other`, or to make a bin of blanks, for want of bins."""
    stem = loose((numbered(sheet.names[found[0]]) or [""])[0])
    for at, name in sheet.free().items() if "slider_columns" not in sheet.named else ():
        rest = loose(name).removeprefix(f"{stem} ")
        near = (
            rest != loose(name)
            if stem and not labels.span(sheet.names[found[0]])
            else min(found) - 1 <= at <= max(found) + 1
        )
        if near and at not in found and keyword(rest) not in _NOT_BINS and sheet.numeric(at):
            fixes = either(
                "slider_columns", [sheet.listing(sorted([*found, at], key=[*_by_number(sheet, found), at].index))]
            )
            raise sheet.refusal(
                f"the column {shown(name)} may be a bin too", [*fixes * bool(stem), sheet.ignoring([at])]
            )
    items, blank = sheet.column("item").distinct(tidy), sheet.table.columns[found[-1]].map(is_missing)
    unused = ~np.isin(items.codes, items.codes[~blank]) & ~items.blank & ~blank.all()
    cause = "this item's last bin is blank throughout, so it may have fewer bins than others; send a bins file"
    sheet.findings.flag(sheet.table, first_of_each(items.codes, unused), cause, sheet.names[found[-1]])
