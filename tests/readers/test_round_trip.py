import csv
import io

import numpy as np
import pandas as pd
import pytest

from crowdprior.study.storage import dataset_id, from_bytes, to_bytes
from crowdprior.study.tasks import Comparisons, Numbers, Sliders
from crowdprior.study.writing import bins_csv, responses_csv
from tests.readers.files import OWN, id_of, read, sample

REAL = ["bennett-prices", "ecb-spf", "franke2016", "kao-hyperbole", "marbles-number", "marbles-sliders"]
WITHOUT_BINS = ["becker-crowds", "cooke-delft", "degen-facts", "jern-everyday"]


def test_an_id_never_changes():
    assert id_of(sample("responses.csv")) == "11877ca372950440"


def test_stored_answers_come_back():
    dataset = read(sample("responses.csv") + "p9,watch,number,2,,\np9,watch,comparison,3,1,\n").study
    back = from_bytes(to_bytes(dataset))
    watch = back.items[1]
    assert (back.participants, watch.scale.bins) == (dataset.participants, dataset.items[1].scale.bins)
    assert watch[Sliders].ratings[0].tolist() == [62, 80, 31, 0]
    assert (watch[Numbers].participant.tolist(), watch[Numbers].bin.tolist()) == ([4], [1])
    assert np.isnan(watch[Numbers].value).all()
    assert (watch[Comparisons].chosen.tolist(), watch[Comparisons].other.tolist()) == ([2], [0])


def test_a_number_that_looks_like_thousands_comes_back():
    dataset = read(OWN + "a,watch,number,,,1.234\nb,watch,number,,,800\n", decimal="point").study
    assert id_of(responses_csv(dataset)) == dataset_id(to_bytes(dataset))


def test_names_stay_text_in_a_spreadsheet():
    bins = "item,bin,label,lower,upper\n=1+1,1,-1 to 0,-1,0\n=1+1,2,@A1,0,\n"
    dataset = read(OWN + "+SUM(A1),=1+1,number,,,-0.5\n''-x,=1+1,number,,,3\n", bins).study
    files = responses_csv(dataset), bins_csv(dataset)
    cells = {cell for file in files for row in csv.reader(io.StringIO(file.decode())) for cell in row}
    assert {cell for cell in cells if cell.startswith(tuple("=+-@"))} == {"-1", "-0.5"}
    assert id_of(*files) == dataset_id(to_bytes(dataset))


@pytest.mark.parametrize("name", REAL)
def test_real_data_agree_with_pandas(real_data, name):
    responses, bins = ((real_data / name / file).read_bytes() for file in ("responses.csv", "bins.csv"))
    dataset, table = read(responses, bins).study, pd.read_csv(io.BytesIO(responses))
    for item in dataset.items:
        rows = dict(list(table[table["item"] == item.name].groupby("task")))
        if "slider" in rows:
            wide = rows["slider"].pivot(index="participant", columns="bin", values="value")
            np.testing.assert_allclose(item[Sliders].ratings, wide[wide.sum(axis=1) > 0])
        for task, found in (("number", item[Numbers].bin), ("comparison", item[Comparisons].chosen)):
            assert sorted(found + 1) == (sorted(rows[task]["bin"]) if task in rows else [])
    assert id_of(responses_csv(dataset), bins_csv(dataset)) == dataset_id(to_bytes(dataset))
    for task, rows in table.groupby("task"):
        assert read(rows.to_csv(index=False), bins).study.tasks == [task]


@pytest.mark.parametrize("name", WITHOUT_BINS)
def test_real_data_without_bins_come_back(real_data, name):
    reading = read((real_data / name / "responses.csv").read_bytes(), None)
    assert id_of(responses_csv(reading.study), bins_csv(reading.study)) == reading.dataset_id
