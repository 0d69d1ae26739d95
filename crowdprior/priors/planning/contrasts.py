"""Planning for a contrast, from the pilot's answers.

The study is the pilot's design with more people, in the same proportions. So its test is the paired t test where the
same people answer both sides, and Welch's where others do.
"""

import math
from collections.abc import Mapping
from typing import Any, Literal, NotRequired

import numpy as np

from crowdprior.errors import BadInput
from crowdprior.priors.comparing.contrasts import AskedOfContrast, Comparison
from crowdprior.priors.comparing.designs import ItemPair, Weights, averaged
from crowdprior.priors.comparing.from_answers import Averages, sum_of_answers, with_answers
from crowdprior.priors.comparing.over_items import between_and_noise, with_item_variance
from crowdprior.priors.item import FittedItem
from crowdprior.priors.open_bins import for_each
from crowdprior.priors.planning.items import check_model
from crowdprior.priors.planning.refusing import plans_or_causes
from crowdprior.priors.planning.sizing import (
    SMALLEST_PILOT,
    Pilot,
    Precision,
    Size,
    aim_in_words,
    check_behind_spread,
    sized,
)
from crowdprior.priors.questions import QUESTIONS

PLANNED = {name: QUESTIONS[name] for name in ("mean", "probability")}
SUBJECT = "this contrast"
NOTE = "The plan is for the pilot's design with more participants, in the same proportions."
PILOTS_EFFECT = (
    "Its effect is the pilot's own estimate, which may be far from the truth. Give as effect the smallest that matters."
)


class PlannedPart(Size):
    """`participants` are all who answer any of its items, and `participants_per_item` is their average for one.

    `power` is the chance that the interval leaves out 0 if the truth is `effect`. `pilot_mean` is the pilot's estimate.
    A part that cannot be planned has the cause in `refused`, and no numbers.
    """

    by: dict[str, str]
    weights: Weights
    over: NotRequired[Literal["participants", "items"]]
    participants_per_item: NotRequired[int]
    pilot_mean: NotRequired[float]


class ContrastPlan(PlannedPart, AskedOfContrast):
    """The plan for the contrast over all items, and in `each` for each level of `by`."""

    each: list[PlannedPart]
    note: str


def plan_contrast(
    items: Mapping[str, FittedItem],
    question: str,
    design_query: Mapping[str, Any],
    query: Mapping[str, Any],
    aim: Mapping[str, Any],
) -> ContrastPlan:
    """Plan for a checked ContrastQuery on these items. `query` is the question's own, and `aim` an AimQuery."""
    comparison = Comparison.of(items, question, design_query, query)
    compared = list(comparison.items.values())
    check_model(compared[0].served)
    if comparison.basis != "answers":
        raise BadInput(
            "Planning a contrast needs the participants' own answers, which show how far the same people's answers go "
            "together. A bundle and a read-only caller do not have those. Plan from the study's files, or with "
            "read-write access."
        )
    # Refuse at once for any reach that is missing, which the whole contrast needs.
    for_each(comparison.terms(comparison.design.pairs), lambda term: sum_of_answers([term], question))

    if question == "probability" and comparison.design.levels and abs(aim.get("effect", 0)) > 1:
        raise BadInput.of_field("effect", "is a difference of probabilities, such as 0.1")
    aim = {**aim, "mass": query["mass"]}
    parts = [({}, comparison.design.pairs), *comparison.by_level()]
    plans = plans_or_causes([pairs for _, pairs in parts], lambda pairs: _plan_part(comparison, pairs, aim))
    whole, *each = [
        {"by": by, "weights": averaged(pairs), **plan} for (by, pairs), plan in zip(parts, plans, strict=True)
    ]
    heading = comparison.heading()
    heading["asked"] += f" Planned: {aim_in_words(aim, effect="the pilot's effect")}."
    found: Any = {**heading, **whole, "each": each, "note": NOTE if "effect" in aim else f"{NOTE} {PILOTS_EFFECT}"}
    return found


def _plan_part(comparison: Comparison, pairs: list[ItemPair], aim: Mapping[str, Any]) -> dict[str, Any]:
    answered, people = with_answers(comparison.terms(pairs))
    pilot = Averages.of(answered, people, comparison.question)
    _check_pilot(pilot)
    sampled = comparison.sampled(pairs)
    # The variance among the sampled items' true effects, which more participants do not shrink, and that of noise.
    true_variance = noise = np.zeros(1)
    if sampled:
        between, noise = between_and_noise(comparison.total(pairs), *comparison.by_sampled_item(pairs))
        true_variance = (between - noise).clip(min=0)

    def precision(participants: int) -> Precision:
        growth = participants / people
        variance = pilot.variance / growth
        df = pilot.degrees_of_freedom(growth)
        if sampled:
            variance, df = with_item_variance(
                variance, df, true_variance + noise / growth, noise / growth, len(sampled)
            )
        return Precision(float(variance[0]) ** 0.5, float(df[0]))

    item_sizes = [len(item.rows) for item in answered]
    fewest = math.ceil(2 * people / min(item_sizes))
    estimate = float(pilot.estimate[0])
    over = "items" if sampled else "participants"
    width = precision(people).width(aim["mass"])
    size = sized(Pilot(SUBJECT, people, width, precision, fewest), {"effect": estimate, "over": over, **aim})
    per_item = math.ceil(size["participants"] * sum(item_sizes) / (people * len(item_sizes)))
    return {**size, "participants_per_item": per_item, "pilot_mean": estimate, "over": over}


def _check_pilot(pilot: Averages) -> None:
    if not pilot.has_spread[0]:
        raise BadInput(f"All the participants agree in {SUBJECT}, so the pilot shows no spread.")
    # Rounded, since five participants give four degrees of freedom only up to the last digit.
    if round(pilot.degrees_of_freedom()[0], 6) < SMALLEST_PILOT - 1:
        raise BadInput(f"Too few participants are behind {SUBJECT}: planning needs {SMALLEST_PILOT} or more a side.")
    if any(item.answers.describes == "best_guesses" for item in pilot.items):
        check_behind_spread(SUBJECT, pilot.errors[:, 0], np.ones(pilot.people))
