"""Exports that could be read in two ways: each is refused, and the first advice leads to the right reading."""

import pytest

from crowdprior.study.tasks import Numbers, Sliders
from tests.readers.files import id_of, item_of, read, refused
from tests.readers.test_cases import CASES, files_of


def table(header, row, **factors):
    """A row for each of three people and each combination of the factors."""
    cells = [{"who": who} for who in (1, 2, 3)]
    for name, levels in factors.items():
        cells = [own | {name: level} for own in cells for level in levels]
    return "\n".join([header, *(row.format(**own) for own in cells)])


def fixes(text, **options):
    return refused(text, None, **options).faults[0].fixes


def names(text, **options):
    return [item.name for item in read(text, None, **options).study.items]


DESIGN = {"route": ["ferry", "tram"], "weather": ["calm", "storm"]}
CELLS = ["ferry/calm", "ferry/storm", "tram/calm", "tram/storm"]
SLIDERS = table("subject,route,weather,slider_1,slider_2", "{who},{route},{weather},{who},5", **DESIGN)
GUESSES = table("subject,item,weather,guess", "{who},{route},{weather},1{who}", **DESIGN)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (SLIDERS, {}),
        (SLIDERS, {"bin_edges": "0:2"}),
        (SLIDERS, {"item_column": "route"}),
        (SLIDERS, {"item_name": "trip"}),
        (GUESSES, {"task": "number"}),
        (table("subject,item,weather,trial,bin1,bin2", "{who},{route},{weather},{weather},1,2", **DESIGN), {}),
        (table("id,route,weather,bin,value", "{who},{route},{weather},{bin},{who}", **DESIGN, bin=[1, 2]), {}),
    ],
)
def test_unused_factors_are_offered_before_answers_are_pooled(text, options):
    assert names(text, **options | fixes(text, **options)[0]) == CELLS


def test_repeats_are_pooled_on_the_callers_word():
    assert fixes(GUESSES, task="number")[-1] == {"repeats": "true"}
    assert names(GUESSES, task="number", repeats="true") == ["ferry", "tram"]


def test_times_and_counts_beside_repeated_numbers_are_no_factors():
    text = table("subject,item,round,at,guess", "{who},ferry,{round},10:0{who}:0{round},7", round=[1, 2])
    assert len(item_of(text, None, task="number")[Numbers].value) == 6


def test_a_sliders_starting_value_is_not_taken_for_an_answer():
    rows = "{who},ferry,initValue,50\n{who},ferry,endValue,2{who}\n{who},ferry,button,"
    text = table("Participant Private ID,item,Zone Type,Response", rows)
    (fix,) = fixes(text)
    assert fix == {"task": "number", "participant_column": "Participant Private ID", "where": "Zone Type=endValue"}
    assert item_of(text, None, **fix)[Numbers].value.tolist() == [21, 22, 23]


def test_successive_guesses_are_not_taken_for_sliders():
    text = table("id,item,response_1,response_2", "{who},jar,{who}50,200")
    assert item_of(text, None, **fixes(text)[0])[Numbers].value.tolist() == [150, 250, 350]
    assert len(item_of(text, None, task="slider")[Sliders]) == 3


def test_answers_from_0_to_1_may_be_probabilities():
    assert fixes(table("id,item,response", "{who},rain,0.{who}")) == [{"task": "probability"}]
    assert fixes("id,item,response\na,rain,0.2\nb,rain,-99", missing="-99")[0] == {"task": "probability"}
    assert item_of(table("id,item,guess", "{who},rain,0.{who}"), None).tasks == ["number"]


@pytest.mark.parametrize(
    ("header", "row", "expected"),
    [
        (
            "id,item,age,slider.rt,slider.response",
            "{who},a,30,2,7",
            [{"value_column": "slider.response", "task": "number"}],
        ),
        (
            "id,item,RT,n_chosen,n_not_chosen",
            "{who},a,300,4,5",
            [{"bin_column": "n_chosen", "other_bin_column": "n_not_chosen"}],
        ),
        ("id,item,p0,p1,p1,p2,order", "{who},a,1,7,2,9", [{"slider_columns": "#3,#4,#5"}]),
        ("id,item,p0,p1,p1,order", "{who},a,1,7,2,9", [{"slider_columns": "#3,#4,#5"}]),
        ("user_id,item,bin1,bin2", "{who},a,1,7", [{"participant_column": "user_id"}]),
    ],
)
def test_only_likely_columns_are_offered(header, row, expected):
    assert fixes(table(header, row)) == expected


def test_each_row_is_not_advised_as_a_person_where_a_column_may_hold_peoples_repeats():
    rows = [f"{['ferry', 'tram'][who % 2]},{10 + who + turn},k{who}x" for who in range(6) for turn in range(3)]
    assert fixes("\n".join(["item,guess,code", *rows]), task="number") == []
    without_code = [row.rpartition(",")[0] for row in rows]
    assert fixes("\n".join(["item,guess", *without_code]), task="number") == [{"ids": "per_row"}]


def test_a_task_column_under_another_name_is_offered():
    text = table("id,item,measure,bin,response", "{who},a,{rest}", rest=["slider,1,5", "slider,2,9", "number,,1"])
    assert fixes(text) == [{"task_column": "measure"}]


def test_an_export_of_one_otree_app_keeps_its_participants():
    text = table("participant.code,player.item,player.guess", "p{who},ferry,7")
    assert read(text, None, task="number").study.participants == ("p1", "p2", "p3")


def test_categories_keep_their_headers_as_labels():
    text = table("id,item,red,blue", "{who},hat,1,3")
    item = item_of(text, None, slider_columns="red,blue", scale="categories")
    assert [bin.label for bin in item.scale.bins] == ["blue", "red"]
    assert item[Sliders].given(item.scale)[0].tolist() == [0.75, 0.25]


def test_a_caption_may_have_long_dashes():
    files, bins, _ = files_of(name := "qualtrics-loop-and-merge")
    dashed = files["responses.csv"].decode().replace(" - ", " – ", 2)
    assert id_of(dashed, bins, **CASES[name]["options"]) == id_of(files, bins, **CASES[name]["options"])


def test_sliders_on_other_bounds_are_not_pooled():
    text = table("id,item,bin,UB,rating,batch", "{who},ferry,{bin},{bin}0,5,old", bin=[1, 2])
    assert names(text) == ["ferry"]
    text += "\n4,ferry,1,15,5,new\n4,ferry,2,30,5,new"
    assert names(text, **fixes(text)[0]) == ["ferry/new", "ferry/old"]


def test_answers_in_words_may_be_choices():
    text = table("id,item,response", "{who},hat,colour_{who}")
    assert item_of(text, None, **fixes(text)[0]).tasks == ["choice"]


def test_the_likeliest_answer_in_a_group_of_columns_comes_first():
    text = table("id,A.1.item,A.1.max,A.1.guess,A.2.item,A.2.max,A.2.guess", "{who},ferry,90,7,tram,90,8")
    assert fixes(text, item_column="A.*.item")[0] == {"value_column": "A.*.guess", "task": "number"}
