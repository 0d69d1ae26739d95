"""The page, in real Chromium."""

import base64
import csv
import json
import shlex
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import requests
from playwright.sync_api import expect

from crowdprior.bins import Bin
from crowdprior.study.example import example_study, random_truth, simulate
from crowdprior.study.scale import Scale
from harness.exports import magpie_export
from harness.planted import with_one_at_random
from harness.running import COMMAND, Service, small_study, study_files
from tests.service.web.steps import choose, click, control, settle

pytestmark = pytest.mark.browser

NAMES = ["$a_b$", "<script>", "<script>alert(1)</script>", "it's a/b?"]
QUALTRICS = Path(__file__).parents[2] / "readers" / "inputs" / "qualtrics.csv"
PHONE = {"width": 360, "height": 740}
ENDLESS = {"model": "franke2016", "settings": {"warmup": 20_000, "draws": 20_000}}


def press(page, name):
    """By the keyboard alone."""
    target = control(page, name)
    target.wait_for()
    for _ in range(120):
        page.keyboard.press("Tab")
        if target.evaluate("element => element === document.activeElement"):
            return page.keyboard.press("Enter")
    raise AssertionError(f"the Tab key never reaches {name!r}")


def shown_fit(service, page):
    """Wait until the page shows a checked fit, and give the API's record of it."""
    expect(control(page, "Read the report")).to_be_visible()
    return service.get(f"/v1/fits/{page.url.rpartition('/')[2]}").json()


def visit(page, service, path):
    return page.goto(service.url + path.removeprefix("/v1"))


def awkward_study():
    study = example_study()
    items = [replace(item, name=name) for item, name in zip(study.items, NAMES, strict=True)]
    items[0] = replace(items[0], scale=Scale((Bin("<b>$x^2$", 0, 10), *items[0].scale.bins[1:])))
    return replace(study, items=tuple(items))


def test_from_a_raw_export_to_a_csv_a_name_and_a_removed_study(service, open_page, tmp_path):
    page, stored = open_page(service.url), service.get("/v1/datasets").json()["total"]
    page.set_input_files("#responses", magpie_export(tmp_path / "crossings.csv", seed=1))
    page.set_input_files("#bins", tmp_path / "bins.csv")
    expect(page.get_by_role("alert")).to_be_visible()
    expect(page.get_by_role("row", name="trial_name")).to_contain_text("practice")
    for column in ("id", "weather"):
        settle(page)
        page.get_by_label(f"Read {column} as").select_option("item, or a factor")
    settle(page)
    page.get_by_label("Keep only the rows where").select_option("trial_name is sliders")
    expect(page.locator("#reading")).to_contain_text("8 participants and 4 items")
    page.get_by_label("101", exact=True).check()
    page.get_by_label("Ids to exclude").fill("101\n102, 103")
    click(page, "Check, and store nothing")
    expect(page.locator("#ready")).to_contain_text("5 participants will be fitted, without 101, 102, 103.")
    command = shlex.split(page.locator("#ready pre").inner_text())
    assert service.get("/v1/datasets").json()["total"] == stored

    click(page, "Start the fit")
    fit = shown_fit(service, page)
    expect(page.locator("#choices")).to_contain_text("5 participants, without 101, 102, 103")
    repeated = subprocess.check_output([*COMMAND, *command[1:-2], "--json", "--url", service.url], cwd=tmp_path)
    assert json.loads(repeated)["fit"]["id"] == fit["id"]

    with page.expect_download() as download:
        click(page, "priors.csv")
    rows = [
        row for row in csv.DictReader(download.value.path().read_text().splitlines()) if row["item"] == "tram/storm"
    ]
    card = page.locator("section", has_text="tram/storm")
    card.get_by_text("Table").click()
    assert [row.split("\t") for row in card.locator("tr").all_inner_texts()[1:]] == [
        [
            row["label"],
            f"{float(row['probability']):.3f}",
            f"{float(row['hdi_lower']):.3f}–{float(row['hdi_upper']):.3f}",
        ]
        for row in rows
    ]

    page.get_by_role("textbox", name="Name").fill("not a name")
    click(page, "Publish under this name")
    expect(page.get_by_role("alert")).to_contain_text("cannot be a name")
    page.get_by_role("textbox", name="Name").fill("crossings")
    click(page, "Publish under this name")
    click(page, "Copy the address to cite")
    expect(page.get_by_text("Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == page.url == f"{service.url}/names/crossings@1"
    line = page.locator("pre", has_text="import Client").inner_text()
    assert subprocess.check_output([sys.executable, "-c", f"{line}; print(len(priors))"]) == b"4\n"

    click(page, "Contrast items")
    page.get_by_label("two levels of weather").check()
    click(page, "Work it out")
    contrast = service.get("/v1/questions/crossings/contrast/mean", factor="weather", level="calm").json()
    expect(page.locator("#answer")).to_contain_text(f"{contrast['mean']:.4g}")
    with page.expect_download() as download:
        click(page, "Download as CSV")
    assert float(next(csv.DictReader(download.value.path().read_text().splitlines()))["mean"]) == contrast["mean"] < 0
    click(page, "Plan a larger study")
    page.get_by_label("Participants for each item").fill("120")
    click(page, "Work it out")
    plan = service.get("/v1/questions/crossings/plan/tram/storm", participants=120).json()
    expect(page.get_by_role("row", name="tram/storm")).to_contain_text(f"{plan['mean_width']:.4g}")

    click(page, "Studies")
    click(page, "crossings.csv")
    page.get_by_label("Title").fill("<i>Crossings")
    click(page, "Rename")
    expect(page.locator("h1")).to_have_text("<i>Crossings")
    click(page, "Remove the study")
    expect(page.locator("main")).to_contain_text("The ids and answers of 8 participants")
    assert service.post(f"/studies/{fit['dataset']}/remove").status_code == 409
    page.get_by_label("Withdraw 1 published version").check()
    click(page, "Remove the study")
    expect(page.get_by_text("The study is removed.")).to_be_visible()
    assert service.get(f"/v1/datasets/{fit['dataset']}").status_code == 404
    assert visit(page, service, "/names/crossings@1").status == 410
    assert page.goto(f"{service.url}/v1/fits/{fit['id']}/report").status == 404
    expect(page.locator("h1")).to_have_text("That is not here")


def test_by_keyboard_with_awkward_names(service, open_page, tmp_path):
    page = open_page(service.url)
    choose(page, study_files(awkward_study()), tmp_path)
    assert page.locator("#items-read dt").all_inner_texts() == NAMES
    press(page, "Start the fit")
    shown_fit(service, page)
    assert page.locator(".plots h3").all_inner_texts() == NAMES

    page.get_by_text("The report's figures").click()
    with page.expect_download() as download:
        control(page, "PNG").first.click()
    assert download.value.path().read_bytes().startswith(b"\x89PNG")

    press(page, "Read the report")
    page.wait_for_url("**/report")
    assert page.locator("script").count() == 0
    for name in NAMES:
        expect(page.get_by_role("cell", name=name, exact=True).first).to_be_visible()
    figures = page.locator("figure img").evaluate_all("images => images.map(image => [image.src, image.naturalWidth])")
    assert len(figures) == 7
    for source, shown_width in figures:
        words = list(ElementTree.fromstring(base64.b64decode(source.partition(",")[2])).itertext())
        assert shown_width > 0
        assert set(NAMES) <= set(words)
        assert any(word.endswith("<b>$x^2$") for word in words)


def test_ticks_and_options_outlast_refusals_other_files_and_back(service, open_page, tmp_path):
    page = open_page(service.url)
    rows = "participant,item,task,bin,value\n" + "".join(
        f"{who},<i>,slider,1,{low}\n{who},<i>,slider,2,{high}\n"
        for who, low, high in (("a", "", 5), ("b", 3, 3), ("c", 2, 9), ("d", 6, 4), ("e", 1, 4))
    )
    choose(page, {"responses": ("<u>.csv", rows)}, tmp_path)
    expect(page.get_by_role("alert")).to_contain_text("<u>.csv, row 2")
    click(page, "Set blank_slider to zero")
    page.get_by_label("b: left the sliders level").check()
    choose(page, {"bins": ("bins.csv", "label\n0-5\n5-10\n")}, tmp_path)

    page.get_by_label("Show all settings").check()
    page.get_by_label("seed").fill("many")
    click(page, "Check, and store nothing")
    expect(page.get_by_role("alert")).to_contain_text("seed: Must be a whole number")
    page.get_by_label("seed").fill("7")
    page.get_by_label("Show all settings").uncheck()
    settle(page)
    click(page, "Start the fit")
    assert shown_fit(service, page)["exclude"] == ["b"]

    page.go_back()
    expect(page.locator("#ready")).to_contain_text("without b")
    expect(page.get_by_label("blank_slider")).to_be_visible()
    expect(page.get_by_label("seed")).to_be_visible()
    expect(page.get_by_label("encoding")).to_be_hidden()
    page.get_by_role("radio", name="franke2016").check()
    click(page, "Start the fit")
    page.wait_for_url("**/fits/*")
    fit = service.post(f"/v1/fits/{page.url.rpartition('/')[2]}/stop").json()
    assert (fit["model"], fit["seed"], fit["exclude"]) == ("franke2016", 7, ["b"])


def test_a_qualtrics_export_has_a_box_for_each_who_answered(service, open_page):
    page = open_page(service.url)
    page.set_input_files("#responses", QUALTRICS)
    expect(page.locator("#boxes label")).to_have_text(["R_p1", "R_p2", "R_p3", "R_p4"])
    expect(page.locator("#reading")).to_contain_text("No answer could be used from R_left")


def test_fitting_again_without_a_flagged_participant_and_comparing(service, open_page):
    page, first = open_page(service.url), service.fit(with_one_at_random(example_study(), 7))
    visit(page, service, first)
    shown_fit(service, page)
    click(page, "Exclude or change settings")
    page.get_by_label("p07: flagged").check()
    page.get_by_label("Ids to exclude").fill("p99")
    click(page, "Start the fit")
    expect(page.get_by_role("alert")).to_contain_text("no participant 'p99'")
    page.get_by_label("Ids to exclude").fill("")
    click(page, "Start the fit")
    second = shown_fit(service, page)

    click(page, "Rename or remove the study")
    for fit_id in (first.rpartition("/")[2], second["id"]):
        page.get_by_label(f"Compare fit {fit_id}").check()
    click(page, "side by side")
    expect(page.locator(".pair .finding")).to_contain_text(["23 participants, without p07", "24 participants"])
    expect(page.get_by_role("img", name="The priors for watch")).to_have_count(1)

    visit(page, service, f"/fits/{second['id']}")
    click(page, "Remove this fit")
    click(page, "Remove the fit")
    expect(page.get_by_text("The fit is removed.")).to_be_visible()
    expect(page.locator(".rows li")).to_have_count(1)


def test_a_fit_says_when_the_service_is_gone_and_can_be_stopped_and_tried_again(open_page, tmp_path):
    with Service(tmp_path) as service:
        page = open_page(service.url)
        visit(page, service, service.submit(example_study(), **ENDLESS))
        expect(page.get_by_text("Sampling:")).to_be_visible()
        service.stop()
        expect(page.get_by_text("The service does not answer.")).to_be_visible()
        service.start()
        expect(page.get_by_text("Sampling:")).to_be_visible()

        click(page, "Stop the fit")
        expect(page.locator("#state")).to_contain_text("The fit was stopped.")
        assert "fail" not in page.locator("main").inner_text()
        click(page, "crowdprior")
        expect(page.locator(".rows strong")).to_have_text("stopped")
        page.go_back()
        click(page, "Start it again")
        expect(page.locator(".problem")).to_have_count(0)
        expect(page.locator("[name='franke2016.warmup']")).to_have_value("20000")
        page.get_by_role("radio", name="crowd").first.check()
        click(page, "Start the fit")
        assert shown_fit(service, page)["model"] == "crowd"


def test_no_page_scrolls_sideways_on_a_phone(service, open_page, tmp_path):
    rng = np.random.default_rng(5)
    truth = {f"{name}_{'with_a_long_name' * 4}": q for name, q in random_truth(12, 16, rng).items()}
    page = open_page(service.url, viewport=PHONE)

    def fits_the_screen():
        page.locator("details").evaluate_all("parts => parts.forEach(part => part.open = true)")
        return page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]

    choose(page, study_files(simulate(truth, 8, rng, ["slider"])), tmp_path)
    assert fits_the_screen()
    click(page, "Start the fit")
    fit = shown_fit(service, page)
    service.put("/v1/priors/narrow", json={"fit": fit["id"]})
    study, own = f"/studies/{fit['dataset']}", fit["id"]
    paths = ["/", "/studies", study, f"{study}/fit", f"{study}/remove", f"/fits/{own}", f"/v1/fits/{own}/report"]
    paths += ["/names", "/names/narrow@1", f"/compare?fit={own}&fit={own}", f"/questions/{own}/ask?question=quantiles"]
    for path in paths:
        assert page.goto(service.url + path).ok
        assert fits_the_screen(), path


def test_without_javascript(service, example_fit, open_page):
    page = open_page(service.url, java_script_enabled=False)
    click(page, "Fit the example")
    expect(control(page, "Read the report")).to_have_attribute("href", f"{example_fit}/report")

    page.goto(service.url)
    page.set_input_files("#responses", QUALTRICS)
    click(page, "Check, and store nothing")
    page.get_by_label("R_p2").check()
    page.set_input_files("#responses", QUALTRICS)
    click(page, "Start the fit")
    assert shown_fit(service, page)["exclude"] == ["R_p2"]


def test_a_read_only_token_sees_published_priors_and_nothing_of_participants(tmp_path, open_page):
    reader, writer = "r" * 20, "w" * 20
    tokens = {"CROWDPRIOR_READ_TOKENS": reader, "CROWDPRIOR_WRITE_TOKENS": writer}
    with Service(tmp_path, environment=tokens, token=writer) as service:
        page = open_page(service.url, http_credentials={"username": "", "password": writer})
        study = small_study()
        study = replace(study, participants=tuple(f"secret-{name}" for name in study.participants))
        choose(page, study_files(study) | {"responses": ("secret.csv", study_files(study)["responses"][1])}, tmp_path)
        page.get_by_role("checkbox", name="secret-p1").check()
        click(page, "Start the fit")
        fit = shown_fit(service, page)
        assert "Bearer $CROWDPRIOR_TOKEN" in page.locator("pre", has_text="curl").inner_text()
        assert writer not in page.content()
        service.put("/v1/priors/open", json={"fit": fit["id"]})

        page = open_page(service.url, http_credentials={"username": "", "password": reader})
        expect(control(page, "Sign in with a read-write token")).to_have_attribute("href", "/sign-in")
        for link in ("See the published priors", "open@1", "All versions", "open@1", "Means, quantiles", "Work it out"):
            click(page, link)
            page.wait_for_load_state()
            assert "secret" not in page.content()
        expect(page.get_by_role("row", name="item 0001")).to_be_visible()

        own, stored = f"/fits/{fit['id']}", f"/studies/{fit['dataset']}"
        private = ["/", "/studies", "/compare", own, f"{own}/state", f"{own}/remove", stored, f"{stored}/fit"]
        private += [f"/v1{own}/{part}" for part in ("checks", "beliefs/item 0001", "report", "figures/priors.svg")]
        changes = ["/", "/names", f"{own}/stop", f"{own}/remove", f"{stored}/title", f"{stored}/remove"]
        for method, path in [*(("GET", path) for path in private), *(("POST", path) for path in changes)]:
            assert requests.request(method, service.url + path, timeout=30).status_code == 401
            assert requests.request(method, service.url + path, auth=("", reader), timeout=30).status_code == 403
