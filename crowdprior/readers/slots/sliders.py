"""A set of columns with one slider each, and the bin of each."""

import re
from collections.abc import Iterable

import numpy as np

from crowdprior.errors import BadInput
from crowdprior.readers import labels
from crowdprior.readers.bins import Catalogue
from crowdprior.readers.findings import either, listed, shown
from crowdprior.readers.names import families, loose, number_of, stem_of, tidy
from crowdprior.readers.sheet import Sheet
from crowdprior.readers.slots.headers import Slot, choices, grids, may_be_answer, slider_title
from crowdprior.readers.table import first_of_each


def slider_slots(
    sheet: Sheet, catalogue: Catalogue, item: str, sliders: list[int], others: Iterable[int]
) -> list[Slot]:
    """Give a question's sliders. `others` are the columns that are in no set of sliders."""
    if not catalogue.items:
        _check_no_slider_lost(sheet, sliders, others)
        _flag_blank_last_bins(sheet, sliders[-1])
    bins = _bins(sheet, catalogue, item, sliders)
    return [Slot(position, "slider", item, bin) for position, bin in zip(sliders, bins, strict=True)]


def in_order(sheet: Sheet, sliders: list[int]) -> list[int]:
    """Sort columns by the number in their names. Labels keep their order, since they say their bins themselves."""
    return sorted(sliders, key=lambda position: number_of(slider_title(sheet, position)))


def is_bin_label(text: str, catalogue: Catalogue) -> bool:
    return loose(text) in catalogue.labels or labels.span(text) is not None


def _bins(sheet: Sheet, catalogue: Catalogue, item: str, sliders: list[int]) -> list[str]:
    """Tell each column's bin: by its label, else by the caller's order, else by its number."""
    names = [slider_title(sheet, position) for position in sliders]
    numbers = [number_of(name) for name in names]
    captions = choices(sheet, sliders)
    captioned = any(captions) and captions != names
    texts = captions if captioned else names

    if captioned and catalogue.items:
        matched = _match_captions(sheet, catalogue, item, texts)
        if matched:
            return matched
    elif _are_labels(sheet, catalogue, texts, [] if sliders[0] in sheet.subquestions else numbers):
        return texts

    counted = numbers in (list(range(len(sliders))), list(range(1, len(sliders) + 1)))
    one_family = len(families(dict(enumerate(names)))) == 1
    names_give_order = counted and one_family and not captioned
    if _listed_one_by_one(sheet) and not names_give_order:
        return _by_position(range(len(sliders)))

    as_numbers = [str(number) for number in numbers]
    if not captioned:
        _check_names(sheet, sliders)
        return as_numbers if item else names
    captions_agree = [labels.numbers_in(text) for text in texts] == [[number] for number in numbers]
    # With no bins, a caption such as `cheap` leaves only the order. A part in brackets may as well be an item.
    in_brackets = sliders[0] in sheet.subquestions
    if counted and (captions_agree or not (catalogue.items or in_brackets)):
        return as_numbers
    raise _unmatched(sheet, item, sliders, texts)


def _by_position(places: Iterable[int]) -> list[str]:
    return [f"#{place + 1}" for place in places]


def _listed_one_by_one(sheet: Sheet) -> bool:
    """Tell whether the caller listed the sliders with no pattern, and so gave their order."""
    return "slider_columns" in sheet.options_found and not re.search(r"[*?]", sheet.options.slider_columns or "")


def _match_captions(sheet: Sheet, catalogue: Catalogue, item: str, captions: list[str]) -> list[str] | None:
    """Give the bins that the captions name, or None unless each names one."""
    listed_as = catalogue.find(item or sheet.options.item_name or "")
    if listed_as is not None:
        places = labels.find_labels(captions, catalogue.items[listed_as], roughly=True)
        return None if -1 in places else _by_position(places)
    # The rows name the items, so any item's bins will do here. Each row is held to its own later.
    for bins in set(catalogue.items.values()):
        if -1 not in labels.find_labels(captions, bins):
            return captions
    return None


def _are_labels(sheet: Sheet, catalogue: Catalogue, texts: list[str], numbers: list[int]) -> bool:
    if sheet.options.scale == "categories" and not catalogue.items and not any(numbers):
        return True
    # Whole numbers that the caller listed downwards are no labels.
    if _listed_one_by_one(sheet) and all(map(str.isdecimal, texts)) and float(texts[0]) > float(texts[-1]):
        return False
    return all(is_bin_label(text, catalogue) for text in texts)


def _check_names(sheet: Sheet, sliders: list[int]) -> None:
    """Refuse sliders that share a name. If the header's end has nothing under it, the name is one too many."""
    names = [sheet.names[position] for position in sliders]
    repeats = len(names) - len(set(names))
    if not repeats:
        return
    last_named = max(position for position, name in enumerate(sheet.table.header) if name)
    meant = sliders if sheet.given(last_named).any() else sliders[:-repeats]
    cause = f"two sliders are headed {shown(max(names, key=names.count))}; list the sliders by position"
    raise sheet.refusal(cause, [{"slider_columns": ",".join(_by_position(meant))}])


def _unmatched(sheet: Sheet, item: str, sliders: list[int], captions: list[str]) -> BadInput:
    """Offer the orders that the captions may have, for all the survey's questions if these have the same."""
    questions = [sliders]
    if item:
        questions = [grid for grid in grids(sheet).values() if len(grid) == len(sliders)]
    lists = []
    if all(choices(sheet, question) == captions for question in questions):
        for order in _possible_orders(captions):
            lists.append(sheet.listing(question[place] for question in questions for place in order))
    advice = "give the bins these labels, or list the columns in their order"
    fixes = [*either("slider_columns", lists), sheet.ignoring(sliders)]
    return sheet.refusal(f"the sliders {listed(captions)} don't match; {advice}", fixes)


def _possible_orders(captions: list[str]) -> list[np.ndarray]:
    """Order captions by the numbers in them. If one has none, they may run either way."""
    numbers = [labels.numbers_in(text) for text in captions]
    if all(numbers):
        return [np.argsort([np.mean(in_caption) for in_caption in numbers])]
    places = np.arange(len(captions))
    return [places, places[::-1]]


def _check_no_slider_lost(sheet: Sheet, sliders: list[int], others: Iterable[int]) -> None:
    """Refuse to lose a slider headed `more` or `rating_other`, for want of bins that would show it."""
    if "slider_columns" in sheet.options_found:
        return
    first_name = slider_title(sheet, sliders[0])
    stem = "" if labels.span(first_name) else loose(stem_of(first_name))
    for position in others:
        adjacent = min(sliders) - 1 <= position <= max(sliders) + 1
        if (stem or adjacent) and may_be_answer(sheet, position, stem):
            fixes = []
            if stem and sheet.has_item:
                fixes.append({"slider_columns": sheet.listing([*in_order(sheet, sliders), position])})
            cause = f"the column {shown(sheet.names[position])} may be a bin too, which only the bins would show"
            raise sheet.refusal(cause, [*fixes, sheet.ignoring([position])])


def _flag_blank_last_bins(sheet: Sheet, last_slider: int) -> None:
    """Flag the items that never fill the last slider while others do, so that no bin is made of blanks."""
    filled = sheet.given(last_slider)
    if not filled.any():
        return
    items = sheet.column("item").distinct(tidy)
    never_filled = ~np.isin(items.codes, items.codes[filled]) & ~items.blank
    cause = "this item's last bin is blank throughout, so it may have fewer bins than others; send a bins file"
    sheet.findings.flag(sheet.table, first_of_each(items.codes, never_filled), cause, sheet.names[last_slider])
