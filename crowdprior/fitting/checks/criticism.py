"""All the checks of a fit: the model answers each item again, once per draw, beside what the participants answered."""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np

from crowdprior.fitting.checks import averages, sliders
from crowdprior.fitting.checks.beliefs import ItemBeliefs
from crowdprior.fitting.checks.participants import FLAG_LEVEL, Distances, identity
from crowdprior.fitting.checks.predictions import overall, plain_beyond, predict
from crowdprior.fitting.checks.shapes import Checks, ItemChecks, PValues, Surprise
from crowdprior.fitting.picked import Picked
from crowdprior.fitting.sampling import Program, Sampled
from crowdprior.fitting.shapes import Request
from crowdprior.priors.priors import Priors
from crowdprior.priors.summaries import normalised
from crowdprior.shapes import Floats
from crowdprior.study.study import Item
from crowdprior.study.tasks import Answers, Sliders
from crowdprior.study.tasks.base import Beliefs

# Draws are simulated in blocks of about this many values, which bounds the memory.
BLOCK = 4_000_000


class Criticism(NamedTuple):
    checks: Checks
    beliefs: list[ItemBeliefs]
    # By item, the beliefs that their figure shows.
    curves: dict[str, Any]


def criticise(sampled: Sampled, priors: Priors, request: Request) -> Criticism:
    # A stream of its own, apart from the fit's.
    rng, program, study = np.random.default_rng([request["seed"], 1]), sampled.program, sampled.program.study
    names, beyond = study.participants, plain_beyond(study)
    distances, believed = Distances(names, len(sampled.checked_q)), []
    items: dict[str, ItemChecks] = {}
    surprises: list[Surprise] = []
    for item, q in zip(study.items, study.by_item(sampled.checked_q), strict=True):
        again, predictions = _replicate(sampled, item, q, rng), {}
        for task, answers in item.answers.items():
            predictions[task], found = predict(
                item, answers, again["shares", task], not program.takes_at_its_word(item, task), beyond
            )
            surprises += found
            distances.add(answers, item.scale, q.mean(axis=0), again["distances", task])
        believed.append(ItemBeliefs.of(item, names, Picked.of(program.beliefs(item, q, sampled.checked_draws, rng))))
        nearness = sliders.nearness(priors[item.name])
        items[item.name] = {
            "tasks": predictions,
            "nearness": nearness,
            "p_values": _p_values(program, item, again),
            "by_hand": averages.by_hand(item, priors[item.name]),
        }
    participants, spread = distances.judge()
    by_task = {task: [each["tasks"][task] for each in items.values() if task in each["tasks"]] for task in study.tasks}
    checks: Checks = {
        "fit": priors.source,
        "model": request["model"],
        "excluded": [identity(names, index) for index in np.flatnonzero(np.isin(names, request["exclude"])).tolist()],
        "draws": len(sampled.checked_q),
        "tasks": {task: overall(own, sum(each["task"] == task for each in surprises)) for task, own in by_task.items()},
        "surprising": sorted(surprises, key=lambda surprise: (not surprise["plain"], -surprise["deviations"])),
        "correlation": sliders.correlation(priors.values()),
        "flag_level": FLAG_LEVEL,
        "spread": spread,
        "participants": participants,
        "items": items,
    }
    flagged = [each["number"] for each in sorted(participants, key=lambda each: -each["distance"]) if each["flagged"]]
    return Criticism(checks, believed, {each.item.name: each.curves(flagged) for each in believed})


def _replicate(sampled: Sampled, item: Item, q: Floats, rng: np.random.Generator) -> dict[Any, Floats]:
    """Answer an item again, and keep only what the checks need. Every array has the draws along its first axis."""
    program, step, kept = (
        sampled.program,
        max(1, BLOCK // sampled.program.values_per_draw(item)),
        defaultdict[Any, list[Any]](list),
    )
    crowd = q.mean(axis=0)
    same = [task for task in item.tasks if not program.takes_at_its_word(item, task)]
    for rows in (slice(start, start + step) for start in range(0, len(q), step)):
        draws = {name: values[rows] for name, values in sampled.checked_draws.items()}
        new = program.simulate(item, program.newcomers(item, q[rows], draws, rng), draws, rng)
        own = program.simulate(item, program.beliefs(item, q[rows], draws, rng), draws, rng) if same else new
        for task, answers in item.answers.items():
            kept["shares", task].append(_shares(answers, (own if task in same else new)[task], item))
            kept["distances", task].append(answers.by_participant(_distances(answers, new[task], item, crowd), axis=1))
        if item[Sliders]:
            rated = Picked.of(new["slider"])
            kept["new_participant"].append(sliders.statistics(normalised(rated.table))[rated.rows])
        if "slider" in same:
            # As the model draws them, not normalised again.
            kept["own_belief"].append(sliders.statistics(own["slider"]))
    return {name: np.concatenate(parts) for name, parts in kept.items()}


def _shares(answers: Answers, again: Any, item: Item) -> Floats:
    if not isinstance(answers, Beliefs):
        return answers.shares(again, item.scale)
    picked = Picked.of(again)
    return Picked(normalised(picked.table), picked.rows).weighted_sum(answers.weights)


def _distances(answers: Answers, again: Any, item: Item, q: Floats) -> Floats:
    if not isinstance(answers, Beliefs):
        return answers.distances(again, q, item.scale)
    picked = Picked.of(again)
    return answers.distances(picked.table, q, item.scale)[picked.rows]


def _p_values(program: Program, item: Item, again: dict[Any, Floats]) -> PValues | None:
    if not item[Sliders]:
        return None
    real = sliders.statistics(program.as_seen(item[Sliders].given(item.scale)))
    return {
        "participants": (item[Sliders].participant + 1).tolist(),
        "own_belief": sliders.p_values(real, again["own_belief"]) if "own_belief" in again else None,
        "new_participant": sliders.p_values(real, again["new_participant"]),
    }
