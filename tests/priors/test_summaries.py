import numpy as np
import pytest
from arviz_stats.base import array_stats
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from crowdprior.priors.draws import Draws, pack, unpack
from crowdprior.priors.summaries import hdi, robust_mean
from crowdprior.study.bootstrap import MOST_RESAMPLED, bootstrap_mean, bootstrap_share


@given(seed=st.integers(0, 1000), mass=st.floats(0.05, 0.99), count=st.integers(100, 500))
def test_hdi_agrees_with_arviz(seed, mass, count):
    draws = np.random.default_rng(seed).gamma(1.5, size=(count, 3))
    assert np.array_equal(np.transpose(hdi(draws, mass)), array_stats.hdi(draws, mass, axis=0))


@pytest.mark.parametrize("participants", [200, MOST_RESAMPLED + 1])
def test_the_bootstrap_has_the_width_of_a_standard_error(participants):
    shares = np.random.default_rng(0).dirichlet([4, 3, 2], participants)
    result = bootstrap_mean(shares)
    width = np.subtract(result["upper"], result["lower"])
    assert width == pytest.approx(2 * 1.96 * shares.std(axis=0) / np.sqrt(participants), rel=0.1)


@given(seed=st.integers(0, 1000), bins=st.integers(2, 80), alpha=st.sampled_from([0.005, 1, 100]))
def test_stored_draws_stay_positive_simplexes(seed, bins, alpha):
    draws = np.random.default_rng(seed).dirichlet(np.full(bins, alpha), (2, 5))
    stored = unpack(pack(Draws(draws))).chains
    assert abs(stored.sum(axis=-1) - 1).max() < 1e-12
    assert stored.min() > 0
    assert np.allclose(stored, draws, rtol=1e-6)


@given(count=st.integers(1, 300), share=st.floats(0, 1))
def test_the_bootstrap_of_a_share_is_binomial(count, share):
    share = round(share * count) / count
    found = bootstrap_share(np.array([share]), np.array([count]))
    assert [*found["lower"], *found["upper"]] == pytest.approx(stats.binom.ppf([0.025, 0.975], count, share) / count)


@pytest.mark.parametrize(("low_draws", "estimate"), [(1, 1000), (4, 1000), (20, 900)])
def test_an_estimate_stays_within_its_hdi_where_nearly_all_draws_agree(low_draws, estimate):
    draws = np.array([500.0] * low_draws + [1000.0] * (100 - low_draws))
    assert robust_mean(draws) == estimate
