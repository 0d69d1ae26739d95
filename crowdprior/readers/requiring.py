"""The option `require`, which leaves out every participant who has a cell that fails one of its conditions."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from crowdprior.readers.columns import find
from crowdprior.readers.conditions import COMPARISONS, Condition, meets
from crowdprior.readers.entries import Entries
from crowdprior.readers.findings import Findings, refusal, shown
from crowdprior.readers.names import is_missing, keyword
from crowdprior.readers.notes import NOBODY
from crowdprior.readers.options import ReadOptions
from crowdprior.readers.sheet import Sheet, Verdict
from crowdprior.readers.summary import Required
from crowdprior.readers.table import Column
from crowdprior.readers.unnesting import DAMAGED

CAUSE = "participants who don't meet require"


class RequireResult(NamedTuple):
    """What `require` came to: who is left out, and an account of each rule."""

    failed: set[str]
    rules: list[Required]
    # Those who are kept although they have no cell to meet a rule with, each with that rule.
    unchecked: list[tuple[str, str]]


def judge(sheet: Sheet) -> Sheet:
    """Record who meets and who fails each rule whose column is in this sheet."""
    verdicts = []
    for rule, conditions in _rules(sheet.options).items():
        for position in find(sheet.names, conditions[0].column):
            participant = sheet.participants()
            cells = sheet.cells(position)
            filled = ~cells.map(lambda text: is_missing(text) or text == DAMAGED) & ~participant.isin({NOBODY})
            fails = filled & ~meets(cells, conditions, sheet.options.decimal)
            judged = set(participant[filled].compact().texts)
            failed = set(participant[fails].compact().texts)
            verdicts.append(Verdict(rule, judged, failed, set(cells[filled].compact().texts)))
            sheet = sheet.with_use([position], "require")
    return replace(sheet, verdicts=verdicts)


def without_failed(sheet: Sheet) -> Sheet:
    """Drop the rows of those who fail in this sheet, so that their faults don't stand in the way."""
    failed = {name for verdict in sheet.verdicts for name in verdict.failed}
    if not failed:
        return sheet
    return replace(sheet, table=sheet.table.where(~sheet.participants().isin(failed)))


def screen(verdicts: list[Verdict], parts: list[Entries], options: ReadOptions, findings: Findings) -> RequireResult:
    """Gather the verdicts of all the files."""
    rules = []
    unchecked = []
    all_failed = {name for verdict in verdicts for name in verdict.failed}
    for rule, conditions in _rules(options).items():
        of_rule = [verdict for verdict in verdicts if verdict.rule == rule]
        if not of_rule:
            raise refusal(f"require has {shown(conditions[0].column)}, which is a column of no file", None)
        judged = {name for verdict in of_rule for name in verdict.judged}
        failed = {name for verdict in of_rule for name in verdict.failed}
        answered = {name for entries in parts for name in entries.participant.compact().texts}
        without_cell = sorted(answered - judged - all_failed)
        unchecked += [(name, rule) for name in without_cell]
        required = Required(rule=rule, left_out=len(failed), without_cell=len(without_cell))
        texts = {text for verdict in of_rule for text in verdict.texts}
        # Where everyone has a value of their own, as with ids or addresses, to quote one is to name somebody.
        if len(texts) >= len(judged) and any(condition.sign not in COMPARISONS for condition in conditions):
            required["without_ids"] = f"a rule on {conditions[0].column}"
        rules.append(required)
    # A rule may name a participant, so the note does not quote it.
    findings.count(f"Left out {CAUSE}", Column(np.arange(len(all_failed)), np.array(sorted(all_failed), object)))
    return RequireResult(all_failed, rules, unchecked)


def _rules(options: ReadOptions) -> dict[str, list[Condition]]:
    """Make one rule of the conditions on each column, under its wording."""
    by_column: dict[str, list[Condition]] = {}
    for condition in options.conditions("require"):
        by_column.setdefault(keyword(condition.column), []).append(condition)
    return {", ".join(map(str, conditions)): conditions for conditions in by_column.values()}
