"""A reach for each item, in every call that takes one."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdprior.bins import Bin
from crowdprior.errors import BadInput
from crowdprior.priors.draws import Draws
from crowdprior.priors.queries import EndsQuery, checked
from tests.priors.made import made

STARTS = {"watch": 500, "commute": 100, "walk": 100}
REACHES = {"watch": 2000, "commute": 150, "walk": 120}
EDGES = [0, 110, 1000, np.inf]
FINITE_EDGES = [0, 110, 2000]
CALLS = {
    "mean": lambda priors, **reach: priors.ask("mean", **reach),
    "quantiles": lambda priors, **reach: priors.ask("quantiles", p=0.9, **reach),
    "bins": lambda priors, **reach: priors.ask("bins", edges=EDGES, **reach),
    "draws": lambda priors, **reach: priors.draws(5, edges=FINITE_EDGES, **reach),
    "export": lambda priors, **reach: priors.export("priors.csv", edges=EDGES, **reach),
    "difference": lambda priors, **reach: priors.minus(priors["walk"], "sd", **reach),
    "contrast": lambda priors, **reach: priors.contrast(weights={"watch": 2, "commute": -1, "walk": -1}, **reach),
}


def halves(**fields):
    """Each item has half its mass in an open bin."""
    draws = Draws(np.full((2, 50, 2), 0.5))
    bins = {item: [Bin.between(0, start), Bin.between(start, None)] for item, start in STARTS.items()}
    return made({item: (draws, bins[item]) for item in STARTS}, model="franke2016", **fields)


def means(answers):
    return [answer["mean"] for answer in answers["items"].values()]


def test_each_item_is_closed_at_its_own_reach():
    priors = halves()
    assert means(priors.ask("mean", highest=REACHES)) == [750, 87.5, 80]
    assert priors["commute"].mean(highest=REACHES)["mean"] == 87.5
    assert priors["watch"].minus(priors["commute"], highest=REACHES)["mean"] == 662.5
    assert priors["watch"].minus(priors["commute"], highest=2000, other_highest=150)["mean"] == 662.5
    assert priors["watch"].minus(priors["commute"], highest=REACHES, other_highest={"walk": 101})["mean"] == 662.5
    assert CALLS["contrast"](priors, highest=REACHES)["mean"] == 1332.5
    assert priors.draws(1, edges=EDGES, highest=REACHES)["commute"][0] == pytest.approx([0.6, 0.4, 0])
    assert priors["commute"].update([1, 0, 0], edges=EDGES, highest=REACHES)["evidence"]["mean"] == pytest.approx(0.6)


def test_the_bins_files_reach_holds_until_a_question_gives_another():
    priors = halves(reach={"highest": 900})
    assert means(priors.ask("mean")) == [475, 275, 275]
    assert means(priors.ask("mean", highest={"walk": 120})) == [475, 275, 80]
    assert priors["walk"].mean(highest=120)["mean"] == 80
    with pytest.raises(BadInput, match="'wlak', which is not among the items"):
        priors["walk"].mean(highest={"wlak": 120})


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_one_refusal_names_every_item_that_needs_a_reach(call):
    with pytest.raises(BadInput, match="Say so with highest") as refused:
        call(halves())
    assert {bin.item for bin in refused.value.open_bins} == set(STARTS)
    assert all(repr(item) in refused.value.detail for item in STARTS)
    assert pickle.loads(pickle.dumps(refused.value)).detail == refused.value.detail
    with pytest.raises(BadInput) as refused:
        call(halves(), highest={"walk": 120})
    assert {bin.item for bin in refused.value.open_bins} == {"watch", "commute"}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_one_number_is_refused_for_bins_that_begin_at_different_places(call):
    with pytest.raises(BadInput, match="begin at different places"):
        call(halves(), highest=2000)


def test_a_name_stands_for_its_conditions_unless_one_has_its_own():
    prior = (Draws(np.full((2, 50, 2), 0.5)), [Bin.between(0, 100), Bin.between(100, None)])
    priors = made(dict.fromkeys(["walk/rain", "walk/sun", "walker"], prior))
    reaches = {"walk": 120, "walk/sun": 160, "walker": 200}
    assert means(priors.ask("mean", highest=reaches)) == [80, 90, 100]
    assert priors["walker"].mean(highest=reaches)["mean"] == 100


def test_one_number_does_for_bins_that_are_alike_but_not_for_other_units():
    priors = halves()
    assert means(priors.ask("mean", item=["commute", "walk"], highest=150)) == [87.5, 87.5]
    priors.served["commute"]["unit"] = "minutes"
    priors.served["walk"]["unit"] = "metres"
    with pytest.raises(BadInput, match="different units"):
        priors.ask("mean", item=["commute", "walk"], highest=150)


@pytest.mark.parametrize(
    "written",
    [
        "a b=1e3, c,d=-2.5",
        ["a b = 1000", "c,d=-2.5"],
        '{"a b": 1000, "c,d": -2.5}',
        pd.Series({"a b": 1e3, "c,d": -2.5}),
    ],
)
def test_ways_to_write_a_reach_for_each_item(written):
    assert checked(EndsQuery, {"highest": written}) == {"highest": {"a b": 1000, "c,d": -2.5}}


@given(st.dictionaries(st.text(min_size=1), st.floats(-1e9, 1e9), min_size=1))
def test_json_holds_any_names(reaches):
    assert checked(EndsQuery, {"lowest": json.dumps(reaches)}) == {"lowest": reaches}


@pytest.mark.parametrize(
    "written",
    [[1000, 60], "1,000", "a=1,000", "a=1,a=2", "a=", "a=1e101", ["a=1", "5"], {"a": None}, {"a": np.nan}, True],
)
def test_no_part_of_a_reach_is_dropped_unsaid(written):
    with pytest.raises(BadInput, match=r"^highest: "):
        checked(EndsQuery, {"highest": written})
