"""Planning for one item's expected value, or its probability of a range, from the prior's draws.

Under `crowd` the interval is Student's, so its width is in proportion to t(n − 1) / √n.
"""

from collections.abc import Mapping
from typing import Any

from crowdprior.errors import BadInput
from crowdprior.priors.item import FittedItem
from crowdprior.priors.planning.sizing import (
    SMALLEST_PILOT,
    Pilot,
    Precision,
    Size,
    aim_in_words,
    check_behind_spread,
    sized,
)
from crowdprior.priors.questions import expected_value, probability, share_in_range
from crowdprior.priors.summaries import hdi, pooled
from crowdprior.priors.what_was_asked import asked_of_item, range_in
from crowdprior.shapes import AskedOfItem, ServedPrior


class Plan(AskedOfItem, Size):
    """`mean_width` is the width of the interval that `participants` who answer this item should give.

    `power` is the chance that it leaves out a value that lies `effect` away from the truth. Among several items, one
    that cannot be planned has the cause in `refused`, and no numbers.
    """


def plan_heading(item: FittedItem, query: Mapping[str, Any]) -> dict[str, Any]:
    """Say what a checked PlanQuery asks of this item."""
    heading = asked_of_item(item, "probability" if range_in(query) else "mean", query)
    return heading | {"asked": f"{heading['asked']} Planned: {aim_in_words(query)}."}


def plan_item(item: FittedItem, query: Mapping[str, Any]) -> dict[str, Any]:
    """Take the item for a pilot, and plan a study of another size."""
    check_model(item.served)
    count = item.served["participants"]
    if count < SMALLEST_PILOT:
        raise BadInput(f"{item.name!r} has {count} participants, and planning needs {SMALLEST_PILOT} or more.")
    line, chains = item.on_line()
    draws = pooled(chains)
    ends = range_in(query)
    values = probability(line, draws, **ends) if ends else expected_value(line, draws)
    lower, upper = hdi(values, query["mass"])
    if upper - lower <= 1e-6 * abs(upper) or upper == 0:
        quantity = "probability" if ends else "expected value"
        raise BadInput(f"Everyone gave {item.name!r} the same {quantity}, so the pilot shows no spread.")
    if item.served["describes"] == "best_guesses":
        of_spans = share_in_range(line, **ends) if ends else (line.lower + line.upper) / 2
        check_behind_spread(repr(item.name), of_spans - values.mean(), count * draws.mean(axis=0))

    # The draws are as wide as Student's t, with variance s² / n · (n − 1) / (n − 3), which gives the participants'
    # standard deviation s. The draws' HDI would give too small a one where a small pilot is skewed.
    participant_sd = float(values.std()) * (count * (count - 3) / (count - 1)) ** 0.5

    def precision(participants: int) -> Precision:
        return Precision(participant_sd / participants**0.5, participants - 1)

    pilot = Pilot(repr(item.name), count, float(upper - lower), precision)
    return dict(sized(pilot, query))


def check_model(prior: ServedPrior) -> None:
    """Refuse a prior whose intervals do not follow the rule."""
    if prior["model"] != "crowd" or "scale" not in prior:
        raise BadInput(
            "Planning needs intervals that follow the spread among participants, and this fit's model does not give "
            "those. Fit the pilot again with the default model."
        )
