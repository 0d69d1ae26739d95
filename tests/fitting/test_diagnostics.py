import numpy as np
import pytest
from arviz_stats.base import array_stats
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter

from crowdprior.fitting.diagnostics import convergence, diagnose, shortfalls

GOOD = {"max_rhat": 1.01, "min_ess_bulk": 400, "min_ess_tail": 400, "min_ess_bulk_q": 400, "divergences": 4}


@given(
    seed=st.integers(0, 1000),
    memory=st.floats(-0.8, 0.95),
    half=st.integers(50, 300),
    shift=st.sampled_from([0, 0.5]),
    decimals=st.sampled_from([1, 8]),
)
def test_agrees_with_arviz(seed, memory, half, shift, decimals):
    x = lfilter([1], [1, -memory], np.random.default_rng(seed).normal(size=(2, 4, 2 * half)))
    x[:, 0] += shift
    x = x.round(decimals)
    rhat, bulk, tail = convergence(x)
    assert rhat == pytest.approx(array_stats.rhat(x), abs=1e-4)
    assert bulk == pytest.approx(array_stats.ess(x, method="bulk"), rel=0.01)
    assert tail == pytest.approx(array_stats.ess(x, method="tail", prob=(0.05, 0.95)), rel=0.01)


def test_a_parameter_that_never_moves_has_not_converged():
    q = np.random.default_rng(0).normal(size=(4000, 40))
    assert not shortfalls(diagnose([q], [], 0, 4))
    assert len(shortfalls(diagnose([q], [np.ones(4000)], 0, 4))) == 3


def test_a_bin_that_is_stuck_in_another_place_in_each_chain_has_not_converged():
    moving = np.random.default_rng(0).normal(size=4000)
    assert not shortfalls(diagnose([], [moving], 0, 4))
    assert shortfalls(diagnose([np.arange(4.0).repeat(1000)[:, None]], [moving], 0, 4))


@pytest.mark.parametrize(
    ("worse", "named"),
    [
        ({"max_rhat": 1.011}, "R-hat"),
        ({"min_ess_bulk": 399}, "bulk"),
        ({"min_ess_tail": 399}, "tail"),
        ({"divergences": 5}, "diverged"),
    ],
)
def test_each_threshold_counts(worse, named):
    assert not shortfalls(dict(GOOD, chains=4, draws=1000))
    (shortfall,) = shortfalls(dict(GOOD | worse, chains=4, draws=1000))
    assert named in shortfall
