"""Plans from pilots, beside what larger studies give: simulated ones, and the real ones that they are drawn from."""

import numpy as np
import pandas as pd

import crowdprior
from crowdprior.errors import Refused
from harness.comparisons import crossed, excludes_zero, numbers, unfitted

# For each design, an effect that takes a study of about a hundred.
EFFECTS = {"within": 0.2, "latin": 0.3, "between": 0.6}


def planned_and_found(rng, design, pilot_size, pilots, studies, scenarios=4, item_sd=0, over="participants"):
    """For each simulated pilot, the power that it plans for, and how often studies of that size find the effect."""
    query = {"factor": "condition", "level": "1", "over": over}
    effect = EFFECTS[design]
    planned, found = [], []

    def study(people):
        return crossed(rng, scenarios, design, item_sd, people, effect)

    for _ in range(pilots):
        try:
            plan = study(pilot_size).plan_contrast(power=0.8, effect=effect, **query)
        except Refused:
            continue
        planned.append(plan["power"])
        found.append(np.mean([excludes_zero(study(plan["participants"]).contrast(**query)) for _ in range(studies)]))
    return planned, found


def planned_over_real(folder, pilot_size, seeds, **ends):
    """The ratio of the two widths, as (pilot, item). The pilots are random sets of the study's participants."""
    responses = pd.read_csv(folder / "responses.csv")
    bins = folder / "bins.csv" if (folder / "bins.csv").exists() else None
    whole = crowdprior.fit(responses, bins, progress=False)
    real = {
        item: answer["hdi"]["upper"] - answer["hdi"]["lower"]
        for item, answer in whole.ask("mean", **ends)["items"].items()
    }

    def ratio(pilot, item):
        """NaN where the plan is refused."""
        try:
            return pilot[item].plan(whole.served[item]["participants"], **ends)["mean_width"] / real[item]
        except Refused:
            return np.nan

    ratios = []
    for seed in seeds:
        chosen = np.random.default_rng(seed).choice(responses.participant.unique(), pilot_size, replace=False)
        pilot = crowdprior.fit(responses[responses.participant.isin(chosen)], bins, progress=False)
        ratios.append([ratio(pilot, item) for item in whole])
    return np.array(ratios)


def found_in_real(folder, factor, rng, pilot_size, pilots, studies):
    """For each pilot from a real study of numbers, how often studies of the size that it plans find the effect.

    The real study stands for the population, from which the others are drawn with replacement. The effect is half the
    width of the interval that a pilot typically gives, so that the plans are for about twice as many people.
    """
    responses = pd.read_csv(folder / "responses.csv")
    values = responses.pivot_table("value", "participant", "item")
    design = pd.read_csv(folder / "items.csv", dtype=str).set_index("item")
    level = design[factor].iloc[0]
    weights = {item: (2 if own == level else -2) / len(design) for item, own in design[factor].items()}

    def study(rows):
        items = []
        for item in weights:
            column = values[item].to_numpy()[rows]
            who = np.flatnonzero(~np.isnan(column))
            items.append(numbers(item, who, column[who]))
        return unfitted(items)

    def drawn(people):
        return study(rng.integers(len(values), size=people))

    whole = study(np.arange(len(values)))
    effect = whole.plan_contrast(weights=weights, participants=pilot_size)["mean_width"] / 2
    null_value = whole.contrast(weights=weights)["mean"] - effect

    def finds_it(people):
        return drawn(people).contrast(weights=weights)["hdi"]["lower"] > null_value

    found = []
    for _ in range(pilots):
        try:
            plan = drawn(pilot_size).plan_contrast(weights=weights, power=0.8, effect=effect)
        except Refused:
            continue
        found.append(np.mean([finds_it(plan["participants"]) for _ in range(studies)]))
    return found
