from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import crowdprior
from crowdprior.errors import BadInput
from crowdprior.priors.student import student_bound, student_power
from harness.comparisons import crossed, numbers, unfitted
from harness.pilots import planned_and_found, planned_over_real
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


@given(st.floats(1, 10**6), st.floats(-8, 8), st.sampled_from([0.8, 0.95, 0.99]))
def test_power_is_that_of_scipys_noncentral_t(df, noncentrality, mass):
    assert student_power(df, noncentrality, mass) == pytest.approx(t_test_power(df, noncentrality, mass), abs=1e-3)


def t_test_power(df, noncentrality, mass=0.95):
    bound = stats.t(df).ppf((1 + mass) / 2)
    return stats.nct(df, noncentrality).sf(bound) + stats.nct(df, -noncentrality).sf(bound)


def standardised(rng, count):
    return stats.zscore(rng.normal(size=count), ddof=1)


def two_items(first, second, paired):
    others = np.arange(len(second)) + (0 if paired else len(first))
    priors = unfitted([numbers("a", np.arange(len(first)), first), numbers("b", others, second)])
    return partial(priors.plan_contrast, weights={"a": 1, "b": -1})


def test_half_a_standard_deviation_takes_the_textbooks_34_pairs_or_64_a_group():
    rng = np.random.default_rng(1)
    before = rng.normal(0, 10, 20)
    paired = two_items(before + standardised(rng, 20), before, paired=True)(power=0.8, effect=0.5)
    assert (paired["participants"], paired["participants_per_item"]) == (34, 34)
    assert paired["power"] == pytest.approx(0.8078, abs=1e-4)
    groups = two_items(standardised(rng, 20), standardised(rng, 20), paired=False)(power=0.8, effect=0.5)
    assert (groups["participants"], groups["participants_per_item"]) == (128, 64)
    assert groups["power"] == pytest.approx(0.8015, abs=1e-4)


def test_unequal_groups_are_planned_by_welchs_test_for_the_pilots_own_effect():
    rng = np.random.default_rng(2)
    plan = two_items(2 + 3 * standardised(rng, 15), standardised(rng, 30), paired=False)(participants=60)
    variances = np.array([9 / 20, 1 / 40])
    df = variances.sum() ** 2 / (variances**2 / [19, 39]).sum()
    assert plan["mean_width"] == pytest.approx(2 * stats.t(df).ppf(0.975) * variances.sum() ** 0.5, rel=1e-4)
    assert (plan["effect"], plan["power"]) == pytest.approx((2, t_test_power(df, 2 / variances.sum() ** 0.5)), rel=1e-4)
    assert "pilot's own estimate" in plan["note"]


@pytest.mark.parametrize("over", ["participants", "items"])
@pytest.mark.parametrize(("question", "query"), [("mean", {}), ("probability", {"at_least": 0.5})])
def test_a_plan_for_the_pilots_own_size_is_the_pilots_interval(question, query, over):
    priors = crossed(np.random.default_rng(3), 6, design="latin")
    query |= {"factor": "condition", "level": "1", "over": over}
    hdi = priors.contrast(question, **query)["hdi"]
    plan = priors.plan_contrast(question, participants=30, **query)
    assert plan["mean_width"] == plan["pilot_mean_width"] == pytest.approx(hdi["upper"] - hdi["lower"])


def test_over_items_no_number_of_participants_makes_up_for_few_items():
    priors = crossed(np.random.default_rng(3), 6, item_sd=2)
    query = {"factor": "condition", "level": "1", "power": 0.8, "effect": 0.3}
    assert priors.plan_contrast(**query)["participants"] < 200
    with pytest.raises(BadInput, match="more items"):
        priors.plan_contrast(over="items", **query)


def test_a_planned_power_is_what_simulated_studies_have():
    rng = np.random.default_rng(4)
    (planned,), (found,) = planned_and_found(rng, "latin", pilot_size=2000, pilots=1, studies=300)
    # The standard error of what is found is 0.023.
    assert found == pytest.approx(planned, abs=0.09)


def test_where_one_item_cannot_be_planned_the_others_still_are():
    values = np.random.default_rng(2).gamma(4, 10, 30).round()
    responses = pd.DataFrame({"participant": range(30), "item": "x", "task": "number", "value": values})
    priors = crowdprior.fit(pd.concat([responses, responses[:3].assign(item="few")]), progress=False)
    plans = priors.ask("plan", participants=200, at_least=40)
    share = (values >= 40).mean()
    by_hand = 2 * stats.t(199).ppf(0.975) * np.sqrt(share * (1 - share) / 200)
    assert plans["items"]["x"]["mean_width"] == pytest.approx(by_hand, rel=0.15)
    frame = priors.to_frame(plans).set_index("item")
    assert "needs 5" in frame.refused["few"]
    assert frame.mean_width.isna().to_dict() == {"few": True, "x": False}
    assert frame.loc["x", ["question", "at_least"]].tolist() == ["probability", 40]
    with pytest.raises(BadInput, match="needs 5"):
        priors["few"].plan(200)


def test_one_items_power_is_the_one_sample_tests():
    assert pilot().plan(power=0.8, effect=0.05)["participants"] in (33, 34)
    with pytest.raises(BadInput, match="effect: A power needs it"):
        pilot().plan(power=0.8)


def test_a_contrast_is_not_planned_from_draws_or_from_a_pilot_that_shows_nothing():
    rng = np.random.default_rng(5)
    bundle = made({item: on_points(rng.dirichlet([5, 5], 100)) for item in "ab"})
    with pytest.raises(BadInput, match="participants' own answers"):
        bundle.plan_contrast(weights={"a": 1, "b": -1}, power=0.8)
    usual = np.arange(20.0)
    for first, second, words in [
        (usual, usual + 1, "no spread"),
        (usual[:3], usual[:3] ** 2, "Too few"),
        (np.append(usual[1:], 1e6), usual[::-1], "from one answer"),
    ]:
        with pytest.raises(BadInput, match=words):
            two_items(first, second, paired=True)(power=0.8)
