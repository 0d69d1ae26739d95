"""Where one of several plans cannot be made, the others still are."""

from collections.abc import Callable, Sequence
from typing import Any

from crowdprior.errors import BadInput
from crowdprior.priors.open_bins import ReachNeeded, together

CAUSES_SHOWN = 3


def plans_or_causes[Each](all_of: Sequence[Each], plan: Callable[[Each], dict[str, Any]]) -> list[dict[str, Any]]:
    """Give each one's plan, or else the cause as `refused`. If none can be planned, refuse the call."""
    plans = []
    refusals = []
    for each in all_of:
        try:
            plans.append(plan(each))
        except BadInput as refusal:
            # Its traceback would keep the item's draws in memory.
            refusals.append(refusal.with_traceback(None))
            plans.append({"refused": refusal.detail})
    if len(refusals) < len(plans):
        return plans
    lacking_reach = [refusal for refusal in refusals if isinstance(refusal, ReachNeeded)]
    if lacking_reach:
        raise together(lacking_reach)
    causes = list(dict.fromkeys(refusal.detail for refusal in refusals))
    raise BadInput(" ".join(causes[:CAUSES_SHOWN]), refusals[0].faults)
