"""Bins from a pilot of numbers."""

import io
import math

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import crowdprior
from crowdprior.errors import BadInput
from crowdprior.experiment.scales import read_scale
from crowdprior.experiment.suggesting import as_text, suggested_edges
from crowdprior_cli import main


@pytest.mark.parametrize(
    ("answers", "count", "bins"),
    [
        ([5, 10, 10, 15, 20, 20, 30, 30, 45, 60] * 3 + [5000], 15, "0:70:5,inf"),
        ([1.62, 1.7, 1.75, 1.8, 1.85, 1.68], 8, "-inf,1.6:1.9:0.05,inf"),
        ([-12, -5, 0, 3, 8, 14], 8, "-inf,-15:15:5,inf"),
        ([10, 20, 50, 50, 100, 100, 200, 500, 2000, 3000], 10, "0,25,50,100,200,400,800,1600,3200,6400,inf"),
        ([0, 0, 0, 0, 0], 4, "0:3:1,inf"),
    ],
)
def test_bins_worked_out_by_hand(answers, count, bins):
    assert as_text(suggested_edges(np.array(answers, float), count)) == bins


@given(
    st.integers(0, 2**32),
    st.sampled_from(["normal", "lognormal", "whole"]),
    st.integers(-4, 7),
    st.floats(-20, 20),
    st.integers(4, 40),
)
def test_any_pilot_gets_so_many_round_bins_that_hold_its_bulk(seed, shape, exponent, shift, count):
    noise = np.random.default_rng(seed).normal(size=40)
    values = 10.0**exponent * (np.exp(2 * noise) if shape == "lognormal" else noise + shift)
    values = values.round() if shape == "whole" else values
    edges = suggested_edges(values, count)
    scale = read_scale(as_text(edges)).stored
    assert [bin.extent[0] for bin in scale.bins] == edges[:-1]
    assert (len(scale), edges[-1]) == (count, math.inf)
    closed = np.array([edge for edge in edges if math.isfinite(edge)])
    assert ((closed[0] <= values) & (values < closed[-1])).mean() >= 0.9
    widths = np.diff(closed)
    assert np.allclose(widths, widths[0], rtol=1e-6, atol=0) or np.allclose(closed[2:] / closed[1:-1], 2)
    assert f"{widths[0]:.3e}"[:5] in ("1.000", "1.500", "2.000", "2.500", "3.000", "4.000", "5.000")


def test_the_pilots_items_come_back_with_bins_that_all_levels_share_and_make_an_experiment(tmp_path):
    rows = [
        (person, "ferry", weather, 10 * person + delay)
        for person in range(6)
        for weather, delay in (("calm", 0), ("storm", 15))
    ]
    pd.DataFrame(rows, columns=["participant", "item", "weather", "guess"]).to_csv(tmp_path / "data.csv", index=False)
    items = "item,weather,question,task\nferry,calm,Wie lang?,number\nferry,storm,=Und jetzt?,number\n"
    (tmp_path / "pilot.csv").write_text(items)
    files = [tmp_path / "data.csv", "--items", tmp_path / "pilot.csv", "--out", tmp_path / "items.csv"]
    done = CliRunner().invoke(main, ["suggest-bins", *map(str, files), "--count", "8", "--item-column", "item,weather"])
    assert done.exit_code == 0, done.output
    assert pd.read_csv(tmp_path / "items.csv").bins.tolist() == ["0:70:10,inf"] * 2
    assert (
        crowdprior.experiment(tmp_path / "items.csv", tmp_path / "site")[0]
        == "Items: 2. Tasks: slider. Factors: weather."
    )
    assert '"=Und jetzt?"' in (tmp_path / "site" / "design.js").read_text()


@pytest.mark.parametrize(
    ("span", "answers", "count", "bins"),
    [
        ("0,14", [9, 11, 12, 13, 14, 14], 8, "-inf,7:13:1,inf"),
        ("0,14", [9, 11, 12, 13, 14, 14], 20, "0:13:1,inf"),
        ("0,100", [5, 20, 50, 60, 80, 99], 15, "0:90:10,inf"),
    ],
)
def test_no_bin_lies_past_the_range_that_the_pilot_allowed(tmp_path, span, answers, count, bins):
    pilot = pd.DataFrame({"participant": range(6), "item": "jar", "guess": answers})
    items = pd.DataFrame([{"item": "jar", "question": "How many?", "bins": span}])
    assert crowdprior.suggest_bins(pilot, tmp_path / "items.csv", items=items, count=count) == {"jar": bins}


def test_too_few_numbers_are_refused(tmp_path):
    with pytest.raises(BadInput, match="'ferry' has 2"):
        crowdprior.suggest_bins(io.StringIO("participant,item,guess\na,ferry,5\nb,ferry,9\n"), tmp_path / "items.csv")
