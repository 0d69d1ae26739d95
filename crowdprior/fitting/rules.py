"""A fit's rules for leaving participants out, as it records them: with counts, and with no ids."""

from collections.abc import Sequence

from crowdprior.fitting.shapes import Rule
from crowdprior.flags.screening import KINDS, screen
from crowdprior.readers.summary import Dataset
from crowdprior.study.study import Study

WHY_UNTESTED = {"random": "too few answers to tell", "fast": "no response times"}


def by_require(summary: Dataset | None) -> list[Rule]:
    """Give the rules under which the study was read."""
    rules = []
    for required in summary.get("required", []) if summary else []:
        wording = required.get("without_ids", required["rule"])
        untested = required["without_cell"]
        rules.append(Rule(option="require", rule=wording, left_out=required["left_out"], untested=untested))
    return rules


def by_flags(study: Study, kinds: Sequence[str], summary: Dataset | None) -> tuple[set[str], list[Rule]]:
    """Give the ids of those who have any of these kinds of flag, and a rule for each kind."""
    if not kinds:
        return set(), []
    response_times = summary.get("response_times", {}) if summary else {}
    screening = screen(study, response_times)
    untested = {"random": len(screening.too_short), "fast": len(study.participants) - len(response_times)}
    flagged: set[str] = set()
    rules = []
    for kind in kinds:
        ids = [flag["participant"] for flag in screening.flags if flag["kind"] == kind]
        flagged.update(ids)
        rules.append(Rule(option="exclude_flagged", rule=kind, left_out=len(ids), untested=untested.get(kind, 0)))
    return flagged, rules


def rule_notes(rules: Sequence[Rule]) -> list[str]:
    """Say in words what each rule came to."""
    notes = []
    for rule in rules:
        if rule["option"] == "require":
            who = f"don't meet {rule['rule']}"
            why_untested = "no cell in its column"
        else:
            who = f"{KINDS[rule['rule']]} ({rule['rule']})"
            why_untested = WHY_UNTESTED.get(rule["rule"], "")
        note = f"Left out by rule, those who {who}: {rule['left_out']}."
        if rule["untested"]:
            note += f" Untested, with {why_untested}: {rule['untested']}."
        notes.append(note)
    return notes
