"""A set of columns with one slider each, and the bin of each."""

import re
from collections.abc import Iterable

import numpy as np

from crowdprior.errors import BadInput
from crowdprior.readers import labels
from crowdprior.readers.bins import Catalogue
from crowdprior.readers.findings import either, listed, shown
from crowdprior.readers.names import families, loose, numbered, tidy
from crowdprior.readers.sheet import Sheet
from crowdprior.readers.slots.headers import Slot, choices, grids, may_be_answer
from crowdprior.readers.table import first_of_each


def slider_slots(sheet: Sheet, catalogue: Catalogue, item: str, found: list[int], others: Iterable[int]) -> list[Slot]:
    """Give a question's sliders. `others` are the columns that are in no set of sliders."""
    if not catalogue.items:
        _check_whole(sheet, found, others)
    bins = _bins(sheet, catalogue, item, found)
    return [Slot(at, "slider", item, bin) for at, bin in zip(found, bins, strict=True)]


def in_order(sheet: Sheet, found: list[int]) -> list[int]:
    """Sort columns by the number in their names. Labels keep their order, since they say their bins themselves."""
    return sorted(found, key=lambda at: _number(sheet.names[at]))


def _number(name: str) -> int:
    return parts[1] if (parts := numbered(name)) else 0


def _bins(sheet: Sheet, catalogue: Catalogue, item: str, found: list[int]) -> list[str]:
    """Tell each column's bin: by its label, else by the caller's order, else by its number."""
    names, captions = [sheet.keys.get(at, sheet.names[at]) for at in found], choices(sheet, found)
    captioned = any(captions) and captions != names
    texts, numbers = captions if captioned else names, list(map(_number, names))
    one_by_one = "slider_columns" in sheet.named and not re.search(r"[*?]", sheet.options.slider_columns or "")
    # Whole numbers that the caller listed downwards are no labels.
    downwards = one_by_one and all(map(str.isdecimal, texts)) and float(texts[0]) > float(texts[-1])
    categories = sheet.options.scale == "categories" and not catalogue.items and not any(numbers)
    if captioned and catalogue.items:
        known = catalogue.find(item or sheet.options.item_name or "")
        for bins in set(catalogue.items.values()) if known is None else [catalogue.items[known]]:
            if -1 not in (places := labels.find_labels(texts, bins, roughly=known is not None)):
                return texts if known is None else [f"#{place + 1}" for place in places]
    elif (not downwards and all(labels.span(text) or loose(text) in catalogue.labels for text in texts)) or categories:
        return texts
    counted = numbers in (list(range(len(found))), list(range(1, len(found) + 1)))
    if one_by_one and (captioned or not counted or len(families(dict(enumerate(names)))) != 1):
        return [f"#{place + 1}" for place in range(len(found))]
    if not captioned:
        _check_names(sheet, found)
        return list(map(str, numbers)) if item else names
    if counted and (not catalogue.items or list(map(labels.numbers_in, texts)) == [[number] for number in numbers]):
        return list(map(str, numbers))
    raise _unmatched(sheet, item, found, texts)


def _check_names(sheet: Sheet, found: list[int]) -> None:
    """Refuse sliders that share a name. If the header's end has nothing under it, the name is one too many."""
    names = [sheet.names[at] for at in found]
    if extra := len(names) - len(set(names)):
        last = max(at for at, name in enumerate(sheet.table.header) if name)
        meant = found if sheet.given(last).any() else found[:-extra]
        cause = f"two sliders are headed {shown(max(names, key=names.count))}; list the sliders by position"
        raise sheet.refusal(cause, [{"slider_columns": ",".join(f"#{at + 1}" for at in meant)}])


def _unmatched(sheet: Sheet, item: str, found: list[int], texts: list[str]) -> BadInput:
    """Offer the orders that the captions may have, for all the survey's questions if these have the same."""
    middles = [np.mean(labels.numbers_in(text) or np.nan) for text in texts]
    places = np.arange(len(found))
    orders = [places, places[::-1]] if np.isnan(middles).any() else [np.argsort(middles)]
    questions = [own for own in grids(sheet).values() if len(own) == len(found)] if item else [found]
    alike = all(choices(sheet, own) == texts for own in questions)
    lists = [sheet.listing(own[place] for own in questions for place in order) for order in orders if alike]
    cause = f"the sliders {listed(texts)} don't match; give the bins these labels, or list the columns in their order"
    return sheet.refusal(cause, [*either("slider_columns", lists), sheet.ignoring(found)])


def _check_whole(sheet: Sheet, found: list[int], others: Iterable[int]) -> None:
    """Refuse to lose a slider headed `more` or `rating_other`, or to make a bin of blanks, for want of bins."""
    first = sheet.names[found[0]]
    stem = "" if labels.span(first) else loose((numbered(first) or [""])[0])
    for at in others if "slider_columns" not in sheet.named else ():
        if (stem or min(found) - 1 <= at <= max(found) + 1) and may_be_answer(sheet, at, stem):
            fixes = either("slider_columns", [sheet.listing([*in_order(sheet, found), at])] if sheet.has_item else [])
            cause = f"the column {shown(sheet.names[at])} may be a bin too, which only the bins would show"
            raise sheet.refusal(cause, [*(fixes if stem else []), sheet.ignoring([at])])
    items, blank = sheet.column("item").distinct(tidy), ~sheet.given(found[-1])
    unused = ~np.isin(items.codes, items.codes[~blank]) & ~items.blank & ~blank.all()
    cause = "this item's last bin is blank throughout, so it may have fewer bins than others; send a bins file"
    sheet.findings.flag(sheet.table, first_of_each(items.codes, unused), cause, sheet.names[found[-1]])
