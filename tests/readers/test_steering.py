"""The options that steer reading, and the refusals that ask for them."""

import json

import pytest

from crowdprior.errors import BadInput, TooLarge
from crowdprior.readers.options import ReadOptions, ReadOptionsSchema
from crowdprior.readers.preview import preview
from crowdprior.study.tasks import Choices, Numbers, Probabilities, Quantiles, Sliders
from crowdprior.study.writing import bins_csv, responses_csv
from crowdprior.uploads import Upload
from tests.readers.files import BINS, id_of, item_of, read, refused, sample

WIDE = sample("wide.csv")
GUESSES = "subject,item,block,guess\na,x,pilot,1\na,x,main,2\nb,x,late,3\n"


def fixes(*files, **options):
    return refused(*files, **options).faults[0].fixes


def names(reading):
    return [item.name for item in reading.study.items]


@pytest.mark.parametrize(
    ("where", "kept"),
    [("block=main", [2]), ("Block=MAIN\nblock=late", [2, 3]), ("block!=pilot\nsubject=a", [2]), ("#3=late", [3])],
)
def test_where(where, kept):
    assert item_of(GUESSES, None, task="number", where=where)[Numbers].value.tolist() == kept


@pytest.mark.parametrize("files", [GUESSES, {"a.csv": GUESSES, "b.csv": "subject,item,block,guess\nc,x,main,4\n"}])
@pytest.mark.parametrize("where", ["block!=pilto", "blok=main", "block"])
def test_a_slip_in_where_is_refused(files, where):
    assert "where" in refused(files, None, task="number", where=where).detail


def test_options_take_lists_numbers_and_truth_values():
    given = {"where": ["a=1", "b=2"], "bin_labels": ["$1,000", "more"], "missing": -99, "repeats": True}
    expected = {"where": "a=1\nb=2", "bin_labels": '"$1,000",more', "missing": "-99", "repeats": "true"}
    assert ReadOptionsSchema().load(given) == expected


@pytest.mark.parametrize(
    ("options", "extents"),
    [
        ({"bin_points": "0:3"}, [(0, 0), (1, 1), (2, 2), (3, 3)]),
        ({"bin_edges": "0:0.3:0.1,inf"}, [(0, 0.1), (0.1, 0.2), (0.2, 0.3), (0.3, None)]),
        ({"bin_edges": "-inf,0,1,2,3", "bin_labels": "a,b,c,d"}, [(None, 0), (0, 1), (1, 2), (2, 3)]),
        ({"bin_labels": "z,y,x,w"}, [(None, None)] * 4),
    ],
)
def test_bins_with_no_file(options, extents):
    assert [(bin.lower, bin.upper) for bin in read(WIDE, None, **options).study.items[0].scale.bins] == extents


@pytest.mark.parametrize("points", ["0:10:3", "3,2,1,0", "0:4", "a,b,c,d"])
def test_bad_bins_in_an_option_are_named(points):
    assert "bin_points" in refused(WIDE, None, bin_points=points).detail


def test_too_many_bins_or_values_are_refused_before_the_work():
    with pytest.raises(TooLarge, match="500 bins"):
        read(WIDE, None, bin_edges="0:1000000000000")
    header = "id,item," + ",".join(f"bin{at + 1}" for at in range(100))
    with pytest.raises(TooLarge, match="5,001,000 ratings"):
        read(header + ("\na,x" + ",1" * 100) * 50_010, None)


def test_misplaced_bins_are_named():
    assert "send it as the responses" in refused(BINS, WIDE).detail
    assert "send it as bins" in refused({"r.csv": WIDE, "bins.csv": BINS}, None).detail


def test_factors_are_kept_and_any_one_may_have_the_bins():
    text = "id,SHOP,item,guess\na,web,Watch,20\na,mall,watch,70\n"
    reading = read(text, item_column="shop,item")
    assert {item.name: item.factors for item in reading.study.items} == {
        "mall/watch": {"shop": "mall", "item": "watch"},
        "web/watch": {"shop": "web", "item": "watch"},
    }
    assert id_of(responses_csv(reading.study), bins_csv(reading.study)) == reading.dataset_id
    assert "has no item" in refused(text + "b,web,,3\n", None, item_column="shop,item").detail


def test_groups_come_from_a_column_or_a_file():
    people = "Subject,age,land\np1,30,US\np2,31,US\np3,40,AU\np4,22,AU\np5,50,AU\n"
    header, *rows = WIDE.splitlines()
    joined = "\n".join([f"{header},land", *(f"{row},{'US' if row[1] < '3' else 'AU'}" for row in rows)])
    reading = read(WIDE, BINS, people, group_column="land")
    assert names(reading) == ["café/AU", "café/US", "watch/AU", "watch/US"]
    assert reading.study.items[3].factors == {"item": "watch", "group": "US"}
    assert reading.study.items[3][Sliders].ratings.tolist() == [[62, 80, 31, 0], [10, 55, 90, 20]]
    assert reading.dataset_id == id_of(joined, group_column="land")
    assert {"group_column": "land"} in fixes(WIDE, participants=people)
    for changed, cause in ((people.replace("p4", "p6"), "'p4' has no group"), (people + "p1,3,AU\n", "two groups")):
        assert cause in refused(WIDE, participants=changed, group_column="land").detail


def test_groups_choose_among_the_same_categories():
    study = read(
        "id,item,land,chosen\na,pet,US,cat\nb,pet,US,dog\nc,pet,AU,emu\n", None, task="choice", group_column="land"
    ).study
    assert [(len(item.scale), item[Choices].bin.tolist()) for item in study.items] == [(3, [2]), (3, [0, 1])]


def test_files_of_one_name_keep_their_people_apart():
    text = "ID,ITEM,GUESS\n0,x,1\nid,item,guess\n1,x,2\nitem,id,guess\nx,0,3\n"
    assert fixes(text, None) == [{"ids": "per_file"}, {"ids": "shared"}]
    assert read(text, None, ids="per_file").study.participants == ("r (2)/1", "r (3)/0", "r/0")


def test_a_missing_code_is_asked_about_unless_other_numbers_are_negative():
    text = "id,item,guess\na,x,5\nb,x,-99\n"
    assert fixes(text, None) == [{"missing": "-99"}, {"missing": "none"}]
    assert len(item_of(text, None, missing="none")[Numbers]) == 2
    assert len(item_of(text + "c,x,-3\n", None)[Numbers]) == 3
    assert fixes(text.replace("-99", "no idea"), None) == [{"missing": "no idea"}]


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("id,item,guess,guess_2\na,x,1,2\n", {}, "'guess_2' may be answers too"),
        ("id,item,5%,50%,95%\na,x,1,2,3\n", {}, "rise like quantiles"),
        ("id,item,Q1,Q2,Q3\na,x,1,2,3\n", {"task": "quantile"}, "which columns"),
        ("id,item,bin,score\na,x,1,5\na,x,2,7\n", {"task": "slider"}, "don't look like balls"),
        ("id,pet,guess\na,cat,1\na,dog,2\nb,cat,3\nb,dog,4\n", {"task": "number", "item_name": "x"}, "would pool"),
        ("id,item,task,guess\na,x,prior,1\na,x,posterior,2\n", {"task": "number"}, "several kinds of trial"),
        (
            'id,item,response\na,"[""x"",""y""]","[1,2]"\nb,"[""x"",""y""]","[1,2,3]"\n',
            {"task": "number"},
            "as long as",
        ),
        ("id,item,guess\na,x,2m\nb,x,500000\n", {}, "metres or millions"),
        ("id,item,response,response_b\na,x,5,\nb,x,,7\n", {}, "'response_b' may be answers too"),
        ("a,x,1\nb,x,4\n", {"participant_column": "#1", "item_column": "#2", "value_column": "#3"}, "put a header"),
        ("id;item;response\na;x;0,5\n", {"task": "slider"}, "not a set of ratings"),
        ("id,trial_type,task,item,value\na,s,number,x,1\na,t,guess,y,2\n", {}, "task_names=guess=TASK"),
        (
            'id,T\na,"{""i"": ""x"", ""v"": 1}"\nb,"{""i"": "\n',
            {"item_column": "T.i", "value_column": "T.v"},
            "not JSON",
        ),
        ("id,a,b,guess\np,x,y,1\nq,x.,y,1\n", {"item_column": "a,b"}, "also spelt"),
        ("id,item,guess\na,..,2\n", {}, "rename it"),
    ],
)
def test_what_has_two_readings_is_refused(text, options, cause):
    assert cause in refused(text, None, **options).detail


def test_a_labs_own_task_column_yields_to_the_option():
    assert len(item_of("id,item,task,response\na,x,choice,4\n", None, task="number")[Numbers]) == 1


def test_a_buttons_stimulus_is_not_taken_for_an_item():
    header, button = "trial_type,subject,stimulus,response", "button,{},Welcome,0"
    files = {
        "a.csv": f"{header},item\n{button.format('a')},\nslider,a,How long?,14,x\n",
        "b.csv": f"{header}\n{button.format('b')}",
    }
    reading = read(files, None, task="number")
    assert names(reading) == ["x"]
    assert "Left out rows of files with no answers: 1." in reading.notes
    page = f'{header}\n{button.format("a")}\nform,a,,"{{""rain"": 3, ""snow"": 4}}"\n'
    assert names(read(page, None, task="number", **fixes(page, None, task="number")[1])) == ["rain", "snow"]


def test_a_file_that_where_empties_is_no_fault():
    files = {"a.csv": "id,item,block,rating\na,x,1,1|2|3\n", "b.csv": "id,item,block,rating\nb,x,2,1|2|3\n"}
    assert read(files, None, where="block=1").study.participants == ("a",)


def test_a_surveys_number_beside_its_sliders_is_not_lost():
    text = (
        "ResponseId,watch_1,watch_2,watch_3,watch_4,watch\nResponse ID,Q - 1,Q - 2,Q - 3,Q - 4,Guess\nR_1,1,2,3,4,70\n"
    )
    assert item_of(text, **fixes(text)[0]).tasks == ["slider", "number"]


def test_a_bin_and_a_value_are_a_number_only_if_they_agree():
    text = "id,item,bin,response\na,watch,1,70\nb,watch,2,300\n"
    assert item_of(text)[Numbers].bin.tolist() == [1, 2]
    assert "not in its bin" in refused(text.replace("70", "7")).detail


def test_any_task_may_have_a_column_per_item():
    study = read("id,x_5%,x_95%,y_5%,y_95%\na,1,2,3,4\n", None, task="quantile").study
    assert [item[Quantiles].value.tolist() for item in study.items] == [[1, 2], [3, 4]]
    page = json.dumps([{"subject": "a", "response": {"rain": "70", "snow": "20"}}])
    assert [item[Probabilities].value[0] for item in read(page, None, task="probability").study.items] == [0.7, 0.2]
    assert names(read("id,age,pet,car\na,3,cat,VW\nb,4,dog,BMW\n", None, task="choice", value_column="pet,car")) == [
        "car",
        "pet",
    ]


@pytest.mark.parametrize(
    ("start", "kind"),
    [(b"<stata_dta>", "Stata"), (b"$FL2@(#)", "SPSS"), (b"RDX3\n", "R data"), (b"\x1f\x8b", "R data")],
)
def test_other_programs_files_are_named(start, kind):
    assert kind in refused(start + b"\x00\xff").detail
    with pytest.raises(BadInput, match=kind):
        preview(Upload("r", start + b"\x00\xff"), ReadOptions())


@pytest.mark.parametrize(("last", "cells"), [("2;y", ["2", "y"]), ("2;y;z", ["2", "y", "z"])])
def test_a_preview_shows_even_what_is_no_study(last, cells):
    shown = preview(Upload("r.csv", f"Title\n;who\n1;x\n{last}\n".encode()), ReadOptions(rows="2-"))
    assert shown == {"name": "r.csv", "header": ["#1", "who"], "rows": {3: ["1", "x"], 4: cells}}
