"""Flags find the careless in every task, and spare the honest. No model is fitted."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from crowdprior.bins import Bin
from crowdprior.flags import randomness
from crowdprior.flags.screening import screen
from crowdprior.study.example import example_study, random_truth, simulate
from crowdprior.study.scale import NOWHERE, YES_OR_NO, Scale
from crowdprior.study.study import Item, Study
from crowdprior.study.tasks import Choices, Numbers, Probabilities, Quantiles, Sliders
from harness import crowds
from harness.planted import at_random, unvarying

PEOPLE = 40
WHO = np.arange(PEOPLE)
LETTERS = Scale(tuple(Bin(letter) for letter in "abcd"))


def study_of(scale, answers):
    items = [Item.of(f"item {number:02}", scale, own) for number, own in enumerate(answers)]
    return Study(tuple(f"p{number:02}" for number in WHO + 1), tuple(items))


def honest(task, rng, items=30, camp=0):
    """The last `camp` participants share views of their own."""
    if task in ("slider", "number", "comparison"):
        return simulate(random_truth(items, 9, rng), PEOPLE, rng, tasks=[task])
    views = rng.normal(0, 1.5, (items, 2))[:, (PEOPLE - camp <= WHO).astype(int)]
    beliefs = expit(views + rng.normal(0, 0.5, views.shape))
    if task == "probability":
        return study_of(YES_OR_NO, [Probabilities(WHO, row.round(2)) for row in beliefs])
    if task == "value":
        return study_of(Scale(), [Numbers(WHO, np.full(PEOPLE, NOWHERE), (100 * row**3).round(1)) for row in beliefs])
    return study_of(LETTERS, [Choices(WHO, (4 * row).astype(int)) for row in beliefs])


def flagged(study, kind=None, **keywords):
    flags = screen(study, **keywords).flags
    return {study.participants.index(flag["participant"]) + 1 for flag in flags if kind in (None, flag["kind"])}


def caught_and_accused(task, items):
    """Plant a fifth at random in each of ten studies."""
    planted = set(range(1, 9))
    found = []
    for seed in range(10):
        rng = np.random.default_rng(seed)
        found.append(flagged(at_random(honest(task, rng, items), list(planted), rng), "random"))
    return np.mean([len(own & planted) / 8 for own in found]), np.mean([len(own - planted) / 32 for own in found])


def assert_finds_random_answers(task, items):
    caught, accused = caught_and_accused(task, items)
    assert caught >= 0.9, "missed"
    assert accused <= 0.02, "accused"


def assert_seldom_flags_an_honest_study():
    """At the rule's rate of 1 in 40, more than 12 of 200 come once in 400 tries."""
    studies = []
    for seed in range(100):
        rng = np.random.default_rng(seed)
        studies += [honest("slider", rng, items=3), honest("number", rng, items=12)]
    assert sum(bool(screen(study).flags) for study in studies) <= 12, "accused"


@pytest.mark.parametrize(
    ("task", "items"), [("slider", 5), ("number", 30), ("comparison", 20), ("probability", 30), ("choice", 30)]
)
def test_random_answers_are_found(task, items):
    assert_finds_random_answers(task, items)


def test_honest_studies_seldom_get_a_flag():
    assert_seldom_flags_an_honest_study()


@pytest.mark.parametrize(
    ("name", "broken"),
    [
        # Whoever cannot be told from random answers is flagged, however short the study.
        ("_least_honest_score", lambda scores, is_told: np.full(len(is_told), 3.0)),
        # No correction for the number of participants.
        ("_benjamini_hochberg_level", lambda p_values, tests: 0.1),
    ],
)
def test_that_test_fails_for_a_rule_that_flags_too_readily(monkeypatch, name, broken):
    monkeypatch.setattr(randomness, name, broken)
    with pytest.raises(AssertionError, match="accused"):
        assert_seldom_flags_an_honest_study()


def test_the_other_fails_for_a_rule_that_flags_too_seldom(monkeypatch):
    monkeypatch.setattr(randomness, "TOLD_FROM_RANDOM", 1)
    with pytest.raises(AssertionError, match="missed"):
        assert_finds_random_answers("slider", 5)


@pytest.mark.parametrize("task", ["probability", "choice", "value"])
def test_a_camp_of_a_fifth_is_not_flagged(task):
    found = [flagged(honest(task, np.random.default_rng(seed), camp=8)) for seed in range(10)]
    assert sum(map(len, found)) <= 3


def test_camps_on_sliders_and_a_lone_dissenter_who_is_sure_are_not_flagged():
    study = crowds.simulated("two camps", np.random.default_rng(0), raters=800, everything=True).study
    assert not flagged(study)
    study = honest("slider", np.random.default_rng(0), items=4)
    items = []
    for number, item in enumerate(study.items):
        ratings = item[Sliders].ratings.copy()
        ratings[0] = np.eye(9)[2 * number]
        items.append(item.having(Sliders(WHO, ratings)))
    assert not flagged(replace(study, items=tuple(items)))


def test_a_short_study_and_a_short_session_are_too_short_to_tell():
    rng = np.random.default_rng(0)
    screening = screen(at_random(honest("choice", rng, items=2), [1, 2], rng))
    assert not screening.flags
    assert len(screening.too_short) == PEOPLE

    study = at_random(honest("probability", rng), [1], rng)
    later_items = [item.having(item[Probabilities].without([0])) for item in study.items[2:]]
    assert screen(replace(study, items=(*study.items[:2], *later_items))) == ([], ["p01"])


@pytest.mark.parametrize("task", ["slider", "number", "value", "probability", "choice"])
def test_level_sliders_and_one_answer_to_everything_are_found(task):
    study = unvarying(honest(task, np.random.default_rng(0)), [1, 2, 3, 4])
    assert flagged(study, "level" if task == "slider" else "same_answer") == {1, 2, 3, 4}


def test_sliders_that_were_only_nudged_are_level_unless_most_people_s_are():
    ratings = np.tile([100.0, 80, 40, 10, 0], (PEOPLE, 1))
    ratings[:3] = [[50, 51, 49, 50, 52], [50, 50, 50, 90, 50], [1, 1, 1, 100, 1]]
    scale = Scale(tuple(Bin(str(number)) for number in range(5)))
    assert flagged(study_of(scale, [Sliders(WHO, ratings)]), "level") == {1, 2}
    ratings[3:30] = 20
    assert not flagged(study_of(scale, [Sliders(WHO, ratings)]), "level")


def test_the_same_quantiles_for_everything_are_found_and_an_answer_that_all_keep_to_is_not():
    values = np.sort(np.random.default_rng(0).lognormal(3, 0.3, (4, PEOPLE, 3)))
    values[:, 0] = [10, 20, 30]
    levels = np.tile([0.05, 0.5, 0.95], PEOPLE)
    study = study_of(Scale(), [Quantiles(WHO.repeat(3), levels, own.ravel()) for own in values])
    assert flagged(study, "same_answer") == {1}
    assert not flagged(study_of(LETTERS, [Choices(WHO, (WHO < 8).astype(int))] * 20))


def test_a_number_far_beyond_all_others_is_quoted():
    values = np.append(50_000.0, np.arange(PEOPLE - 1) + 30)
    (flag,) = screen(study_of(Scale(), [Numbers(WHO, np.full(PEOPLE, NOWHERE), values)])).flags
    assert flag == {"participant": "p01", "kind": "outlier", "cause": "said 50000 for 'item 00', far from all others"}


def test_a_fast_pace_is_judged_among_those_with_the_same_tasks():
    study = crowds.simulated("shifted", np.random.default_rng(0), raters=20, namers=6).study
    times = dict(zip(study.participants, [1000, 5000, *[9000] * 18, *[2000] * 6], strict=True))
    (flag,) = screen(study, times).flags
    assert flag == {
        "participant": "p00000",
        "kind": "fast",
        "cause": "answered 9.0 times as fast as the median participant",
    }


@given(st.permutations(range(4)), st.floats(0.01, 100))
def test_neither_the_items_order_nor_the_sliders_unit_changes_a_flag(order, unit):
    study = at_random(example_study(), [2, 7], np.random.default_rng(0))
    items = [item.having(replace(item[Sliders], ratings=unit * item[Sliders].ratings)) for item in study.items]
    assert flagged(replace(study, items=tuple(items[number] for number in order))) == {2, 7}


@given(st.integers(1, 5), st.integers(1, 4), st.integers(2, 4), st.integers(0, 99))
def test_tiny_studies_are_screened_with_no_division_by_zero(participants, items, bins, seed):
    rng = np.random.default_rng(seed)
    study = simulate(random_truth(items, bins, rng), participants, rng)
    with np.errstate(all="raise", under="ignore"):
        screening = screen(study)
    assert not {flag["participant"] for flag in screening.flags} & set(screening.too_short)
