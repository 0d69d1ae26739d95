"""The choice among a table's possible layouts."""

import re

from crowdprior.readers.bins import Catalogue
from crowdprior.readers.bookkeeping import is_about_the_person, is_time_or_counter
from crowdprior.readers.columns import LIKE_ANSWERS
from crowdprior.readers.factors import MOST_CHOICES, lacks_item
from crowdprior.readers.findings import either
from crowdprior.readers.names import keyword, loose, numbered
from crowdprior.readers.numerals import read_numbers
from crowdprior.readers.pairs import possible_pairs
from crowdprior.readers.sheet import Sheet
from crowdprior.readers.slots.headers import Slot, grids, may_be_answer, titles
from crowdprior.readers.slots.intervals import check_no_interval
from crowdprior.readers.slots.quantiles import check_not_quantiles, possible_quantiles, quantile_slots
from crowdprior.readers.slots.sliders import in_order, is_bin_label, slider_slots
from crowdprior.readers.slots.surveys import single_questions, slider_questions

_LIKE_ANSWERS = re.compile(f"{LIKE_ANSWERS}|^resp|judg|choice|chosen|selected|picked|keys$")
_OF_THE_DESIGN = {"list", "block", "group", "cond", "batch", "wave"}
_SLIDER_STEMS = {"bin", "slider", "rating", "response", "value", "prob", "p"}


def find_slots(sheet: Sheet, catalogue: Catalogue) -> tuple[Sheet, list[Slot]]:
    """Find the columns of answers. The sheet that comes back has lost the roles that this layout has no use for."""
    if _is_survey_of_grids(sheet):
        # A survey's questions may be called anything.
        sheet = sheet.without_roles("task", "bin", "other_bin", "value")
    asks_for_quantiles = sheet.options.task == "quantile" or (sheet.options.levels and not sheet.options.task)
    if asks_for_quantiles and "level" not in sheet.roles:
        slots = quantile_slots(sheet)
        if slots:
            confidences = [slot.confidence for slot in slots if slot.confidence is not None]
            return sheet.with_use(confidences, "confidence"), slots
    named_sliders = sheet.picked("slider_columns", sheet.taken())
    sheet = sheet.with_option_found("slider_columns", named_sliders)
    if sheet.has_item:
        return _items_in_rows(sheet, catalogue, named_sliders)
    return _items_in_header(sheet, catalogue, named_sliders)


def _is_survey_of_grids(sheet: Sheet) -> bool:
    if not sheet.captions or "value_column" in sheet.options_found:
        return False
    return (sheet.options.task in (None, "slider") or not sheet.has_item) and bool(grids(sheet))


def _may_have_sliders(sheet: Sheet) -> bool:
    """Tell whether to look for sliders that the caller did not name."""
    if "value_column" in sheet.options_found:
        return False
    # Among several files the task is only for those that show none of their own.
    return sheet.options.task in (None, "slider") or sheet.one_of_several


def _items_in_header(sheet: Sheet, catalogue: Catalogue, named_sliders: list[int]) -> tuple[Sheet, list[Slot]]:
    """Find the answers of a table with no item column, whose headers must then name the items."""
    values_named = "value_column" in sheet.options_found
    has_usual_value_column = "value" in sheet.roles and not values_named and not sheet.captions
    if "bin" in sheet.roles or has_usual_value_column:
        raise lacks_item(sheet)
    sliders = []
    if named_sliders or _may_have_sliders(sheet):
        sliders = slider_questions(sheet, catalogue, named_sliders)
    if sliders and not values_named:
        return sheet, sliders
    value_columns = sheet.positions("value")
    sheet = sheet.without_roles("value")
    task = "number" if sliders else ""
    return sheet, sliders + single_questions(sheet, catalogue, value_columns, task)


def _items_in_rows(sheet: Sheet, catalogue: Catalogue, named_sliders: list[int]) -> tuple[Sheet, list[Slot]]:
    """Find the answers of a table whose rows name their item: a column per bin, or else a column of values."""
    sliders = named_sliders
    if not sliders and _may_have_sliders(sheet):
        sliders = _likely_sliders(sheet, catalogue)
    if not sliders:
        if "value" in sheet.roles and "task" not in sheet.roles and not sheet.options.task:
            check_no_interval(sheet)
        return sheet, [Slot(position) for position in _value_columns(sheet)]
    has_numbers_too = "value_column" in sheet.options_found or sheet.has_guesses
    numbers = sheet.positions("value") if has_numbers_too else []
    sheet = sheet.with_use(numbers, "number").without_roles("bin", "other_bin", "value")
    others = sheet.free().keys() - set(sliders)
    slots = slider_slots(sheet, catalogue, "", sliders, others)
    return sheet, slots + [Slot(position, "number") for position in numbers]


def _likely_sliders(sheet: Sheet, catalogue: Catalogue) -> list[int]:
    """Find the columns, one per bin, of a table whose rows name their item."""
    if "bin" in sheet.roles:
        return []
    labelled = [position for position, name in titles(sheet).items() if is_bin_label(name, catalogue)]
    by_stem = {stem: grid for stem, grid in grids(sheet).items() if not set(grid) <= set(labelled)}
    candidates = [grid for stem, grid in by_stem.items() if stem in _SLIDER_STEMS]
    if len(labelled) > 1:
        candidates.append(labelled)
    if not candidates and "value" not in sheet.roles:
        candidates = list(by_stem.values())
    _check_one_candidate(sheet, candidates)
    if not sheet.options.task:
        check_not_quantiles(sheet, has_bins=bool(catalogue.items))
        said_to_be_sliders = catalogue.items or labelled or "bin" in by_stem or "slider" in by_stem
        if candidates and not said_to_be_sliders:
            _check_not_numbers(sheet, candidates[0])
    return candidates[0] if candidates else []


def _check_one_candidate(sheet: Sheet, candidates: list[list[int]]) -> None:
    """Refuse to choose between two sets of sliders, or between one set and a value column."""
    fixes = either("slider_columns", [sheet.listing(in_order(sheet, sliders)) for sliders in candidates])
    if candidates and "value" in sheet.roles and not sheet.has_guesses:
        fixes.append({"value_column": sheet.name("value")})
    if len(fixes) > 1:
        raise sheet.refusal("more than one set of columns could hold the ratings", fixes)


def _value_columns(sheet: Sheet) -> list[int]:
    """Give the columns of a table with a row per answer. Choices, comparisons and balls need none."""
    values = sheet.positions("value")
    if not values and "bin" not in sheet.roles:
        advice = ", or list slider_columns in the bins' order if each bin has one"
        raise sheet.lacks("value", advice, _possible_answers(sheet))
    if values and "value_column" not in sheet.options_found:
        more = [position for position in sheet.free() if _is_further_value(sheet, position)]
        if more:
            fixes = either("value_column", [sheet.listing(values + more), sheet.listing(values)])
            raise sheet.refusal(f"the columns {sheet.quoted(more)} may be answers too", fixes)
    return values


def _is_further_value(sheet: Sheet, position: int) -> bool:
    """Tell whether a column is like guess_2 beside guess, or like response_b for those who have no response."""
    if not may_be_answer(sheet, position, stem=loose(sheet.name("value"))):
        return False
    if numbered(sheet.names[position]):
        return True
    both_filled = sheet.filled("value") & sheet.given(position)
    return not both_filled.any()


def _possible_answers(sheet: Sheet) -> list[dict[str, str]]:
    """Offer the columns of numbers that are no record of time, order or person, the likeliest first."""
    unchosen = sheet.matching("(un|not)chosen$")
    chosen = [position for position in sheet.matching("chosen$") if position not in unchosen]
    if len(chosen) == len(unchosen) == 1:
        return [{"bin_column": sheet.reference(chosen[0]), "other_bin_column": sheet.reference(unchosen[0])}]
    fixes = possible_pairs(sheet) + possible_quantiles(sheet)
    if fixes:
        return fixes
    possible = [position for position in sheet.free() if _could_be_the_answer(sheet, position)]
    numeric = [position for position in possible if may_be_answer(sheet, position)]
    named_so = [position for position in possible if _LIKE_ANSWERS.search(keyword(sheet.names[position]))]
    likely = [position for position in named_so if position in numeric]
    fixes = either("value_column", map(sheet.reference, (likely or named_so or numeric)[:MOST_CHOICES]))
    # Bins stand side by side, and if some have a number in their name, all do.
    sliders = [position for position in numeric if re.search("[0-9]", sheet.names[position])] or numeric
    side_by_side = len(sliders) > 2 and sliders[-1] - sliders[0] < len(sliders)
    if side_by_side and not likely and sheet.options.task in (None, "slider"):
        fixes.insert(0, {"slider_columns": sheet.listing(sliders)})
    return fixes


def _could_be_the_answer(sheet: Sheet, position: int) -> bool:
    """Tell whether a column is no record of time, order or person, and differs between a person's items."""
    name = sheet.names[position]
    if position in sheet.copied or is_time_or_counter(name) or is_about_the_person(name) or not sheet.sample(position):
        return False
    if keyword(name) in _OF_THE_DESIGN:
        return False
    rows = sheet.given(position)
    if "participant" not in sheet.roles or sheet.once_each("participant") or rows.sum() < 10:
        return True
    return not sheet.determine([sheet.column("participant")], sheet.cells(position), rows)


def _check_not_numbers(sheet: Sheet, sliders: list[int]) -> None:
    """Refuse to take response_1 and response_2 for sliders if nothing says that they are, and they pass 100."""
    for position in sliders:
        values = read_numbers(sheet.cells(position), sheet.options.decimal).value
        if (values > 100).any():
            fixes = [
                {"task": "number", "value_column": sheet.listing(sliders[:1])},
                {"task": "number", "value_column": sheet.listing(sliders)},
                {"task": "slider"},
            ]
            cause = f"the columns {sheet.quoted(sliders)} go above 100, so they may be guesses and not sliders"
            raise sheet.refusal(cause, fixes)
