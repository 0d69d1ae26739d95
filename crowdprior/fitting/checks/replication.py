"""Posterior predictive replicates: the model answers an item again, once for each draw."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from crowdprior.fitting.checks import sliders
from crowdprior.fitting.picked import Picked
from crowdprior.fitting.sampling import Sampled
from crowdprior.priors.summaries import normalised
from crowdprior.shapes import Floats
from crowdprior.study.scale import Scale
from crowdprior.study.study import Item
from crowdprior.study.tasks import Answers, Sliders
from crowdprior.study.tasks.base import Beliefs


class Replicates(NamedTuple):
    """What the checks need of an item's simulated answers, which are themselves too large to keep."""

    # By task, (draw, share): what a figure of the answers would show.
    shares: dict[str, Floats]
    # The `sliders.sides` of the mean and entropy, as (draw, answer, statistic). "new_participant" has those of new
    # participants, and "own_belief" those of the same ones. Each is there only where it can be checked.
    slider_sides: dict[str, Any]


def replicate(sampled: Sampled, item: Item, q: Floats, rng: np.random.Generator, values_per_block: int) -> Replicates:
    """Simulate an item's answers from each draw of its Q, which is (draw, bin), and summarise them."""
    program = sampled.program
    # Where the model takes answers at their word, the same participants would merely repeat them.
    noisy_tasks = [task for task in item.tasks if not program.takes_at_its_word(item, task)]
    # Sliders are also set beside those of new participants one by one.
    newcomers_tasks = [task for task in item.tasks if task not in noisy_tasks or task == "slider"]
    draws_per_block = max(1, values_per_block // program.values_held_per_draw(item))

    shares = defaultdict(list)
    slider_sides = defaultdict(list)
    real = sliders.statistics(program.as_seen(item[Sliders].given(item.scale))) if item[Sliders] else np.empty(0)
    for block in _blocks(len(q), draws_per_block):
        draws = {name: values[block] for name, values in sampled.checked_draws.items()}
        from_new_people = {}
        if newcomers_tasks:
            newcomers = program.newcomers(item, q[block], draws, rng)
            from_new_people = program.simulate(item, newcomers, draws, rng, newcomers_tasks)
        from_same_people = {}
        if noisy_tasks:
            beliefs = program.beliefs(item, q[block], draws, rng)
            from_same_people = program.simulate(item, beliefs, draws, rng, noisy_tasks)

        for task, answers in item.answers.items():
            predicted = from_same_people[task] if task in noisy_tasks else from_new_people[task]
            shares[task].append(_shares(answers, predicted, item.scale))

        if item[Sliders]:
            ratings = Picked.of(from_new_people["slider"])
            by_table_row = sliders.statistics(normalised(ratings.table))
            slider_sides["new_participant"].append(sliders.sides(real, by_table_row[ratings.rows]))
        if "slider" in noisy_tasks:
            # As the model draws them, not normalised again.
            slider_sides["own_belief"].append(sliders.sides(real, sliders.statistics(from_same_people["slider"])))
    return Replicates(_joined(shares), _joined(slider_sides))


def _blocks(count: int, size: int) -> Iterator[slice]:
    for start in range(0, count, size):
        yield slice(start, start + size)


def _joined(blocks_by_name: dict[str, list[Floats]]) -> dict[str, Floats]:
    return {name: np.concatenate(blocks) for name, blocks in blocks_by_name.items()}


def _shares(answers: Answers, simulated: Any, scale: Scale) -> Floats:
    """Reduce simulated answers to (draw, share). Beliefs repeat, so each distinct one is worked on once."""
    if not isinstance(answers, Beliefs):
        return answers.shares(simulated, scale)
    picked = Picked.of(simulated)
    beliefs = Picked(normalised(picked.table), picked.rows)
    return beliefs.weighted_sum(answers.weights)
