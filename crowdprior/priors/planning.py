"""From a pilot, how wide a larger study's interval for the expected value will be.

Under `crowd` that interval is Student's, so its width is in proportion to t(n − 1) / √n.
"""

from bisect import bisect_left
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from crowdprior.errors import BadInput
from crowdprior.priors.number_line import NumberLine
from crowdprior.priors.queries import MOST_PLANNED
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
    """Refuse best guesses whose spread is all but one participant's, as with an absurd value."""
    middles = (line.lower + line.upper) / 2
    squares = ((middles - shares @ middles) / (np.ptp(middles) or 1)) ** 2
    if pilot * (shares @ squares) ** 2 < FEWEST_BEHIND_SPREAD * (shares @ squares**2):
        raise BadInput(
            f"Nearly all the spread in {line.item!r} comes from one answer, so the pilot cannot say how a larger study "
            "will go. Collect more answers or, if that one is a mistake, exclude it."
        )


def plan(
    subject: Subject, pilot: int, means: Floats, mass: float, participants: int = 0, width: float | None = None
) -> Plan:
    """Plan for this many participants, or find how many this width needs. `means` are draws of the expected value."""
    lower, upper = hdi(means, mass)
    if upper - lower <= 1e-6 * abs(upper):
        raise BadInput(f"Everyone gave {subject['item']!r} the same expected value, so the pilot shows no spread.")
    # From the draws' variance, which is Student's. Their HDI is narrower where a small pilot is skewed.
    spread = 2 * float(means.std()) * (pilot * (pilot - 3) / (pilot - 1)) ** 0.5
    if width is not None:
        sizes = range(2, MOST_PLANNED + 1)
        participants = sizes.start + bisect_left(sizes, True, key=lambda n: spread * _relative_width(n, mass) <= width)
        if participants not in sizes:
            raise BadInput.of_field("width", f"needs over {MOST_PLANNED:,} participants for {subject['item']!r}")
    return {
        **subject,
        "participants": participants,
        "mean_width": spread * _relative_width(participants, mass),
        "mass": mass,
        "pilot_participants": pilot,
        "pilot_mean_width": float(upper - lower),
    }


def rows(found: Mapping[str, Any]) -> Iterator[Row]:
    """Give a plan as one row of a table."""
    yield {name: value for name, value in found.items() if name not in Subject.__annotations__}


@lru_cache(maxsize=4096)
def _relative_width(participants: int, mass: float) -> float:
    return student_bound(participants - 1, mass) / participants**0.5


def student_bound(df: int, mass: float) -> float:
    """Find the t within ± which Student's distribution has this mass, since the light install has no SciPy."""
    # The angle arctan(t / √df) has a density in proportion to cos^(df − 1).
    angles = np.linspace(0, min(np.pi / 2, 10 / df**0.5), 2001)
    within = np.append(0, (np.cos((angles[:-1] + angles[1:]) / 2) ** (df - 1)).cumsum())
    return float(df**0.5 * np.tan(np.interp(mass * within[-1], within, angles)))
