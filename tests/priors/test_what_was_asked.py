"""A saved answer can be understood with nothing beside it."""

import csv

import numpy as np
import pytest

from crowdprior.bins import Bin
from crowdprior.errors import BadInput
from crowdprior.priors.draws import Draws
from tests.priors.made import made

OPEN = [Bin.between(0, 10), Bin.between(10, None)]
CLOSED = [Bin.between(0, 10), Bin.between(10, 20)]


def study(bins_of):
    rng = np.random.default_rng(0)
    weathers = ("calm", "storm")
    factors = {f"{route}/{weather}": {"route": route, "weather": weather} for route in bins_of for weather in weathers}
    items = {
        name: (Draws(rng.dirichlet([5, 5], (2, 50))), bins_of[levels["route"]]) for name, levels in factors.items()
    }
    return made(items, factors, model="franke2016", unit="minutes")


@pytest.fixture(scope="module")
def priors():
    return study({"bus": OPEN, "=tram": CLOSED})


def rows(priors, answer):
    return list(csv.DictReader(priors.table(answer).to_csv().decode().splitlines()))


def test_a_probability_says_its_range_unit_and_reach(priors):
    answers = priors.ask("probability", at_least=15, highest=30)
    bus = answers["items"]["bus/calm"]
    assert bus["asked"] == "The probability of 15 or more for 'bus/calm' (minutes, reaching up to 30)."
    assert (bus["question"], bus["at_least"], bus["reach"]) == ("probability", 15, {"highest": 30})
    first, *_, last = rows(priors, answers)
    assert (first["question"], first["at_least"], first["unit"]) == ("probability", "15.0", "minutes")
    assert float(first["probability"]) == float(first["mean"]) == bus["mean"]
    # A closed end has no reach.
    assert (first["highest"], last["highest"]) == ("30.0", "")
    assert list(first)[-2:] == ["route", "weather"]


def test_a_difference_says_which_was_taken_from_which(priors):
    answer = priors["bus/storm"].minus(priors["bus/calm"], "sd", highest=30, other_highest=25)
    assert answer["asked"] == (
        "The standard deviation for 'bus/storm' (minutes, reaching up to 30) minus that for "
        "'bus/calm' (minutes, reaching up to 25)."
    )
    (row,) = rows(priors, answer)
    said = [row[name] for name in ("item", "other_item", "highest", "other_highest", "question")]
    assert said == ["bus/storm", "bus/calm", "30.0", "25.0", "sd"]


def test_a_contrast_tells_its_sign_on_every_row(priors):
    answer = priors.contrast("quantiles", p=0.5, factor="weather", level="storm", by="route", highest=30)
    assert "50% where weather is 'storm' minus that where it is 'calm'" in answer["asked"]
    whole, bus, tram = rows(priors, answer)
    for row in (whole, bus, tram):
        assert (row["factor"], row["level"], row["other_level"], row["p"]) == ("weather", "storm", "calm", "0.5")
    assert (bus["weights"], tram["weights"]) == ("bus/storm: 1; bus/calm: -1", "'=tram/storm: 1; =tram/calm: -1")
    assert (bus["reaches"], tram["reaches"]) == ("bus/storm: reaching up to 30; bus/calm: reaching up to 30", "")


def test_weights_are_said_with_their_signs(priors):
    def asked(weights):
        return priors.contrast(weights=weights, highest=30)["asked"]

    assert "for 'bus/storm' minus that for 'bus/calm'" in asked({"bus/calm": -1, "bus/storm": 1})
    assert "-2 × 'bus/calm' +0.5 × 'bus/storm'" in asked({"bus/calm": -2, "bus/storm": 0.5})


def test_parts_with_different_bins_are_contrasted_each_on_its_own():
    priors = study({"bus": [Bin("late"), Bin("early")], "tram": [Bin("full"), Bin("empty")]})
    with pytest.raises(BadInput, match="one at a time"):
        priors.contrast("bins", factor="weather", level="storm")
    answer = priors.contrast("bins", factor="weather", level="storm", by="route")
    assert "mean" not in answer
    table = rows(priors, answer)
    assert [row["label"] for row in table] == ["late", "early", "full", "empty"]
    by_hand = priors["tram/storm"].probabilities - priors["tram/calm"].probabilities
    assert [float(row["mean"]) for row in table[2:]] == pytest.approx(by_hand)
