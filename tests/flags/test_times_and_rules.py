"""Response times as files hold them, and the rules that a fit records."""

import json

import pytest

from crowdprior.fitting.request import FitChoices
from crowdprior.fitting.uploaded import request_for_upload
from tests.readers.files import read

TIMES = {"w1": 300, "w2": 4000, "w3": 5000, "w4": 5500, "w5": 6000, "w6": 7000}
HEADER = "participant,item,task,value,passed,{}\n"


def guesses(time_column):
    rows = [
        f"{name},{item},number,{30 + number + len(item)},{name != 'w6'},{time + extra}\n"
        for number, (name, time) in enumerate(TIMES.items())
        for item, extra in (("tea", -100), ("cake", 0), ("scone", 9000))
    ]
    return HEADER.format(time_column) + "".join(rows)


def request_of(reading, **choices):
    return request_for_upload(reading, FitChoices().load(choices))


@pytest.mark.parametrize("name", ["rt", "RT", "slider.rt", "responseTime", "Reaction Time (ms)", "Q3_Page Submit"])
def test_each_participants_median_time_is_kept_outside_every_id(name):
    timed = read(guesses(name), None)
    untimed = read(guesses(name), None, ignore_columns=name)
    summary = timed.describe()
    assert summary["response_times"] == TIMES
    assert summary["files"][0]["used"][name] == "response_time"
    assert [(look["participant"], look["kind"]) for look in summary["worth_a_look"]] == [("w1", "fast")]
    assert not untimed.response_times
    assert request_of(timed) == request_of(untimed)
    assert request_of(timed, exclude_flagged="fast")["exclude"] == ["w1"]


def test_a_sessions_duration_is_shared_among_the_items_answered():
    export = "ResponseId,Duration (in seconds),tea,cake\nR_1,60,3,4\nR_2,25,5,\n"
    assert read(export, None, value_column="tea,cake", task="number").response_times == {"R_1": 30, "R_2": 25}


def test_a_fit_records_the_rules_of_require_but_never_an_id_in_one():
    request = request_of(read(guesses("rt"), None, require="passed=true\nparticipant!=w2\nrt>=250"))
    counts = [(rule["rule"], rule["left_out"]) for rule in request["rules"]]
    assert counts == [("passed=true", 1), ("a rule on participant", 1), ("rt>=250", 1)]
    assert "w2" not in json.dumps(request)


def test_a_fit_with_no_rules_has_no_field_for_them_that_could_change_its_id():
    assert not {"rules", "exclude_flagged"} & request_of(read(guesses("rt"), None), exclude=["w2"]).keys()
