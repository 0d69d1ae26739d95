from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose

from crowdprior.bins import Bin
from crowdprior.errors import BadInput
from crowdprior.priors.summaries import hdi
from tests.priors.made import made, on_points, on_values

DESIGN = {
    f"{route}/{weather}": {"route": route, "weather": weather}
    for route, weather in product(("coast", "hill", "town"), ("calm", "storm"))
}
STORM = {"factor": "weather", "level": "storm"}


def study(factors=DESIGN):
    """The priors, and each item's draws of its expected value."""
    rng = np.random.default_rng(1)
    draws = {item: rng.dirichlet(rng.uniform(5, 20, 4), 400) for item in factors}
    return made({item: on_points(each) for item, each in draws.items()}, factors), {
        item: each @ np.arange(4) for item, each in draws.items()
    }


def assert_is(found, values):
    assert_allclose([found["mean"], found["hdi"]["lower"], found["hdi"]["upper"]], [values.mean(), *hdi(values)], 1e-4)
    assert found["probability_greater"] == (values > 0).mean()


def test_by_a_factor_overall_and_for_each_level_of_another():
    priors, means = study()
    effects = {route: means[f"{route}/storm"] - means[f"{route}/calm"] for route in ("coast", "hill", "town")}
    found = priors.contrast(**STORM, by="route")
    assert_is(found, sum(effects.values()) / 3)
    for part, (route, effect) in zip(found["each"], effects.items(), strict=True):
        assert part["by"] == {"route": route}
        assert_is(part, effect)
    table = priors.to_frame(found)
    assert list(table.route.fillna("all")) == ["all", *effects]
    assert list(table["mean"]) == [part["mean"] for part in (found, *found["each"])]


def test_an_item_with_no_partner_is_left_out_and_named():
    priors, means = study({item: factors for item, factors in DESIGN.items() if item != "town/calm"})
    found = priors.contrast(**STORM)
    assert found["left_out"] == ["town/storm"]
    assert_is(found, (means["coast/storm"] - means["coast/calm"] + means["hill/storm"] - means["hill/calm"]) / 2)


def test_items_nested_in_the_factor_are_averaged():
    kinds = {"cat": "animal", "dog": "animal", "saw": "tool"}
    priors, means = study({item: {"item": item, "kind": kind} for item, kind in kinds.items()})
    assert_is(priors.contrast(factor="kind", level="animal"), (means["cat"] + means["dog"]) / 2 - means["saw"])
    assert list(priors.to_frame(priors.ask("mean")).factor_item) == list(kinds)


def test_weights_agree_with_a_difference_for_every_question_and_on_values():
    rng = np.random.default_rng(2)
    priors = made({item: on_values(rng.integers(0, 50, 30), [-np.inf, 20, np.inf], rng) for item in "ab"})
    for question, query in {"mean": {}, "quantiles": {}, "probability": {"at_least": 9}, "bins": {}}.items():
        found = priors.contrast(question, weights={"a": 1, "b": -1}, **query)
        difference = priors["a"].minus(priors["b"], question, **query)
        assert_allclose([found["mean"], found["hdi"]["upper"]], [difference["mean"], difference["hdi"]["upper"]])
        assert len(priors.table(found).rows) == np.size(found["mean"])


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ({}, "either factor"),
        ({"factor": "wether", "level": "storm"}, "'route', 'weather'"),
        ({"factor": "weather"}, "'calm', 'storm'"),
        ({"factor": "route", "level": "hill"}, "other_level"),
        (STORM | {"other_level": "storm"}, "another level"),
        (STORM | {"by": "weather"}, "other factors are: 'route'"),
        (STORM | {"hihgest": 3}, "hihgest"),
        ({"item": ["hill/calm"], "weights": [1, -1]}, "one for each item"),
    ],
)
def test_a_contrast_that_is_unclear_is_refused(query, words):
    with pytest.raises(BadInput, match=words):
        study()[0].contrast(**query)


def test_columns_of_a_data_frame_serve_as_lists():
    priors = study()[0]
    prior = priors["hill/calm"]
    frame = prior.to_frame()
    assert_allclose(prior.update(frame.lower)["probabilities"], prior.update([0, 1, 2, 3])["probabilities"])
    assert_allclose(prior.rebin(frame.lower)["probabilities"], prior.rebin([0, 1, 2, 3])["probabilities"])
    assert list(priors.draws(item=frame["item"].head(1))) == ["hill/calm"]


def test_a_level_may_be_a_number_from_an_array():
    priors, means = study({f"after {minutes}": {"elapsed": str(minutes)} for minutes in (10, 20)})
    assert_is(priors.contrast(factor="elapsed", level=np.int64(20)), means["after 20"] - means["after 10"])


def test_other_categories_are_refused_without_advice_on_edges():
    draws, _ = on_points([[0.4, 0.6]] * 2)
    priors = made({"pet": (draws, [Bin("cat"), Bin("dog")]), "tool": (draws, [Bin("saw"), Bin("axe")])})
    with pytest.raises(BadInput, match=r"different bins\. Compare only items with the same labels"):
        priors.contrast("bins", weights={"pet": 1, "tool": -1})
