"""Draws of Q, given Stan's draws of the blends and the links.

Each draw gives every participant one random weight for all their items, so that items which the same people rated
move together, as they would in a new study.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from crowdprior.dataset.study import Floats
from crowdprior_worker.models.base import Draws
from crowdprior_worker.models.crowd.estimates import Estimates
from crowdprior_worker.models.crowd.links import likelihoods
from crowdprior_worker.models.crowd.panels import Panel, evenly, normalised
from crowdprior_worker.random import dirichlet

# The blend that suits the study as a whole need not suit one item or one contrast. So each draw's blend is scattered
# around Stan's, as a Dirichlet of this concentration, and the intervals take in each estimate by itself.
BLEND_CONCENTRATION = 2
SMALL_SAMPLE = 3
MOST_DONORS = 500
BEST_GUESS_STEPS = 10
# Draws are made in blocks of about this many weights, which bounds the memory.
BLOCK = 2_000_000


def draw_q(
    panels: Sequence[Panel], kinds: dict[str, Estimates], participants: int, draws: Draws, rng: np.random.Generator
) -> Floats:
    """(draw, every item's bins in turn). `kinds` has the estimates under the name of their blend."""
    count, ends = len(draws["blend"]), np.cumsum([panel.bins for panel in panels])
    columns = {panel: slice(end - panel.bins, end) for panel, end in zip(panels, ends, strict=True)}
    fits = {panel: outsider_likelihoods(panel, draws) for panel in panels if len(panel.outsiders)}
    q, step = np.empty((count, ends[-1])), max(1, BLOCK // max(participants, sum(panel.size for panel in panels)))
    for start in range(0, count, step):
        rows = slice(start, min(start + step, count))
        weights = rng.standard_exponential((rows.stop - start, participants))
        for name, estimates in kinds.items():
            for panel, values in _from_members(estimates, weights, draws[name][rows], fits, rng):
                q[rows, columns[panel]] = values
        for panel in (panel for panel in fits if panel.best_guesses):
            before = q[rows, columns[panel]] if panel.size else dirichlet(np.ones((len(weights), panel.bins)), rng)
            q[rows, columns[panel]] = _with_comparisons(panel, before, weights, fits[panel])
    return q


def donors(panel: Panel) -> Floats:
    """The beliefs that an outsider may hold: a member's, or among best guesses any one bin."""
    return np.eye(panel.bins) if panel.best_guesses else panel.shares[evenly(panel.size, MOST_DONORS)]


def outsider_likelihoods(panel: Panel, draws: Draws) -> Floats:
    """(outsider, donor), under the links' posterior means."""
    naming, choosing = (np.resize(draws[name].mean(axis=0), 3) for name in ("naming", "choosing"))
    return likelihoods(panel.item, panel.outsiders, donors(panel), naming, choosing)


def _from_members(
    estimates: Estimates, weights: Floats, blends: Floats, fits: dict[Panel, Floats], rng: np.random.Generator
) -> Iterator[tuple[Panel, Floats]]:
    own = {panel: _member_weights(panel, weights, fits.get(panel)) for panel in estimates.panels}
    blends = dirichlet(BLEND_CONCENTRATION * blends + 1e-9, rng)
    stranger_weight = rng.standard_exponential((len(weights), 1))
    for panel, values in estimates.given(weights, own):
        blend = np.einsum("re,erk->rk", blends, values)
        stranger = dirichlet(panel.concentration * panel.expected_stranger(blend), rng)
        share = stranger_weight / (stranger_weight + weights[:, panel.members].sum(axis=1, keepdims=True))
        # The floor is for sums of logs downstream: a gamma of small shape can round to 0.
        yield panel, ((1 - share) * blend + share * stranger).clip(1e-12)


def _member_weights(panel: Panel, weights: Floats, fit: Floats | None) -> Floats:
    # The Bayesian bootstrap is too sure of itself in small samples; the power widens it, as Student's t does a normal.
    own = normalised(weights[:, panel.members] ** (1 + SMALL_SAMPLE / max(panel.size, 5)))
    if fit is not None and not panel.best_guesses:
        # One step only, and fading as sliders add up: a link that is somewhat wrong must not overrule them.
        giving = evenly(panel.size, MOST_DONORS)
        own[:, giving] += _lent(own[:, giving], weights[:, panel.outsiders], fit) * panel.reach / panel.size
    return normalised(own)


def _with_comparisons(panel: Panel, before: Floats, weights: Floats, fit: Floats) -> Floats:
    """Add the best guesses of those who only compared. What their choices leave open stays as random as it began."""
    q, outsiders = before, weights[:, panel.outsiders]
    for _ in range(BEST_GUESS_STEPS):
        q = normalised((panel.size + 1) * before + _lent(q, outsiders, fit))
    return q


def _lent(prior: Floats, outsiders: Floats, fit: Floats) -> Floats:
    """Share each outsider's weight among the donors by Bayes' rule, and add up what each donor gets."""
    return prior * ((outsiders / (prior @ fit.T)) @ fit)
