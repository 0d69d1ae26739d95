"""The usual names of columns, and the ways to name one. Letter case and spacing don't matter."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from crowdprior.readers.names import keyword, tidy

CHOSEN = "chosen chosenbin preferred winner"
NUMBER = "number estimate guess"
LIKE_ANSWERS = "respon|answer$|result|rating|guess|estimate"
# Among names that are like ids, those of something else than a person.
OF_THE_DESIGN = (
    "stim|item|quest|scenario|story|trial|block|list|study|exp(name|id)|group|cond|task|screen|node|^hit|file"
)
LIKE_IDS = "id$|^(user|ppt|sub|session$|expert|forecaster|rater|case$|name$|token$)|participant|worker|respondent"
_ITEM = "item itemname itemid tag | stimulus scenario object question"

# For each role its usual names, then, after a bar, those that count only where no usual one is there.
RESPONSES = {
    "participant": "participant participantid subject subjectid subj subjid worker workerid submissionid responseid"
    " respondent respondentid prolificpid prolificid pid | id person runid participantcode",
    "item": _ITEM,
    "task": "task",
    "bin": f"bin binnum binnumber binindex binid binno {CHOSEN} | binlabel",
    "other_bin": "otherbin unchosen unchosenbin notchosen rejected loser | other",
    "value": f"value rating response responses answer slidervalue probability {NUMBER} | slider ratings sliders prob",
    "level": "quantile percentile | level",
    "trial": "trial | repeat repetition",
    "condition": "condition",
    "group": "",
}
BINS = {
    "item": _ITEM,
    "bin": "bin binnum binnumber binindex binid binno",
    "label": "label binlabel",
    "lower": "lower lowerbound | min low from",
    "upper": "upper upperbound | max high to",
    "scale": "scale",
    "unit": "unit | units",
    "reach": "reach",
}


@dataclass(frozen=True)
class Vocabulary:
    """What a header is known by: each role's usual names, and those that the caller gave it."""

    usual: dict[str, str]
    named: dict[str, list[str]] = field(default_factory=dict)

    def first_choices(self) -> Vocabulary:
        """Leave out the second choices, which are everyday words."""
        return Vocabulary({role: names.partition("|")[0] for role, names in self.usual.items()}, self.named)

    def score(self, cells: Sequence[str]) -> int:
        """Count the roles that this row would fill if it were the header."""
        words = {keyword(cell) for cell in cells if cell and cell[0] not in "0123456789"}
        roles = {role for role, names in self.usual.items() if words.intersection(names.split())}
        for role, names in self.named.items():
            if any(keyword(name) in words for name in names if not name.startswith("#")):
                roles.add(role)
        return len(roles)


def is_like_a_persons_id(name: str) -> bool:
    """Tell whether a column is named like an id, and not like that of an item, a trial or a list."""
    word = keyword(name)
    return bool(re.search(LIKE_IDS, word)) and not re.search(OF_THE_DESIGN, word)


def usual_names(role: str) -> list[str]:
    """Give a role's usual names in the responses, without the second choices."""
    first_choices, _, _ = RESPONSES[role].partition("|")
    return first_choices.split()


def reference_to(header: Sequence[str], position: int) -> str:
    """Name a column as an option would: by its name if no other column has that, or else by position, as #3."""
    name = header[position]
    return name if name and header.count(name) == 1 else f"#{position + 1}"


def starred(name: str) -> str:
    """Give the pattern for a numbered column and its like."""
    return re.sub("[0-9]+", "*", name, count=1)


def find(names: Sequence[str], reference: str) -> list[int]:
    """Find the columns that a name, a position such as #3, or a pattern stands for."""
    reference = tidy(reference)
    if not reference:
        return []
    if reference in names:
        return [position for position, name in enumerate(names) if name == reference]
    if re.fullmatch(r"#[0-9]{1,9}", reference):
        position = int(reference[1:]) - 1
        return [position] if 0 <= position < len(names) else []
    # A bracket in a column's name is only a bracket.
    pattern = reference.casefold().replace("[", "[[]")
    matches = [position for position, name in enumerate(names) if name and fnmatchcase(name.casefold(), pattern)]
    word = keyword(reference)
    if matches or "*" in reference or not word:
        return matches
    return [position for position, name in enumerate(names) if keyword(name) == word]
