"""The page's questions, contrasts and plans, as a new user meets them."""

import csv
import re

import numpy as np
import pytest
from playwright.sync_api import expect

from crowdprior.bins import Bin
from crowdprior.study.scale import Scale
from crowdprior.study.study import Item, Study
from crowdprior.study.tasks import Sliders
from tests.service.web.steps import click
from tests.studies_without_reach import example_without_reaches

pytestmark = pytest.mark.browser
PHONE = {"viewport": {"width": 360, "height": 740}}
PROGRAMMERS_WORDS = re.compile(r"\w\.\d+:|/v1/|\w_\w|=")


def groups_study(scales):
    """Two groups of eight rate each item's bins."""
    rng = np.random.default_rng(1)
    items = []
    for name, scale in scales.items():
        for group, who in {"old hands": np.arange(8), "students": np.arange(8, 16)}.items():
            sliders = Sliders(who, rng.integers(1, 100, (8, len(scale))).astype(float))
            items.append(Item(f"{name}/{group}", scale, {"slider": sliders}, {"item": name, "group": group}))
    return Study(tuple(f"p{number:02}" for number in range(16)), tuple(items))


@pytest.fixture(scope="module")
def years(service):
    scale = Scale(tuple(Bin.between(year, year + 10) for year in range(1950, 1990, 10)))
    return service.fit(groups_study({"the first landing on the moon": scale, "the first video game": scale}))


@pytest.fixture
def form(open_page, service):
    def opened(fit, kind, **options):
        return open_page(service.url, f"/questions/{fit.rpartition('/')[2]}/{kind}", **options)

    return opened


def work_out(page, question=None, **fields):
    if question:
        page.get_by_label(question).check()
    for label, text in fields.items():
        page.get_by_label(label).fill(text)
    with page.expect_navigation():
        click(page, "Work it out")
    return page.locator("#answer")


def downloaded(page):
    with page.expect_download() as download:
        click(page, "Download as CSV")
    return list(csv.DictReader(download.value.path().read_text("utf-8").splitlines()))


def test_the_examples_first_question_is_answered_and_levels_and_edges_are_read_as_typed(form, example_fit):
    page = form(example_fit, "ask")
    answer = work_out(page)
    expect(answer).to_contain_text("The expected value")
    expect(answer.get_by_role("row", name="commute")).to_contain_text(
        re.compile(r"minutes, reaching up to 150\s*37\.5")
    )

    expect(work_out(page, "quantiles", Levels="10,50,90").get_by_role("row", name="watch, 90%")).to_be_visible()
    assert [row["p"] for row in downloaded(page)][:3] == ["0.1", "0.5", "0.9"]
    for question, fields, words in [
        ("quantiles", {"Levels": "half"}, "Levels: Write numbers"),
        ("probability of each bin", {"Other edges": "0:80:20"}, "Other edges must span"),
        ("probability of a range", {}, "Fill in At least"),
    ]:
        alert = work_out(page, question, **fields).get_by_role("alert")
        expect(alert).to_contain_text(words)
        expect(alert).not_to_contain_text(PROGRAMMERS_WORDS)
    answer = work_out(page, "probability of each bin", **{"Other edges": "0:80:20,inf"})
    expect(answer.get_by_role("row", name="commute, 60 to 80")).to_be_visible()


def test_the_missing_reaches_are_asked_for_in_one_go(form, service):
    page = form(service.fit(example_without_reaches()), "ask")
    alert = work_out(page).get_by_role("alert")
    expect(alert).to_contain_text(re.compile("commute.*film length.*text messages.*watch.*Open bins"))
    reaches = {"commute: from 110": "150", "film length: from": "240", "text messages: from": "5", "watch: from": "$1k"}
    expect(work_out(page, **reaches).get_by_role("alert").locator("p")).to_have_count(2)
    answer = work_out(page, **{"text messages: from": "100", "watch: from": "1000"})
    expect(answer.get_by_role("row", name="commute")).to_contain_text("37.5")
    assert [float(row["highest"]) for row in downloaded(page)] == [150, 240, 100, 1000]


def test_groups_are_contrasted_on_categories_that_differ_by_item(form, service):
    labels = {"capital": ("Sydney", "Canberra"), "river": ("Nile", "Amazon", "Danube")}
    fit = service.fit(groups_study({name: Scale(tuple(map(Bin, its))) for name, its in labels.items()}))
    page = form(fit, "contrast")
    expect(page.get_by_label("expected value")).to_have_count(0)
    answer = work_out(page)
    expect(answer).to_contain_text("where group is 'old hands' minus that where it is 'students'")
    expect(answer.get_by_role("row", name="river, Danube")).to_be_visible()
    assert [row["label"] for row in downloaded(page)] == [*labels["capital"], *labels["river"]]


def test_years_keep_their_decimal_and_a_contrast_is_read_whole_on_a_phone(form, years, service):
    page = form(years, "ask", **PHONE)
    means = service.get(f"/v1/questions/{years.rpartition('/')[2]}/mean").json()["items"]
    answer = work_out(page)
    for item, mean in means.items():
        expect(answer.get_by_role("row", name=item)).to_contain_text(f"{mean['mean']:.1f}".removesuffix(".0"))

    click(page, "Contrast items")
    page.locator("[name='by:group']").select_option("item")
    answer = work_out(page, "quantiles")
    expect(answer.get_by_role("rowheader", name="the first landing on the moon, 50%")).to_be_visible()
    cells = answer.locator("th, td")
    assert max(cells.evaluate_all("cells => cells.map(cell => cell.getBoundingClientRect().right)")) <= 360
    assert cells.evaluate_all("cells => cells.every(cell => cell.scrollWidth <= cell.clientWidth)")


def test_a_contrast_is_planned_for_a_wanted_power(form, years, service):
    page = form(years, "plan-contrast")
    answer = work_out(page, **{"Power that you need": "0.9", "Effect to find": "0.5"})
    query = {"factor": "group", "level": "old hands", "power": 0.9, "effect": 0.5}
    plan = service.get(f"/v1/questions/{years.rpartition('/')[2]}/plan-contrast/mean", **query).json()
    expect(answer).to_contain_text("a power of 0.9 to find an effect of 0.5")
    expect(answer.get_by_role("cell", name=str(plan["participants"]), exact=True)).to_be_visible()
    assert downloaded(page)[0]["participants"] == str(plan["participants"])
