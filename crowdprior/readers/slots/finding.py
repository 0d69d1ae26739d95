"""The choice among a table's possible layouts."""

import re

from crowdprior.readers import labels
from crowdprior.readers.bins import Catalogue
from crowdprior.readers.columns import LIKE_ANSWERS
from crowdprior.readers.findings import either
from crowdprior.readers.names import loose, numbered, spaced
from crowdprior.readers.numerals import read_numbers
from crowdprior.readers.pooling import lacks_item
from crowdprior.readers.sheet import Sheet
from crowdprior.readers.slots.headers import Slot, grids, may_be_answer, titles
from crowdprior.readers.slots.quantiles import check_not_quantiles, quantile_slots
from crowdprior.readers.slots.sliders import in_order, slider_slots
from crowdprior.readers.slots.surveys import single_questions, slider_questions

_SLIDER_STEMS = {"bin", "slider", "rating", "response", "value", "prob", "p"}
_RECORDS = re.compile(r"^x$|\b(id|ppt|rt|time|date|index|orders?|trials?|session|age|gender|sex)\b")


def find_slots(sheet: Sheet, catalogue: Catalogue) -> list[Slot]:
    task, named = sheet.options.task, "value_column" in sheet.named
    if sheet.captions and not named and (task in (None, "slider") or not sheet.has_item) and grids(sheet):
        # A survey's questions may be called anything.
        sheet.drop_roles("task", "bin", "other_bin", "value")
    if task == "quantile" and "level" not in sheet.roles and (slots := quantile_slots(sheet)):
        return slots
    found = sheet.picked("slider_columns", sheet.taken())
    # Among several files the task is only for those that show none of their own.
    seek_sliders = found or (not named and (task in (None, "slider") or sheet.one_of_several))
    if not sheet.has_item:
        if "bin" in sheet.roles or ("value" in sheet.roles and not named and not sheet.captions):
            raise lacks_item(sheet)
        if seek_sliders and (slots := slider_questions(sheet, catalogue)):
            return slots + (single_questions(sheet, catalogue, "number") if named else [])
        return single_questions(sheet, catalogue)
    if not (found := found or (_likely_sliders(sheet, catalogue) if seek_sliders else [])):
        return [Slot(at) for at in _values(sheet)]
    beside = sheet.roles.get("value", []) if named or sheet.has_guesses else []
    sheet.uses |= dict.fromkeys(beside, "number")
    sheet.drop_roles("bin", "other_bin", "value")
    sliders = slider_slots(sheet, catalogue, "", found, sheet.free().keys() - set(found))
    return sliders + [Slot(at, "number") for at in beside]


def _likely_sliders(sheet: Sheet, catalogue: Catalogue) -> list[int]:
    """Find the columns, one per bin, of a table whose rows name their item."""
    if "bin" in sheet.roles:
        return []
    by_label = [at for at, name in titles(sheet).items() if loose(name) in catalogue.labels or labels.span(name)]
    by_stem = {stem: found for stem, found in grids(sheet).items() if not set(found) <= set(by_label)}
    likely = [found for stem, found in by_stem.items() if stem in _SLIDER_STEMS] + [by_label] * (len(by_label) > 1)
    candidates = likely if likely or "value" in sheet.roles else list(by_stem.values())
    fixes = either("slider_columns", (sheet.listing(in_order(sheet, found)) for found in candidates))
    if candidates and "value" in sheet.roles and not sheet.has_guesses:
        fixes.append({"value_column": sheet.name("value")})
    if len(fixes) > 1:
        raise sheet.refusal("more than one set of columns could hold the ratings", fixes)
    if not sheet.options.task:
        check_not_quantiles(sheet)
        if candidates and not catalogue.items and not by_label and by_stem.keys().isdisjoint({"bin", "slider"}):
            _check_not_numbers(sheet, candidates[0])
    return candidates[0] if candidates else []


def _values(sheet: Sheet) -> list[int]:
    """Give the columns of a table with a row per answer."""
    found = sheet.roles.get("value", [])
    if not found and "bin" not in sheet.roles:
        advice = ", or list slider_columns in the bins' order if each bin has one"
        raise sheet.lacks("value", advice, _possible_answers(sheet))
    # Columns such as guess_2, or response_b for those who have no response.
    like = [at for at in sheet.free() if found and may_be_answer(sheet, at, loose(sheet.name("value")))]
    more = [at for at in like if numbered(sheet.names[at]) or not (sheet.filled("value") & sheet.given(at)).any()]
    if more and "value_column" not in sheet.named:
        fixes = either("value_column", [sheet.listing(found + more), sheet.listing(found)])
        raise sheet.refusal(f"the columns {sheet.quoted(more)} may be answers too", fixes)
    return found


def _possible_answers(sheet: Sheet) -> list[dict[str, str]]:
    """Offer the columns of numbers that are no record of time, order or person, the likeliest first."""
    numeric = [at for at in sheet.free() if at not in sheet.copied and may_be_answer(sheet, at)]
    numeric = [at for at in numeric if not _RECORDS.search(spaced(sheet.names[at]))]
    lost = sheet.matching("(un|not)chosen$")
    won = [at for at in sheet.matching("chosen$") if at not in lost]
    if len(won) == len(lost) == 1:
        return [{"bin_column": sheet.reference(*won), "other_bin_column": sheet.reference(*lost)}]
    likely = [at for at in sheet.matching(LIKE_ANSWERS) if at in numeric]
    fixes = either("value_column", map(sheet.reference, dict.fromkeys(likely + numeric)))
    # Bins stand side by side, and if some have a number in their name, all do.
    run = [at for at in numeric if re.search("[0-9]", sheet.names[at])] or numeric
    if len(run) > 1 and run[-1] - run[0] < len(run) and sheet.options.task in (None, "slider"):
        fixes.insert(len(likely), {"slider_columns": sheet.listing(run)})
    return fixes


def _check_not_numbers(sheet: Sheet, found: list[int]) -> None:
    """Refuse to take response_1 and response_2 for sliders if nothing says that they are, and they pass 100."""
    if any((read_numbers(sheet.table.columns[at], sheet.options.decimal).value > 100).any() for at in found):
        fixes = [{"task": "number", "value_column": sheet.listing(own)} for own in (found[:1], found)]
        cause = f"the columns {sheet.quoted(found)} go above 100, so they may be guesses and not sliders"
        raise sheet.refusal(cause, [*fixes, {"task": "slider"}])
