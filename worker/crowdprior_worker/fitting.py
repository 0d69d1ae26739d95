"""Fit a model to a study, sampling longer until it converges or the limit is reached."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from crowdprior import limits
from crowdprior.dataset.study import Dataset
from crowdprior_worker.chains import CHAINS, Chains, Progress
from crowdprior_worker.diagnostics import Diagnostics, diagnose
from crowdprior_worker.models import MODELS
from crowdprior_worker.models.base import Model, Plan, Posterior

DEFAULT_GROWTH = 16
BADLY_MIXED_RHAT = 1.05
LONGEST_WARMUP = 2000


class NotConverged(Exception):
    def __init__(self, diagnostics: Diagnostics) -> None:
        self.diagnostics = diagnostics
        super().__init__(
            f"The fit did not converge in {diagnostics.draws:,} draws per chain: {'; '.join(diagnostics.shortfalls)}. "
            "No prior is served. Raise the settings draws and max_draws, try the other model, or leave out items "
            "that have very few answers."
        )


@dataclass(frozen=True)
class Fitted:
    """`chains` can be read for as long as the fit's folder is there."""

    model: Model
    posterior: Posterior
    diagnostics: Diagnostics
    chains: Chains


def fit(
    dataset: Dataset,
    model_name: str,
    settings: Mapping[str, Any],
    seed: int,
    folder: Path,
    on_progress: Progress = lambda share: None,
) -> Fitted:
    """The settings are complete, as the model's schema loads them."""
    model, rng = MODELS[model_name](dataset, settings), np.random.default_rng(seed)
    plan = model.plan()
    warmup, draws = settings["warmup"] or plan.warmup, settings["draws"] or plan.draws
    most = settings["max_draws"] or min(DEFAULT_GROWTH * draws, limits.ITERATIONS)
    options, draws = plan.options | plan.first_try, min(draws, most)
    chains, restart = Chains(model_name, plan.data, folder), True
    for round_number in count():
        report, round_seed = partial(_report, on_progress, round_number), int(rng.integers(2**31))
        if restart:
            lengths = {"iter_warmup": warmup, "iter_sampling": draws, "seed": round_seed}
            chains.start([model.start(rng) for _ in range(CHAINS)], options | lengths, report)
        else:
            chains.carry_on(draws - chains.draws, round_seed, report)
        posterior, diagnostics = _summarise(model, plan, chains, rng)
        if not diagnostics.shortfalls or draws >= most:
            break

        # More draws mend noise. They do not mend chains that were badly tuned, which have to begin again.
        restart = diagnostics.diverged or not diagnostics.max_rhat < BADLY_MIXED_RHAT
        draws = min(draws + draws // 2, most)
        if restart:
            rejection = min(1 - options.get("adapt_delta", 0.8), 0.2) / (3 if diagnostics.diverged else 1)
            options = plan.options | {"adapt_delta": min(1 - rejection, 0.999)}
            warmup = max(warmup, 300, min(2 * warmup, LONGEST_WARMUP))
    if diagnostics.shortfalls:
        raise NotConverged(diagnostics)
    return Fitted(model, posterior, diagnostics, chains)


def _report(on_progress: Progress, round_number: int, share: float) -> None:
    """Each round takes most of what is left of the bar, so that it never moves backwards."""
    on_progress(0.99 * (1 - 0.2**round_number * (1 - 0.8 * share)))


def _summarise(model: Model, plan: Plan, chains: Chains, rng: np.random.Generator) -> tuple[Posterior, Diagnostics]:
    draws = chains.read([*plan.variables, "divergent__"])
    posterior = model.posterior(draws, rng)
    # Stan's files keep only so many figures.
    for q in model.dataset.by_item(posterior.q):
        q /= q.sum(axis=1, keepdims=True)
    parameters, divergences = list(posterior.parameters.values()), int(draws["divergent__"].sum())
    return posterior, diagnose(posterior.q, parameters, divergences, CHAINS)
