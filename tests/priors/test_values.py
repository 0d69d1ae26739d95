"""A prior that rests on values answers from those, whatever its bins."""

import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from crowdprior.bins import Bin
from crowdprior.errors import BadInput
from crowdprior.priors.asking import on_each_draw
from crowdprior.priors.draws import Draws
from tests.priors.made import made, on_points, on_values


@given(st.integers(0, 2**32 - 1))
def test_answers_are_those_of_the_values_and_spans(seed):
    rng = np.random.default_rng(seed)
    draws, bins = on_values(rng.integers(0, 30, 25), [-np.inf, 10, 20, np.inf], rng, draws=10)
    priors, (lower, upper, _) = made({"x": (draws, bins)}), draws.cells
    prior, weights = priors["x"], draws.chains.reshape(10, -1)

    def at_most(x):
        return weights @ np.where(lower == upper, lower <= x, ((x - lower) / (upper - lower).clip(1e-9)).clip(0, 1))

    assert_allclose(prior.mean()["mean"], (weights @ (lower + upper) / 2).mean(), rtol=1e-6)
    assert_allclose(prior.probability(at_most=12)["mean"], at_most(12).mean(), atol=1e-6)
    for draw, (median,) in enumerate(on_each_draw(prior._fitted, "quantiles", {"p": [0.5]}).values):
        assert at_most(median - 1e-4)[draw] - 1e-6 <= 0.5 <= at_most(median)[draw] + 1e-6
    exported = np.load(io.BytesIO(priors.export("draws.npz", edges=[-np.inf, 12.5, np.inf])))
    assert_allclose(exported["draws"][:, 0, 0], at_most(12.5), atol=1e-6)
    assert_allclose(prior.rebin([-np.inf, 10, 20, np.inf])["probabilities"], prior.probabilities)


def test_comparisons_alone_answer_nothing_about_numbers():
    prior = made({"x": on_points([[0.2, 0.3, 0.1, 0.4]] * 4)}, rests_on="comparisons")["x"]
    for ask in (prior.mean, prior.quantiles, prior.stand_in, lambda: prior.plan(50)):
        with pytest.raises(BadInput, match="only comparisons"):
            ask()
    assert_allclose(on_each_draw(prior._fitted, "bins", {}).values.mean(axis=0), [0.2, 0.3, 0.1, 0.4])


def test_an_end_shortens_only_the_outermost_span():
    spans = np.array([[0, 10, 20], [10, 20, 30], [0, 1, 2]], float)
    bins = [Bin.between(lower, upper) for lower, upper, _ in spans.T]
    prior = made({"x": (Draws(np.array([[[0.25, 0.5, 0.25]] * 2]), spans), bins)})["x"]
    assert prior.mean(highest=22)["mean"] == 0.25 * 5 + 0.5 * 15 + 0.25 * 21
    assert prior.mean(lowest=8)["mean"] == 0.25 * 9 + 0.5 * 15 + 0.25 * 25
    for ends in ({"highest": 12}, {"highest": 20}, {"lowest": 12}, {"lowest": -5, "highest": 99}):
        assert prior.mean(**ends)["mean"] == 15


def test_an_end_may_lie_on_the_last_value_but_moves_nothing_from_among_the_values():
    draws, bins = on_values([2, 5, 12, 30], [-np.inf, 10, np.inf], np.random.default_rng(0), draws=10)
    prior = made({"x": (draws, bins)})["x"]
    assert_allclose(prior.rebin([2, 10, 30], lowest=2, highest=30)["probabilities"], prior.probabilities)
    assert prior.mean(lowest=4, highest=20)["mean"] == prior.mean()["mean"]


def test_a_view_on_other_bins_says_that_it_rests_on_those():
    prior = made({"x": on_values([2, 5, 12], [0, 10, 20], np.random.default_rng(0), draws=10)})["x"]
    assert prior._fitted.on_bins(edges=[0, 100]).served["rests_on"] == "bins"


def test_edges_that_would_lose_values_are_refused_with_advice_that_works():
    prior = made({"x": on_values([2, 5, 12], [0, 10, np.inf], np.random.default_rng(0), draws=10)})["x"]
    with pytest.raises(BadInput, match=r"1 to 13, or mass is lost\. The first may be -inf and the last inf"):
        prior.rebin([0, 5, 10], highest=10)
