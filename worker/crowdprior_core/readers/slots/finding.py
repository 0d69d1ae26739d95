"""The choice among a table's possible layouts."""

from crowdprior_core.readers import columns, labels
from crowdprior_core.readers.bins import Catalogue
from crowdprior_core.readers.findings import either, listed
from crowdprior_core.readers.names import is_missing, keyword, loose, numbered
from crowdprior_core.readers.sheet import Sheet
from crowdprior_core.readers.slots.headers import Slot, grids, may_be_answer, titles
from crowdprior_core.readers.slots.quantiles import check_not_quantiles, quantile_slots
from crowdprior_core.readers.slots.sliders import in_order, slider_slots
from crowdprior_core.readers.slots.surveys import single_questions, slider_questions

_SLIDER_STEMS = {"bin", "slider", "rating", "response", "value", "prob", "p"}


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
            raise sheet.lacks_item()
        if seek_sliders and (slots := slider_questions(sheet, catalogue)):
            return slots + (single_questions(sheet, catalogue, "number") if named else [])
        return single_questions(sheet, catalogue)
    if not (found := found or (_likely_sliders(sheet, catalogue) if seek_sliders else [])):
        return [Slot(at) for at in _values(sheet)]
    beside = sheet.roles.get("value", []) if named or keyword(sheet.name("value")) in columns.NUMBER.split() else []
    sheet.uses |= dict.fromkeys(beside, "number")
    sheet.drop_roles("bin", "other_bin", "value")
    return slider_slots(sheet, catalogue, "", found, sheet.free().keys() - set(found)) + [
        Slot(at, "number") for at in beside
    ]


def _likely_sliders(sheet: Sheet, catalogue: Catalogue) -> list[int]:
    """Find the columns, one per bin, of a table whose rows name their item."""
    if "bin" in sheet.roles:
        return []
    by_label = [at for at, name in titles(sheet).items() if loose(name) in catalogue.labels or labels.span(name)]
    by_stem = {stem: found for stem, found in grids(sheet).items() if not set(found) <= set(by_label)}
    likely = [found for stem, found in by_stem.items() if stem in _SLIDER_STEMS] + [by_label] * (len(by_label) > 1)
    candidates = likely if likely or "value" in sheet.roles else list(by_stem.values())
    fixes = either("slider_columns", (sheet.listing(in_order(sheet, found)) for found in candidates))
    if candidates and "value" in sheet.roles and keyword(sheet.name("value")) not in columns.NUMBER.split():
        fixes.append({"value_column": sheet.name("value")})
    if len(fixes) > 1:
        raise sheet.refusal("more than one set of columns could hold the ratings", fixes)
    if not sheet.options.task:
        check_not_quantiles(sheet)
    return candidates[0] if candidates else []


def _values(sheet: Sheet) -> list[int]:
    """Give the columns of a table with a row per answer."""
    found = sheet.roles.get("value", [])
    if not found and "bin" not in sheet.roles:
        numeric = list(filter(sheet.numeric, sheet.free()))
        fixes = [{"slider_columns": sheet.listing(numeric)}] * (
            len(numeric) > 1 and sheet.options.task in (None, "slider")
        )
        fixes += either("value_column", map(sheet.reference, numeric))
        raise sheet.lacks("value", ", or list slider_columns in the bins' order if each bin has one", fixes)
    # Columns such as guess_2, or response_b for those who have no response.
    like = [at for at in sheet.free() if found and may_be_answer(sheet, at, loose(sheet.name("value")))]
    more = [at for at in like if numbered(sheet.names[at]) or _fills_gaps(sheet, at)]
    if more and "value_column" not in sheet.named:
        fixes = either("value_column", [sheet.listing(found + more), sheet.listing(found)])
        raise sheet.refusal(f"the columns {listed([sheet.names[at] for at in more])} may be answers too", fixes)
    return found


def _fills_gaps(sheet: Sheet, at: int) -> bool:
    return not (sheet.given("value") & ~sheet.table.columns[at].map(is_missing)).any()
