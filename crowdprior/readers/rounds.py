"""Columns that were listed round by round, such as route1,route2 with minutes1,minutes2, named by patterns instead."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from crowdprior.readers.columns import find
from crowdprior.readers.options import ANSWER_OPTIONS, COLUMN_OPTIONS, joined
from crowdprior.readers.sheet import Sheet

_NUMBER_OR_WORD = re.compile(r"\d+|[^\W\d_]+")


def with_rounds_as_patterns(sheet: Sheet) -> Sheet:
    """Pair each listed item column with its own round's answers. As factors, they would name items such as a/b."""
    listed = {option: sheet.references(option) for option in ("item_column", *ANSWER_OPTIONS)}
    for rounds in _rounds_by_pattern(listed["item_column"]).values():
        if len(rounds) < 2:
            continue
        starred = {option: _starred(names, rounds) for option, names in listed.items()}
        patterns = {option: joined(names) for option, names in starred.items() if names != listed[option]}
        if patterns.keys() & ANSWER_OPTIONS:
            _check_all_listed(sheet, starred, patterns)
            return replace(sheet, options=replace(sheet.options, **patterns))
    return sheet


def _patterns(name: str) -> dict[str, str]:
    """Give each pattern that has a * for one number or word of a name, and the text that the * stands for."""
    if "*" in name or name.startswith("#"):
        return {}
    return {f"{name[: part.start()]}*{name[part.end() :]}": part[0] for part in _NUMBER_OR_WORD.finditer(name)}


def _rounds_by_pattern(names: Iterable[str]) -> dict[str, set[str]]:
    rounds = defaultdict(set)
    for name in names:
        for pattern, round_name in _patterns(name).items():
            rounds[pattern].add(round_name)
    # A bare * would match every column.
    rounds.pop("*", None)
    return rounds


def _starred(names: list[str], rounds: set[str]) -> list[str]:
    """Put a pattern in the place of the names that differ only in these rounds."""
    fitting = {pattern for pattern, found in _rounds_by_pattern(names).items() if found == rounds}
    starred = [min(fitting.intersection(_patterns(name)), default=name) for name in names]
    return list(dict.fromkeys(starred))


def _check_all_listed(sheet: Sheet, starred: dict[str, list[str]], patterns: dict[str, str]) -> None:
    """Refuse if the patterns match columns that the caller did not name, such as a third round's."""
    matched = _positions(sheet, (name for names in starred.values() for name in names))
    named = _positions(sheet, (name for option in COLUMN_OPTIONS for name in sheet.references(option)))
    unlisted = sorted(matched - named)
    if unlisted:
        cause = f"the columns {sheet.quoted(unlisted)} look like further rounds of those that are listed"
        raise sheet.refusal(cause, [patterns, sheet.ignoring(unlisted)])


def _positions(sheet: Sheet, references: Iterable[str]) -> set[int]:
    return {position for reference in references for position in find(sheet.names, reference)}
