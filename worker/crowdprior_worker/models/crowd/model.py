"""How crowd is sampled, read and simulated."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from crowdprior.dataset.study import Dataset, Floats, Item
from crowdprior_worker.models.base import Draws, Model, Plan, Posterior, Replicates
from crowdprior_worker.models.crowd import people
from crowdprior_worker.models.crowd.bootstrap import draw_q
from crowdprior_worker.models.crowd.estimates import ESTIMATES, Estimates
from crowdprior_worker.models.crowd.evidence import best_guess_evidence, link_evidence, slider_evidence
from crowdprior_worker.models.crowd.links import STRATEGIES, choosing_chances, naming_chances
from crowdprior_worker.models.crowd.notes import notes
from crowdprior_worker.models.crowd.panels import Panel
from crowdprior_worker.random import categorical

# Stan's simplexes: the name of each one's size in the data, and of its parts.
SIMPLEXES = {
    "blend": ("E", ESTIMATES),
    "best_guess_blend": ("G", ESTIMATES),
    "naming": ("A", STRATEGIES),
    "choosing": ("B", STRATEGIES),
}


class Crowd(Model):
    def __init__(self, dataset: Dataset, settings: Mapping[str, Any]) -> None:
        super().__init__(dataset, settings)
        self.panels = {item.name: Panel.of(item) for item in dataset.items}
        panels, count = list(self.panels.values()), len(dataset.participants)
        rated = Estimates([panel for panel in panels if not panel.best_guesses], count)
        guessed = Estimates([panel for panel in panels if panel.best_guesses and panel.size], count)
        self.kinds = {"blend": rated, "best_guess_blend": guessed}
        self.data = slider_evidence(rated, count) | best_guess_evidence(guessed, count) | link_evidence(panels)

    def plan(self) -> Plan:
        return Plan(self.data, list(SIMPLEXES), warmup=150, draws=600, options={"adapt_delta": 0.9})

    def start(self, rng: np.random.Generator) -> dict[str, Any]:
        return {name: rng.dirichlet(np.full(self.data[size], 3)) for name, (size, _) in SIMPLEXES.items()}

    def posterior(self, draws: Draws, rng: np.random.Generator) -> Posterior:
        panels = list(self.panels.values())
        informed = {"blend": self.data["errors"].any(), "best_guess_blend": self.data["L"]}
        informed |= {"naming": self.data["N"], "choosing": self.data["C"]}
        return Posterior(
            q=draw_q(panels, self.kinds, len(self.dataset.participants), draws, rng),
            parameters={
                f"{name}_{part}": values
                for name, (_, parts) in SIMPLEXES.items()
                if informed[name]
                for part, values in zip(parts, draws[name].T, strict=True)
            },
            notes=notes(panels),
            best_guess_items=frozenset(name for name, panel in self.panels.items() if panel.best_guesses),
        )

    def beliefs(self, item: Item, q: Floats, draws: Draws, rng: np.random.Generator) -> Floats:
        return people.beliefs(self.panels[item.name], q, draws, rng)

    def newcomers(self, item: Item, q: Floats, draws: Draws, rng: np.random.Generator) -> Floats:
        return people.newcomers(self.panels[item.name], q, rng)

    def simulate(self, item: Item, beliefs: Floats, draws: Draws, rng: np.random.Generator) -> Replicates:
        rater, namer, chooser = (np.searchsorted(item.participants, x.participant) for x in item.answers.values())
        # Members' own beliefs are the same in every draw, so their chances are worked out once.
        distinct = beliefs[:1] if (beliefs == beliefs[0]).all() else beliefs
        if self.panels[item.name].best_guesses or not len(namer):
            naming = beliefs[:, namer]
        else:
            naming = (naming_chances(distinct[:, namer]) @ draws["naming"][:, None, :, None])[..., 0]
        again = np.empty((len(beliefs), 0))
        if len(chooser):
            chances = choosing_chances(distinct, item.comparisons.chosen, item.comparisons.other, chooser)
            again = np.einsum("drs,ds->dr", chances, draws["choosing"])
        return Replicates(beliefs[:, rater], categorical(naming, rng), rng.random(again.shape) < again)
