"""Who was careless, and who and what was left out. Ids are for the owner's page only."""

from collections.abc import Sequence

from crowdprior.fitting.checks.participants import label
from crowdprior.fitting.checks.shapes import Checks, Identity, Shift
from crowdprior.fitting.shapes import Fit
from crowdprior.flags.screening import KINDS
from crowdprior.report.findings.finding import Finding
from crowdprior.words import counted

PARTICIPANTS_NAMED = 20
SHIFTS_NAMED = 3
# How the notes begin that only describe a sound study.
PLAIN_NOTES = ("Nobody rated whole beliefs", "With no bins file", "Bins were read as")


def careless(checks: Checks, with_ids: bool) -> Finding:
    everyone = checks["participants"]
    flagged = [participant for participant in everyone if participant["flagged"]]
    details = []
    for kind, words in KINDS.items():
        of_kind = [each for each in flagged if any(flag["kind"] == kind for flag in each.get("flags", []))]
        if of_kind:
            details.append(f"{len(of_kind):,} {words} ({kind}): {_labelled(of_kind, with_ids)}.")
    too_short = checks.get("too_short_to_tell")
    if too_short:
        details.append(f"For {too_short:,} of them the study is too short to tell their answers from random ones.")

    if not flagged:
        summary = f"Of {counted(len(everyone), 'participant')}, none is flagged."
    elif "flags" in flagged[0]:
        summary = (
            f"Flagged as careless: {len(flagged):,} of {len(everyone):,}. They are still in the fit. "
            "To leave them out by rule, fit again and exclude by their kind of flag."
        )
    else:
        summary = (
            f"{len(flagged):,} of {len(everyone):,} answered unlike the crowd: {_labelled(flagged, with_ids)}. "
            "That is no reason to exclude anyone. Upload the study again to see who was careless."
        )
    return Finding("Participants", not flagged, summary, details)


def left_out(fit: Fit, checks: Checks, with_ids: bool) -> Finding:
    details = list(fit["notes"])
    if checks["excluded"]:
        details.append(f"Excluded: {_labelled(checks['excluded'], with_ids)}.")
    shifts = checks.get("shifts")
    if shifts:
        most_moved = "; ".join(map(_shift, shifts[:SHIFTS_NAMED]))
        details.append(f"The exclusions moved the plain averages most for {most_moved}.")
    is_fine = all(detail.startswith(PLAIN_NOTES) for detail in details)
    return Finding("Data", is_fine, "No answers were left out." if is_fine else "Keep in mind:", details)


def _shift(shift: Shift) -> str:
    words = f"{shift['item']}, by {shift['total_variation']:.1%} of the probability"
    if shift["mean_of_all"] is None:
        return words
    return f"{words} (expected value {shift['mean_of_all']:.4g} to {shift['mean_of_kept']:.4g})"


def _labelled(participants: Sequence[Identity], with_ids: bool) -> str:
    names = []
    for participant in participants[:PARTICIPANTS_NAMED]:
        name = label(participant["number"])
        names.append(f"{name} (id {participant['id']})" if with_ids else name)
    words = "participant" if len(participants) == 1 else "participants"
    words += " " + ", ".join(names)
    if len(participants) > PARTICIPANTS_NAMED:
        words += f" and {len(participants) - PARTICIPANTS_NAMED:,} more"
    return words
