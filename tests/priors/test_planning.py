import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import crowdprior
from crowdprior.errors import BadInput
from crowdprior.priors.planning import student_bound
from harness.pilots import planned_over_real
from tests.priors.made import made, on_points, on_values


def pilot(spread=0.1, **fields):
    """Of 20 participants whose chances of yes have this standard deviation."""
    means = 0.5 + spread / np.sqrt(20) * stats.t(19).ppf(np.linspace(0, 1, 2002)[1:-1])
    return made({"x": on_points(np.stack([1 - means, means], axis=1))}, **fields)["x"]


@given(st.integers(1, 10**7), st.floats(0.01, 0.999))
def test_students_t_is_scipys(df, mass):
    assert student_bound(df, mass) == pytest.approx(stats.t(df).ppf((1 + mass) / 2), rel=1e-3)


@pytest.mark.parametrize("participants", [5, 20, 120, 5000])
def test_the_planned_width_is_students_and_leads_back_to_its_size(participants):
    width = pilot().plan(participants)["mean_width"]
    assert width == pytest.approx(2 * stats.t(participants - 1).ppf(0.975) * 0.1 / np.sqrt(participants), rel=0.01)
    assert pilot().plan(width=width)["participants"] == participants
    assert pilot().plan(width=width * 0.99999)["participants"] == participants + 1


@pytest.mark.parametrize(
    ("prior", "query", "words"),
    [
        ({"model": "franke2016"}, {"participants": 50}, "default model"),
        ({"participants": 4}, {"participants": 50}, "needs 5"),
        ({"spread": 0}, {"participants": 50}, "no spread"),
        ({}, {}, "either participants"),
        ({}, {"width": 1e-9}, "needs over"),
    ],
)
def test_a_plan_that_cannot_be_right_is_refused(prior, query, words):
    with pytest.raises(BadInput, match=words):
        pilot(**prior).plan(**query)


def test_a_spread_that_is_one_answers_is_refused():
    rng = np.random.default_rng(1)
    usual = list(range(41, 60))
    items = {
        name: on_values([*usual, last], [-np.inf, 50, 60, np.inf], rng) for name, last in {"a": 60, "b": 5000}.items()
    }
    priors = made(items, describes="best_guesses")
    assert priors["a"].plan(80)["mean_width"] < priors["a"].plan(20)["mean_width"] / 2
    with pytest.raises(BadInput, match="from one answer"):
        priors["b"].plan(80)


def test_a_plan_from_a_fit_is_the_one_worked_out_by_hand():
    values = np.random.default_rng(2).gamma(4, 10, 30).round()
    responses = pd.DataFrame({"participant": range(30), "item": "x", "task": "number", "value": values})
    by_hand = 2 * stats.t(199).ppf(0.975) * values.std(ddof=1) / np.sqrt(200)
    assert crowdprior.fit(responses, progress=False)["x"].plan(200)["mean_width"] == pytest.approx(by_hand, rel=0.05)


@pytest.mark.parametrize("study", ["crosetto-temperature", "degen-facts", "jern-everyday"])
def test_on_real_studies_the_planned_width_is_typically_within_a_quarter(study, real_data):
    assert np.nanmedian(abs(planned_over_real(real_data / study, 100, range(2)) - 1)) < 0.25
