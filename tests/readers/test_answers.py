import pytest

from crowdprior import limits
from crowdprior.study.tasks import Sliders
from tests.readers.files import OWN, id_of, item_of, read, refused, sample

LONG, WIDE = sample("responses.csv"), sample("wide.csv")

BAD_ROWS = {
    "q,watch,slider,1,,-5": "the rating '-5' is negative",
    "q,watch,slider,2,,inf": "the rating 'inf' is infinite",
    "q,watch,slider,3,,lots": "the rating 'lots' is not a number",
    "q,watch,slider,4,,1e200": "the rating '1e200' is too large",
    "q,yacht,slider,1,,5": "item 'yacht' is not in the bins file",
    "q,café,slider,5,,5": "item 'café' has no bin '5'",
    "q,café,slider,1.5,,5": "item 'café' has no bin '1.5'",
    "q,café,slider,,,5": "a slider needs a bin",
    "q,watch,comparison,2,2,": "bin '2' is compared with itself",
    "q,watch,comparison,2,9,": "item 'watch' has no bin '9'",
    "q,watch,comparison,2,,": "a comparison needs the chosen bin and the other bin",
    "q,watch,comparison,2,3,right": "a comparison has no value",
    "q,watch,number,1,2,": "only a comparison has another bin",
    "q,watch,guess,,,5": "the task is 'guess'",
    ",watch,number,,,5": "the participant is empty",
    "q\x1b,watch,number,,,5": "the participant holds a control character",
    "p1,watch,slider,2,,80": "a duplicate slider for bin '$50-$100' by participant 'p1' on item 'watch' (see r.csv, row 3)",  # noqa: E501
}


@pytest.mark.parametrize("row", BAD_ROWS)
def test_a_bad_row_is_refused_with_its_file_row_and_cause(row):
    problem = refused(LONG + row)
    (fault,) = problem.faults
    assert (fault.file, fault.row) == ("r.csv", 34)
    assert BAD_ROWS[row] in fault.cause
    assert str(fault) in problem.detail


def test_faults_are_reported_together():
    faults = refused(LONG + "\n".join(BAD_ROWS)).faults
    assert [fault.row for fault in faults] == list(range(34, 34 + len(BAD_ROWS)))


def test_many_faults_of_one_kind_are_capped_and_hide_no_other():
    problem = refused(OWN + "q,watch,number,,,x\n" * 100 + "q,watch,comparison,1,1,\n")
    assert len(problem.faults) == limits.FAULTS_REPORTED
    assert "compared with itself" in problem.detail
    many, _ = problem.detail.splitlines()
    assert many.endswith("In all, 100 like this, first in rows 2, 3, 4, 5, 6.")


def test_a_missing_slider_row_is_refused_by_name():
    detail = refused(LONG.replace("p2,watch,slider,3,,90\n", "")).detail
    assert "row 10: the sliders of participant 'p2' on item 'watch' are missing the bins '$100-$500'" in detail


def test_a_duplicate_cannot_stand_in_for_a_missing_row():
    assert "duplicate" in refused(LONG.replace("p2,watch,slider,3", "p2,watch,slider,2")).detail


def test_trials_tell_repeats_apart():
    header, first, second = "id,item,trial,bin1,bin2,bin3,bin4\n", "a,watch,1,4,3,2,1\n", "a,watch,2,1,2,3,4\n"
    item = item_of(header + first + second)
    assert (len(item[Sliders]), len(item.participants)) == (2, 1)
    assert id_of(header + first + second) == id_of(header + second.replace("h,2", "h,0") + first)
    assert "duplicate" in refused(header + first + first).detail


def test_a_trial_number_per_slider_is_no_repeat():
    text = "id,item,trial,bin,rating\n" + "".join(f"a,watch,{bin + 7},{bin},{bin}\n" for bin in range(1, 5))
    assert item_of(text)[Sliders].ratings.tolist() == [[1, 2, 3, 4]]


def test_a_condition_splits_an_item():
    text = "id,item,condition,bin1,bin2,bin3,bin4\na,watch,cheap,4,3,2,1\na,watch,dear,1,2,3,4\nb,watch,,1,1,2,2\n"
    items = read(text).study.items
    assert [item.name for item in items] == ["watch", "watch/cheap", "watch/dear"]
    assert items[1].scale.bins == items[0].scale.bins
    assert "is also spelt 'watch/cheap'" in refused(text.replace("dear", "Cheap")).detail


def test_an_answer_of_zeros_is_left_out_with_a_note():
    reading = read(WIDE + "nobody,watch,0,0,0,0\n")
    assert reading.study.participants == ("p1", "p2", "p3", "p4")
    assert reading.notes == ["Left out slider answers that are all zeros: 1."]
    assert "no answers" in refused("id,item,bin1,bin2\na,x,0,0\n", None).detail


@pytest.mark.parametrize("blank", ["", "NA"])
def test_a_blank_slider_is_the_callers_choice(blank):
    text = WIDE.replace("31,0", f"31,{blank}")
    assert "row 2, column 'bin4': the slider is blank" in refused(text).detail
    assert id_of(text, blank_slider="zero") == id_of(WIDE)
    assert id_of(text, blank_slider="skip") == id_of(WIDE.replace("p1,watch,62,80,31,0\n", ""))
    assert read(text, blank_slider="zero").notes == ["Blank sliders read as zero: 1."]


def test_names_that_look_like_numbers_or_nothing_are_kept():
    dataset = read("id,item,bin1,bin2\n01,NA,1,2\n1,007,1,2\nNA,7,1,2\n", None).study
    assert dataset.participants == ("01", "1", "NA")
    assert [item.name for item in dataset.items] == ["007", "7", "NA"]


def test_an_id_that_pandas_wrote_with_a_point_is_the_same_participant():
    assert read("id,item,bin1,bin2\n101,x,1,2\n101.0,y,1,2\n", None).study.participants == ("101",)


def test_a_row_with_only_a_remark_is_left_out():
    reading = read("id,item,bin1,bin2,remark\na,x,1,2,\n,,,,checked\n", None)
    assert reading.notes == ["Left out rows with no answer: 1."]


def test_a_slip_in_an_items_name_does_not_split_it():
    text = WIDE.replace("p1,watch", "p1,Watch")
    assert id_of(text) == id_of(WIDE)
    assert "is also spelt" in refused(text, None).detail
