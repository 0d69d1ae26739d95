"""docs/tutorial.md, followed step by step. What it shows as output is what a reader gets."""

import json
import re
import shutil

import pytest
from numpy.testing import assert_allclose

import crowdprior
from crowdprior.errors import Refused
from tests.consumers import ROOT, RUNNERS, blocks, run, with_r_package

pytestmark = [pytest.mark.r, pytest.mark.node]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return shutil.copytree(ROOT / "examples" / "storm", tmp_path_factory.mktemp("tutorial") / "storm")


def follow(step, folder, **variables):
    """What the step's code printed, and what the page shows after it."""
    (language, code), *outputs = [block for block in blocks("tutorial.md", step) if block[0] != "csv"]
    return run([*RUNNERS[language], code], folder, with_r_package() | variables), "".join(text for _, text in outputs)


def decimals(text):
    return [float(found) for found in re.findall(r"\d+\.\d*", text)]


@pytest.fixture(scope="module")
def fitted(folder):
    return follow("2. Fit it", folder)


@pytest.mark.parametrize(("step", "file"), [("With no data yet", "items.csv"), ("1. Read the export", "export.csv")])
def test_the_first_rows_are_the_files(folder, step, file):
    assert (folder / file).read_text().startswith(dict(blocks("tutorial.md", step))["csv"])


def test_the_experiment(folder):
    printed, shown = follow("With no data yet", folder)
    assert printed.startswith(shown)
    assert (folder / "site" / "index.html").exists()


def test_with_no_options_the_refusal_names_the_items_columns(folder):
    with pytest.raises(Refused, match="item_column=route,weather"):
        crowdprior.fit(folder / "export.csv")


def test_the_dry_run(folder):
    printed, shown = follow("1. Read the export", folder)
    assert [part for part in shown.split("…\n") if part not in printed] == []


def test_the_fit(fitted, folder):
    printed, shown = fitted
    heading, rows = shown.split("…\n")
    assert heading in printed
    assert_allclose(decimals(printed[printed.index("  30 to 40") :])[:9], decimals(rows), atol=0.015)
    assert (folder / "results" / "report.html").stat().st_size


def test_the_model(fitted, folder):
    found, shown = map(decimals, follow("3. Use the priors in a model", folder))
    assert_allclose(found, shown, rtol=0.06)


def test_publishing_gives_the_same_numbers(fitted, folder, service):
    printed, _ = follow("4. Publish them", folder, CROWDPRIOR_URL=service.url)
    saved = json.loads((folder / "results" / "priors.json").read_text())["items"]["coast road/storm"]
    assert json.loads(printed.splitlines()[-1]) == saved


def test_the_same_in_r(folder):
    found, shown = map(decimals, follow("5. The same in R", folder))
    assert_allclose(found, shown, rtol=0.06)
