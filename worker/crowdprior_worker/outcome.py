"""From a converged fit to what is stored and served."""

import platform
from dataclasses import asdict
from importlib.metadata import version
from typing import Any

from crowdprior.dataset.study import Item
from crowdprior.model_hash import model_hash
from crowdprior.priors.summaries import bootstrap_mean, distribution, estimate, pooled
from crowdprior.store.results import pack_draws, result_fields, unpack_draws
from crowdprior_worker.chains import CHAINS
from crowdprior_worker.fitting import Fitted
from crowdprior_worker.models import MODELS

# Chains grow longer than this only where neighbouring draws say much the same.
STORED_PER_CHAIN = 2000
# Taken at start-up, like the code itself.
MODEL_HASHES = {name: model_hash(name) for name in MODELS}
VERSIONS = {"python": platform.python_version()} | {
    name: version(name) for name in ("crowdprior", "cmdstanpy", "numpy", "scipy")
}


def results(request: dict[str, Any], fitted: Fitted) -> dict[str, bytes]:
    dataset, step = fitted.model.dataset, -(-fitted.diagnostics.draws // STORED_PER_CHAIN)
    by_chain = fitted.posterior.q.reshape(CHAINS, fitted.diagnostics.draws, -1)[:, ::step]
    packed = {item.name: pack_draws(q) for item, q in zip(dataset.items, dataset.by_item(by_chain), strict=True)}
    return result_fields(
        {item.name: _prior(request, fitted, item, packed[item.name]) for item in dataset.items}, packed
    )


def _prior(request: dict[str, Any], fitted: Fitted, item: Item, packed: bytes) -> dict[str, Any]:
    return {
        "item": item.name,
        "fit": request["id"],
        "model": request["model"],
        "participants": len(item.participants),
        "tasks": item.tasks,
        "describes": "best_guesses" if item.name in fitted.posterior.best_guess_items else "beliefs",
        "bins": item.bins,
        # From the draws as stored, so that every later question agrees with these numbers.
        **distribution(pooled(unpack_draws(packed))),
        "mean_slider": bootstrap_mean(item.sliders.shares()[1]) if len(item.sliders) else None,
    }


def outcome(request: dict[str, Any], fitted: Fitted, notes: list[str]) -> dict[str, Any]:
    posterior = fitted.posterior
    estimated = {name: estimate(draws) | {"fixed": False} for name, draws in posterior.parameters.items()}
    fixed = {name: {"mean": value, "hdi": None, "fixed": True} for name, value in posterior.fixed.items()}
    versions = VERSIONS | {"stan": fitted.chains.stan_version}
    return {
        "parameters": estimated | fixed,
        "diagnostics": asdict(fitted.diagnostics),
        "provenance": {"model_hash": MODEL_HASHES[request["model"]], "versions": versions},
        "notes": notes + posterior.notes,
    }
