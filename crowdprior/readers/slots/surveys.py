"""Tables whose headers name the items, as survey tools write them. They hold other questions too."""

import re

from crowdprior.errors import BadInput
from crowdprior.readers import labels
from crowdprior.readers.bins import EVERY_ITEM, Catalogue
from crowdprior.readers.factors import lacks_item
from crowdprior.readers.findings import shown
from crowdprior.readers.names import families, loose, stem_of
from crowdprior.readers.sheet import Sheet
from crowdprior.readers.slots.headers import Slot, choices, grids, titles
from crowdprior.readers.slots.sliders import in_order, slider_slots

_ABOUT_SURVEY = re.compile(
    r"^(\w+Date|Progress|Finished|Status|Duration .*|Location\w+itude)$|_(First|Last|Page|Click) \w+$"
)
_RATINGS = re.compile(r'\[?("?[0-9.]+"? ?[,;|] ?){2,}"?[0-9.]*"?\]?')


def slider_questions(sheet: Sheet, catalogue: Catalogue, named: list[int]) -> list[Slot]:
    """Find the items that have a column per bin, such as watch_1. `named` has the caller's slider_columns."""
    names = titles(sheet)
    candidates = {position: names.get(position, "") for position in named} if named else names
    questions = {stem_of(names[grid[0]]): grid for grid in families(candidates).values()}
    in_questions = {position for grid in questions.values() for position in grid}
    if len(named) > len(in_questions):
        raise lacks_item(sheet)
    items = list(questions) if named else _items_among(sheet, catalogue, questions)
    others = names.keys() - in_questions
    slots = []
    for item in items:
        slots += slider_slots(sheet, catalogue, item, questions[item], others)
    if slots and "value_column" not in sheet.options_found:
        _check_no_numbers_beside(sheet, catalogue, items)
    return slots


def single_questions(sheet: Sheet, catalogue: Catalogue, value_columns: list[int], task: str) -> list[Slot]:
    """Find the items that have one column each: those that value_column names, or else those that are evident."""
    if "value_column" not in sheet.options_found:
        value_columns = _known_questions(sheet, catalogue)
    elif len(value_columns) == 1 and "participant" in sheet.roles and not sheet.once_each("participant"):
        raise lacks_item(sheet)
    names = titles(sheet)
    slots = []
    first_column: dict[str, int] = {}
    for position in value_columns:
        item = names.get(position, sheet.reference(position))
        twin = first_column.setdefault(loose(item), position)
        if twin != position:
            fixes = [sheet.ignoring([position]), sheet.ignoring([twin])]
            raise sheet.refusal(f"two columns are both the item {shown(item)}; rename one", fixes)
        slots.append(Slot(position, task, item))
    return slots


def _items_among(sheet: Sheet, catalogue: Catalogue, questions: dict[str, list[int]]) -> list[str]:
    """Choose the questions that are items, and refuse to pass over one that looks just like them."""
    decimal = sheet.options.decimal
    with_bounds = [stem for stem, grid in questions.items() if labels.bins_from_labels(choices(sheet, grid), decimal)]
    with_numbers = [stem for stem, grid in questions.items() if any(map(sheet.numeric, grid))]
    if EVERY_ITEM in catalogue.items:
        items = with_numbers
    elif catalogue.items:
        items = [stem for stem in questions if catalogue.find(stem)]
    else:
        items = with_bounds
    if not items:
        return []
    sizes = {len(bins) for bins in catalogue.items.values()} or {len(questions[stem]) for stem in items}
    for stem in with_numbers:
        if stem not in items and (stem in with_bounds or len(questions[stem]) in sizes):
            cause = f"the question {shown(stem)} looks like sliders, but {catalogue.contents}"
            raise sheet.refusal(cause, [sheet.ignoring(questions[stem])])
    return items


def _check_no_numbers_beside(sheet: Sheet, catalogue: Catalogue, items: list[str]) -> None:
    """Refuse to pass over a column of numbers that is named after an item."""
    known = {loose(name) for name in [*items, *catalogue.items]}
    beside = [position for position, name in titles(sheet).items() if loose(name) in known and sheet.numeric(position)]
    if beside:
        sliders = sheet.options.slider_columns or ",".join(f"{item}_*" for item in items)
        fixes = [{"slider_columns": sliders, "value_column": sheet.listing(beside)}, sheet.ignoring(beside)]
        raise sheet.refusal(f"beside the sliders, {sheet.quoted(beside)} may be numbers", fixes)


def _known_questions(sheet: Sheet, catalogue: Catalogue) -> list[int]:
    """Give the columns that the bins name, or else those that can hardly be anything but answers."""
    names = titles(sheet)
    possible = [position for position, name in names.items() if _could_be_answers(sheet, position, name)]
    evident = [position for position in possible if position in sheet.json_keys or sheet.options.task == "slider"]
    items = {loose(name) for name in catalogue.items} - {EVERY_ITEM}
    found = evident
    if items:
        found = [position for position, name in names.items() if loose(name) in items]
    if not found:
        raise _lacks_questions(sheet, possible)

    items_not_found = items - {loose(names[position]) for position in found}
    may_be_misspelt = bool(items_not_found) and not sheet.one_of_several
    passed_over = []
    for position in possible:
        among_the_found = found[0] < position < found[-1]
        if position not in found and (may_be_misspelt or position in evident or among_the_found):
            passed_over.append(position)
    if passed_over:
        cause = f"{sheet.quoted(passed_over)} may be answers, but {catalogue.contents}"
        raise sheet.refusal(cause, [sheet.ignoring(passed_over)])
    return found


def _lacks_questions(sheet: Sheet, possible: list[int]) -> BadInput:
    option = "value_column"
    if sheet.options.task in (None, "slider"):
        option = "slider_columns"
        possible = []
        for grid in grids(sheet).values():
            possible += filter(sheet.numeric, in_order(sheet, grid))
    return lacks_item(sheet, [{option: sheet.listing(possible)}] if possible else [])


def _could_be_answers(sheet: Sheet, position: int, name: str) -> bool:
    """Tell whether a column holds numbers, or lists of ratings if sliders are sought, and is no record of a survey."""
    if sheet.captions and _ABOUT_SURVEY.search(name):
        return False
    if sheet.options.task != "slider":
        return sheet.numeric(position)
    texts = sheet.sample(position)
    return bool(texts) and all(map(_RATINGS.fullmatch, texts))
