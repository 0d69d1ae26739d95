"""A study's size, interval and power, given how its standard error falls as it grows. The tests are Student's."""

from bisect import bisect_left
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypedDict

import numpy as np

from crowdprior.errors import BadInput
from crowdprior.priors.queries import MOST_PLANNED
from crowdprior.priors.student import student_bound, student_power
from crowdprior.shapes import Floats

# With fewer, the spread among them is as often as not out by a third.
SMALLEST_PILOT = 5
# The variance must come from at least this many participants, counted as Kish's effective size of their shares in it.
FEWEST_BEHIND_SPREAD = 2


class Size(TypedDict, total=False):
    """`mean_width` is the width of the interval that `participants` should give.

    `power` is the chance that this interval leaves out 0, if the truth is `effect` away from 0. A plan that cannot be
    made has its cause in `refused`, and no numbers.
    """

    participants: int
    mean_width: float
    mass: float
    pilot_participants: int
    pilot_mean_width: float
    effect: float
    power: float
    wanted_width: float
    wanted_power: float
    refused: str


class Precision(NamedTuple):
    standard_error: float
    degrees_of_freedom: float

    def width(self, mass: float) -> float:
        return 2 * self.standard_error * student_bound(self.degrees_of_freedom, mass)

    def power(self, effect: float, mass: float) -> float:
        return student_power(self.degrees_of_freedom, effect / self.standard_error, mass)


class Pilot(NamedTuple):
    """What a pilot says of larger studies like it."""

    # In words, for a refusal.
    subject: str
    participants: int
    width: float
    # From a study's number of participants.
    precision: Callable[[int], Precision]
    # The smallest study that gives an interval.
    fewest: int = 2


def sized(pilot: Pilot, aim: Mapping[str, Any]) -> Size:
    """Plan for the aim in a checked AimQuery: so many `participants`, a `width` or a `power`."""
    mass = aim["mass"]
    participants = aim["participants"] if "participants" in aim else _fewest_participants(pilot, aim)
    if participants < pilot.fewest:
        raise BadInput.of_field("participants", f"must be {pilot.fewest} or more, for two on each item")
    precision = pilot.precision(participants)
    size = Size(participants=participants, mean_width=precision.width(mass), mass=mass)
    size["pilot_participants"] = pilot.participants
    size["pilot_mean_width"] = pilot.width
    if "effect" in aim:
        size["effect"] = aim["effect"]
        size["power"] = precision.power(aim["effect"], mass)
    if "width" in aim:
        size["wanted_width"] = aim["width"]
    if "power" in aim:
        size["wanted_power"] = aim["power"]
    return size


def aim_in_words(aim: Mapping[str, Any], effect: str = "") -> str:
    """Say what a plan is to find. `effect` is the words for one that the caller did not give."""
    interval = f"{100 * aim['mass']:.15g}% interval"
    if "effect" in aim:
        effect = f"an effect of {aim['effect']:.15g}"
    test = f"to find {effect} in a two-sided test at {1 - aim['mass']:.3g}"
    if "power" in aim:
        return f"the participants for a power of {aim['power']:.15g} {test}"
    if "width" in aim:
        words = f"the participants for a {interval} that is {aim['width']:.15g} wide"
    else:
        words = f"the width of the {interval} from {aim['participants']:,} participants"
    return f"{words}, and the power {test}" if effect else words


def check_behind_spread(subject: str, deviations: Floats, counts: Floats) -> None:
    """Refuse best guesses whose variance is all but one participant's, as with an absurd value.

    `counts` says how many participants have each deviation. With d for a participant's squared deviation from the
    mean, Kish's effective sample size is (Σ d)² / Σ d².
    """
    # In units of the largest, so that fourth powers cannot overflow.
    squares = (deviations / (np.abs(deviations).max() or 1)) ** 2
    if (counts @ squares) ** 2 < FEWEST_BEHIND_SPREAD * (counts @ squares**2):
        raise BadInput(
            f"Nearly all the spread in {subject} comes from one answer, so the pilot cannot say how a larger study "
            "will go. Collect more answers or, if that one is a mistake, exclude it."
        )


def _fewest_participants(pilot: Pilot, aim: Mapping[str, Any]) -> int:
    """Find by bisection the smallest study that has the wanted width or power."""

    def is_enough(participants: int) -> bool:
        precision = pilot.precision(participants)
        if "width" in aim:
            return precision.width(aim["mass"]) <= aim["width"]
        return precision.power(aim["effect"], aim["mass"]) >= aim["power"]

    sizes = range(pilot.fewest, MOST_PLANNED + 1)
    participants = sizes.start + bisect_left(sizes, True, key=is_enough)
    if participants > MOST_PLANNED:
        cause = f"needs over {MOST_PLANNED:,} participants for {pilot.subject}"
        advice = "Over items, only more items can help." if aim.get("over") == "items" else ""
        raise BadInput.of_field("width" if "width" in aim else "power", cause, advice)
    return participants
