"""Probabilities, choices, quantiles, numbers with no bins, and scales."""

import pytest

from crowdprior.study.scale import NOWHERE, YES_OR_NO
from crowdprior.study.tasks import Choices, Numbers, Probabilities, Quantiles
from crowdprior.study.writing import bins_csv, responses_csv
from tests.readers.files import BINS, OWN, id_of, item_of, read, refused, sample

LEVELS = OWN.replace("\n", ",level\n")


def answers(task, *values):
    return OWN + "".join(f"p{at},x,{task},,,{value}\n" for at, value in enumerate(values))


def quantiles(*rows):
    return LEVELS + "".join(f"{who},x,quantile,,,{value},{level}\n" for who, level, value in rows)


@pytest.mark.parametrize("values", [(0.7, 0.05, 1), (70, 5, 100), ("70%", "5%", "100%")])
@pytest.mark.parametrize("bins", [None, BINS, "item,label\nx,0\nx,1\n", "label\na\nb\nc\n"])
def test_probabilities_on_either_scale(values, bins):
    item = item_of(answers("probability", *values), bins)
    assert (item.scale, item[Probabilities].value.tolist()) == (YES_OR_NO, [0.7, 0.05, 1])


@pytest.mark.parametrize("values", [(0.2, 0.5, 7), (0.2, 70, 30), (1, 4, 7)])
def test_a_doubtful_probability_scale_is_asked_for(values):
    text = answers("probability", *values)
    assert "probability_scale" in refused(text, None).detail
    assert item_of(text, None, probability_scale="100")[Probabilities].value[2] == values[2] / 100
    assert "outside its scale" in refused(text, None, probability_scale="1").detail


def test_probabilities_need_a_yes_or_no_scale():
    assert "must be 'no' and 'yes'" in refused(OWN + "a,watch,probability,,,0.5\n").detail


def test_ratings_are_not_rounded_to_points():
    assert "'probability'" in refused(answers("number", 0.7, 1, 0), "label\n0\n1\n").detail
    assert "needs no bins" in refused(answers("number", 0.7, 0.72, 0.68), "label\n0\n0.5\n1\n").detail
    assert "between two point bins" in read(answers("number", 6, 7, 7.5, 8), "label\n6\n7\n8\n").notes[0]


def test_choices_need_no_bins_file():
    item = item_of(answers("choice", "dog", "cat", "dog"), None)
    assert ([bin.label for bin in item.scale.bins], item[Choices].bin.tolist()) == (["cat", "dog"], [1, 0, 1])


def test_quantiles_that_go_backwards_are_left_out():
    reading = read(quantiles(("a", 0.05, 1), ("a", "95%", 9), ("b", 0.1, 5), ("b", 0.5, 4)), None)
    assert reading.study.items[0][Quantiles].level.tolist() == [0.05, 0.95]
    assert [part["rows"] for part in reading.left_out] == [[4, 5]]


@pytest.mark.parametrize(
    ("level", "cause"), [(0.5, "gives the level 0.5 twice"), (50, "between 0 and 1"), ("", "needs")]
)
def test_a_bad_level(level, cause):
    assert cause in refused(quantiles(("a", 0.5, 1), ("a", level, 2)), None).detail


def test_levels_come_from_headers():
    wide = "id,item,Q5th,50%,p95\na,x,1,2,3\n"
    assert id_of(wide, None, task="quantile") == id_of(quantiles(("a", 5, 1), ("a", 50, 2), ("a", 95, 3)), None)


def test_an_outlier_is_kept_and_pointed_out():
    reading = read(answers("number", 40, 50, 55, 60, 80, 5e9), None)
    assert reading.study.items[0][Numbers].bin.tolist() == [NOWHERE] * 6
    assert [look["participant"] for look in reading.describe()["worth_a_look"]] == ["p5"]
    assert "far from all others" in reading.notes[0]


def test_a_study_may_have_bins_for_some_items():
    items = read(sample("responses.csv") + "p1,x,number,,,3\np2,x,number,,,4\n").study.items
    assert [len(item.scale) for item in items] == [4, 4, 0]


def test_every_task_scale_and_factor_comes_back():
    text = quantiles(("a", 0.05, 1.234), ("a", 0.5, 800)) + "a,y,probability,,,0.125,\na,z,choice,2,,,\n"
    bins = "item,label,scale,factor:route\nx,,,sea\nz,low,ordered,land\nz,high,ordered,land\n"
    reading = read(text, bins, decimal="point")
    x, _, z = reading.study.items
    assert (x.factors, len(x.scale), z.scale.kind) == ({"route": "sea"}, 0, "ordered")
    assert id_of(responses_csv(reading.study), bins_csv(reading.study)) == reading.dataset_id


def test_a_stated_scale_is_part_of_the_dataset():
    text, bins = OWN + "a,x,choice,2,,\n", "label\nlow\nhigh\n"
    assert [item_of(text, bins, scale=scale).scale.kind for scale in (None, "ordered")] == ["categories", "ordered"]
    assert id_of(text, bins) != id_of(text, bins, scale="ordered")
