"""Gather a fit's posterior predictive checks, which set simulated answers beside what the participants answered."""

from typing import Any, NamedTuple

import numpy as np

from crowdprior.fitting.checks import averages, participants, sliders
from crowdprior.fitting.checks.beliefs import ItemBeliefs
from crowdprior.fitting.checks.disagreement import split_variance
from crowdprior.fitting.checks.predictions import compare_shares, plain_miss_threshold, summarise_task
from crowdprior.fitting.checks.replication import Replicates, replicate
from crowdprior.fitting.checks.shapes import Checks, Identity, ItemChecks, PValues, Surprise, TaskChecks
from crowdprior.fitting.checks.shifts import shifts
from crowdprior.fitting.picked import Picked
from crowdprior.fitting.sampling import Sampled
from crowdprior.fitting.shapes import Request
from crowdprior.flags.screening import Screening
from crowdprior.priors.priors import Priors
from crowdprior.study.direct import direct_answers
from crowdprior.study.study import Item, Study
from crowdprior.study.tasks import Sliders

# Draws are simulated in blocks of about this many values, which bounds the memory.
BLOCK = 4_000_000


class Criticism(NamedTuple):
    checks: Checks
    beliefs: list[ItemBeliefs]
    # By item, the beliefs that their figure shows.
    curves: dict[str, Any]


def criticise(sampled: Sampled, priors: Priors, request: Request, whole: Study, screening: Screening) -> Criticism:
    """Check a fit item by item, and sum up each task. `whole` and its `screening` still have the excluded."""
    # A stream of its own, apart from the fit's.
    rng = np.random.default_rng([request["seed"], 1])
    program = sampled.program
    study = program.study
    threshold = plain_miss_threshold(study)

    beliefs: list[ItemBeliefs] = []
    items: dict[str, ItemChecks] = {}
    surprises: list[Surprise] = []
    for item, q in zip(study.items, study.by_item(sampled.checked_q), strict=True):
        replicates = replicate(sampled, item, q, rng, values_per_block=BLOCK)
        predictions = {}
        for task, answers in item.answers.items():
            same_people = not program.takes_at_its_word(item, task)
            prediction, task_surprises = compare_shares(item, answers, replicates.shares[task], same_people, threshold)
            predictions[task] = prediction
            surprises += task_surprises

        belief_draws = Picked.of(program.beliefs(item, q, sampled.checked_draws, rng))
        beliefs.append(ItemBeliefs.of(item, study.participants, belief_draws))
        direct = direct_answers(item)
        items[item.name] = {
            "tasks": predictions,
            "nearness": sliders.nearness(priors[item.name]),
            "p_values": _slider_p_values(item, replicates),
            "by_hand": averages.by_hand(item, direct, priors[item.name]),
            "variance": split_variance(item, direct),
        }

    fitted_participants = participants.listed(study, screening)
    checks: Checks = {
        "fit": priors.source,
        "model": request["model"],
        "excluded": _excluded(study, request["exclude"]),
        "draws": len(sampled.checked_q),
        "tasks": {task: _over_all_items(task, items, surprises) for task in study.tasks},
        "surprising": sorted(surprises, key=_plain_then_largest_first),
        "correlation": sliders.correlation(priors.values()),
        "participants": fitted_participants,
        "too_short_to_tell": len(set(screening.too_short) - set(request["exclude"])),
        "shifts": shifts(whole, request["exclude"]),
        "items": items,
    }
    flagged = [participant["number"] for participant in fitted_participants if participant["flagged"]]
    curves = {item_beliefs.item.name: item_beliefs.curves(flagged) for item_beliefs in beliefs}
    return Criticism(checks, beliefs, curves)


def _slider_p_values(item: Item, replicates: Replicates) -> PValues | None:
    """Give posterior predictive p-values for the mean and entropy of each slider answer, if the item has any."""
    answers = item[Sliders]
    if not answers:
        return None
    sides = replicates.slider_sides
    return {
        "participants": (answers.participant + 1).tolist(),
        "own_belief": sliders.p_values(sides["own_belief"]) if "own_belief" in sides else None,
        "new_participant": sliders.p_values(sides["new_participant"]),
    }


def _excluded(study: Study, excluded_ids: list[str]) -> list[Identity]:
    indices = np.flatnonzero(np.isin(study.participants, excluded_ids))
    return [participants.identity(study.participants, index) for index in indices.tolist()]


def _over_all_items(task: str, items: dict[str, ItemChecks], surprises: list[Surprise]) -> TaskChecks:
    predictions = [checks["tasks"][task] for checks in items.values() if task in checks["tasks"]]
    surprise_count = sum(surprise["task"] == task for surprise in surprises)
    return summarise_task(predictions, surprise_count)


def _plain_then_largest_first(surprise: Surprise) -> tuple[bool, float]:
    return not surprise["plain"], -surprise["deviations"]
