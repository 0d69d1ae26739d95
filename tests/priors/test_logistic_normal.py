"""The density that stands for an item's draws, and its measure of fit."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.special import softmax

import crowdprior
from crowdprior.priors.logistic_normal import fit_logistic_normal, misfit


def simulate(location, scale, count=20_000):
    z = np.random.default_rng(7).standard_normal((count, len(location)))
    return softmax(location + z @ np.transpose(scale), axis=1)


def test_a_logistic_normal_is_recovered():
    scale = [[0.5, 0, 0], [0.3, 0.4, 0], [-0.2, 0, 0.6]]
    fitted = fit_logistic_normal(simulate([0, 1, -1], scale, 4000), ordered=True)
    # Only the ratios are identified.
    ratios = np.array([[-1, 1, 0], [-1, 0, 1]])
    assert_allclose(ratios @ fitted.location, [1, -1], atol=0.06)
    assert_allclose((ratios @ fitted.scale) @ (ratios @ fitted.scale).T, [[0.2, 0.14], [0.14, 0.85]], atol=0.07)
    assert fitted.misfit < 0.08


def test_with_nearly_empty_bins_it_predicts_and_updates_as_the_dirichlet_does():
    alpha, counts = np.array([0.2, 0.2, 8, 12, 3, 0.2]), np.array([0, 0, 10, 4, 6, 0])
    fitted = fit_logistic_normal(np.random.default_rng(0).dirichlet(alpha, 4000), ordered=True)
    q = simulate(fitted.location, fitted.scale)
    assert_allclose(q.mean(axis=0), alpha / alpha.sum(), atol=0.006)
    posterior = np.average(q, axis=0, weights=np.prod(q**counts, axis=1))
    assert_allclose(posterior, (alpha + counts) / (alpha + counts).sum(), atol=0.015)


@settings(max_examples=15)
@given(st.lists(st.sampled_from([0, 0.3, 2, 50, 1e6]), min_size=1, max_size=8).filter(any), st.booleans())
def test_any_draws_give_a_cholesky_factor_and_their_own_means(alpha, ordered):
    gammas = np.random.default_rng(0).standard_gamma(alpha, (1000, len(alpha)))
    draws = gammas / gammas.sum(axis=1, keepdims=True)
    location, scale, _ = fit_logistic_normal(draws, ordered)
    assert (np.diag(scale) > 0).all()
    assert not np.triu(scale, 1).any()
    assert (abs(simulate(location, scale).mean(axis=0) - draws.mean(axis=0)) <= draws.std(axis=0) / 5 + 1e-6).all()


def test_the_misfit_is_a_shift_in_standard_deviations():
    first = np.random.default_rng(0).normal(0.5, 0.05, 1000)
    shifted = first + 0.3 * first.std()
    assert misfit(np.c_[first, 1 - first], np.c_[shifted, 1 - shifted], ordered=True) == pytest.approx(0.3)


def test_two_separate_clouds_of_draws_do_not_fit():
    rng = np.random.default_rng(0)
    draws = np.vstack([rng.dirichlet([60, 140, 50], 1000), rng.dirichlet([140, 60, 50], 1000)])
    assert fit_logistic_normal(draws, ordered=True).misfit > 0.25


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "people", "model"),
    [("marbles-number", 120, "crowd"), ("ecb-spf", 5, "crowd"), ("franke2016", 4, "franke2016")],
)
def test_it_fits_real_studies_with_empty_bins_or_few_participants(real_data, name, people, model):
    responses, bins = (pd.read_csv(real_data / name / f"{table}.csv") for table in ("responses", "bins"))
    items = responses["item"].unique()[:3]
    responses = responses[responses["item"].isin(items)]
    responses = responses[responses["participant"].isin(responses["participant"].unique()[:people])]
    priors = crowdprior.fit(responses, bins[bins["item"].isin(items)], model=model, progress=False)
    found = json.loads(priors.export("density.json"))
    assert max(found["misfit"]) < 0.25
    for draws, location, scale in zip(priors.draws(4000).values(), found["Q_location"], found["Q_scale"], strict=True):
        ours, theirs = (q @ np.arange(q.shape[1]) for q in (draws, simulate(location, scale)))
        assert abs(theirs.mean() - ours.mean()) < 0.1 * ours.std()
        assert theirs.std() == pytest.approx(ours.std(), rel=0.12)
