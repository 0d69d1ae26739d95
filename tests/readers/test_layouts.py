import json
import random

import pytest

from crowdprior.bins import Bin
from crowdprior.readers.summary import Dataset
from crowdprior.study.storage import to_bytes
from crowdprior.study.tasks import Comparisons, Numbers, Sliders
from tests.readers.files import (
    BINS,
    INPUTS,
    OWN,
    assert_sample_ratings,
    id_of,
    item_of,
    read,
    refused,
    sample,
)
from tests.shapes import shaped

SAMPLES = sorted(path.name for path in INPUTS.iterdir() if path.name not in ("bins.csv", "README.md"))


@pytest.mark.parametrize("bins", [BINS, None], ids=["bins", "no bins"])
@pytest.mark.parametrize("name", SAMPLES)
def test_every_sample_gives_the_same_ratings(name, bins):
    reading = read((INPUTS / name).read_bytes(), bins)
    assert_sample_ratings(reading)
    shaped(reading.describe(), Dataset)


@pytest.mark.parametrize("name", ["responses.csv", "labels-long.csv", "wide.csv", "jspsych.csv"])
def test_layout_and_row_order_do_not_change_the_id(name):
    header, *rows = sample(name).splitlines()
    random.Random(1).shuffle(rows)
    assert id_of("\n".join([header, *rows])) == id_of(sample("responses.csv"))


@pytest.mark.parametrize(("name", "secret"), [("qualtrics.csv", "192.0.2.1"), ("jspsych.csv", "no comments")])
def test_other_columns_are_kept_nowhere(name, secret):
    reading = read(sample(name))
    assert secret.encode() not in to_bytes(reading.study)
    assert secret not in json.dumps(reading.describe())


def test_the_summary_says_what_was_used_and_left_out():
    summary = read(sample("qualtrics.csv")).describe()
    assert {name: n for name, n in summary["counts"].items() if n} == {"participants": 4, "items": 2, "sliders": 8}
    assert summary["files"][0]["used"]["ResponseId"] == "participant"
    assert summary["files"][0]["ignored"] == ["StartDate", "IPAddress", "Finished"]
    assert [(part["cause"], part["rows"]) for part in summary["left_out"]] == [
        ("previews, tests and spam", [4]),
        ("slider answers that are blank", [9]),
    ]
    assert [look["participant"] for look in summary["worth_a_look"]] == ["R_left"]
    assert "R_" not in " ".join(summary["notes"])


def test_someone_who_never_moved_a_slider_is_kept_and_pointed_out():
    summary = read(sample("wide.csv") + "idle,watch,50,50,50,50\n").describe()
    assert summary["counts"]["participants"] == 5
    cause = "left the sliders level or at their default in every answer"
    assert summary["worth_a_look"] == [{"participant": "idle", "kind": "level", "cause": cause}]


def test_columns_can_be_named():
    text = sample("labels-long.csv").replace("Subject,Item,Bin,Rating", "who,what,where,how much")
    names = {"participant_column": "who", "item_column": "WHAT", "bin_column": "where", "value_column": "how_much"}
    assert_sample_ratings(read(text, **names))
    assert "value_column has 'score'" in refused(text, **names | {"value_column": "score"}).detail


def test_two_columns_that_could_be_meant_are_asked_about():
    text = "subject,workerid,item,bin1,bin2,bin3,bin4\na,W1,watch,1,2,3,4\na,W2,watch,1,2,3,4\n"
    assert "'subject', 'workerid' could each be the participant; set participant_column" in refused(text).detail
    assert read(text, participant_column="workerid").study.participants == ("W1", "W2")
    assert read(text.replace("a,W2", "b,W2")).study.participants == ("a", "b")


@pytest.mark.parametrize("value", ["response", "estimate"])
def test_sliders_with_an_unrecognised_bin_column_are_not_taken_for_numbers(value):
    text = sample("r-long.csv").replace("bin_num", "pos").replace("response", value)
    assert "bin_column" in refused(text).detail
    assert_sample_ratings(read(text, bin_column="pos"))


def test_a_file_per_task():
    files = {
        "sliders.csv": "subject,item,bin,rating\n" + "".join(f"a,watch,{bin},{bin + 1}\n" for bin in range(4)),
        "numbers.csv": "subject,item,answer\na,watch,120\na,watch,30\n",
        "pairs.csv": "subject,item,chosen,other\na,watch,$50-$100,$0-$50\n",
    }
    own = OWN + "".join(f"a,watch,slider,{bin},,{bin}\n" for bin in range(1, 5))
    own += "a,watch,number,,,30\na,watch,number,,,120\na,watch,comparison,2,1,\n"
    assert "numbers.csv: the rows don't say what their task is" in refused(files).detail
    assert id_of(files, task="number") == id_of(own)


def test_a_file_per_participant_is_named_after_them():
    rows = [line.split(",", 1) for line in sample("wide.csv").splitlines()]
    files = {
        f"p{number}.csv": "\n".join(rest for who, rest in rows if who in ("participant", f"p{number}"))
        for number in range(1, 5)
    }
    assert id_of(files) == id_of(sample("wide.csv"))


def test_files_of_one_form_count_bins_in_one_way():
    header = "subject,item,chosen,other\n"
    item = item_of({"a.csv": header + "a,watch,0,1\n", "b.csv": header + "b,watch,2,1\n"})
    assert item[Comparisons].chosen.tolist() == [0, 2]


def test_a_file_sent_twice_is_refused():
    numbers = OWN + "a,watch,number,,,30\n"
    assert "b.csv: this is a copy of 'a.csv'" in refused({"a.csv": numbers, "b.csv": numbers}).detail


def test_wide_columns_go_by_their_number_not_their_place_or_the_alphabet():
    names = sorted(f"bin{number}" for number in range(1, 13))
    text = f"id,item,{','.join(names)}\na,x,{','.join(name[3:] for name in names)}\n"
    assert item_of(text, None)[Sliders].ratings.tolist() == [list(range(1, 13))]


def test_wide_columns_may_be_labels():
    item = item_of("id,item,age,10+,5–9,<5\na,x,30,3,2,1\n", None)
    assert item.scale.bins == (Bin("<5", None, 5), Bin("5–9", 5, 9), Bin("10+", 10, None))
    assert item[Sliders].ratings.tolist() == [[1, 2, 3]]
    assert "'none' may be a bin" in refused("id,item,none,1-4,5-9\na,x,3,2,1\n", None).detail


def test_wide_items_may_differ_in_their_number_of_bins():
    bins = BINS + "coin,1,heads,,\ncoin,2,tails,,\n"
    dataset = read(sample("wide.csv") + "p1,coin,40,60,,\n", bins).study
    assert dataset.items[1][Sliders].ratings.tolist() == [[40, 60]]
    assert (
        "'coin' has 3 sliders here and 2 bins in bins.csv"
        in refused(sample("wide.csv") + "p1,coin,40,60,5,\n", bins).detail
    )


def test_blanks_do_not_become_bins_that_an_item_never_had():
    assert "send a bins file" in refused(sample("wide.csv") + "p1,coin,40,60,,\n", None, blank_slider="zero").detail


def test_columns_listed_one_by_one_go_by_that_order():
    item = item_of("id,item,dear,cheap,fair\np,x,3,1,2\n", None, slider_columns="cheap, fair, dear")
    assert item[Sliders].ratings.tolist() == [[1, 2, 3]]


def test_wide_with_two_sets_of_columns_asks():
    text = "id,item,a1,a2,b1,b2\np,x,1,2,3,4\n"
    assert "set slider_columns" in refused(text, None).detail
    assert item_of(text, None, slider_columns="b*")[Sliders].ratings.tolist() == [[3, 4]]


def test_wide_with_a_number_beside_the_sliders():
    item = item_of("id,item,bin1,bin2,bin3,bin4,estimate\np,watch,1,2,3,4,$120\n")
    assert (item[Sliders].ratings.tolist(), item[Numbers].bin.tolist()) == ([[1, 2, 3, 4]], [2])


def test_a_row_of_totals_is_not_a_participant():
    text = "id,bin1,bin2,bin3,bin4\np,1,2,3,4\nTotal,1,2,3,4\n"
    assert "row 3: this row sums up the others" in refused(text, item_name="watch").detail


def trials(*responses):
    rows = [{"trial_type": "survey-html-form", "subject": "a", "item": "watch", "response": r} for r in responses]
    return json.dumps(rows)


@pytest.mark.parametrize(
    "response",
    [
        {"q3": "4", "q0": "1", "q1": "2", "q2": "3"},
        {"s1": 1, "s2": 2, "s3": 3, "s4": 4, "comment": "hello"},
        {"more than $500": 4, "$0-$50": 1, "$100-$500": 3, "$50-$100": 2},
        [{"name": f"slider{number}", "value": str(number + 1)} for number in range(4)],
        [1, 2, 3, 4],
        "1|2|3|4",
    ],
)
def test_sliders_in_one_cell(response):
    assert item_of(trials(response))[Sliders].ratings.tolist() == [[1, 2, 3, 4]]


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("magpie.csv", "62|80|31|0", "62|80|31", "row 2: the sliders of participant '101' on item 'watch' are missing"),
        ("magpie.csv", "62|80|31|0", "#REF!", "row 2, column 'response': '#REF!' is not a set of ratings"),
        ("jspsych.csv", '"p1","watch"', '"p1",""', "row 3, column 'item': the item is empty"),
    ],
)
def test_a_damaged_trial_is_refused_not_left_out(name, old, new, message):
    assert message in refused(sample(name).replace(old, new)).detail


def test_jspsych_with_a_trial_per_slider():
    rows = [{"trial_type": "instructions", "subject": "a"}, {"trial_type": "fixation", "subject": "a", "item": "watch"}]
    for bin in range(4):
        rows.append(
            {"trial_type": "html-slider-response", "subject": "a", "item": "watch", "bin": bin, "response": bin}
        )
    reading = read(json.dumps(rows))
    assert reading.study.items[0][Sliders].ratings.tolist() == [[0, 1, 2, 3]]
    assert "Left out rows of other trials: 2." in reading.notes


def qualtrics(numbers, labels, status="0"):
    names, captions = ",".join(f"watch_{n}" for n in numbers), ",".join(f"Cost - how likely? - {x}" for x in labels)
    return f"Status,ResponseId,{names}\nResponse Type,Response ID,{captions}\n0,R_1,1,2,3,4\n{status},R_2,1,2,3,4\n"


def test_qualtrics_captions_outrank_its_column_numbers():
    text = qualtrics([1, 2, 3, 4], ["more than $500", "$100 - $500", "$50 - $100", "$0 - $50"])
    assert item_of(text)[Sliders].ratings[0].tolist() == [4, 3, 2, 1]


@pytest.mark.parametrize(
    ("numbers", "labels"), [([1, 4, 2, 3], "1234"), ([1, 2, 3, 4], "abcd"), ([1, 2, 3, 4], "9876")]
)
def test_qualtrics_sliders_in_doubtful_order_are_refused(numbers, labels):
    assert "give the bins these labels" in refused(qualtrics(numbers, labels)).detail


@pytest.mark.parametrize(("status", "kept"), [("1", 1), ("2", 1), ("Spam", 1), ("17", 1), ("4", 2), ("Offline", 2)])
def test_qualtrics_status_as_a_code_or_in_words(status, kept):
    assert len(item_of(qualtrics([1, 2, 3, 4], "1234", status))[Sliders]) == kept


def test_a_survey_of_numbers():
    dataset = read("id,age,watch,café\na,30,$120,2\nb,40,,3\n", task="number").study
    assert [item[Numbers].bin.tolist() for item in dataset.items] == [[2, 3], [2]]
