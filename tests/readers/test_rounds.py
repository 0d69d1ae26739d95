"""Item and answer columns that are listed round by round."""

import io

import pytest

from crowdprior.errors import BadInput
from crowdprior.local import read
from crowdprior.study.tasks import Numbers, Sliders


def numbers(header, rows, **options):
    study = read(io.StringIO(f"id,{header}\n{rows}"), task="number", **options).study
    return {item.name: item[Numbers].value.tolist() for item in study.items}


@pytest.mark.parametrize("rounds", [("1", "2"), ("1", "11"), ("first", "second")])
@pytest.mark.parametrize("form", ["{what}_{round}", "App2.{round}.player.{what}"])
def test_each_item_gets_its_own_rounds_answer(form, rounds):
    routes = [form.format(what="route", round=name) for name in rounds]
    minutes = [form.format(what="minutes", round=name) for name in rounds]
    rows = "a,ferry,tram,14,3\nb,tram,ferry,8,22"
    found = numbers(",".join(routes + minutes), rows, item_column=routes, value_column=minutes[::-1])
    assert found == {"ferry": [14, 22], "tram": [3, 8]}


def test_rounds_of_sliders():
    file = io.StringIO("id,r1_item,r1_s1,r1_s2,r2_item,r2_s1,r2_s2\na,ferry,1,9,tram,8,2")
    study = read(file, item_column="r1_item,r2_item", slider_columns="r1_s1,r1_s2,r2_s1,r2_s2").study
    assert {item.name: item[Sliders].ratings.tolist() for item in study.items} == {"ferry": [[1, 9]], "tram": [[8, 2]]}


def test_numbered_factors_with_one_answer_stay_factors():
    found = numbers("f1,f2,guess", "a,ferry,calm,14", item_column="f1,f2", value_column="guess")
    assert found == {"ferry/calm": [14]}


def test_a_round_that_is_not_listed_is_asked_about():
    table = ("r1,m1,r2,m2,r3,m3", "a,ferry,14,tram,3,bus,5")
    listed = {"item_column": "r1,r2", "value_column": "m1,m2"}
    with pytest.raises(BadInput, match="further rounds") as refused:
        numbers(*table, **listed)
    every_round, only_those_listed = refused.value.faults[0].fixes
    assert numbers(*table, **listed | every_round) == {"bus": [5], "ferry": [14], "tram": [3]}
    assert numbers(*table, **listed | only_those_listed) == {"ferry": [14], "tram": [3]}
