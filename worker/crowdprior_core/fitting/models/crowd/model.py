"""How crowd is sampled, read and simulated."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from crowdprior.progress import Progress
from crowdprior.shapes import Floats
from crowdprior_core.fitting.chains import Draws
from crowdprior_core.fitting.models.base import Model
from crowdprior_core.fitting.models.crowd import people
from crowdprior_core.fitting.models.crowd.bootstrap import draw_q
from crowdprior_core.fitting.models.crowd.estimates import ESTIMATES, Estimates
from crowdprior_core.fitting.models.crowd.evidence import best_guess_evidence, link_evidence, slider_evidence
from crowdprior_core.fitting.models.crowd.links import STRATEGIES, choosing_chances, naming_chances
from crowdprior_core.fitting.models.crowd.notes import notes
from crowdprior_core.fitting.models.crowd.panels import Panel
from crowdprior_core.fitting.random import categorical
from crowdprior_core.fitting.sampling import Plan, Posterior, Program, Sampled, sample
from crowdprior_core.study.study import Item, Study
from crowdprior_core.study.tasks import Comparisons, Numbers, Sliders

# Stan's simplexes: the name of each one's size in the data, its parts, and what they mean.
SIMPLEXES = {
    "blend": ("E", ESTIMATES, "The weight of this estimate in Q."),
    "best_guess_blend": ("G", ESTIMATES, "The weight of this estimate in Q, for items without sliders."),
    "naming": ("A", STRATEGIES, "The share of numbers given by this strategy."),
    "choosing": ("B", STRATEGIES, "The share of comparisons made by this strategy."),
}


class Crowd(Program):
    def __init__(self, study: Study, settings: Mapping[str, Any]) -> None:
        super().__init__(study, settings)
        self.panels = {item.name: Panel.of(item) for item in study.items}
        panels, count = list(self.panels.values()), len(study.participants)
        rated = Estimates([panel for panel in panels if not panel.best_guesses], count)
        guessed = Estimates([panel for panel in panels if panel.best_guesses and panel.size], count)
        self.kinds = {"blend": rated, "best_guess_blend": guessed}
        self.data = slider_evidence(rated, count) | best_guess_evidence(guessed, count) | link_evidence(panels)

    def plan(self) -> Plan:
        return Plan("crowd", self.data, list(SIMPLEXES), warmup=150, draws=600, options={"adapt_delta": 0.9})

    def start(self, rng: np.random.Generator) -> dict[str, Any]:
        return {name: rng.dirichlet(np.full(self.data[size], 3)) for name, (size, *_) in SIMPLEXES.items()}

    def posterior(self, draws: Draws, rng: np.random.Generator) -> Posterior:
        panels = list(self.panels.values())
        informed = {"blend": self.data["errors"].any(), "best_guess_blend": self.data["L"]}
        informed |= {"naming": self.data["N"], "choosing": self.data["C"]}
        return Posterior(
            q=draw_q(panels, self.kinds, len(self.study.participants), draws, rng),
            parameters={
                f"{name}_{part}": values
                for name, (_, parts, _) in SIMPLEXES.items()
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

    def simulate(self, item: Item, beliefs: Floats, draws: Draws, rng: np.random.Generator) -> dict[str, Any]:
        rater, namer, chooser = item.rows_of(Sliders), item.rows_of(Numbers), item.rows_of(Comparisons)
        # Members' own beliefs are the same in every draw, so their chances are worked out once.
        distinct = beliefs[:1] if (beliefs == beliefs[0]).all() else beliefs
        if self.panels[item.name].best_guesses or not len(namer):
            naming = beliefs[:, namer]
        else:
            naming = (naming_chances(distinct[:, namer]) @ draws["naming"][:, None, :, None])[..., 0]
        again = np.empty((len(beliefs), 0))
        if len(chooser):
            chances = choosing_chances(distinct, item[Comparisons].chosen, item[Comparisons].other, chooser)
            again = np.einsum("drs,ds->dr", chances, draws["choosing"])
        numbers = categorical(naming, rng)
        return {"slider": beliefs[:, rater], "number": numbers, "comparison": rng.random(again.shape) < again}


def fit(study: Study, settings: Mapping[str, Any], rng: np.random.Generator, on_progress: Progress) -> Sampled:
    return sample(Crowd(study, settings), rng, on_progress)


CROWD = Model(
    fit,
    version=1,
    descriptions={
        "model": "The mean of people's beliefs, borrowing from nearby bins and similar items.",
        "parameters": {f"{name}_{part}": text for name, (_, parts, text) in SIMPLEXES.items() for part in parts},
        "predictions": "This model is built on each item's sliders, or failing those its numbers, so it seldom misses "
        "them. The other tasks are the harder test.",
    },
)
