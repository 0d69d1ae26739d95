"""What a reading does not use is accounted for, and one value is one however it is spelt."""

import json

import pytest

from crowdprior.readers import samples
from crowdprior.readers.excluding import notes_without
from crowdprior.study.tasks import Comparisons, Numbers, Quantiles, Sliders
from tests.readers.files import BINS, id_of, item_of, read, refused, rows_of, sample, workbook


def table(header, row, people=12):
    return "\n".join([header, *(row(who) for who in range(people))])


def fixes(text, bins=None, **options):
    return refused(text, bins, **options).faults[0].fixes


def names(reading):
    return [item.name for item in reading.study.items]


def latin_square(column, levels=("calm", "storm")):
    """Each person answers each item once, 40 higher at the second level."""

    def rows(who):
        cells = [(item, (who + number) % 2) for number, item in enumerate(["ferry", "tram"])]
        return "\n".join(f"p{who},{item},{levels[at]},{10 + who + 40 * at}" for item, at in cells)

    return table(f"id,item,{column},guess", rows)


@pytest.mark.parametrize("options", [{}, {"item_column": "item"}, {"where": "weather!=calm2\nguess>0"}])
def test_a_factor_is_refused_until_it_is_named_or_ignored(options):
    text = latin_square("weather") + "\np0,ferry,calm2,3" * ("where" in options)
    if "where" in options:
        options = options | {"value_column": "guess"}
    fault = refused(text, None, **options).faults[0]
    assert (fault.fixes, fault.outcomes) == ([{"item_column": "item,weather"}], ["4 items, 12 participants"])
    assert "(4 items, 12 participants)" in fault.cause
    assert names(read(latin_square("weather"), None, ignore_columns="weather")) == ["ferry", "tram"]


@pytest.mark.parametrize(
    ("header", "calm", "storm", "task"),
    [
        ("response", ["green", "green"], ["blue", "red"], "choice"),
        ("blue,green,red", ["1,9,1", "2,8,2"], ["9,1,8", "8,2,9"], "slider"),
    ],
)
def test_a_factor_is_found_that_moves_answers_from_the_middle_category_to_both_ends(header, calm, storm, task):
    def rows(who):
        first, second = ("ferry", "tram") if who % 2 else ("tram", "ferry")
        return f"p{who},{first},calm,{calm[who // 2 % 2]}\np{who},{second},storm,{storm[who // 2 % 2]}"

    text = table(f"id,item,weather,{header}", rows, people=24)
    assert fixes(text, task=task, bin_labels="blue,green,red") == [{"item_column": "item,weather"}]


def test_a_factor_is_found_across_files_and_in_rounds():
    header, *rows = latin_square("weather").splitlines()
    files = {f"{who}.csv": "\n".join([header, *rows[2 * who : 2 * who + 2]]) for who in range(12)}
    assert fixes(files) == [{"item_column": "item,weather"}]
    wide = [first + "," + second.partition(",")[2] for first, second in zip(rows[::2], rows[1::2], strict=True)]
    text = "\n".join(["id,A.1.item,A.1.sky,A.1.guess,A.2.item,A.2.sky,A.2.guess", *wide])
    options = {"task": "number", "item_column": "A.*.item", "value_column": "A.*.guess"}
    assert fixes(text, **options) == [{"item_column": "A.*.item,A.*.sky"}]


@pytest.mark.parametrize("column", ["trial_index", "rt", "correct", "confidence"])
def test_times_counters_and_what_follows_from_the_answer_are_no_factors(column):
    assert names(read(latin_square(column, (1, 2)), None)) == ["ferry", "tram"]


def between(column):
    return table(f"id,item,{column},guess", lambda who: f"p{who},ferry,{'ab'[who % 2]},{10 + who + 40 * (who % 2)}")


def test_what_participants_differ_in_is_noted_and_a_treatment_refused():
    reading = read(between("site"), None)
    (note,) = reading.notes
    assert "group_column=site" in note
    assert notes_without(reading.study, reading.describe(), ["p1"]) == []
    assert fixes(between("Treatment")) == [{"group_column": "Treatment"}]


def test_answers_in_another_loop_or_branch_are_not_lost():
    text = table("id,item,slider.response,slider_2.response", lambda who: f"{who},ferry,{who},\n{who},tram,,{who}")
    options = {"task": "number", "value_column": "slider.response"}
    assert names(read(text, None, **options | fixes(text, **options)[0])) == ["ferry", "tram"]
    text = table("id,ferry,ferry.1", lambda who: f"{who},{who}," if who % 2 else f"{who},,{who}")
    assert len(item_of(text, None, task="number", value_column="ferry")[Numbers]) == 12


def test_a_survey_that_was_downloaded_twice_counts_once():
    whole = sample("qualtrics.csv")
    assert id_of({"march.csv": "\n".join(whole.splitlines()[:-2]), "april.csv": whole}) == id_of(whole)


def test_people_who_agree_are_no_copies():
    files = {f"{who}.csv": f"id,item,rt,guess\n{who},ferry,4312,50" for who in "ab"}
    assert len(read(files, None).study.participants) == 2


GUESSES = table("subject,PROLIFIC_PID,item,guess", lambda who: f"{who},5f{who},ferry,{10 * who}", people=4)


def test_a_workbook_names_its_sheets_and_gives_its_bins():
    reading = read(
        {"b.xlsx": workbook(Notes=[["hi"]], Data=rows_of(GUESSES), Bins=rows_of("label\n0-20\n20-40"))}, None
    )
    assert [file["name"] for file in reading.files] == ["b.xlsx [Data]", "b.xlsx [Bins]"]
    assert [part["file"] for part in reading.left_out] == ["b.xlsx [Notes]"]
    assert reading.study.items[0][Numbers].bin.tolist() == [0, 0, 1, 1]


def test_a_sheet_per_participant_is_a_file_each():
    sheets = {name: rows_of(f"item,0-10,10-20\nferry,{len(name)},3") for name in ("Ann", "Bo")}
    assert read(workbook(**sheets), None).study.participants == ("Ann", "Bo")


@pytest.mark.parametrize(("column", "real", "test"), [("session.is_demo", 0, 1), ("mode", "live", "debug")])
def test_a_tools_test_runs_are_left_out_unless_they_are_asked_for(column, real, test):
    text = f"id,{column},item,guess\na,{real},x,1\nb,{test},x,2"
    assert read(text, None).study.participants == ("a",)
    assert read(text, None, where=f"{column}={test}").study.participants == ("b",)


@pytest.mark.parametrize("code", ["-9", "-1", "999"])
def test_codes_for_no_answer_are_asked_about(code):
    assert fixes(f"id,item,guess\na,x,20\nb,x,31\nc,x,{code}") == [{"missing": code}, {"missing": "none"}]


def test_comparisons_in_where_must_all_hold():
    assert item_of(GUESSES, None, where="guess>=10\nguess < 30")[Numbers].value.tolist() == [10, 20]


def test_require_joins_on_matching_ids_and_accounts_for_each_rule():
    people = "Submission id,Participant id,Status,Age\nx0,5f0,RETURNED,30\nx1,5f1,APPROVED,17\nx2,5f2,APPROVED,"
    dataset = read(GUESSES, None, people, require="Status=approved\nAge>=18").describe()
    assert dataset["required"] == [
        {"rule": "Status=approved", "left_out": 1, "without_cell": 1},
        {"rule": "Age>=18", "left_out": 1, "without_cell": 2},
    ]
    assert [look["participant"] for look in dataset["worth_a_look"]] == ["3", "2", "3"]
    assert dataset["notes"] == ["Left out participants who don't meet require: 2."]
    assert "column of no file" in refused(GUESSES, None, require="pased=1").detail


def test_require_reaches_into_json_and_across_files():
    def trials(who, colour):
        check = {"trial_type": "check", "subject": who, "response": {"colour": colour}}
        return [check, {"trial_type": "form", "subject": who, "item": "x", "response": {"s1": 1, "s2": 2}}]

    files = {"a.json": json.dumps(trials("a", "blue") + trials("b", "red")), "b.csv": "id,item,guess\nb,x,5\na,x,7"}
    assert read(files, "label\n0-6\n6-9", require="response.colour=blue").study.participants == ("a",)


def test_a_level_is_one_however_it_is_spelt():
    text = 'id,item,late,dose,guess\na,x,TRUE,25,1\nb,x,True,"""25""",2\nc,x,true,25.0,3'
    assert names(read(text, None, item_column="item,late,dose")) == ["x/TRUE/25"]


def test_no_answer_is_no_group():
    text = "id,item,land,guess\na,x,US,1\na,y,,#NULL!\nb,x,NA,2\nc,x,CONSENT_REVOKED,3"
    reading = read(text, None, group_column="land")
    assert names(reading) == ["x/US"]
    assert "Left out rows of participants with no group: 2." in reading.notes


@pytest.mark.parametrize(
    "header",
    [
        "id,ferry[SQ001],ferry[SQ003],ferry[SQ002]",
        "id,ferry.SQ001.,ferry.SQ003.,ferry.SQ002.",
        "id,ferry [0-10],ferry [20-30],ferry [10-20]",
        "id,ferry[a]. How long? [0-10],ferry[b]. How long? [20-30],ferry[c]. How long? [10-20]",
        "Respondent ID,Collector ID,ferry,,\n,,0-10,20-30,10-20",
    ],
)
def test_a_subquestion_is_its_questions_slider(header):
    row = "a,4,1,3,2" if "Collector" in header else "a,1,3,2"
    item = item_of(f"{header}\n{row}", "item,label\nferry,0-10\nferry,10-20\nferry,20-30")
    assert (item.name, item[Sliders].ratings.tolist()) == ("ferry", [[1, 2, 3]])


def test_quantiles_in_words_take_their_levels_from_an_option_or_a_confidence():
    text = "id,item,Low,Best estimate,High\na,dose,1,4,9"
    assert "levels=" in refused(text, None, task="quantile").detail
    assert item_of(text, None, levels="low=0.05,best=0.5,high=95%")[Quantiles].level.tolist() == [0.05, 0.5, 0.95]
    text = "id,item,lower,estimate,upper,confidence\na,dose,1,4,9,80\nb,dose,2,5,8,50"
    assert item_of(text, None, **fixes(text)[0])[Quantiles].level.tolist() == [0.1, 0.5, 0.9, 0.25, 0.5, 0.75]
    assert [fault.row for fault in refused(text + "\nc,dose,1,2,3,100", None, task="quantile").faults] == [4]


def test_only_the_row_with_a_bad_level_is_blamed():
    text = table("id,item,quantile,value", lambda who: f"{who},x,5,1\n{who},x,{0.5 if who == 1 else 50},3")
    assert [fault.row for fault in refused(text, None).faults] == [5]


def test_a_pair_and_its_pick_are_found():
    text = table("subject,left,right,choice", lambda who: f"p{who},{['a,b,a', 'b,c,c'][who % 2]}", people=4)
    comparisons = item_of(text, None, **fixes(text)[0])[Comparisons]
    assert (comparisons.chosen.tolist(), comparisons.other.tolist()) == ([0, 2, 0, 2], [1, 1, 1, 1])
    assert "'c' is neither 'a' nor 'b'" in refused(text + "\np9,a,b,c", None, **fixes(text)[0]).detail


def test_a_survey_with_other_items_bins_names_the_bins_file():
    assert "bins.csv has only 'ferry'" in refused(sample("qualtrics.csv"), "item,label\nferry,a\nferry,b\n").detail
    assert read(sample("qualtrics.csv"), BINS)


def test_advice_that_would_lose_answers_is_not_given():
    assert fixes(latin_square("sky"), task="number", value_column="sky", item_column="item", repeats="true") == []
    assert fixes("id,item,guess\na,x,5\nb,x,6\nc,x,twenty") == []
    assert fixes("id,item,guess\na,x,5\nb,x,6\nc,x,no idea") == [{"missing": "no idea"}]
    slips = table("id,item,probability", lambda who: f"{who},x,{250 if who == 3 else 20 + who}")
    assert fixes(slips, task="probability") == [{"missing": ">100"}]


def test_one_refusal_names_all_that_is_missing_and_tries_it_on_the_whole(monkeypatch):
    monkeypatch.setattr(samples, "MOST_CELLS", 100)
    text = table("user,route,rt,minutes", lambda who: f"u{who},ferry,{900 + who},{who}\nu{who},tram,7{who},9{who}", 99)
    (fault,) = refused(text, None).faults
    assert fault.fixes == [
        {"item_column": "route", "value_column": "minutes", "task": "number", "participant_column": "user"}
    ]
    assert fault.outcomes == ["2 items, 99 participants"]
    assert all(f"no {role} column" in fault.cause for role in ("item", "value", "participant"))


def test_many_rounds_are_within_the_limit_of_cells(monkeypatch):
    monkeypatch.setattr("crowdprior.limits.CELLS", 5_000)
    cells = ",".join(f'"{{""item"":""i{number}"",""responses"":[1,2]}}"' for number in range(40))
    text = table("workerid," + ",".join(f"Answer.{number}" for number in range(40)), lambda who: f"w{who},{cells}")
    assert len(names(read(text, None, item_column="Answer.*.item", value_column="Answer.*.responses"))) == 40
