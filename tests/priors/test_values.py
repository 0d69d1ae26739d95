"""A prior that rests on values answers from those, whatever its bins."""

import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from crowdprior.errors import BadInput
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
    for draw, (median,) in enumerate(prior.values("quantiles", p=[0.5])[1]):
        assert at_most(median - 1e-4)[draw] - 1e-6 <= 0.5 <= at_most(median)[draw] + 1e-6
    exported = np.load(io.BytesIO(priors.export("draws.npz", edges=[-np.inf, 12.5, np.inf])))
    assert_allclose(exported["draws"][:, 0, 0], at_most(12.5), atol=1e-6)
    assert_allclose(prior.rebin([-np.inf, 10, 20, np.inf])["probabilities"], prior.probabilities)


def test_comparisons_alone_answer_nothing_about_numbers():
    prior = made({"x": on_points([[0.2, 0.3, 0.1, 0.4]] * 4)}, rests_on="comparisons")["x"]
    for ask in (prior.mean, prior.quantiles, prior.stand_in, lambda: prior.plan(50)):
        with pytest.raises(BadInput, match="only comparisons"):
            ask()
    assert_allclose(prior.ask("bins")["probabilities"], [0.2, 0.3, 0.1, 0.4])
