"""Who gets which items. A list is what one participant sees, and the lists are taken in turn."""

import math
import random
from dataclasses import dataclass
from itertools import islice, product

from crowdprior import limits
from crowdprior.errors import BadInput, TooLarge
from crowdprior.experiment.items import AskedItem
from crowdprior.experiment.options import ExperimentOptions
from crowdprior.readers.columns import find
from crowdprior.readers.findings import listed, shown

# For each item's name, the rows of it that one participant may see, as indices.
type Pool = list[list[int]]


@dataclass(frozen=True)
class Lists:
    """A pool for each group and each step of a rotation. site/trials.js takes a list's items from them."""

    pools: list[Pool]
    # After this many participants, all the rows have been seen equally often.
    count: int


def plan_lists(items: list[AskedItem], factors: list[str], options: ExperimentOptions) -> Lists:
    between = _factors_named("between", options.between, factors)
    rotated = _factors_named("rotate", options.rotate, factors)
    if set(between) & set(rotated):
        raise BadInput.of_field("rotate", "names a factor that is in between too", "Choose one for it.")
    groups = _combinations(items, between)
    steps = _combinations(items, rotated)
    if len(groups) * len(steps) > limits.EXPERIMENT_CONDITIONS:
        raise TooLarge(
            f"between and rotate make more than {limits.EXPERIMENT_CONDITIONS} conditions. Name fewer factors."
        )

    # Items that stand together in the file are often alike, and should not always be asked together.
    names = list(dict.fromkeys(item.name for item in items))
    random.Random(0).shuffle(names)
    pools = [_pool(items, names, group, steps, first_step) for first_step in range(len(steps)) for group in groups]
    sizes = [len(pool) for pool in pools]
    if min(sizes) == 0:
        raise BadInput.of_field("between", "has a combination of levels that no item has", "Add its rows.")
    if (options.items_each or 0) > min(sizes):
        raise BadInput.of_field(
            "items_each", f"is {options.items_each}, but there are {min(sizes)} items to choose from"
        )
    rounds = [size // math.gcd(size, options.items_each or size) for size in sizes]
    return Lists(pools, len(pools) * math.lcm(*rounds))


def _factors_named(option: str, names: tuple[str, ...], factors: list[str]) -> list[str]:
    for name in names:
        if not find(factors, name):
            raise BadInput.of_field(option, f"has {shown(name)}, but the factors are {listed(factors) or 'none'}")
    return [factors[position] for name in names for position in find(factors, name)]


def _combinations(items: list[AskedItem], factors: list[str]) -> list[dict[str, str]]:
    """Give each combination of these factors' levels, stopping once there are too many."""
    levels = [dict.fromkeys(item.factors[factor] for item in items if factor in item.factors) for factor in factors]
    combinations = islice(product(*levels), limits.EXPERIMENT_CONDITIONS + 1)
    return [dict(zip(factors, combination, strict=True)) for combination in combinations]


def _pool(
    items: list[AskedItem], names: list[str], group: dict[str, str], steps: list[dict[str, str]], first_step: int
) -> Pool:
    rows_of: dict[str, list[int]] = {name: [] for name in names}
    for index, item in enumerate(items):
        if _fits(item, group):
            rows_of[item.name].append(index)
    pool = []
    step = first_step
    for rows in filter(None, rows_of.values()):
        levels = steps[step % len(steps)]
        shown_rows = [index for index in rows if _fits(items[index], levels)]
        if not shown_rows:
            lacking = f"has no row for {listed(list(levels.values()))}"
            raise BadInput.of_field(
                "rotate", f"needs every item at every level, and {shown(items[rows[0]].name)} {lacking}"
            )
        pool.append(shown_rows)
        # A filler has no level, and so takes no step.
        step += any(factor in items[index].factors for factor in levels for index in rows)
    return pool


def _fits(item: AskedItem, levels: dict[str, str]) -> bool:
    """An item that leaves a factor blank goes with all its levels."""
    return all(item.factors.get(factor, level) == level for factor, level in levels.items())
