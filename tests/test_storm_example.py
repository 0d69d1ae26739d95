"""examples/storm, from the raw export to the paper's numbers, in Python and in R."""

import re
import shutil
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from tests.consumers import ROOT, own_environment, run, with_r_package


def numbers(printed):
    """A row for each line: its estimate and interval."""
    return np.array(re.findall(r": (\S+) \[(\S+), (\S+)\]", printed), float)


@pytest.fixture(scope="module")
def in_python(tmp_path_factory):
    folder = shutil.copytree(ROOT / "examples" / "storm", tmp_path_factory.mktemp("python") / "storm")
    run([sys.executable, "fit.py"], folder, own_environment())
    return folder, numbers(run([sys.executable, "analysis.py"], folder, own_environment()))


def test_in_python_the_delays_are_the_participants_own_and_the_listener_knows_the_routes(in_python):
    folder, found = in_python
    trials = pd.read_csv(folder / "export.csv").dropna().set_index(["weather", "route", "subject"]).sort_index()
    sliders = trials.filter(like="slider_")
    minutes = sliders @ np.arange(5, 80, 10) / sliders.sum(axis=1)
    delays = (minutes["storm"] - minutes["calm"]).groupby("route").mean()
    assert_allclose(found[3:, 0], [*delays, delays.mean()], atol=0.3)
    assert ((found[:, 1] < found[:, 0]) & (found[:, 0] < found[:, 2])).all()
    coast, _, tunnel = found[:3]
    assert tunnel[1] < 0.2 < tunnel[2] < coast[1]


@pytest.mark.r
def test_r_gives_the_same_bundle_and_numbers(in_python, service, tmp_path):
    folder = shutil.copytree(ROOT / "examples" / "storm", tmp_path / "storm")
    run(["Rscript", "fit.R"], folder, with_r_package() | {"CROWDPRIOR_URL": service.url})
    found = numbers(run(["Rscript", "analysis.R"], folder, with_r_package()))
    assert_allclose(found[:3], in_python[1][:3], atol=0.0011)
    # R takes quantiles of the contrast's draws, and Python their HDI.
    assert_allclose(found[3:], in_python[1][3:], atol=0.3)
    assert (folder / "storm.zip").read_bytes() == (in_python[0] / "storm.zip").read_bytes()
