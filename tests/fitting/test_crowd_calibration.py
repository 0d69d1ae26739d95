"""The short form of benchmarks/calibration.py, and proof that it can fail."""

import numpy as np
import pytest

from crowdprior.fitting.models.crowd import bootstrap
from crowdprior.fitting.models.crowd.sample import Sample
from crowdprior.study.tasks import Sliders
from harness import planted
from harness.calibration import LOWEST, calibrated, score, studies, summary
from harness.crowds import CROWDS

pytestmark = pytest.mark.slow
STUDIES = 25


@pytest.fixture(scope="module")
def fits():
    simulated = [each for crowd in CROWDS for each in studies(crowd, STUDIES, raters=30)]
    return [(each, planted.fitted(each.study).sampled) for each in simulated]


def drawn_again(fits):
    """Q under whatever the test has broken, with Stan's draws kept."""
    rng = np.random.default_rng(0)
    return [fitted.program.posterior(fitted.checked_draws, rng).q() for _, fitted in fits]


def test_intervals_hold_for_bins_expected_values_and_differences(fits):
    coverage = summary(score(simulated, fitted.posterior.q()) for simulated, fitted in fits)
    assert calibrated(coverage), coverage
    assert coverage["efficiency"] > 1


def test_borrowing_does_not_wash_out_a_small_contrast(fits):
    served, plain = [], []
    for simulated, fitted in fits:
        averages = np.array([item[Sliders].given(item.scale).mean(axis=0) for item in simulated.study.items])
        for found, q in ((served, fitted.posterior.q().mean(axis=0).reshape(averages.shape)), (plain, averages)):
            found.extend((q[1::2] - q[::2]) @ np.arange(q.shape[1]))
    assert np.mean(served) > 0.85 * np.mean(plain) > 0


def test_a_model_that_is_too_sure_fails(fits, monkeypatch):
    monkeypatch.setattr(Sample, "student_factor", property(lambda sample: 0.6))
    coverage = summary(score(simulated, q) for (simulated, _), q in zip(fits, drawn_again(fits), strict=True))
    assert coverage["expected value"] < LOWEST
    assert not calibrated(coverage)


def contrast_spread(posteriors):
    means = [q.reshape(len(q), -1, 12) @ np.arange(12) for q in posteriors]
    return np.mean([(each[:, 1::2] - each[:, ::2]).std(axis=0) for each in means])


def test_a_model_that_forgets_who_rated_what_fails(fits, monkeypatch):
    monkeypatch.setattr(bootstrap, "PARTICIPANTS_PER_COMPONENT", 1000)
    # Coverage is near its ceiling either way, so the sharper statistic is the intervals' width.
    forgetful = drawn_again(fits)
    assert contrast_spread(forgetful) > 1.1 * contrast_spread(fitted.posterior.q() for _, fitted in fits)


@pytest.mark.parametrize("others", ["namers", "comparers"])
def test_answers_of_those_who_gave_no_sliders_lower_the_error(others):
    errors = np.zeros(2)
    for simulated in (each for crowd in CROWDS for each in studies(crowd, 3, raters=10, **{others: 40})):
        datasets = simulated.study, simulated.study.without(simulated.study.participants[10:])
        errors += [score(simulated, planted.fitted(each).sampled.posterior.q())["error"] for each in datasets]
    assert errors[0] < 0.95 * errors[1]
