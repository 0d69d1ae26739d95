"""Have the model answer one item again, once per draw, and keep only what the checks need of each answer."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from crowdprior.dataset.study import Floats, Item
from crowdprior_worker.checks.answers import Task
from crowdprior_worker.checks.sliders import statistics
from crowdprior_worker.models.base import Draws, Model

# Draws are simulated in blocks of about this many values, which bounds the memory.
BLOCK = 600_000


@dataclass(frozen=True)
class Replicated:
    """Every array has the draws along its first axis."""

    beliefs: Floats
    # By task.
    shares: dict[str, Floats]
    distances: dict[str, Floats]
    # The sliders' statistics, by whose they are: `new_participant`, and where answers are noisy `own_belief`.
    statistics: dict[str, Floats]


def values_per_draw(item: Item) -> int:
    return len(item.bins) * sum(len(answers) for answers in item.answers.values())


def predicted_for(model: Model, item: Item, task: str) -> str:
    """A model that takes an answer at its word would predict a mere copy of it for the same person."""
    return "same_participants" if model.answers_are_noisy or task != item.tasks[0] else "new_participants"


def replicate(
    model: Model, item: Item, tasks: dict[str, Task], q: Floats, draws: Draws, rng: np.random.Generator
) -> Replicated:
    blocks = list(_blocks(model, item, tasks, q, draws, rng))

    def joined(parts: list[dict[str, Floats]]) -> dict[str, Floats]:
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

    return Replicated(
        np.concatenate([block.beliefs for block in blocks]),
        joined([block.shares for block in blocks]),
        joined([block.distances for block in blocks]),
        joined([block.statistics for block in blocks]),
    )


def _blocks(
    model: Model, item: Item, tasks: dict[str, Task], q: Floats, draws: Draws, rng: np.random.Generator
) -> Iterator[Replicated]:
    step, crowd = max(1, BLOCK // values_per_draw(item)), q.mean(axis=0)
    same = [name for name in tasks if predicted_for(model, item, name) == "same_participants"]
    for rows in (slice(start, start + step) for start in range(0, len(q), step)):
        some = {name: values[rows] for name, values in draws.items()}
        beliefs = model.beliefs(item, q[rows], some, rng)
        new = model.simulate(item, model.newcomers(item, q[rows], some, rng), some, rng)
        own = model.simulate(item, beliefs, some, rng) if same else new
        fresh = {name: task.answers(new) for name, task in tasks.items()}
        sliders = {"new_participant": fresh["slider"]} if "slider" in tasks else {}
        if "slider" in same:
            # As the model draws them, not normalised again.
            sliders["own_belief"] = own.sliders
        yield Replicated(
            beliefs.astype(np.float32),
            {name: task.shares(task.answers(own) if name in same else fresh[name]) for name, task in tasks.items()},
            {name: task.distances(fresh[name], crowd) for name, task in tasks.items()},
            {whose: statistics(answers) for whose, answers in sliders.items()},
        )
