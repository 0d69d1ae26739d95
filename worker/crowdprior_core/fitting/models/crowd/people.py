"""Single participants' beliefs, for the checks: those who took part, and new ones."""

import numpy as np

from crowdprior.priors.summaries import normalised
from crowdprior.shapes import Floats
from crowdprior_core.fitting.chains import Draws
from crowdprior_core.fitting.models.crowd.outsiders import Outsiders
from crowdprior_core.fitting.models.crowd.panels import Panel
from crowdprior_core.fitting.random import categorical
from crowdprior_core.study.tasks import Sliders

# How far a newcomer strays from the answer they copy, as a share of the difference between two others.
JITTER = 0.3


def beliefs(panel: Panel, q: Floats, draws: Draws, rng: np.random.Generator) -> Floats:
    """A member's answer is taken at its word. An outsider has a donor's belief, chosen by Bayes' rule."""
    people = panel.item.participants
    result = np.empty((len(q), len(people), panel.bins))
    result[:, np.searchsorted(people, panel.members)] = panel.shares
    if len(panel.outsiders):
        result[:, np.searchsorted(people, panel.outsiders)] = Outsiders(panel, draws).beliefs(q, rng)
    return result


def newcomers(panel: Panel, q: Floats, rng: np.random.Generator) -> Floats:
    """Each is like one of the other participants, or else a stranger.

    Never like the participant in whose place they stand, or nobody could look odd beside them.
    """
    people, sliders = panel.item.participants, panel.item[Sliders]
    crowd = np.repeat(q[:, None], len(people), axis=1)
    if panel.best_guesses:
        return np.eye(panel.bins)[categorical(crowd, rng)]

    first, last = (np.searchsorted(sliders.participant, people, side) for side in ("left", "right"))
    others = len(sliders) - (last - first)
    picks = rng.integers(others.clip(1), size=(3, len(q), len(people)))
    model, plus, minus = sliders.given(panel.item.scale)[(picks + (picks >= first) * (last - first)) % len(sliders)]
    # Zeros stay zeros, since some people rule bins out and others never do.
    varied = np.where(model > 0, model + JITTER * (plus - minus), 0).clip(0)
    alike = normalised(varied * crowd / panel.shares.mean(axis=0).clip(1e-12))

    is_stranger = rng.random(alike.shape[:2]) < 1 / (others + 1)
    alike[is_stranger] = panel.stranger(crowd[is_stranger], rng)
    return alike
