"""Which column plays which role. Names are compared as keywords, so letter case and spacing don't matter."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from crowdprior_core.readers.findings import listed, refusal, shown
from crowdprior_core.readers.names import is_missing, keyword, tidy
from crowdprior_core.readers.options import ReadOptions
from crowdprior_core.readers.table import Table

CHOSEN = "chosen chosenbin preferred winner"
NUMBER = "number estimate guess"
_ITEM = "item itemname itemid tag | stimulus scenario object question"

# For each role its usual names, then, after a bar, those that count only where no usual one is there.
RESPONSES = {
    "participant": "participant participantid subject subjectid subj subjid worker workerid submissionid responseid"
    " respondent respondentid prolificpid prolificid pid | id person runid",
    "item": _ITEM,
    "task": "task",
    "bin": f"bin binnum binnumber binindex binid binno {CHOSEN} | binlabel",
    "other_bin": "otherbin unchosen unchosenbin notchosen rejected loser | other",
    "value": f"value rating response responses answer slidervalue probability {NUMBER} | slider ratings sliders prob",
    "level": "level quantile percentile",
    "trial": "trial | repeat repetition",
    "condition": "condition",
}
BINS = {
    "item": _ITEM,
    "bin": "bin binnum binnumber binindex binid binno",
    "label": "label binlabel",
    "lower": "lower lowerbound | min low from",
    "upper": "upper upperbound | max high to",
    "scale": "scale",
}


@dataclass(frozen=True)
class Vocabulary:
    usual: dict[str, str]
    # Role: the column that the caller named for it.
    named: dict[str, str] = field(default_factory=dict)
    # Whether options exist with which a caller could name the columns.
    nameable: bool = False

    @classmethod
    def for_responses(cls, options: ReadOptions) -> "Vocabulary":
        named = {role: name for role in RESPONSES if (name := getattr(options, f"{role}_column"))}
        return cls(RESPONSES, named, nameable=True)

    def score(self, cells: Sequence[str]) -> int:
        """How many roles this row would fill if it were the header."""
        words = {keyword(cell) for cell in cells if cell[:1] not in "0123456789"}
        named = {role for role, name in self.named.items() if keyword(name) in words}
        return len(named | {role for role, names in self.usual.items() if not words.isdisjoint(names.split())})

    def roles(self, table: Table) -> dict[str, int]:
        """Each role's column. A named column may be absent, since it may be meant for another of the files."""
        roles = {}
        for role, name in self.named.items():
            if found := find_column(table, name):
                roles[role] = self._only(table, role, found)
        words = [keyword(name) for name in table.header]
        for role, names in self.usual.items():
            for tier in names.split("|"):
                found = [at for at, word in enumerate(words) if word in tier.split() and at not in roles.values()]
                if found and role not in roles:
                    roles[role] = self._only(table, role, found)
        return roles

    def _only(self, table: Table, role: str, found: list[int]) -> int:
        if len(found) > 1:
            found = [at for at in found if not table.columns[at].map(is_missing).all()] or found[:1]
        if len(found) > 1:
            names = [table.header[at] for at in found]
            advice = f"set {role}_column" if self.nameable and len(set(names)) > 1 else "rename or remove one"
            raise refusal(f"the columns {listed(names)} could each be the {role}; {advice}", table.name)
        return found[0]


def find_column(table: Table, name: str) -> list[int]:
    exact = [at for at, column in enumerate(table.header) if column == tidy(name)]
    return exact or [at for at, column in enumerate(table.header) if column and keyword(column) == keyword(name)]


def check_named(vocabulary: Vocabulary, headers: dict[str, list[str]]) -> None:
    """A misspelt option must not fall back on another column."""
    words = {keyword(name) for header in headers.values() for name in header}
    file, header = next(iter(headers.items()))
    for role, name in vocabulary.named.items():
        if keyword(name) not in words:
            raise refusal(f"{role}_column is {shown(name)}, but the columns are {listed(header)}", file)
