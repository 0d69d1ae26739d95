"""From a pilot, how wide a larger study's interval for the expected value will be.

Under `crowd` that interval is Student's, so its width is in proportion to t(n − 1) / √n.
"""

from bisect import bisect_left
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from crowdprior.errors import BadInput
from crowdprior.priors.number_line import NumberLine
from crowdprior.priors.queries import MOST_PLANNED
from crowdprior.priors.student import student_bound
from crowdprior.priors.summaries import hdi
from crowdprior.priors.tables import Row
from crowdprior.shapes import Floats, ServedPrior, Subject

# With fewer, the spread among them is as often as not out by a third.
SMALLEST_PILOT = 5
# The variance must come from at least this many participants, counted as Kish's effective size of their shares in it.
FEWEST_BEHIND_SPREAD = 2


class Plan(Subject):
    """`mean_width` is the width of the expected value's HDI that `participants` who answer this item should give."""

    participants: int
    mean_width: float
    mass: float
    pilot_participants: int
    pilot_mean_width: float


def check_pilot(prior: ServedPrior) -> None:
    """Refuse a prior whose intervals do not follow the rule."""
    if prior["model"] != "crowd" or "scale" not in prior:
        raise BadInput(
            "Planning needs intervals that follow the spread among participants, and this fit's model does not give "
            "those. Fit the pilot again with the default model."
        )
    if prior["participants"] < SMALLEST_PILOT:
        raise BadInput(
            f"{prior['item']!r} has {prior['participants']} participants, and planning needs {SMALLEST_PILOT} or more."
        )


def check_guesses(line: NumberLine, shares: Floats, pilot: int) -> None:
    """Refuse best guesses whose variance is all but one participant's, as with an absurd value.

    With d for a participant's squared deviation from the mean, Kish's effective sample size is (Σ d)² / Σ d², which is
    n · E[d]² / E[d²]. `shares` has the mass of each span of `line`, and `pilot` is n.
    """
    middles = (line.lower + line.upper) / 2
    mean = shares @ middles
    # In units of the range, so that fourth powers cannot overflow.
    unit = np.ptp(middles) or 1
    squared_deviations = ((middles - mean) / unit) ** 2
    variance = shares @ squared_deviations
    fourth_moment = shares @ squared_deviations**2
    if pilot * variance**2 < FEWEST_BEHIND_SPREAD * fourth_moment:
        raise BadInput(
            f"Nearly all the spread in {line.item!r} comes from one answer, so the pilot cannot say how a larger study "
            "will go. Collect more answers or, if that one is a mistake, exclude it."
        )


def plan(
    subject: Subject, pilot: int, means: Floats, mass: float, participants: int = 0, width: float | None = None
) -> Plan:
    """Give the width that so many `participants` should give, or find how many this `width` needs.

    `pilot` is the pilot's number of participants, and `means` are its draws of the expected value.
    """
    lower, upper = hdi(means, mass)
    if upper - lower <= 1e-6 * abs(upper):
        raise BadInput(f"Everyone gave {subject['item']!r} the same expected value, so the pilot shows no spread.")
    # The draws are as wide as Student's t, with variance s² / n · (n − 1) / (n − 3), which gives the participants'
    # standard deviation s. The draws' HDI would give too small a one where a small pilot is skewed.
    participant_sd = float(means.std()) * (pilot * (pilot - 3) / (pilot - 1)) ** 0.5
    if width is not None:
        participants = _fewest_participants(width, participant_sd, mass)
        if participants > MOST_PLANNED:
            raise BadInput.of_field("width", f"needs over {MOST_PLANNED:,} participants for {subject['item']!r}")
    return {
        **subject,
        "participants": participants,
        "mean_width": _interval_width(participants, participant_sd, mass),
        "mass": mass,
        "pilot_participants": pilot,
        "pilot_mean_width": float(upper - lower),
    }


def rows(found: Mapping[str, Any]) -> Iterator[Row]:
    """Give a plan as one row of a table."""
    yield {name: value for name, value in found.items() if name not in Subject.__annotations__}


def _fewest_participants(width: float, participant_sd: float, mass: float) -> int:
    """Find by bisection the smallest study whose interval is this narrow, or MOST_PLANNED + 1 if there is none."""

    def is_enough(participants: int) -> bool:
        return _interval_width(participants, participant_sd, mass) <= width

    sizes = range(2, MOST_PLANNED + 1)
    return sizes.start + bisect_left(sizes, True, key=is_enough)


def _interval_width(participants: int, participant_sd: float, mass: float) -> float:
    """Give the width of Student's interval for a mean: 2 · s · t(n − 1) / √n."""
    half_width_in_sds = student_bound(participants - 1, mass) / participants**0.5
    return 2 * participant_sd * half_width_in_sds
