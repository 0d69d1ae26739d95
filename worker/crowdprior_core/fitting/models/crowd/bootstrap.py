"""Draws of Q, given Stan's draws of the blends and the links.

Each draw gives every participant one random weight for all their items, so that items which the same people rated
move together, as they would in a new study.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from crowdprior.priors.summaries import normalised
from crowdprior.shapes import Floats
from crowdprior_core.fitting.chains import Draws
from crowdprior_core.fitting.models.crowd.estimates import Estimates
from crowdprior_core.fitting.models.crowd.outsiders import Outsiders
from crowdprior_core.fitting.models.crowd.panels import Panel
from crowdprior_core.fitting.random import dirichlet

# The blend that suits the study as a whole need not suit one item or one contrast. So each draw's blend is scattered
# around Stan's, as a Dirichlet of this concentration, and the intervals take in each estimate by itself.
BLEND_CONCENTRATION = 2
# The Bayesian bootstrap is too sure of itself in small samples. Raising its weights to the power 1 + this / n widens
# it, much as Student's t widens a normal.
WIDENING = 2.5
# Among best guesses, the borrowed part of Q is a Dirichlet draw of this concentration.
ROUGHNESS = 30
# Of the flat Dirichlet from which an item with nothing but comparisons starts.
BLANK_CONCENTRATION = 4
# A gamma of small shape can round to 0, and users take logs of draws.
FLOOR = 1e-12
# Draws are made in blocks of about this many weights, which bounds the memory.
BLOCK = 8_000_000


def draw_q(
    panels: Sequence[Panel], kinds: dict[str, Estimates], participants: int, draws: Draws, rng: np.random.Generator
) -> Floats:
    """(draw, every item's bins in turn). `kinds` has the estimates under the name of their blend."""
    count, ends = len(draws["blend"]), np.cumsum([panel.bins for panel in panels])
    columns = {panel: slice(end - panel.bins, end) for panel, end in zip(panels, ends, strict=True)}
    outsiders = {panel: Outsiders(panel, draws) for panel in panels if len(panel.outsiders)}
    q, step = np.empty((count, ends[-1])), max(1, BLOCK // max(participants, sum(panel.size for panel in panels)))
    for start in range(0, count, step):
        block = q[start : start + step]
        weights = rng.standard_exponential((len(block), participants))
        for name, estimates in kinds.items():
            for panel, values in _from_members(estimates, weights, draws[name][start : start + step], outsiders, rng):
                block[:, columns[panel]] = values
        for panel in (panel for panel in outsiders if panel.best_guesses):
            before = block[:, columns[panel]] if panel.size else _blank(len(block), panel.bins, rng)
            block[:, columns[panel]] = outsiders[panel].added_to_guesses(before, weights)
    return q.clip(FLOOR, out=q)


def _from_members(
    estimates: Estimates, weights: Floats, blends: Floats, outsiders: dict[Panel, Outsiders], rng: np.random.Generator
) -> Iterator[tuple[Panel, Floats]]:
    own = {panel: _member_weights(panel, weights, outsiders.get(panel)) for panel in estimates.panels}
    blends = dirichlet(BLEND_CONCENTRATION * blends + FLOOR, rng)
    stranger_weight = rng.standard_exponential((len(weights), 1))
    for panel, values in estimates.given(weights, own):
        blend = np.einsum("re,erk->rk", blends, values)
        if panel.best_guesses:
            blend = _roughened(blend, values[0], panel.reach * (1 - blends[:, :1]), rng)
        share = stranger_weight / (stranger_weight + weights[:, panel.members].sum(axis=1, keepdims=True))
        yield panel, (1 - share) * blend + share * panel.stranger(blend, rng)


def _roughened(blend: Floats, average: Floats, borrowed: Floats, rng: np.random.Generator) -> Floats:
    """Counts are lumpy, so a bin that nobody named may hold much more than its neighbours lend it."""
    kept = (1 - borrowed) * average
    return kept + borrowed * dirichlet(ROUGHNESS * normalised((blend - kept).clip(FLOOR)), rng)


def _member_weights(panel: Panel, weights: Floats, outsiders: Outsiders | None) -> Floats:
    if panel.best_guesses:
        return normalised(weights[:, panel.members])
    own = normalised(weights[:, panel.members] ** (1 + WIDENING / max(panel.size, 5)))
    return outsiders.added_to_members(own, weights) if outsiders else own


def _blank(count: int, bins: int, rng: np.random.Generator) -> Floats:
    return dirichlet(np.full((count, bins), min(1, BLANK_CONCENTRATION / bins)), rng)
