"""Questions, rebinning and Bayes' rule as functions on draws."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from crowdprior.bins import Bin
from crowdprior.errors import BadInput
from crowdprior.priors import bayes
from crowdprior.priors.comparing.from_draws import _independent_sum
from crowdprior.priors.number_line import NumberLine
from crowdprior.priors.questions import expected_value, probability, quantiles

INF = np.inf
# Few distinct values, so that points and edges often coincide.
places = st.integers(-12, 12).map(lambda k: k / 10)
seeds = st.integers(0, 2**32 - 1)


def scale_of(*bounds, **reach):
    return NumberLine.of("x", [Bin("b", a, b) for a, b in bounds], **reach)


def some_draws(seed, bins):
    return np.random.default_rng(seed).dirichlet(np.full(bins, 0.1), 20).clip(1e-38)


@st.composite
def edge_lists(draw):
    """Rising, some of them twice, which makes a point bin."""
    distinct = sorted(draw(st.sets(places, min_size=3, max_size=8)))
    return sorted(distinct + list(draw(st.sets(st.sampled_from(distinct)))))


@st.composite
def scales(draw):
    """Ranges, points and gaps."""
    edges = np.array(draw(edge_lists()))
    kept = sorted(draw(st.sets(st.integers(0, len(edges) - 2), min_size=2)))
    return NumberLine("x", edges[:-1][kept], edges[1:][kept])


@given(scales(), edge_lists(), seeds)
def test_rebinning_keeps_the_mass(scale, inner, seed):
    draws = some_draws(seed, len(scale.lower))
    moved = scale.rebin(draws, [-INF, *inner, INF])
    assert (moved >= 0).all()
    assert_allclose(moved.sum(axis=1), draws.sum(axis=1), rtol=0, atol=1e-14)


@given(edge_lists(), st.booleans(), st.booleans(), seeds)
def test_rebinning_to_the_same_edges_changes_nothing(edges, open_below, open_above, seed):
    edges = np.array([-INF] * open_below + edges + [INF] * open_above)
    draws = some_draws(seed, len(edges) - 1)
    assert_array_equal(NumberLine("x", edges[:-1], edges[1:]).rebin(draws, edges), draws)


@given(seeds, st.integers(2, 12))
def test_two_updates_equal_one_with_the_product_of_their_likelihoods(seed, bins):
    rng = np.random.default_rng(seed)
    first, second = np.exp(rng.normal(0, 20, (2, bins))) * (rng.random((2, bins)) > 0.2 * (np.arange(bins) > 0))
    draws = some_draws(seed, bins)
    once, evidence_first = bayes.update(draws, first)
    twice, evidence_second = bayes.update(once, second)
    together, evidence = bayes.update(draws, first * second)
    assert_allclose(twice, together, rtol=1e-10)
    assert_allclose(evidence_first * evidence_second, evidence, rtol=1e-10)


@given(seeds)
def test_running_backwards_undoes_an_update(seed):
    draws, likelihood = some_draws(seed, 5), np.exp(np.random.default_rng(seed).normal(0, 10, 5))
    posterior, evidence = bayes.update(draws, likelihood)
    prior, same_evidence = bayes.implied_prior(posterior, likelihood)
    assert_allclose(prior, draws, rtol=1e-10)
    assert_allclose(same_evidence, evidence, rtol=1e-10)


def test_a_tiny_prior_times_a_tiny_likelihood_is_not_impossible():
    posterior, _ = bayes.update(np.array([[1, 1e-200, 1e-200, 0]]), np.array([0, 1e-200, 3e-200, 1]))
    assert_allclose(posterior, [[0, 0.25, 0.75, 0]])


@given(scales(), seeds)
def test_answers_agree_with_sampling_the_quantity_itself(scale, seed):
    rng = np.random.default_rng(seed)
    q = rng.dirichlet(np.ones(len(scale.lower)), 1)
    bins = rng.choice(q.size, 40_000, p=q[0])
    values = rng.uniform(scale.lower[bins], scale.upper[bins])
    assert expected_value(scale, q) == pytest.approx(values.mean(), abs=0.025)
    assert probability(scale, q, -0.3, 0.5) == pytest.approx(((values >= -0.3) & (values <= 0.5)).mean(), abs=0.012)
    edges = [-2, -0.3, 0.5, 2]
    assert_allclose(scale.rebin(q, edges)[0], np.histogram(values, edges)[0] / len(values), atol=0.012)
    for level, found in zip((0.1, 0.5, 0.9), quantiles(scale, q, (0.1, 0.5, 0.9))[0], strict=True):
        assert (values < found).mean() - 0.012 <= level <= (values <= found).mean() + 0.012


def test_an_open_bin_is_asked_about_only_where_it_matters():
    q, bounds = np.array([[0.2, 0.5, 0.3]]), [(None, 0), (0, 10), (10, None)]
    scale = scale_of(*bounds)
    assert probability(scale, q, at_least=10) == pytest.approx(0.3)
    assert quantiles(scale, q, [0.45])[0] == pytest.approx(5)
    assert_allclose(scale.rebin(q, [-INF, 5, INF]), [[0.45, 0.55]])
    for needs, ask in {
        "lowest and highest": lambda: expected_value(scale, q),
        "highest": lambda: probability(scale, q, at_least=11),
        "lowest": lambda: quantiles(scale, q, [0.1]),
    }.items():
        with pytest.raises(BadInput, match=rf"Say so with {needs},"):
            ask()
    assert expected_value(scale_of(*bounds, lowest=-10, highest=30), q) == pytest.approx(-1 + 2.5 + 6)


@pytest.mark.parametrize("reach", [{"highest": 10}, {"highest": 3}, {"lowest": 1}])
def test_a_reach_never_cuts_mass_off(reach):
    with pytest.raises(BadInput, match=next(iter(reach))):
        scale_of((0, 10), (10, None), **reach)


def test_a_reach_beyond_a_closed_end_moves_nothing():
    assert expected_value(scale_of((0, 2), (2, 4), lowest=-9, highest=99), np.array([[0.5, 0.5]])) == 2


@pytest.mark.parametrize("count", [4000, 3000])
def test_draws_with_the_same_random_numbers_are_not_paired(count):
    noise = np.random.default_rng(0).normal(size=4000)
    assert _independent_sum(noise, -noise[:count]).std() == pytest.approx(np.sqrt(2), rel=0.05)
