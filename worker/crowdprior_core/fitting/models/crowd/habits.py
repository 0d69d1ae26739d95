"""People answer in their own style on every item. Where each item had other people, that shows whose luck it was."""

from collections.abc import Callable, Sequence

import numpy as np

from crowdprior.shapes import Floats
from crowdprior_core.fitting.models.crowd.panels import Panel

# Unremarkable answers added to everyone's record, so that a habit is not inferred from a single item.
DOUBT = 2
# Times the tilt that would close the gap, so that a part share of the blend is enough to close it.
OVERSHOOT = 3


class Habits:
    def __init__(self, panels: Sequence[Panel], participants: int) -> None:
        self.styles = {panel: _styles(panel) for panel in panels}
        self.sums, self.counts = np.zeros((participants, 2)), np.zeros((participants, 1))
        for panel in panels:
            self.sums[panel.members] += self.styles[panel]
            self.counts[panel.members] += 1

    def tilts(self, weights: Floats) -> Callable[[Panel], Floats]:
        """Factors on a panel's weights, against the way its members differ from everyone, judged on other items.

        They are all 1 where everyone answered everything.
        """
        habits = self.sums / (self.counts + DOUBT)
        totals, present = weights @ habits, weights @ (self.counts > 0)

        def tilt(panel: Panel) -> Floats:
            who, styles = panel.members, self.styles[panel]
            own, elsewhere = weights[:, who], (self.sums[who] - styles) / (self.counts[who] - 1 + DOUBT)
            everyone = (totals + own @ (elsewhere - habits[who])) / present
            gap = own @ elsewhere / own.sum(axis=1, keepdims=True) - everyone
            return np.exp((-OVERSHOOT * gap @ styles.T).clip(-20, 20))

        return tilt


def _styles(panel: Panel) -> Floats:
    """How high each member answers, and how much they stake on the crowd's favourite bins, in standard deviations."""
    styles = panel.shares @ np.column_stack([np.arange(panel.bins), panel.shares.mean(axis=0)])
    return (styles - styles.mean(axis=0)) / (styles.std(axis=0) + 1e-9)
