"""A fit and its checks in plain words. Participants appear by their labels only."""

from typing import Any

import numpy as np

from crowdprior.fitting.checks.shapes import Checks, Surprise
from crowdprior.fitting.shapes import Fit
from crowdprior.report.findings.by_hand import beside_the_average
from crowdprior.report.findings.disagreement import disagreement
from crowdprior.report.findings.finding import Finding
from crowdprior.report.findings.participants import careless, left_out
from crowdprior.study.tasks import TASKS
from crowdprior.words import counted

MISSES_NAMED = 5
# A p-value below this lies outside the middle 95% of its replicates.
TAIL = 0.025
# The share of slider answers out there that the verdict mentions: five times what chance gives.
MANY_IN_TAILS = 0.25


def verdict(fit: Fit, checks: Checks, with_ids: bool = False) -> list[Finding]:
    """Sum up a fit. Participants' ids are for the owner's page, never for a report that may be mailed."""
    return [
        _convergence(fit["diagnostics"]),
        *beside_the_average(checks),
        *disagreement(checks),
        _misfit(checks),
        careless(checks, with_ids),
        left_out(fit, checks, with_ids),
    ]


def slider_p_values(checks: Checks) -> list[dict[str, Any]]:
    """Give, per yardstick and statistic, how many answers lie in the tails, and the one furthest out."""
    rated: dict[str, Any] = {name: item["p_values"] for name, item in checks["items"].items() if item["p_values"]}
    places = [(name, number) for name, values in rated.items() for number in values["participants"]]
    rows = []
    for against in ("own_belief", "new_participant"):
        for statistic in ("mean", "entropy"):
            if found := [values[against][statistic] for values in rated.values() if values[against]]:
                p = np.concatenate(found)
                item, number = places[p.argmin()]
                lowest = {"lowest": p.min(), "item": item, "participant": number, "share": (p < TAIL).mean()}
                rows.append({"against": against, "statistic": statistic} | lowest)
    return rows


def _convergence(diagnostics: Any) -> Finding:
    # A fit that has not converged fails, and has no checks.
    ess = min(diagnostics["min_ess_bulk"], diagnostics["min_ess_tail"])
    divergences = counted(diagnostics["divergences"], "divergence")
    return Finding(
        "Convergence",
        True,
        f"The fit converged. Stan's chains agree (R-hat at most {diagnostics['max_rhat']:.3f}), and all that they "
        f"estimate rests on {ess:,.0f} effective draws or more, with {divergences}.",
    )


def _misfit(checks: Checks) -> Finding:
    plain = [surprise for surprise in checks["surprising"] if surprise["plain"]]
    details = [_miss(surprise) for surprise in plain[:MISSES_NAMED]]
    if len(plain) > MISSES_NAMED:
        details.append(f"It plainly misses {len(plain) - MISSES_NAMED:,} more.")
    details += [
        f"{task['surprising']:,} of {task['checked']:,} {TASKS[name].words.shares} lie outside their predicted "
        f"range, where chance would give about {task['by_chance']:,.0f}."
        for name, task in checks["tasks"].items()
        if task["too_many"]
    ]
    details += [
        f"People differ in ways that the model does not expect: {row['share']:.0%} of slider answers have an unusual "
        f"{row['statistic']} for a new participant, where chance would give {2 * TAIL:.0%}."
        for row in slider_p_values(checks)
        if row["against"] == "new_participant" and row["share"] > MANY_IN_TAILS
    ]
    if details:
        return Finding("Fit to the answers", False, "Some answers fit badly.", details)
    checked = sum(task["checked"] for task in checks["tasks"].values())
    counts = f"{len(checks['surprising']):,} of {checked:,} observed shares lie outside their predicted range"
    predictions = [each for item in checks["items"].values() for each in item["tasks"].values()]
    summary = f"Nothing fits badly: {counts}, no more than chance gives."
    if all(each["predicted_for"] == "new_participants" for each in predictions):
        summary += (
            " That is an easy test, since the prior is made from these very answers and no second task checks it."
        )
    return Finding("Fit to the answers", True, summary)


def _miss(surprise: Surprise) -> str:
    found = TASKS[surprise["task"]].words.observed.format(
        share=f"{surprise['observed']:.0%}", labels=surprise["labels"]
    )
    bins = f"bin{'s' * (len(surprise['bins']) > 1)} {' and '.join(map(str, surprise['bins']))}"
    return f"{surprise['item']}: {found} ({bins}), where the model predicts {surprise['predicted']['mean']:.0%}."
