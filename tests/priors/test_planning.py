import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from crowdprior.errors import BadInput
from crowdprior.priors.planning import student_bound
from tests.priors.made import made, on_points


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
