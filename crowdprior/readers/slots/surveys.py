"""Tables whose headers name the items, as survey tools write them. They hold other questions too."""

import re

from crowdprior.errors import BadInput
from crowdprior.readers import labels
from crowdprior.readers.bins import EVERY_ITEM, Catalogue
from crowdprior.readers.bookkeeping import is_about_the_person, is_time_or_counter
from crowdprior.readers.columns import LIKE_IDS
from crowdprior.readers.factors import lacks_item
from crowdprior.readers.findings import listed, shown
from crowdprior.readers.names import families, keyword, loose, stem_of
from crowdprior.readers.numerals import read_numbers
from crowdprior.readers.sheet import Sheet
from crowdprior.readers.slots.headers import Slot, caption, choices, grids, slider_title, slider_titles, titles
from crowdprior.readers.slots.quantiles import possible_quantiles
from crowdprior.readers.slots.sliders import in_order, slider_slots

_ABOUT_SURVEY = re.compile(
    r"^(\w+Date|Progress|Finished|Status|Duration .*|Location\w+itude)$|_(First|Last|Page|Click) \w+$"
)
_RATINGS = re.compile(r'\[?("?[0-9.]+"? ?[,;|] ?){2,}"?[0-9.]*"?\]?')


def slider_questions(sheet: Sheet, catalogue: Catalogue, named: list[int]) -> list[Slot]:
    """Find the items that have a column per bin, such as watch_1. `named` has the caller's slider_columns."""
    names = slider_titles(sheet)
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
        if not sheet.options.task and value_columns[0] in sheet.json_keys and _is_repeated(sheet, value_columns[0]):
            # The keys of a form that is filled in again and again are its fields, and no items.
            raise lacks_item(sheet)
    elif len(value_columns) == 1 and "participant" in sheet.roles and not sheet.once_each("participant"):
        raise lacks_item(sheet)
    names = titles(sheet)
    slots = []
    first_column: dict[str, int] = {}
    for position in value_columns:
        item = names.get(position, sheet.reference(position))
        twin = first_column.setdefault(loose(item), position)
        if twin != position:
            fixes = _ignoring_copies(sheet, twin, position)
            raise sheet.refusal(f"two columns are both the item {shown(item)}; rename one", fixes)
        slots.append(Slot(position, task, item))
    return slots


def _is_repeated(sheet: Sheet, position: int) -> bool:
    """Tell whether participants have mostly filled a column in several rows."""
    participant = sheet.participants()[sheet.given(position)]
    return len(participant) >= 2 * len(participant.distinct().texts)


def _ignoring_copies(sheet: Sheet, first: int, second: int) -> list[dict[str, str]]:
    """Offer to ignore either of two columns, unless that would lose people whom the other does not have."""
    filled = {position: sheet.given(position) for position in (first, second)}
    choices = [(second, first), (first, second)]
    return [sheet.ignoring([dropped]) for dropped, kept in choices if not (filled[dropped] & ~filled[kept]).any()]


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
        raise _lacks_questions(sheet, catalogue, possible)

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


def _lacks_questions(sheet: Sheet, catalogue: Catalogue, possible: list[int]) -> BadInput:
    """Make the refusal for a table in which no column is known to be an item's."""
    questions = [in_order(sheet, grid) for grid in grids(sheet).values() if any(map(sheet.numeric, grid))]
    questions = [grid for grid in questions if not is_time_or_counter(stem_of(slider_title(sheet, grid[0])))]
    sliders = [position for grid in questions for position in grid]
    singles = [position for position in possible if _could_be_a_question(sheet, position)]
    if catalogue.items.keys() - {EVERY_ITEM} and sheet.captions:
        stems = [stem_of(slider_title(sheet, grid[0])) for grid in questions] or [
            sheet.names[position] for position in singles
        ]
        return sheet.refusal(f"the questions are {listed(stems, 6)}, but {catalogue.contents}; name them alike")

    as_sliders = [{"slider_columns": sheet.listing(sliders)}] if sliders else []
    as_singles = [{"value_column": sheet.listing(singles)}] if singles else []
    if sheet.options.task:
        return lacks_item(sheet, as_sliders if sheet.options.task == "slider" else as_singles)
    # Two columns, or ratings above 100, are hardly sliders.
    may_be_sliders = all(len(grid) > 2 for grid in questions) and not _pass_100(sheet, sliders)
    fixes = as_sliders + as_singles if may_be_sliders else as_singles
    if may_be_sliders and len(questions) > 1 and len({len(grid) for grid in questions}) == 1:
        fixes = as_sliders
    return lacks_item(sheet, possible_quantiles(sheet) or fixes)


def _could_be_a_question(sheet: Sheet, position: int) -> bool:
    """Tell whether a column of numbers is neither the tool's own, nor about the person, nor the same for all."""
    names = [sheet.names[position], caption(sheet, position)]
    if is_time_or_counter(names[0]) or any(map(is_about_the_person, names)) or re.search(LIKE_IDS, keyword(names[0])):
        return False
    return len(sheet.sample(position)) > 1 or len(sheet.table) == 1


def _pass_100(sheet: Sheet, positions: list[int]) -> bool:
    values = [read_numbers(sheet.cells(position), "point").value for position in positions]
    return any((column > 100).any() for column in values)


def _could_be_answers(sheet: Sheet, position: int, name: str) -> bool:
    """Tell whether a column holds numbers, or lists of ratings if sliders are sought, and is no record of a survey."""
    if sheet.captions and _ABOUT_SURVEY.search(name):
        return False
    if sheet.options.task != "slider":
        return sheet.numeric(position)
    texts = sheet.sample(position)
    return bool(texts) and all(map(_RATINGS.fullmatch, texts))
