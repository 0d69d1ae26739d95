"""What is learned from those who answered an item only in a task that says less than its members' task.

An outsider is taken to believe what some donor does, and their answers say which. Beside sliders, the donors are the
members; among best guesses, they are the bins.
"""

import numpy as np

from crowdprior.priors.summaries import evenly, normalised
from crowdprior.shapes import Floats
from crowdprior_core.fitting.chains import Draws
from crowdprior_core.fitting.models.crowd.links import STRATEGIES, likelihoods
from crowdprior_core.fitting.models.crowd.panels import Panel
from crowdprior_core.fitting.random import categorical

MOST_DONORS = 500
# Bayes' rule is not repeated until it settles, since there the errors of the link outweigh what the answers add.
BEST_GUESS_STEPS = 3


class Outsiders:
    def __init__(self, panel: Panel, draws: Draws) -> None:
        self.panel = panel
        self.giving = evenly(panel.size, MOST_DONORS)
        self.donors = np.eye(panel.bins) if panel.best_guesses else panel.shares[self.giving]
        # A link that the study has no use for has size 1, and no answer to apply to.
        naming, choosing = (np.resize(draws[name].mean(axis=0), len(STRATEGIES)) for name in ("naming", "choosing"))
        self.likelihoods = likelihoods(panel.item, panel.outsiders, self.donors, naming, choosing)

    def added_to_members(self, own: Floats, weights: Floats) -> Floats:
        """The members' weights, once the outsiders have lent them theirs."""
        total = self.panel.size * own
        total[:, self.giving] += self._lent(own[:, self.giving], weights)
        return normalised(total)

    def added_to_guesses(self, before: Floats, weights: Floats) -> Floats:
        """What the choices leave open stays as uncertain as it was before."""
        q = before
        for _ in range(BEST_GUESS_STEPS):
            q = normalised((self.panel.size + 1) * before + self._lent(q, weights))
        return q

    def beliefs(self, q: Floats, rng: np.random.Generator) -> Floats:
        """(draw, outsider, bin)"""
        priors = q if self.panel.best_guesses else np.ones((len(q), 1))
        return self.donors[np.array([categorical(prior * self.likelihoods, rng) for prior in priors])]

    def _lent(self, prior: Floats, weights: Floats) -> Floats:
        """Share each outsider's weight among the donors by Bayes' rule, and add up what each donor gets."""
        lending = self.panel.outsider_weight * weights[:, self.panel.outsiders]
        return prior * ((lending / (prior @ self.likelihoods.T)) @ self.likelihoods)
