"""Each participant's belief P_ij, as a mean and an HDI."""

from typing import Any

import numpy as np

from crowdprior.priors.summaries import DEFAULT_MASS, hdi, thinned
from crowdprior.shapes import Floats
from crowdprior_core.fitting.checks.participants import identity
from crowdprior_core.fitting.checks.shapes import Belief, Beliefs
from crowdprior_core.study.study import Item

# More lines than this in one panel hide one another.
CURVES, FLAGGED_CURVES = 40, 5


def summarise(fit_id: str, item: Item, names: tuple[str, ...], draws: Floats) -> Beliefs:
    """Summarise (draw, participant, bin)."""
    # A belief that the model takes at its word is the same in every draw, and sorting those is most of the work.
    varies = (draws != draws[0]).any(axis=(0, 2))
    means, lower, upper = np.repeat(draws[:1], 3, axis=0)
    means[varies] = draws[:, varies].mean(axis=0, dtype=float)
    lower[varies], upper[varies] = hdi(draws[:, varies])
    people: list[Belief] = [
        {**identity(names, who), "probabilities": mean, "hdi": {"mass": DEFAULT_MASS, "lower": low, "upper": high}}
        for who, mean, low, high in zip(item.participants.tolist(), means, lower, upper, strict=True)
    ]
    return {"fit": fit_id, "item": item.name, "bins": item.scale.served, "participants": people}


def curves(beliefs: Beliefs, flagged: list[int]) -> dict[str, Any]:
    """Pick what the figure shows: a spread of the participants, and the first of those flagged, by number."""
    means = {each["number"]: each["probabilities"] for each in beliefs["participants"]}
    marked = [means.pop(number) for number in flagged if number in means]
    return {"others": thinned(np.array([*means.values()]), CURVES), "flagged": np.array(marked[:FLAGGED_CURVES])}
