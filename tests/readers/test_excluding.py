"""Excluding a participant from a stored study gives what reading the files without their rows would."""

import numpy as np
import orjson
import pytest

from crowdprior.errors import BadInput
from crowdprior.readers.excluding import items_with_inferred_bins, notes_without, study_without
from crowdprior.study.storage import from_bytes
from crowdprior.study.writing import bins_csv, responses_csv
from tests.readers.files import read

COLOURS = ["red", "green", "blue", "NA"]
RANGES = ["0-10", "10-20", "20-30", "30+"]
# The header's end, the options, what most people answer, and what else an excluded one may.
DESIGNS = {
    "categories": ("response", {"task": "choice"}, COLOURS, ["my own words", "7"]),
    "groups": ("response", {"task": "choice", "group_column": "site"}, COLOURS, ["my own words"]),
    "ranges": ("response", {"task": "choice"}, RANGES[:3], ["30+", "no idea"]),
    "ratings": ("response", {"task": "choice"}, list("1234"), ["0", "5", "9", "no idea"]),
    "points": ("response", {"task": "choice", "bins_by": "label"}, list("1234"), ["0", "9", "no idea"]),
    "stated": ("response", {"task": "choice", "scale": "categories"}, list("1234"), ["9", "no idea"]),
    "positions": ("response", {"task": "choice", "bins_by": "index0"}, list("0134"), ["2", "8"]),
    "balls": ("bin", {"task": "slider"}, ["10", "20", "30"], ["5", "25", "900"]),
    "numbers": ("guess", {"task": "number"}, ["10", "12", "15", "NA", "14 min"], ["90000", "NA", "3 min"]),
    "between": ("guess", {"task": "number", "bin_points": "0:9"}, list("1259"), ["2.2", "NA"]),
    "sliders": (
        "response",
        {"task": "slider", "blank_slider": "zero"},
        ["1|2|3", "4|0|1", "3||1"],
        ["0|0|0", "||", "|1|1"],
    ),
    "quantiles": ("q25,q75", {"task": "quantile"}, ["1,5", "2,8", "3,4", "5,1"], ["9,1", "NA,NA"]),
}


def rows_for(random, people, answers, repeats):
    return [
        f"{person},{'ab'[person % 2]},{trial_type},{item},{random.choice(answers)}"
        for person in people
        for item in ("ferry", "tram")
        for trial_type in ["main"] * repeats + ["practice"]
    ]


def stored_without(text, options, exclude):
    reading = read(text, None, **options)
    study = from_bytes(reading.content)
    dataset = orjson.loads(orjson.dumps(reading.describe()))
    assert notes_without(study, dataset, []) == dataset["notes"]
    kept = study_without(study, exclude, items_with_inferred_bins(dataset))
    return responses_csv(kept), bins_csv(kept), notes_without(study, dataset, exclude)


@pytest.mark.parametrize("design", DESIGNS)
def test_what_the_excluded_answered_changes_nothing(design):
    columns, options, usual, unusual = DESIGNS[design]
    options = options | {"where": "phase=main"}
    repeats = 4 if design == "balls" else 1
    for seed in range(4):
        random = np.random.default_rng(seed)
        kept = [f"participant,site,phase,item,{columns}", *rows_for(random, range(10), usual, repeats)]
        expected = read("\n".join(kept), None, **options)
        for _ in range(2):
            text = "\n".join(kept + rows_for(random, [10, 11], usual[:1] + unusual, repeats))
            outcome = stored_without(text, options, ["10", "11"])
            assert outcome == (responses_csv(expected.study), bins_csv(expected.study), expected.notes)


CHOICES = "participant,item,response\na,x,red\nb,x,red\nc,x,blue\nd,x,mine\ne,x,NA\n"


def test_too_few_bins_are_refused():
    with pytest.raises(BadInput, match="item 'x' so that it has one bin"):
        stored_without(CHOICES, {"task": "choice"}, ["c", "d"])


def test_bins_that_were_given_stay():
    _, bins, _ = stored_without(CHOICES, {"task": "choice", "bin_labels": "red,blue,mine"}, ["d"])
    assert b"mine" in bins


def test_an_older_summary_is_known_by_its_notes():
    reading = read(CHOICES, None, task="choice")
    dataset = reading.describe()
    del dataset["note_sources"], dataset["inferred_bins"]
    (item,) = study_without(reading.study, ["d"], items_with_inferred_bins(dataset)).items
    assert [bin.label for bin in item.scale.bins] == ["blue", "red"]
    assert [note[:17] for note in notes_without(reading.study, dataset, ["d"])] == ["With no bins file"]
