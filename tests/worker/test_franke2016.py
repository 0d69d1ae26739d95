from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from scipy.special import expit, logit

from crowdprior.dataset.example import random_truth, simulate
from crowdprior.dataset.study import TASKS, Bin, Dataset, Item, Sliders
from crowdprior.models import MODELS
from crowdprior.priors.summaries import hdi
from crowdprior_worker.fitting import fit
from tests.running import small_study

SUBSETS = [tasks for size in (1, 2, 3) for tasks in combinations(TASKS, size)]


def fitted(study, folder, **settings):
    return fit(study, "franke2016", MODELS["franke2016"].settings().load(settings), 1, folder)


def test_recovers_a_known_q_and_w(tmp_path):
    rng, w = np.random.default_rng(0), 30
    truth = list(random_truth(3, 8, rng).values())
    items = []
    for number, q in enumerate(truth):
        ratings = expit(rng.normal(logit(rng.dirichlet(w * q, 30)), 0.1))
        items.append(Item(str(number), tuple(Bin(str(k)) for k in range(8)), Sliders(np.arange(30), ratings)))
    posterior = fitted(Dataset(tuple(map(str, range(30))), tuple(items)), tmp_path, sigma=0.1).posterior

    lower, upper = hdi(posterior.q)
    true_q = np.concatenate(truth)
    assert np.mean((lower <= true_q) & (true_q <= upper)) >= 0.85
    assert abs(posterior.q.mean(axis=0) - true_q).sum() / 2 / len(truth) < 0.04
    lower, upper = hdi(posterior.parameters["w"], 0.99)
    assert lower < w < upper


@pytest.mark.parametrize("tasks", SUBSETS, ids="+".join)
def test_any_subset_of_tasks_converges_and_reports_only_what_it_informs(tasks, tmp_path):
    truth = {"long": np.array([0.6, 0.2, 0.1, 0.05, 0.05]), "short": np.array([0.1, 0.2, 0.7])}
    posterior = fitted(simulate(truth, 10, np.random.default_rng(0), tasks), tmp_path).posterior

    names = {"slider": "kappa", "number": "a", "comparison": "b"}
    assert set(posterior.parameters) == {"w", *(names[task] for task in tasks)}
    assert posterior.fixed == ({"sigma": 0.28} if "slider" in tasks else {})
    assert bool(posterior.notes) == ("slider" not in tasks)
    mean = posterior.q.mean(axis=0)
    assert (mean[:5].argmax(), mean[5:].argmax()) == (0, 2)


def test_a_few_cells_without_sliders_keep_the_quick_path(tmp_path):
    study = small_study()
    items = tuple(replace(item, sliders=item.sliders.without([0])) for item in study.items)
    result = fitted(replace(study, items=items), tmp_path, draws=100, max_draws=5000)
    assert len(result.chains.legs) > 1
    assert not result.diagnostics.shortfalls


def test_gives_the_papers_table_2(service, real_data):
    parameters = service.get(service.fit(real_data / "franke2016", model="franke2016")).json()["parameters"]
    for name, published, tolerance in [
        ("w", 15.55, 0.25),
        ("kappa", 0.99, 0.006),
        ("a", 27.43, 0.9),
        ("b", 1.27, 0.03),
    ]:
        assert parameters[name]["mean"] == pytest.approx(published, abs=tolerance)
    assert parameters["sigma"] == {"mean": 0.28, "hdi": None, "fixed": True}
