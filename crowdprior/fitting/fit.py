"""Fit a model to a study. The RQ job and `crowdprior.fit` both come here, and so give the same numbers."""

import os
import platform
import time
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.metadata import version

import numpy as np
from threadpoolctl import threadpool_limits

from crowdprior.fitting.checks.criticism import Criticism, criticise
from crowdprior.fitting.counts import study_counts
from crowdprior.fitting.models import MODELS
from crowdprior.fitting.request import kept_study
from crowdprior.fitting.rules import rule_notes
from crowdprior.fitting.sampling import ItemPosterior, Sampled
from crowdprior.fitting.shapes import Outcome, Parameter, Request
from crowdprior.flags.screening import screen
from crowdprior.priors.draws import unpack
from crowdprior.priors.origin import PackedDraws
from crowdprior.priors.priors import Priors
from crowdprior.priors.summaries import distribution, estimate, pooled
from crowdprior.progress import Progress
from crowdprior.shapes import ServedPrior
from crowdprior.study.binning import with_bins
from crowdprior.study.study import Item, Study
from crowdprior.study.tasks import Sliders
from crowdprior.version import __version__

# Taken at start-up, like the code itself.
VERSIONS = {
    "python": platform.python_version(),
    "crowdprior": __version__,
    **{name: version(name) for name in ("cmdstanpy", "numpy", "scipy")},
}


@dataclass(frozen=True)
class Result:
    request: Request
    priors: Priors
    packed: dict[str, bytes]
    outcome: Outcome
    sampled: Sampled
    # The study before any exclusion.
    whole: Study

    def criticise(self, response_times: Mapping[str, float] | None = None) -> Criticism:
        """Work out the checks. `response_times` are those of the study's summary."""
        with threadpool_limits(1):
            screening = screen(self.whole, response_times)
            return criticise(self.sampled, self.priors, self.request, self.whole, screening)


def fit(whole: Study, request: Request, on_progress: Progress) -> Result:
    """Carry out a request."""
    began, before = time.monotonic(), os.times()
    kept = kept_study(whole, request)
    study = with_bins(kept)
    model = MODELS[request["model"]]
    # Chains already fill the cores, and sums must not depend on how many there are.
    with threadpool_limits(1):
        sampled = model.fit(study, request["settings"], np.random.default_rng(request["seed"]), on_progress)
        posterior = sampled.posterior
        items = list(zip(study.items, posterior.items, strict=True))
        packed = {item.name: own.packed for item, own in items}
        served = {item.name: _served(item, own, request) for item, own in items}
    own_cpu, stan_cpu = np.subtract(os.times(), before)[:4].reshape(2, 2).sum(axis=1).round(3).tolist()
    parameters = {name: Parameter(**estimate(draws), fixed=False) for name, draws in posterior.parameters.items()}
    parameters |= {name: Parameter(mean=value, hdi=None, fixed=True) for name, value in posterior.fixed.items()}
    outcome: Outcome = {
        "parameters": parameters,
        "diagnostics": sampled.diagnostics,
        "timing": {
            "wall_seconds": round(time.monotonic() - began, 3),
            "cpu_seconds": round(own_cpu + stan_cpu, 3),
            "stan_wall_seconds": round(sampled.stan_seconds, 3),
            "stan_cpu_seconds": stan_cpu,
        },
        "provenance": {"model_hash": request["model_hash"], "versions": VERSIONS | {"stan": sampled.stan_version}},
        "descriptions": {
            **model.descriptions,
            "parameters": {p: model.descriptions["parameters"][p] for p in parameters},
        },
        "counts": study_counts(kept),
        "notes": [*request["reading_notes"], *_exclusion_notes(whole, study, request), *posterior.notes],
    }
    return Result(request, Priors(served, PackedDraws(packed), request["id"]), packed, outcome, sampled, whole)


def _served(item: Item, own: ItemPosterior, request: Request) -> ServedPrior:
    served: ServedPrior = {
        "item": item.name,
        "fit": request["id"],
        "model": request["model"],
        "participants": len(item.participants),
        "tasks": item.tasks,
        "describes": own.describes,
        "bins": item.scale.served,
        # From the draws as stored, so that every later question agrees with these numbers.
        **distribution(pooled(unpack(own.packed).on_bins())),
        "mean_slider": item[Sliders].observed(item.scale) if item[Sliders] else None,
        "scale": item.scale.kind,
        "factors": item.factors,
        "rests_on": own.rests_on,
    }
    if item.scale.unit:
        served["unit"] = item.scale.unit
    if item.scale.reach:
        served["reach"] = item.scale.reach
    if request["model"] == "crowd":
        served["plain_average"] = own.plain_average
    return served


def _exclusion_notes(whole: Study, kept: Study, request: Request) -> list[str]:
    """Give counts only. An item's name may be a group that only an excluded participant belonged to."""
    exclude = request["exclude"]
    notes = []
    if exclude:
        notes.append(f"{len(exclude)} of {len(whole.participants)} participants were excluded on request.")
    notes += rule_notes(request.get("rules", []))
    if len(kept.items) < len(whole.items):
        emptied = len(whole.items) - len(kept.items)
        notes.append(f"That left no answers, and so no prior, for {emptied} of {len(whole.items)} items.")
    return notes
