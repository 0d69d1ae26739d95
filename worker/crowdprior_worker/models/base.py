"""What a model gives the worker: a plan for Stan, Q from Stan's draws, and simulated answers for the checks."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crowdprior.dataset.study import Dataset, Floats, Ints, Item

# Stan's variables by name, each shaped (draw, *its own shape), the chains one after another.
Draws = Mapping[str, Floats]


@dataclass(frozen=True)
class Plan:
    """How to run the model's Stan program. Iterations are per chain, and grow until the fit converges."""

    data: dict[str, Any]
    # The variables that `posterior` needs. Reading the others can cost more than sampling them.
    variables: Sequence[str]
    warmup: int
    draws: int
    # Further arguments of CmdStanModel.sample, such as inv_metric, step_size or adapt_delta.
    options: dict[str, Any] = field(default_factory=dict)
    # More such arguments, for short cuts that are given up if the chains have to begin again.
    first_try: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Posterior:
    """The diagnostics cover Q and `parameters`."""

    # (draw, bin), every item's bins in turn. The worker makes each item's sum exactly 1.
    q: Floats
    # Estimated scalars, each (draw,). One that no answer informs is left out.
    parameters: dict[str, Floats]
    # Constants that a reader might take for estimates.
    fixed: dict[str, float] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    # Items whose Q is the distribution of people's best guesses, not of their beliefs.
    best_guess_items: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Replicates:
    """One item's answers given again, once per draw. The second axis follows the item's own rows."""

    # (draw, row, bin), on the scale of normalised sliders.
    sliders: Floats
    # (draw, row): the bin named.
    numbers: Ints
    # (draw, row): whether the bin that was really chosen is chosen again.
    comparisons: NDArray[np.bool_]


class Model(ABC):
    """A model bound to one study. Its Stan program has the name under which it is listed in MODELS."""

    # Whether there is noise between a belief and the answer that shows it best.
    answers_are_noisy = False

    def __init__(self, dataset: Dataset, settings: Mapping[str, Any]) -> None:
        self.dataset = dataset
        self.settings = settings

    @abstractmethod
    def plan(self) -> Plan: ...

    @abstractmethod
    def start(self, rng: np.random.Generator) -> dict[str, Any]:
        """One chain's initial values."""

    @abstractmethod
    def posterior(self, draws: Draws, rng: np.random.Generator) -> Posterior:
        """From all the draws of the plan's variables."""

    # The rest serve the checks. They get a few hundred draws of all Stan's variables, and `q`, the same draws of
    # this item's Q.

    @abstractmethod
    def beliefs(self, item: Item, q: Floats, draws: Draws, rng: np.random.Generator) -> Floats:
        """P_ij given the answers: (draw, item.participants, bin)."""

    @abstractmethod
    def newcomers(self, item: Item, q: Floats, draws: Draws, rng: np.random.Generator) -> Floats:
        """Beliefs of as many new participants from the same crowd, shaped like `beliefs`."""

    @abstractmethod
    def simulate(self, item: Item, beliefs: Floats, draws: Draws, rng: np.random.Generator) -> Replicates:
        """The answers that people with these beliefs would give to the questions that were asked."""
