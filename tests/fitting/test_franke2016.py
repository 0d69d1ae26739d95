from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import digamma, expit, logit, polygamma

from crowdprior.bins import Bin
from crowdprior.fitting.chains import Chains
from crowdprior.fitting.diagnostics import shortfalls
from crowdprior.fitting.models.franke2016 import candidates, model
from crowdprior.priors.summaries import hdi
from crowdprior.study.example import random_truth, simulate
from crowdprior.study.scale import Scale
from crowdprior.study.study import Item, Study
from crowdprior.study.tasks import Sliders
from harness import planted
from harness.running import small_study

SUBSETS = [tasks for size in (1, 2, 3) for tasks in combinations(("slider", "number", "comparison"), size)]


def fitted(study, **settings):
    return planted.fitted(study, "franke2016", **settings).sampled


@pytest.mark.slow
def test_recovers_a_known_q_and_w():
    rng, w = np.random.default_rng(0), 30
    truth = list(random_truth(9, 8, rng).values())
    items = []
    for number, q in enumerate(truth):
        ratings = expit(rng.normal(logit(rng.dirichlet(w * q, 30)), 0.1))
        items.append(Item.of(str(number), Scale(tuple(Bin(str(k)) for k in range(8))), Sliders(np.arange(30), ratings)))
    posterior = fitted(Study(tuple(map(str, range(30))), tuple(items)), sigma=0.1).posterior

    lower, upper = hdi(posterior.q())
    true_q = np.concatenate(truth)
    assert np.mean((lower <= true_q) & (true_q <= upper)) >= 0.85
    assert abs(posterior.q().mean(axis=0) - true_q).sum() / 2 / len(truth) < 0.04
    lower, upper = hdi(posterior.parameters["w"], 0.99)
    assert lower < w < upper


@pytest.mark.parametrize("tasks", SUBSETS, ids="+".join)
@pytest.mark.slow
def test_any_subset_of_tasks_converges_and_reports_only_what_it_informs(tasks):
    truth = {"long": np.array([0.6, 0.2, 0.1, 0.05, 0.05]), "short": np.array([0.1, 0.2, 0.7])}
    posterior = fitted(simulate(truth, 10, np.random.default_rng(0), tasks)).posterior

    names = {"slider": "kappa", "number": "a", "comparison": "b"}
    assert set(posterior.parameters) == {"w", *(names[task] for task in tasks)}
    assert posterior.fixed == ({"sigma": 0.28} if "slider" in tasks else {})
    assert bool(posterior.notes) == ("slider" not in tasks)
    mean = posterior.q().mean(axis=0)
    assert (mean[:5].argmax(), mean[5:].argmax()) == (0, 2)


def test_a_few_cells_without_sliders_keep_the_quick_path(monkeypatch):
    study = small_study()
    items = tuple(item.having(item[Sliders].without([0])) for item in study.items)
    runs, carry_on = [], Chains.carry_on

    def counted(chains, *arguments):
        carry_on(chains, *arguments)
        runs.append(len(chains.runs))

    monkeypatch.setattr(Chains, "carry_on", counted)
    result = fitted(replace(study, items=items), draws=100, max_draws=5000)
    assert max(runs) > 1
    assert not shortfalls(result.diagnostics)


@pytest.fixture(scope="module")
def few_items():
    rng = np.random.default_rng(0)
    return fitted(simulate(random_truth(3, 12, rng), 15, rng))


def test_the_beliefs_coordinates_are_nearly_independent_of_q(few_items):
    """They move slowly, so Q would mix slowly if it depended on them."""
    data, draws = few_items.program.data, few_items.checked_draws
    by_item = draws["z_p"] @ np.eye(data["J"])[data["slider_item"] - 1]
    pairs = zip(by_item.reshape(len(by_item), -1).T, draws["z_q"].reshape(len(by_item), -1).T, strict=True)
    assert abs(np.mean([np.corrcoef(pair)[0, 1] for pair in pairs])) < 0.06


@pytest.mark.parametrize(("link", "a_rate"), [("mode", 0.1), ("difference", 1)])
@pytest.mark.slow
def test_answers_that_always_follow_the_peak_leave_the_posterior_round(link, a_rate):
    """With a low rate, a is as large as it would be in a study of ten times the items."""
    rng = np.random.default_rng(0)
    study = planted.by_the_peak(planted.with_bumps(simulate(random_truth(4, 12, rng), 20, rng), rng), rng)
    result = fitted(study, comparison_link=link, a_rate=a_rate)

    z_scalars = result.checked_draws["z_scalars"]
    assert (abs(z_scalars[:, 2:].mean(axis=0)) < 1.5).all()
    assert (abs(np.log(z_scalars.std(axis=0))) < np.log(1.5)).all()
    assert result.checked_draws["z_p"].std(axis=0).max() < 2.2
    assert result.diagnostics["draws"] <= 1350


@given(shape=st.floats(2, 1e3), rate=st.floats(1e-3, 1e3), count=st.integers(0, 100_000))
def test_the_grid_finds_a_scalar_of_any_size_and_precision(shape, rate, count):
    # So many exponential waits of length 1 make a Gamma posterior, the moments of whose log are known.
    found = candidates.log_scalar(lambda value: np.full((1, 1), count * (np.log(value) - value)), shape, rate)
    sd = np.sqrt(polygamma(1, shape + count))
    assert found.centre == pytest.approx(digamma(shape + count) - np.log(rate + count), abs=0.2 * sd)
    assert found.scale == pytest.approx(sd, rel=0.2)


def test_beliefs_are_the_same_in_blocks(few_items, monkeypatch):
    study = few_items.program.study
    arguments = study.items[0], study.by_item(few_items.checked_q)[0], few_items.checked_draws, None
    whole = few_items.program.beliefs(*arguments)
    monkeypatch.setattr(model, "BLOCK", 7 * whole[0].size)
    assert np.allclose(few_items.program.beliefs(*arguments), whole)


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
