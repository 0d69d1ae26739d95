"""One table on its way through the steps of reading, and the step that gives its columns their roles."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from crowdprior.errors import BadInput
from crowdprior.readers.columns import NUMBER, find, starred
from crowdprior.readers.findings import Findings, Fixes, either, listed, refusal, shown
from crowdprior.readers.names import is_missing, keyword, tidy_id
from crowdprior.readers.numerals import numeral
from crowdprior.readers.options import ReadOptions, joined
from crowdprior.readers.table import Column, Table, combined, pairs
from crowdprior.shapes import Mask

_RECRUITERS = ("prolific", "worker")


@dataclass
class Sheet:
    table: Table
    options: ReadOptions
    findings: Findings
    one_of_several: bool = False
    roles: dict[str, list[int]] = field(default_factory=dict)
    # What columns were used for, beside those with a role.
    uses: dict[int, str] = field(default_factory=dict)
    # The options that found their columns here.
    named: set[str] = field(default_factory=set)
    # The values of `where` that are here.
    met: set[str] = field(default_factory=set)
    # For columns that came out of JSON cells, their keys.
    keys: dict[int, str] = field(default_factory=dict)
    # Columns whose cells were copied to each row of a list beside them.
    copied: set[int] = field(default_factory=set)
    # The question that a survey tool wrote under each column's name.
    captions: list[str] = field(default_factory=list)

    bins_file: str = ""

    def __post_init__(self) -> None:
        self.rows = len(self.table)
        # Blank for a column that counts as absent, so that the others keep their positions.
        self.names = list(self.table.header)

    def references(self, option: str) -> list[str]:
        whole = getattr(self.options, option)
        return [whole] if whole in self.names else self.options.references(option)

    def picked(self, option: str, taken: Iterable[int] = ()) -> list[int]:
        """Give the columns that an option names, in its order. Among several files it may be meant for another."""
        taken, references = set(taken), self.references(option)
        found = [[at for at in find(self.names, name) if "*" not in name or at not in taken] for name in references]
        if not all(found) and (not self.one_of_several or (any(found) and option not in ("ignore_columns", "where"))):
            absent = shown(references[found.index([])])
            raise self.refusal(f"{option} has {absent}, but the columns are {listed(self.table.header)}")
        self.named |= {option} if any(found) else set()
        return list(dict.fromkeys(at for columns in found for at in columns))

    def reference(self, at: int) -> str:
        """Name a column in a way that an option would take."""
        name = self.table.header[at]
        return name if name and self.table.header.count(name) == 1 else f"#{at + 1}"

    def listing(self, columns: Iterable[int]) -> str:
        return joined(map(self.reference, columns))

    def ignoring(self, columns: Iterable[int]) -> dict[str, str]:
        return {"ignore_columns": ",".join(filter(None, [self.options.ignore_columns, self.listing(columns)]))}

    def keeping(self, at: int, *values: str) -> dict[str, str]:
        conditions = (f"{self.reference(at)}={value}" for value in values)
        return {"where": "\n".join(filter(None, [self.options.where, *conditions]))}

    def quoted(self, columns: Iterable[int]) -> str:
        return listed([self.names[at] for at in columns])

    def name(self, role: str) -> str:
        return self.table.header[self.roles[role][0]] if role in self.roles else ""

    def column(self, role: str) -> Column:
        if role in self.roles:
            return self.table.columns[self.roles[role][0]]
        return Column.filled((self.options.item_name or "") if role == "item" else "", len(self.table))

    @property
    def has_item(self) -> bool:
        return "item" in self.roles or bool(self.options.item_name)

    @property
    def has_guesses(self) -> bool:
        """Tell whether the value column's name says that it holds numbers, and no ratings."""
        return keyword(self.name("value")) in NUMBER.split()

    def drop_roles(self, *roles: str) -> None:
        self.roles = {role: found for role, found in self.roles.items() if role not in roles}

    def once_each(self, *roles: str) -> bool:
        """Tell whether no two rows are the same in all these roles."""
        cells = [self.table.columns[at].distinct() for role in roles for at in self.roles.get(role, ())]
        return self.options.ids == "per_row" or len(combined(cells, len(self.table))[1]) == len(self.table)

    def given(self, *columns: int) -> Mask:
        """Mark the rows with something in any of these columns."""
        found = np.zeros(len(self.table), bool)
        for at in columns:
            found |= ~self.table.columns[at].map(is_missing)
        return found

    def filled(self, role: str) -> Mask:
        return self.given(*self.roles.get(role, [])[:1])

    def called(self, *words: str) -> list[int]:
        return [at for at, name in enumerate(self.names) if keyword(name) in words]

    def matching(self, pattern: str) -> list[int]:
        return [at for at, name in self.free().items() if re.search(pattern, keyword(name))]

    def taken(self) -> set[int]:
        return {at for columns in self.roles.values() for at in columns} | self.uses.keys()

    def free(self) -> dict[int, str]:
        taken = self.taken()
        return {at: name for at, name in enumerate(self.names) if name and at not in taken}

    def numeric(self, at: int) -> bool:
        """Tell whether most of what a column holds, going by its first texts, is numbers."""
        texts = [text for text in self.table.columns[at].compact().texts[:50] if not is_missing(text)]
        return 2 * sum(numeral(text) is not None for text in texts) > len(texts)

    def leave_out(self, rows: Mask, cause: str) -> None:
        self.findings.leave_out(self.table, rows, cause)
        self.table = self.table.where(~rows)

    def refusal(self, cause: str, fixes: Fixes = ()) -> BadInput:
        return refusal(cause, self.table.name, fixes=fixes)

    def lacks(self, role: str, advice: str = "", fixes: Fixes = ()) -> BadInput:
        cause = f"no {role} column is among {listed(list(filter(None, self.names)))}; name it in {role}_column"
        return self.refusal(cause + advice, fixes)


def assign_roles(sheet: Sheet, usual: dict[str, str], nameable: bool = True) -> None:
    """Give each role the columns that the caller named, or else the one with its usual name."""
    options = [f"{role}_column" for role in usual] + ["slider_columns"] if nameable else []
    reserved = {
        at for o in options for name in sheet.references(o) if "*" not in name for at in find(sheet.names, name)
    }
    words = [keyword(name) for name in sheet.names]
    if not sheet.options.item_name and set(words).isdisjoint(usual.get("item", "").split()):
        # As in Answer.item and trials.response, unless no item is found that way either.
        tails = [keyword(name.rpartition(".")[2]) for name in sheet.names]
        if not set(tails).isdisjoint(usual.get("item", "").split()):
            known = " ".join(usual.values()).split()
            words = [word if word and word in known else tail for word, tail in zip(words, tails, strict=True)]
    # A column that rows were chosen by may have a role too.
    sheet.roles, uses, sheet.uses = {}, sheet.uses, {}
    for role, names in usual.items():
        found = sheet.picked(f"{role}_column", sheet.taken()) if nameable else []
        several = role in ("item", "value") and len(set(map(sheet.names.__getitem__, found))) == len(found)
        if found and (several or len(sheet.references(f"{role}_column")) > 1):
            sheet.roles[role] = found
            continue
        for tier in names.split("|"):
            taken = reserved | sheet.taken()
            found = found or [at for at, word in enumerate(words) if word in tier.split() and at not in taken]
        if found:
            sheet.roles[role] = [_only(sheet, role, found, nameable)]
    sheet.uses = uses


def _only(sheet: Sheet, role: str, found: list[int], nameable: bool) -> int:
    if len(found) > 1:
        found = [at for at in found if sheet.given(at).any()] or found[:1]
    if len(found) == 1:
        return found[0]
    names = [sheet.names[at] for at in found]
    first, *others = (sheet.table.columns[at].distinct(tidy_id) for at in found)
    alike = all(len(first.texts) == len(c.texts) == len(pairs(first.codes, c.codes)[1]) for c in others)
    if alike and role == "participant":
        return min(found, key=lambda at: keyword(sheet.names[at]).startswith(_RECRUITERS))
    if alike and all((first.texts[first.codes] == other.texts[other.codes]).all() for other in others):
        return found[0]
    patterns = {starred(name) for name in names}
    choices = patterns if len(patterns) == 1 < len(set(names)) else map(sheet.reference, found)
    cause = f"the columns {listed(names)} could each be the {role}"
    raise sheet.refusal(cause + "; remove one" * (not nameable), either(f"{role}_column", choices) * nameable)
