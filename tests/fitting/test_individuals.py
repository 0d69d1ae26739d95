"""The tables of single participants, beside the same numbers worked out by hand."""

import csv
import io

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import crowdprior
from crowdprior.errors import BadInput, NoSuchItem, NotHere
from crowdprior.priors.individuals import tables
from harness.running import COMMAND
from tests.consumers import own_environment, run

IDS = ["007", "NA", "=1+1", "p,4", "p5", "p6"]
# Uneven, so that bin numbers cannot pass for values.
EDGES = np.array([0, 10, 20, 50, 100])
RATINGS = np.array([[9, 1, 0, 0], [0, 2, 5, 1], [1, 4, 2, 0], [0, 0, 3, 7], [5, 3, 1, 1], [2, 6, 6, 1]])
SHARES = RATINGS / RATINGS.sum(axis=1, keepdims=True)
MEASURES = ["mean", "sd", "mean_bin", "sd_bin", "entropy"]


def files():
    rows = []
    for who, ratings in zip(IDS, RATINGS, strict=True):
        for item in ("@closed", "open", "colour"):
            rows += [(who, item, "slider", bin, None, rating) for bin, rating in enumerate(ratings, 1)]
        rows += [(who, "guess", "number", None, None, 11 * ratings[0] + 0.5), (who, "pairs", "comparison", 2, 1, None)]
    rows.append(("namer", "@closed", "number", None, None, 15))
    responses = pd.DataFrame(rows, columns=["participant", "item", "task", "bin", "other_bin", "value"])

    numbers = pd.DataFrame({"bin": [1, 2, 3, 4], "label": list("abcd"), "lower": EDGES[:-1], "upper": EDGES[1:]})
    bins = pd.concat(
        [
            *(numbers.assign(item=item) for item in ("@closed", "guess", "pairs")),
            numbers.assign(item="open", upper=[10, 20, 50, np.nan]),
            numbers.assign(item="colour", label=["-red", "green", "blue", "NA"], lower=np.nan, upper=np.nan),
        ]
    )
    bins["factor:mean"] = np.where(bins["item"] == "open", "+a", "01")
    return responses, bins


@pytest.fixture(scope="module")
def priors():
    return crowdprior.fit(*files(), progress=False)


def of_item(frame, item):
    return frame[frame["item"] == item].set_index("participant").loc[IDS]


def test_each_measure_is_the_one_by_hand(priors):
    found = of_item(priors.individuals(), "@closed")
    beliefs = [stats.rv_histogram((shares, EDGES), density=False) for shares in SHARES]
    on_bins = [stats.rv_discrete(values=([1, 2, 3, 4], shares)) for shares in SHARES]
    by_hand = [[a.mean(), a.std(), b.mean(), b.std(), b.entropy()] for a, b in zip(beliefs, on_bins, strict=True)]
    assert_allclose(found[MEASURES], by_hand)
    assert found["note"].isna().all()
    assert set(found["factor_mean"]) == {"01"}


def test_what_the_answers_cannot_give_is_empty_with_the_reason(priors):
    table = priors.individuals()
    for item, filled, reason in [
        ("open", ["mean_bin", "sd_bin", "entropy"], "highest"),
        ("colour", ["entropy"], "no order"),
        ("guess", ["mean", "mean_bin"], "no own uncertainty"),
        ("pairs", [], "less direct"),
    ]:
        found = of_item(table, item)
        assert found[MEASURES].count().to_dict() == {name: 6 * (name in filled) for name in MEASURES}
        assert found["note"].str.contains(reason).all()
    assert_allclose(of_item(table, "guess")["mean"], 11 * RATINGS[:, 0] + 0.5)
    (namer,) = table[table["participant"] == "namer"].to_dict("records")
    assert (namer["item"], np.isnan(namer["mean"]), "less direct" in namer["note"]) == ("@closed", True, True)
    closed = priors.individuals(highest=100)
    assert_allclose(of_item(closed, "open")[MEASURES], of_item(closed, "@closed")[MEASURES])


def test_stated_quantiles_give_the_moments_of_their_curve():
    rows = [(sd, "x", "quantile", p, stats.norm.ppf(p, 50 + sd, sd)) for sd in (2, 5, 9) for p in (0.05, 0.5, 0.95)]
    responses = pd.DataFrame(rows, columns=["participant", "item", "task", "level", "value"])
    found = crowdprior.fit(responses, progress=False).individuals()
    assert_allclose(found[["mean", "sd"]], [[52, 2], [55, 5], [59, 9]], rtol=0.01)


def test_a_mixed_belief_has_no_zeros_and_the_share_that_was_asked_for(priors, monkeypatch):
    table = priors.beliefs()
    assert table["mixed"].min() > 0
    assert_allclose(table.groupby(["item", "participant"])["mixed"].sum(), 1)
    crowd = priors["@closed"].probabilities
    for share, found in [(0.02, table), (0.5, priors.beliefs(item="@closed", crowd_share=0.5))]:
        assert_allclose(of_item(found, "@closed")["own"], SHARES.ravel())
        assert_allclose(of_item(found, "@closed")["mixed"], ((1 - share) * SHARES + share * crowd).ravel())
    namer = table[table["participant"] == "namer"]
    assert namer["own"].isna().all()
    assert_allclose(namer["mixed"], crowd)
    assert of_item(table, "colour")["label"][:4].tolist() == ["-red", "green", "blue", "NA"]
    monkeypatch.setattr(tables, "ROWS_PER_BLOCK", 5)
    assert priors.beliefs().equals(table)


@pytest.mark.parametrize("file", tables.OWNERS_TABLES)
def test_no_cell_is_a_formula(priors, file):
    cells = {cell for row in csv.reader(io.StringIO(priors.export(file).decode())) for cell in row}
    assert {"'=1+1", "'@closed", "'+a", "p,4"} <= cells
    assert not [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))]


def test_mistakes_and_bundles_are_refused_with_the_cause(priors, tmp_path):
    with pytest.raises(NoSuchItem, match="'opne'"):
        priors.individuals(item="opne")
    with pytest.raises(BadInput, match="crowd_share"):
        priors.beliefs(crowd_share=2)
    with pytest.raises(BadInput, match="must be above 50"):
        priors.individuals(item="open", highest=3)
    priors.save(tmp_path / "bundle.zip")
    loaded = crowdprior.load(tmp_path / "bundle.zip")
    for call in (loaded.individuals, loaded.beliefs):
        with pytest.raises(NotHere, match="leaves out all that is about single participants"):
            call()


def test_the_flags_are_those_of_the_checks_and_the_excluded_have_no_row():
    rng = np.random.default_rng(0)
    ratings = 100 * stats.norm.pdf(np.arange(9), rng.normal(4, 0.5, (12, 4, 1)), 1.5)
    ratings[3] = 50
    who, item, bin = np.indices(ratings.shape).reshape(3, -1)
    responses = pd.DataFrame({"participant": who, "item": item, "bin": bin + 1, "value": ratings.ravel().round()})
    fitted = crowdprior.fit(responses.assign(task="slider"), bin_edges=range(10), exclude=5, progress=False)
    table = fitted.individuals(item="0").set_index("participant")
    assert table["flagged"].to_dict() == {
        each["id"]: each["flagged"] for each in fitted.criticism.checks["participants"]
    }
    assert table["flags"].dropna().index.tolist() == ["3"]
    assert "level" in table["flags"]["3"].split()
    assert "5" not in {*table.index, *fitted.beliefs()["participant"]}


def test_a_service_and_the_command_line_give_the_same_files(priors, service, tmp_path):
    there = crowdprior.Client(service.url).fit(*files(), progress=False)
    for name, frame in zip(("responses.csv", "bins.csv"), files(), strict=True):
        frame.to_csv(tmp_path / name, index=False)
    options = ["--bins", "bins.csv", "--out", "out", "--individuals", "--highest", "100"]
    run([*COMMAND, "fit", "responses.csv", *options], tmp_path, own_environment())
    run([*COMMAND, "export", there.source, "beliefs.csv", "--crowd-share", "0.5", "--url", service.url], tmp_path)
    assert (tmp_path / "beliefs.csv").read_bytes() == priors.export("beliefs.csv", crowd_share=0.5)
    assert (tmp_path / "out" / "beliefs.csv").read_bytes() == priors.export("beliefs.csv")
    assert (tmp_path / "out" / "individuals.csv").read_bytes() == priors.export("individuals.csv", highest=100)
    assert there.individuals(highest=100).equals(priors.individuals(highest=100))

    address = f"/v1/exports/{there.source}/individuals.csv"
    assert f'href="{address}"' in service.get(f"/fits/{there.source}").text
    assert service.get(address).headers["Cache-Control"] == "no-store"
    assert service.get(address, highest=3).status_code == 422
