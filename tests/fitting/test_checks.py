"""The checks on real Stan fits of simulated studies, where the truth is known."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logit, softmax

from crowdprior.bins import Bin
from crowdprior.fitting.checks import criticism, predictions
from crowdprior.fitting.checks.predictions import smaller_tail, upper_tail
from crowdprior.fitting.checks.sliders import statistics
from crowdprior.priors.summaries import estimate
from crowdprior.study.example import example_study
from crowdprior.study.scale import Scale
from crowdprior.study.study import Item
from crowdprior.study.tasks import Comparisons, Numbers, Sliders
from harness.planted import backwards, checks_of, fitted, flagged, from_crowd, from_franke2016

BINS = Scale(tuple(Bin(str(k)) for k in range(3)))


@pytest.fixture(scope="module")
def paper_like():
    return fitted(from_franke2016(80, 3, 6, np.random.default_rng(0)), "franke2016")


@pytest.mark.parametrize("model", ["crowd", "franke2016"])
def test_someone_who_answers_backwards_has_small_p_values_and_no_flag(model):
    checks = checks_of(fitted(backwards(example_study(), 7), model))
    assert flagged(checks) == []
    cells = checks["items"]["text messages"]["p_values"]
    assert cells["new_participant"]["mean"][6] < 0.025
    assert (cells["own_belief"] is None) == (model == "crowd")


def is_alarming(checks):
    return any(task["too_many"] for task in checks["tasks"].values()) or any(x["plain"] for x in checks["surprising"])


def assert_as_chance_gives(results):
    studies = [checks_of(result) for result in results]
    # By design, chance raises an alarm in up to one study in twenty. A fault raises it in all.
    assert sum(map(is_alarming, studies)) <= 1, "alarms"
    items = [item for checks in studies for item in checks["items"].values()]
    cells = np.concatenate([item["p_values"]["new_participant"]["mean"] for item in items])
    assert 0.1 < (cells < 0.1).mean() < 0.3, "p-values"


@pytest.fixture(scope="module", params=["crowd", "franke2016"])
def from_the_model(request, paper_like):
    if request.param == "crowd":
        return [fitted(from_crowd(500, 4, 8, np.random.default_rng(seed))) for seed in range(3)]
    others = [from_franke2016(80, 3, 6, np.random.default_rng(seed)) for seed in (1, 2)]
    return [paper_like, *(fitted(study, "franke2016") for study in others)]


@pytest.mark.slow
def test_data_from_the_model_surprise_as_often_as_chance(from_the_model):
    assert_as_chance_gives(from_the_model)


@pytest.mark.slow
def test_that_test_fails_if_the_predicted_ranges_are_too_narrow(from_the_model, monkeypatch):
    monkeypatch.setattr(predictions, "estimate", lambda draws: estimate(0.9 * draws.mean(axis=0) + 0.1 * draws))
    with pytest.raises(AssertionError, match="alarms"):
        assert_as_chance_gives(from_the_model)


@pytest.mark.slow
def test_that_test_fails_if_the_p_values_are_twice_too_small(from_the_model, monkeypatch):
    monkeypatch.setattr("crowdprior.fitting.checks.sliders.smaller_tail", lambda *both: smaller_tail(*both) / 2)
    with pytest.raises(AssertionError, match="p-values"):
        assert_as_chance_gives(from_the_model)


def test_numbers_that_contradict_the_sliders_are_plain_misses():
    study = example_study()
    first = study.items[0]
    contrary = first.having(replace(first[Numbers], bin=np.full(len(first[Numbers]), 11)))
    worst = checks_of(fitted(replace(study, items=(contrary, *study.items[1:])), "crowd"))["surprising"][0]
    assert (worst["item"], worst["task"], worst["bins"], worst["plain"]) == (first.name, "number", [12], True)
    assert worst["observed"] == pytest.approx(1)


def test_rebuilt_beliefs_differ_from_the_sliders_by_the_models_noise(paper_like):
    model, draws = paper_like.sampled.program, paper_like.sampled.checked_draws
    for item, q in zip(model.study.items, model.study.by_item(paper_like.sampled.checked_q), strict=True):
        beliefs = model.beliefs(item, q, draws, np.random.default_rng(0))
        sliders = logit((1 - 2e-6) * item[Sliders].given(item.scale) + 1e-6)
        noise = sliders - draws["scalars"][:, 1, None, None] * logit(beliefs)
        # Five of six directions are free to vary, by sigma.
        assert 0.8 * 0.28 < noise.std() < 0.28
        assert beliefs.mean(axis=(0, 1)) == pytest.approx(q.mean(axis=0), abs=0.03)


def test_beliefs_without_sliders_are_new_ones_weighted_by_bayes_rule(monkeypatch):
    monkeypatch.setattr("crowdprior.fitting.sampling.MOST_CHECKED", 4000)
    rng = np.random.default_rng(0)
    study = from_franke2016(24, 1, 5, rng, w=6)
    item = study.items[0].having(study.items[0][Sliders].without(range(12)), Comparisons())
    result = fitted(replace(study, items=(item,)), "franke2016").sampled
    arguments = item, result.checked_q, result.checked_draws, rng
    beliefs, new = result.program.beliefs(*arguments).mean(axis=0), result.program.newcomers(*arguments)
    likelihood = softmax(result.checked_draws["scalars"][:, 2, None, None] * new, axis=-1)
    # (bin named, bin).
    expected = np.einsum("dpn,dpk->nk", likelihood, new) / likelihood.sum(axis=(0, 1))[:, None]
    assert beliefs[:12] == pytest.approx(expected[item[Numbers].bin[:12]], abs=0.03)


def test_the_seed_settles_the_checks_and_blocks_do_not_bias_them(paper_like, monkeypatch):
    whole = checks_of(paper_like)
    assert whole == checks_of(paper_like)
    assert whole != checks_of(replace(paper_like, request=paper_like.request | {"seed": 6}))
    monkeypatch.setattr(criticism, "BLOCK", 20_000)
    for name, item in checks_of(paper_like)["items"].items():
        for task, found in item["tasks"].items():
            expected = whole["items"][name]["tasks"][task]["predicted"]["mean"]
            assert found["predicted"]["mean"] == pytest.approx(expected, abs=0.015)


def test_shares_count_a_participant_once_and_a_pair_in_either_order():
    who = np.array([0, 0, 1])
    item = Item.of(
        "x",
        BINS,
        Sliders(who, np.array([[1.0, 0, 0], [0, 5, 0], [0, 0, 2]])),
        Numbers(who, np.array([0, 1, 2]), np.full(3, np.nan)),
        Comparisons(who, chosen=np.array([2, 1, 0]), other=np.array([0, 0, 2])),
    )
    tasks = item.answers
    shares = {name: task.shares(task.given(BINS)[None], BINS)[0].tolist() for name, task in tasks.items()}
    assert shares == {"slider": [0.25, 0.25, 0.5], "number": [0.25, 0.25, 0.5], "comparison": [1, 0.5]}
    assert tasks["comparison"].share_bins(BINS).tolist() == [[0, 1], [0, 2]]


def test_mean_and_entropy_of_sliders():
    found = statistics(np.array([[0, 0, 0, 1], [0.25, 0.25, 0.25, 0.25]]))
    assert found == pytest.approx(np.array([[4, 0], [2.5, np.log(4)]]))


@given(st.lists(st.integers(0, 5), min_size=2, max_size=30), st.floats(0, 1))
def test_p_values_are_valid_with_ties(values, level):
    """Whichever of some exchangeable values is the real one, p is at most a level no more often than that."""
    values = np.array(values, float)
    cases = [(value, np.delete(values, at)) for at, value in enumerate(values)]
    assert np.mean([upper_tail(*case) <= level for case in cases]) <= level
    assert np.mean([smaller_tail(*case) <= level for case in cases]) <= 2 * level


def test_the_checks_close_an_open_bin_at_its_reach():
    study = example_study()
    (watch,) = [item for item in study.items if item.name == "watch"]
    middles = np.append(np.arange(25, 550, 50), (550 + 1000) / 2)
    means = watch[Sliders].given(watch.scale) @ middles

    checks = checks_of(fitted(study))["items"]["watch"]
    assert checks["by_hand"]["mean"]["plain"] == pytest.approx(means.mean())
    assert checks["variance"]["disagreement"]["estimate"] == pytest.approx(means.var())
