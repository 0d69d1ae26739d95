"""Single participants' beliefs, for the checks: those who took part, and new ones."""

import numpy as np

from crowdprior.priors.summaries import normalised
from crowdprior.shapes import Floats
from crowdprior_core.fitting.models.crowd.sample import Sample
from crowdprior_core.fitting.random import categorical, dirichlet

# How far a newcomer strays from the answer they copy, as a share of the difference between two others.
JITTER = 0.3


def newcomers(sample: Sample, q: Floats, rng: np.random.Generator) -> Floats:
    """Give as many new beliefs as the item has participants: each like another participant's, or else a fresh one.

    Never like the participant in whose place they stand, or nobody could look odd beside them.
    """
    people, shares = sample.item.participants, sample.by_bin
    crowd = np.broadcast_to(q[:, None], (len(q), len(people), q.shape[1]))
    if sample.describes == "best_guesses":
        return np.eye(q.shape[1])[categorical(crowd, rng)]
    own, has_own = np.searchsorted(sample.who, people), np.isin(people, sample.who)
    others = len(sample.who) - has_own
    picks = rng.integers(others.clip(1), size=(3, len(q), len(people)))
    model, plus, minus = shares[(picks + (picks >= own) * has_own) % len(shares)]
    # Zeros stay zeros, since some people rule bins out and others never do.
    varied, average = np.where(model > 0, model + JITTER * (plus - minus), 0).clip(0), shares.mean(axis=0)
    alike = normalised(varied * crowd / average.clip(1e-12) + 1e-300)
    # A fresh belief comes from the Dirichlet that disagrees as much as the participants do.
    disagreement = ((shares - average) ** 2).sum() / max(1 - average @ average, 1e-9)
    concentration = max(len(shares) / (disagreement + 0.5 / len(shares)) - 1, 0.5)
    fresh = rng.random(alike.shape[:2]) < 1 / (others + 1)
    alike[fresh] = dirichlet(concentration * crowd[fresh] + 1e-9, rng)
    return alike
