"""All the checks of a fit, as the fields that are stored."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from crowdprior.dataset.study import Floats, Item
from crowdprior.store.criticism import criticism_fields
from crowdprior_worker.chains import CHAINS
from crowdprior_worker.checks import sliders
from crowdprior_worker.checks.answers import tasks_of
from crowdprior_worker.checks.beliefs import Beliefs
from crowdprior_worker.checks.participants import Oddness, identity
from crowdprior_worker.checks.predictions import Prediction, overall, surprising
from crowdprior_worker.checks.replicating import predicted_for, replicate, values_per_draw
from crowdprior_worker.fitting import Fitted

# A study gets as many draws as this many simulated values allow, within bounds. Fewer than 100 could flag nobody.
SIMULATED_VALUES = 20_000_000
FEWEST_DRAWS, MOST_DRAWS = 100, 400


class Criticism:
    def __init__(self, fitted: Fitted, seed: int) -> None:
        self.model, self.dataset = fitted.model, fitted.model.dataset
        # A stream of its own, apart from the fit's.
        self.rng = np.random.default_rng([seed, 1])
        q, self.draws = _thinned(fitted)
        self.count, self.oddness = len(q), Oddness(self.dataset, len(q))
        self.predictions: list[Prediction] = []
        self.beliefs: list[Beliefs] = []
        # Q as it is served, then the draws that are simulated from.
        self.served = dict(zip(self.dataset.items, self.dataset.by_item(fitted.posterior.q), strict=True))
        thinned = zip(self.dataset.items, self.dataset.by_item(q), strict=True)
        self.items = {item.name: self._check_item(item, own) for item, own in thinned}

    def describe(self) -> dict[str, Any]:
        by_task = {task: [each for each in self.predictions if each.name == task] for task in self.dataset.tasks}
        return {
            "draws": self.count,
            "tasks": {task: overall(predictions) for task, predictions in by_task.items()},
            "surprising": surprising(self.predictions),
            "correlation": self._correlation(by_task["slider"]) if "slider" in by_task else None,
            **self.oddness.describe(),
            "items": self.items,
        }

    def _check_item(self, item: Item, q: Floats) -> dict[str, Any]:
        tasks = tasks_of(item)
        again = replicate(self.model, item, tasks, q, self.draws, self.rng)
        predictions = {
            name: Prediction(item, name, task, predicted_for(self.model, item, name), again.shares[name])
            for name, task in tasks.items()
        }
        self.predictions += predictions.values()
        self.beliefs.append(Beliefs.of(item, again.beliefs))
        for name, task in tasks.items():
            self.oddness.add(task, q.mean(axis=0), again.distances[name])
        rated, epsilon = predictions.get("slider"), self.model.settings.get("epsilon", 0)
        return {
            "tasks": {name: prediction.describe(self.rng) for name, prediction in predictions.items()},
            "nearness": sliders.nearness(self.served[item], rated.observed) if rated else None,
            "p_values": sliders.p_values(item, again.statistics, epsilon) if rated else None,
        }

    def _correlation(self, rated: list[Prediction]) -> float | None:
        q = np.concatenate([self.served[each.item].mean(axis=0) for each in rated])
        return sliders.correlation(q, np.concatenate([each.observed for each in rated]))


def results(request: Mapping[str, Any], fitted: Fitted) -> dict[str, bytes]:
    criticism, names = Criticism(fitted, request["seed"]), fitted.model.dataset.participants
    excluded = [identity(names, index) for index in np.flatnonzero(np.isin(names, request["exclude"])).tolist()]
    checks = {"fit": request["id"], "model": request["model"], "excluded": excluded} | criticism.describe()
    furthest_first = sorted(checks["participants"], key=lambda each: -each["distance"])
    flagged = [each["number"] for each in furthest_first if each["flagged"]]
    return criticism_fields(
        checks,
        ({"fit": request["id"]} | beliefs.describe(names) for beliefs in criticism.beliefs),
        {beliefs.item.name: beliefs.curves(flagged) for beliefs in criticism.beliefs},
    )


def _thinned(fitted: Fitted) -> tuple[Floats, dict[str, Floats]]:
    """The same draws of Q and of Stan's variables."""
    affordable = SIMULATED_VALUES // sum(map(values_per_draw, fitted.model.dataset.items))
    per_chain = -(-min(max(affordable, FEWEST_DRAWS), MOST_DRAWS) // CHAINS)
    every, q = max(1, fitted.diagnostics.draws // per_chain), fitted.posterior.q
    return q.reshape(CHAINS, -1, q.shape[1])[:, ::every].reshape(-1, q.shape[1]), fitted.chains.read(every=every)
