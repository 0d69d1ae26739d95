"""Run a Stan program for a model, longer and longer until it converges or the limit is reached."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from crowdprior import limits
from crowdprior.fitting.chains import CHAINS, Chains, Draws, SamplingFailed
from crowdprior.fitting.diagnostics import diagnose, diverged, shortfalls
from crowdprior.fitting.scratch import scratch_folder
from crowdprior.fitting.shapes import Diagnostics
from crowdprior.priors import draws as stored
from crowdprior.priors.summaries import evenly, normalised, pooled
from crowdprior.progress import Progress
from crowdprior.shapes import Describes, Floats, Ints, PlainAverage, RestsOn
from crowdprior.study.study import Item, Study

DEFAULT_GROWTH = 16
BADLY_MIXED_RHAT = 1.05
LONGEST_WARMUP = 2000
# Longer chains are thinned to this many draws each, and to this many values of Q in all, which bounds the memory.
KEPT_PER_CHAIN, KEPT_VALUES = 2000, 2000 * limits.BINS_PER_FIT
# The checks get as many draws as this many simulated values allow, within bounds. Fewer than 100 give no p under 0.01.
SIMULATED_VALUES = 4_000_000
FEWEST_CHECKED, MOST_CHECKED = 100, 400


@dataclass(frozen=True)
class SamplingPlan:
    """How to run a Stan program. Iterations are per chain, and grow until the fit converges."""

    program: str
    data: dict[str, Any]
    # The variables that `posterior` needs. Reading the others can cost more than sampling them.
    variables: Sequence[str]
    warmup: int
    draws: int
    # Further arguments of CmdStanModel.sample, such as inv_metric, step_size or adapt_delta.
    options: dict[str, Any] = field(default_factory=dict)
    # More such arguments, for short cuts that are given up if the chains have to begin again.
    first_try: dict[str, Any] = field(default_factory=dict)


class ItemPosterior(NamedTuple):
    # The draws as they are stored. They are most of a large fit's memory, so no other copy is kept.
    packed: bytes
    describes: Describes = "beliefs"
    rests_on: RestsOn = "bins"
    plain_average: PlainAverage | None = None

    @property
    def draws(self) -> stored.Draws:
        """As (draw, column), the chains one after another."""
        draws = stored.as_stored(self.packed)
        return draws._replace(chains=pooled(draws.chains))


def packed_by_chain(draws: stored.Draws) -> bytes:
    """Pack an item's draws that are (draw, column), the chains one after another."""
    chains = normalised(draws.chains).reshape(CHAINS, -1, draws.chains.shape[1])
    return stored.pack(draws._replace(chains=chains))


@dataclass(frozen=True)
class Posterior:
    """The diagnostics cover `parameters`, and Q if Stan samples it."""

    items: list[ItemPosterior]
    # Estimated scalars, each (draw,). One that no answer informs is left out.
    parameters: dict[str, Floats]
    # Constants that a reader might take for estimates.
    fixed: dict[str, float] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def q(self, rows: Any = slice(None)) -> Floats:
        """Give these draws as (draw, bin), every item's bins in turn."""
        each = (item.draws.on_bins()[rows] for item in self.items)
        return np.hstack([normalised(q.astype(float).clip(1e-300)) for q in each])


class Program(ABC):
    """A Stan program bound to one study: how it is sampled and read, and how it answers the study's questions again."""

    # Whether Q comes from Stan's chains. If it does not, their convergence says nothing about it.
    samples_q = True

    def __init__(self, study: Study, settings: Mapping[str, Any]) -> None:
        self.study, self.settings = study, settings

    @abstractmethod
    def plan(self) -> SamplingPlan: ...

    @abstractmethod
    def start(self, rng: np.random.Generator) -> dict[str, Any]:
        """Give one chain's initial values."""

    @abstractmethod
    def posterior(self, draws: Draws, rng: np.random.Generator) -> Posterior:
        """Work out Q from all the draws of the plan's variables."""

    # The rest serve the checks. They get a few hundred draws of all Stan's variables, and the same of the item's Q.

    @abstractmethod
    def beliefs(self, item: Item, q: Floats, draws: Draws, rng: np.random.Generator) -> Any:
        """Give P_ij as (draw, item.participants, bin), or as Picked."""

    @abstractmethod
    def newcomers(self, item: Item, q: Floats, draws: Draws, rng: np.random.Generator) -> Any:
        """Give the beliefs of as many new participants from the same crowd."""

    @abstractmethod
    def simulate(
        self, item: Item, beliefs: Any, draws: Draws, rng: np.random.Generator, tasks: Collection[str]
    ) -> dict[str, Any]:
        """Give, for at least these tasks, what people with these beliefs would answer to the questions asked."""

    def values_per_draw(self, item: Item) -> int:
        """Tell about how many numbers it takes to answer an item again."""
        return len(item.scale) * sum(map(len, item.answers.values()))

    def values_held_per_draw(self, item: Item) -> int:
        """Tell about how many of those numbers are in memory at once."""
        return self.values_per_draw(item)

    def takes_at_its_word(self, item: Item, task: str) -> bool:
        """Tell whether a belief is these very answers, which would then merely be copied for the same people."""
        return False

    def as_seen(self, sliders: Floats) -> Floats:
        """Give normalised sliders as the model takes them."""
        return sliders


@dataclass(frozen=True)
class Sampled:
    program: Program
    posterior: Posterior
    diagnostics: Diagnostics
    # For the checks: the same few hundred draws of all Stan's variables, and of Q.
    checked_draws: Draws
    checked_q: Floats
    stan_seconds: float
    stan_version: str


def sample(program: Program, rng: np.random.Generator, on_progress: Progress) -> Sampled:
    plan, settings = program.plan(), program.settings
    warmup, draws = settings["warmup"] or plan.warmup, settings["draws"] or plan.draws
    most = settings["max_draws"] or min(DEFAULT_GROWTH * draws, limits.ITERATIONS)
    options, draws, restart = plan.options | plan.first_try, min(draws, most), True
    bins = sum(len(item.scale) for item in program.study.items)
    with scratch_folder() as folder:
        chains = Chains(plan.program, plan.data, folder)
        round_number = 0
        while True:
            report, seed = partial(_report, on_progress, round_number), int(rng.integers(2**31))
            if restart:
                lengths = {"iter_warmup": warmup, "iter_sampling": draws, "seed": seed}
                chains.start([program.start(rng) for _ in range(CHAINS)], options | lengths, report)
            else:
                chains.carry_on(draws, seed, report)
            kept = evenly(draws, min(KEPT_PER_CHAIN, KEPT_VALUES // CHAINS // bins))
            posterior, diagnostics = _summarise(program, plan, chains, kept, rng)
            if not shortfalls(diagnostics):
                checked = _for_the_checks(program, posterior, chains, kept)
                return Sampled(program, posterior, diagnostics, *checked, chains.seconds, chains.stan_version)
            if draws >= most:
                raise SamplingFailed(
                    f"The fit did not converge in {draws:,} draws per chain: {'; '.join(shortfalls(diagnostics))}. "
                    "No prior is served. Raise the settings draws and max_draws, try the other model, or leave out "
                    "items that have very few answers.",
                    diagnostics,
                )
            # Or the next round's draws would be made while these still fill the memory.
            del posterior
            round_number += 1
            # More draws mend noise. They do not mend chains that were badly tuned, which have to begin again.
            restart = diverged(diagnostics) or (diagnostics["max_rhat"] or np.inf) >= BADLY_MIXED_RHAT
            draws = min(draws + draws // 2, most)
            if restart:
                rejection = min(1 - options.get("adapt_delta", 0.8), 0.2) / (3 if diverged(diagnostics) else 1)
                options = plan.options | {"adapt_delta": min(1 - rejection, 0.999)}
                warmup = max(warmup, 300, min(2 * warmup, LONGEST_WARMUP))


def _for_the_checks(program: Program, posterior: Posterior, chains: Chains, kept: Ints) -> tuple[Draws, Floats]:
    """Give the same few hundred draws of all Stan's variables, and of Q."""
    affordable = SIMULATED_VALUES // sum(map(program.values_per_draw, program.study.items))
    rows = evenly(len(kept), -(-min(max(affordable, FEWEST_CHECKED), MOST_CHECKED) // CHAINS))
    q = posterior.q((rows + len(kept) * np.arange(CHAINS)[:, None]).ravel())
    return chains.read(rows=kept[rows]), q


def _report(on_progress: Progress, round_number: int, share: float) -> None:
    """Let each round take most of what is left of the bar, so that it never moves backwards."""
    on_progress(0.99 * (1 - 0.2**round_number * (1 - 0.8 * share)))


def _summarise(
    program: Program, plan: SamplingPlan, chains: Chains, kept: Ints, rng: np.random.Generator
) -> tuple[Posterior, Diagnostics]:
    """Diagnose the draws that will be served, and the divergences among all."""
    draws = chains.read([*plan.variables, "divergent__"], kept)
    divergent = draws if len(kept) == chains.draws else chains.read(["divergent__"])
    posterior = program.posterior(draws, rng)
    q = (item.draws.on_bins() for item in posterior.items if program.samples_q)
    found = diagnose(q, [*posterior.parameters.values()], int(divergent["divergent__"].sum()), CHAINS)
    return posterior, {**found, "draws": chains.draws}
