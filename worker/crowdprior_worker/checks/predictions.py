"""What was observed beside what the fit predicts, and where the two part."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import bdtrc, ndtri

from crowdprior.dataset.study import Floats, Ints, Item
from crowdprior.priors.summaries import DEFAULT_MASS, hdi
from crowdprior_worker.checks.answers import Task
from crowdprior_worker.checks.tails import smaller_tail

# The chance that a study which follows the model has any plain miss, and that one of its tasks has too many surprises.
PLAIN_LEVEL = 0.05
TOO_MANY_LEVEL = 0.01


@dataclass(frozen=True)
class Prediction:
    """One item's shares in one task."""

    item: Item
    name: str
    task: Task
    predicted_for: str
    # (draw, share)
    replicates: Floats

    @cached_property
    def observed(self) -> Floats:
        return self.task.shares(self.task.real)[0]

    @cached_property
    def mean(self) -> Floats:
        return self.replicates.mean(axis=0)

    @cached_property
    def hdi(self) -> tuple[Floats, Floats]:
        return hdi(self.replicates)

    @cached_property
    def p(self) -> Floats:
        return smaller_tail(self.observed, self.replicates, self.task.resolution)

    @cached_property
    def outside(self) -> Ints:
        lower, upper = self.hdi
        return np.flatnonzero(np.maximum(lower - self.observed, self.observed - upper) > self.task.resolution)

    @cached_property
    def deviations(self) -> Floats:
        """In standard deviations, which reach further into the tails than a few hundred draws do."""
        observed, replicates = (np.arcsin(np.sqrt(shares.clip(0, 1))) for shares in (self.observed, self.replicates))
        return abs(observed - replicates.mean(axis=0)) / np.maximum(replicates.std(axis=0), self.task.least_spread())

    def describe(self, rng: np.random.Generator) -> dict[str, Any]:
        (lower, upper), resampled = self.hdi, self.task.bootstrap(rng)
        return {
            "predicted_for": self.predicted_for,
            "bins": (self.task.bins + 1).tolist(),
            "observed": {"mean": self.observed.tolist(), "lower": resampled["lower"], "upper": resampled["upper"]},
            "predicted": {"mean": self.mean.tolist(), "hdi": _interval(lower.tolist(), upper.tolist())},
            "p": self.p.round(4).tolist(),
        }

    def surprises(self, plain_beyond: float) -> Iterator[dict[str, Any]]:
        lower, upper = self.hdi
        for at in self.outside:
            beyond_every_draw = self.p[at] < 1.5 / (len(self.replicates) + 1)
            yield {
                "item": self.item.name,
                "task": self.name,
                "bins": (self.task.bins[at] + 1).tolist(),
                "labels": [self.item.bins[k].label for k in self.task.bins[at]],
                "observed": float(self.observed[at]),
                "predicted": {"mean": float(self.mean[at]), "hdi": _interval(float(lower[at]), float(upper[at]))},
                "p": round(float(self.p[at]), 4),
                "deviations": round(float(self.deviations[at]), 2),
                "plain": bool(beyond_every_draw and self.deviations[at] > plain_beyond),
            }


def surprising(predictions: Sequence[Prediction]) -> list[dict[str, Any]]:
    """Shares outside their HDI, the worst first. A plain miss is too far out for chance, however many were checked."""
    plain_beyond = -ndtri(PLAIN_LEVEL / 2 / sum(len(each.observed) for each in predictions))
    found = [surprise for each in predictions for surprise in each.surprises(plain_beyond)]
    return sorted(found, key=lambda surprise: (not surprise["plain"], -surprise["deviations"]))


def overall(predictions: Sequence[Prediction]) -> dict[str, Any]:
    """Of one task, over all items."""
    errors = np.concatenate([each.observed - each.mean for each in predictions])
    count, chance = sum(len(each.outside) for each in predictions), 1 - DEFAULT_MASS
    return {
        "checked": len(errors),
        "surprising": count,
        "by_chance": round(chance * len(errors), 2),
        "too_many": bool(count and bdtrc(count - 1, len(errors), chance) < TOO_MANY_LEVEL),
        "rmse": float(np.sqrt(np.mean(errors**2))),
    }


def _interval(lower: Any, upper: Any) -> dict[str, Any]:
    return {"mass": DEFAULT_MASS, "lower": lower, "upper": upper}
