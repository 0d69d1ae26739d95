"""The short form of benchmarks/calibration.py, and proof that it can fail."""

import numpy as np
import pytest

from benchmarks.calibration import HIGHEST, LOWEST, calibrated, fit_crowd, score, studies, summary
from crowdprior_worker.models.crowd import bootstrap
from crowdprior_worker.models.crowd.estimates import ESTIMATES
from tests.crowds import CROWDS

STUDIES = 15


@pytest.fixture(scope="module")
def fits(tmp_path_factory):
    simulated = [each for crowd in CROWDS for each in studies(crowd, STUDIES, raters=30)]
    return [(each, fit_crowd(each.dataset, tmp_path_factory.mktemp("fit"))) for each in simulated]


def drawn_again(fits, **changes):
    """Coverage with Stan's draws kept, but for these variables."""
    rng, scores = np.random.default_rng(0), []
    for simulated, fitted in fits:
        draws = fitted.chains.read(every=5)
        draws |= {name: np.broadcast_to(value, draws[name].shape) for name, value in changes.items()}
        scores.append(score(simulated, fitted.model.posterior(draws, rng).q))
    return summary(scores)


def test_intervals_hold_for_bins_expected_values_and_differences(fits):
    coverage = summary(score(simulated, fitted.posterior.q) for simulated, fitted in fits)
    assert calibrated(coverage), coverage
    assert coverage["efficiency"] > 1


def test_borrowing_does_not_wash_out_a_small_contrast(fits):
    served, plain = [], []
    for simulated, fitted in fits:
        averages = np.array([item.sliders.normalised.mean(axis=0) for item in simulated.dataset.items])
        for found, q in ((served, fitted.posterior.q.mean(axis=0).reshape(averages.shape)), (plain, averages)):
            found.extend((q[1::2] - q[::2]) @ np.arange(q.shape[1]))
    assert np.mean(served) > 0.85 * np.mean(plain) > 0


def test_a_model_that_always_smooths_fails(fits):
    coverage = drawn_again(fits, blend=np.eye(len(ESTIMATES))[ESTIMATES.index("broad")])
    assert coverage["bins"] < LOWEST
    assert not calibrated(coverage)


def test_a_model_that_forgets_who_rated_what_fails(fits, monkeypatch):
    rng, weigh = np.random.default_rng(1), bootstrap._member_weights
    monkeypatch.setattr(bootstrap, "_member_weights", lambda panel, g, rest: weigh(panel, rng.permutation(g), rest))
    coverage = drawn_again(fits)
    assert coverage["difference"] > HIGHEST
    assert not calibrated(coverage)


@pytest.mark.parametrize("others", ["namers", "comparers"])
def test_answers_of_those_who_gave_no_sliders_lower_the_error(others, tmp_path_factory):
    errors = np.zeros(2)
    for simulated in (each for crowd in CROWDS for each in studies(crowd, 3, raters=10, **{others: 40})):
        datasets = simulated.dataset, simulated.dataset.without(simulated.dataset.participants[10:])
        errors += [
            score(simulated, fit_crowd(each, tmp_path_factory.mktemp("fit")).posterior.q)["error"] for each in datasets
        ]
    assert errors[0] < 0.95 * errors[1]
