"""Fit a model to a study, sampling longer until it converges or the limit is reached."""

import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from crowdprior import limits
from crowdprior.dataset.study import Dataset, Floats
from crowdprior_worker.chains import CHAINS, Chains, run_chains
from crowdprior_worker.diagnostics import Diagnostics, diagnose
from crowdprior_worker.models import MODELS
from crowdprior_worker.models.base import Model, Posterior

DEFAULT_GROWTH = 16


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
    on_progress: Callable[[float], None] = lambda share: None,
) -> Fitted:
    """The settings are complete, as the model's schema loads them."""
    model, rng = MODELS[model_name](dataset, settings), np.random.default_rng(seed)
    plan = model.plan()
    warmup, draws = settings["warmup"] or plan.warmup, settings["draws"] or plan.draws
    most = settings["max_draws"] or min(DEFAULT_GROWTH * draws, limits.ITERATIONS)
    options, draws, done = plan.options | plan.first_try, min(draws, most), 0.0
    while True:
        run_folder = folder / "run"
        run_folder.mkdir()
        options |= {"iter_warmup": warmup, "iter_sampling": draws, "seed": int(rng.integers(2**31))}
        starts = [model.start(rng) for _ in range(CHAINS)]
        chains = run_chains(model_name, plan.data, starts, options, run_folder, _part_of(on_progress, done))

        sample = chains.read([*plan.variables, "divergent__"])
        posterior = model.posterior(sample, rng)
        posterior = replace(posterior, q=_exact_simplexes(dataset, posterior.q))
        divergences = int(sample["divergent__"].sum())
        diagnostics = diagnose(posterior.q, list(posterior.parameters.values()), divergences, CHAINS)
        if not diagnostics.shortfalls:
            return Fitted(model, posterior, diagnostics, chains)
        if draws >= most:
            raise NotConverged(diagnostics)

        shutil.rmtree(run_folder)
        rejection = 1 - options.get("adapt_delta", 0.8)
        options = plan.options | {"adapt_delta": 1 - rejection / (3 if diagnostics.diverged else 1)}
        warmup, draws, done = min(max(2 * warmup, 300), limits.ITERATIONS), min(2 * draws, most), done + _span(done)


def _span(done: float) -> float:
    """Each run takes most of what is left of the progress bar, so that it never moves backwards."""
    return 0.9 * (1 - done)


def _part_of(on_progress: Callable[[float], None], done: float) -> Callable[[float], None]:
    return lambda share: on_progress(done + share * _span(done))


def _exact_simplexes(dataset: Dataset, q: Floats) -> Floats:
    """Stan's files keep only a few figures."""
    return np.hstack([own / own.sum(axis=1, keepdims=True) for own in dataset.by_item(q)])
