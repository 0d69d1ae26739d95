"""examples/storm, from the raw export to the paper's numbers, in Python and in R."""

import re
import shutil
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.stats import ttest_1samp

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
    own_delays = minutes["storm"] - minutes["calm"]
    delays = own_delays.groupby("route").mean()
    contrast = pd.read_csv(folder / "contrast.csv")
    assert_allclose(contrast["mean"], [delays.mean(), *delays])
    by_t_test = ttest_1samp(own_delays["tunnel"], 0).confidence_interval()
    assert_allclose(contrast[["hdi_lower", "hdi_upper"]].iloc[-1], by_t_test, atol=1e-4)
    assert "24 participants" in (folder / "methods.txt").read_text("utf-8")
    assert (folder / "figure.pdf").read_bytes().startswith(b"%PDF")
    assert_allclose(found[3:, 0], [*delays, delays.mean()], atol=0.3)
    assert ((found[:, 1] < found[:, 0]) & (found[:, 0] < found[:, 2])).all()
    coast, _, tunnel = found[:3]
    assert tunnel[1] < 0.2 < tunnel[2] < coast[1]


@pytest.mark.parametrize("script", ["fit.py", "fit.R"])
def test_the_way_to_the_paper_is_under_15_lines(script):
    assert len((ROOT / "examples" / "storm" / script).read_text().splitlines()) < 15


@pytest.mark.r
def test_r_gives_the_same_paragraph_contrast_and_bundle_with_no_service(in_python, tmp_path):
    theirs, their_numbers = in_python
    folder = shutil.copytree(ROOT / "examples" / "storm", tmp_path / "storm")
    (tmp_path / "tmp").mkdir()
    run(["Rscript", "fit.R"], folder, with_r_package() | {"TMPDIR": str(tmp_path / "tmp")})
    assert not list((tmp_path / "tmp").iterdir())
    assert (folder / "figure.pdf").read_bytes().startswith(b"%PDF")
    for file in ("methods.txt", "storm.zip"):
        assert (folder / file).read_bytes() == (theirs / file).read_bytes()
    pd.testing.assert_frame_equal(*(pd.read_csv(each / "contrast.csv") for each in (folder, theirs)), rtol=1e-12)

    found = numbers(run(["Rscript", "analysis.R"], folder, with_r_package() | {"CROWDPRIOR_COMMAND": "none"}))
    assert_allclose(found[:3], their_numbers[:3], atol=0.0011)
    # R takes quantiles of the contrast's draws, and Python their HDI.
    assert_allclose(found[3:], their_numbers[3:], atol=0.3)
