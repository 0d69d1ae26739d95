"""The step that gives columns their roles, such as participant, item and value."""

from dataclasses import replace

from crowdprior.errors import BadInput
from crowdprior.readers.columns import find, starred
from crowdprior.readers.findings import either, listed
from crowdprior.readers.names import keyword, tidy_id
from crowdprior.readers.sheet import Sheet
from crowdprior.readers.table import Column, count_pairs

_RECRUITERS = ("prolific", "worker")


def assign_roles(sheet: Sheet, usual: dict[str, str], nameable: bool = True) -> Sheet:
    """Give each role the columns that the caller named, or else the one with its usual name.

    `nameable` is false for a table, such as the bins, whose columns no option can name.
    """
    reserved = _named_outright(sheet, usual) if nameable else set()
    keywords = _keywords(sheet, usual)
    sheet = replace(sheet, roles={})
    for role, usual_names in usual.items():
        option = f"{role}_column"
        # Only a role takes a column here: one that rows were chosen by may have a role too.
        taken = set(sheet.positions(*sheet.roles))
        named = sheet.picked(option, taken) if nameable else []
        sheet = sheet.with_option_found(option, named)
        if named and _takes_all(sheet, role, named):
            sheet = sheet.with_role(role, named)
            continue
        candidates = named or _with_usual_name(keywords, usual_names, reserved | taken)
        if candidates:
            sheet = sheet.with_role(role, [_choose_one(sheet, role, candidates, nameable)])
    return sheet


def _named_outright(sheet: Sheet, usual: dict[str, str]) -> set[int]:
    """Give the columns that an option names without a pattern. No other role may take them by their usual name."""
    options = [f"{role}_column" for role in usual] + ["slider_columns"]
    named: set[int] = set()
    for option in options:
        for reference in sheet.references(option):
            if "*" not in reference:
                named.update(find(sheet.names, reference))
    return named


def _keywords(sheet: Sheet, usual: dict[str, str]) -> list[str]:
    """Give each column's keyword. Answer.item and trials.response go by their ends, if only that finds an item."""
    keywords = [keyword(name) for name in sheet.names]
    item_names = set(usual.get("item", "").split())
    if sheet.options.item_name or item_names.intersection(keywords):
        return keywords
    ends = [keyword(name.rpartition(".")[2]) for name in sheet.names]
    if not item_names.intersection(ends):
        return keywords
    known = " ".join(usual.values()).split()
    return [whole if whole in known else end for whole, end in zip(keywords, ends, strict=True)]


def _takes_all(sheet: Sheet, role: str, named: list[int]) -> bool:
    """Tell whether the caller meant all the columns that their option found, and not one of them."""
    if len(sheet.references(f"{role}_column")) > 1:
        return True
    names = {sheet.names[position] for position in named}
    return role in ("item", "value") and len(names) == len(named)


def _with_usual_name(keywords: list[str], usual_names: str, taken: set[int]) -> list[int]:
    """Give the columns with one of a role's usual names, or else with one of its second choices."""
    for tier in usual_names.split("|"):
        names = tier.split()
        found = [position for position, word in enumerate(keywords) if word in names and position not in taken]
        if found:
            return found
    return []


def _choose_one(sheet: Sheet, role: str, candidates: list[int], nameable: bool) -> int:
    """Choose a role's column, or refuse if the choice would matter."""
    if len(candidates) > 1:
        not_empty = [position for position in candidates if sheet.given(position).any()]
        candidates = not_empty or candidates[:1]
    if len(candidates) == 1:
        return candidates[0]
    first, *others = [sheet.cells(position).distinct(tidy_id) for position in candidates]
    if all(_one_to_one(first, other) for other in others):
        if role == "participant":
            # The lab's id comes before a recruiter's.
            return min(candidates, key=lambda position: keyword(sheet.names[position]).startswith(_RECRUITERS))
        if all((first.per_row() == other.per_row()).all() for other in others):
            return candidates[0]
    raise _rival_columns(sheet, role, candidates, nameable)


def _one_to_one(first: Column, second: Column) -> bool:
    return len(first.texts) == len(second.texts) == count_pairs(first.codes, second.codes)


def _rival_columns(sheet: Sheet, role: str, candidates: list[int], nameable: bool) -> BadInput:
    names = [sheet.names[position] for position in candidates]
    cause = f"the columns {listed(names)} could each be the {role}"
    if not nameable:
        return sheet.refusal(f"{cause}; remove one")
    patterns = {starred(name) for name in names}
    differ_only_in_number = len(patterns) == 1 and len(set(names)) > 1
    choices = patterns if differ_only_in_number else map(sheet.reference, candidates)
    return sheet.refusal(cause, either(f"{role}_column", choices))
