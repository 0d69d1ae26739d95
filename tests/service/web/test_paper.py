"""The figure and the methods paragraph, through HTTP, the command line and the page; and two fits on one axis."""

import json
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

import crowdprior
from crowdprior.plotting.matplotlib_figure import as_file
from crowdprior.plotting.panel import BLUE, VERMILION
from crowdprior.study.scale import Scale
from crowdprior.study.study import Item, Study
from crowdprior.study.tasks import Sliders
from crowdprior_cli import main
from tests.plotting.drawn import between, words_in
from tests.service.web.steps import click, control


@pytest.fixture(scope="module")
def priors(service, example_fit):
    with crowdprior.Client(service.url) as client:
        yield client.priors(example_fit.rpartition("/")[2])


def test_the_service_draws_what_python_does(service, priors):
    path = f"/v1/paper/{priors.source}/figure"
    chosen = service.get(f"{path}.svg", item=["watch", "commute"], columns=1, width=3.4)
    assert chosen.content == as_file(priors.plot(item=["watch", "commute"], columns=1, width=3.4), "svg")
    assert {"watch", "dollars", "$0 to $50", "$550 or more", "Crowd's belief"} <= set(words_in(chosen.content))
    refused = service.get(f"{path}.pdf", factor="weather")
    assert (refused.status_code, "which no item has" in refused.json()["detail"]) == (422, True)
    assert service.get(f"{path}.pdf", item="clock").status_code == 404


def test_every_way_gives_one_paragraph(service, priors, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    priors.save("prices.zip")
    text = crowdprior.load("prices.zip").methods()
    assert priors.methods() == text
    assert service.get(f"/v1/paper/{priors.source}/methods").json() == {"fit": priors.source, "text": text}
    assert CliRunner().invoke(main, ["methods", "prices.zip"]).stdout == f"{text}\n"
    from_service = CliRunner().invoke(main, ["methods", priors.source, "--url", service.url, "--json"])
    assert json.loads(from_service.stdout) == {"fit": priors.source, "text": text}


def test_the_command_writes_a_figure_and_keeps_one_that_is_there(priors, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    priors.save("prices.zip")
    assert CliRunner().invoke(main, ["plot", "prices.zip", "--item", "watch"]).exit_code == 0
    assert Path("figure.pdf").read_bytes() == as_file(priors.plot(item="watch"), "pdf")
    assert "is there already" in CliRunner().invoke(main, ["plot", "prices.zip"]).output
    assert "must end in .pdf" in CliRunner().invoke(main, ["plot", "prices.zip", "--out", "figure.doc"]).output


@pytest.mark.browser
def test_the_page_offers_both_and_the_report_has_the_paragraph(service, example_fit, priors, open_page):
    page = open_page(service.url)
    page.goto(service.url + example_fit.removeprefix("/v1"))
    click(page, "Copy the methods paragraph")
    assert page.evaluate("navigator.clipboard.readText()") == priors.methods()
    with page.expect_download() as download:
        click(page, "Figure as PDF")
    assert download.value.suggested_filename.endswith("figure.pdf")
    assert download.value.path().read_bytes().startswith(b"%PDF")

    page.get_by_text("Choose items").click()
    page.get_by_label("Items").select_option("watch")
    control(page, "Draw as SVG").click()
    expect(page.locator("text", has_text="watch")).to_have_count(1)
    expect(page.locator("text", has_text="commute")).to_have_count(0)

    page.goto(f"{service.url}{example_fit}/report")
    expect(page.locator(".methods")).to_have_text(priors.methods().split("\n")[0])


def rents(factor):
    """Everyone expects about 950 euros times this."""
    rng, who = np.random.default_rng(0), np.arange(8)
    bins = between(*factor * np.append(np.arange(400, 1700, 100), 10_000))
    ratings = np.exp(-(((np.arange(13) - 5) / 2) ** 2)) * rng.uniform(0.9, 1.1, (8, 13))
    item = Item.of("rent", Scale(tuple(bins), unit="euros"), Sliders(who, ratings))
    return Study(tuple(f"p{number}" for number in who), (item,))


@pytest.mark.browser
def test_two_fits_whose_bins_differ_share_one_axis(service, open_page):
    one, other = (service.fit(rents(factor)).rpartition("/")[2] for factor in (1, 2))
    page = open_page(service.url)
    page.goto(f"{service.url}/compare?fit={one}&fit={other}")
    plot = page.get_by_role("img", name="The priors for rent")
    expect(plot).to_have_count(1)
    assert {"Fit 1", "Fit 2", "euros", "1600–10000", "3200–20000"} <= set(plot.locator("text").all_text_contents())

    # Read the peaks off the axis, as a user would.
    ticks = plot.locator("text").evaluate_all("all => all.map(text => [text.textContent, +text.getAttribute('x')])")
    (low, left), (high, right) = [(int(text), x) for text, x in ticks if text.isdecimal() and int(text) > 500][:2]
    for colour, expected in ((BLUE, 950), (VERMILION, 1900)):
        curve = plot.locator(f".panel path[stroke='{colour}']").first.get_attribute("d")
        points = np.array(curve.removeprefix("M").split(), float).reshape(-1, 2)
        peak = points[points[:, 1].argmin(), 0]
        assert low + (peak - left) * (high - low) / (right - left) == pytest.approx(expected, rel=0.01)
