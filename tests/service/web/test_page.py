"""The page, in real Chromium."""

import base64
import shlex
import shutil
from dataclasses import replace
from xml.etree import ElementTree

import pytest
import requests
from playwright.sync_api import expect, sync_playwright

from crowdprior.bins import Bin
from crowdprior_core.readers.options import ReadOptionsSchema
from crowdprior_core.study.example import example_study
from crowdprior_core.study.scale import Scale
from harness.planted import backwards
from harness.running import Service, study_files

PATIENCE = 120_000
NAMES = ["$a_b$", "<script>", "<script>alert(1)</script>", "it's a/b?"]


@pytest.fixture(scope="module")
def browser():
    chromium = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if not chromium:
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def open_page(browser):
    """Any dialog, script error, breach of the policy or request to elsewhere fails the test."""
    contexts, trouble = [], []

    def opened(url, **options):
        contexts.append(browser.new_context(permissions=["clipboard-read", "clipboard-write"], **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE)
        page.on("dialog", trouble.append)
        page.on("pageerror", trouble.append)
        page.on("console", lambda message: "Content Security Policy" in message.text and trouble.append(message.text))
        page.on("request", lambda request: request.url.startswith((url, "data:")) or trouble.append(request.url))
        page.goto(url)
        return page

    expect.set_options(timeout=PATIENCE)
    yield opened
    for context in contexts:
        context.close()
    assert trouble == []


def choose(page, files):
    for field, (name, content) in files.items():
        buffer = content.encode() if isinstance(content, str) else content
        page.set_input_files(f"#{field}", {"name": name, "mimeType": "text/csv", "buffer": buffer})


def press(page, name):
    """By the keyboard alone."""
    target = page.get_by_role("button", name=name).or_(page.get_by_role("link", name=name))
    target.wait_for()
    for _ in range(80):
        page.keyboard.press("Tab")
        if target.evaluate("element => element === document.activeElement"):
            return page.keyboard.press("Enter")
    raise AssertionError(f"the Tab key never reaches {name!r}")


def awkward_study():
    study = example_study()
    items = [replace(item, name=name) for item, name in zip(study.items, NAMES, strict=True)]
    items[0] = replace(items[0], scale=Scale((Bin("<b>$x^2$", 0, 10), *items[0].scale.bins[1:])))
    return replace(study, items=tuple(items))


@pytest.mark.browser
def test_from_upload_to_report(service, open_page):
    page, stored = open_page(service.url), service.get("/v1/datasets").json()["total"]
    choose(page, study_files(awkward_study()))
    press(page, "See how they are understood")
    expect(page.locator("#outcome")).to_contain_text("24 participants and 4 items")
    assert page.locator("#outcome td.name:first-child").all_inner_texts() == NAMES
    assert service.get("/v1/datasets").json()["total"] == stored

    press(page, "Start the fit")
    expect(page.get_by_text("The fit converged")).to_be_visible()
    fit_id = page.url.rpartition("/")[2]
    press(page, f"Copy the line for {NAMES[3]}")
    expect(page.get_by_text("Copied")).to_be_visible()
    command, url = shlex.split(page.evaluate("navigator.clipboard.readText()"))
    assert (command, requests.get(url, timeout=30).json()["item"]) == ("curl", NAMES[3])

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

    page.goto(service.url)
    expect(page.get_by_role("row", name=fit_id)).to_contain_text("24 participants on $a_b$, <script>, ")


@pytest.mark.browser
def test_a_fault_is_shown_and_mended_with_an_option(service, open_page):
    page = open_page(service.url)
    assert all(page.locator(f"[name={name}]").count() == 1 for name in ReadOptionsSchema().fields)
    rows = "participant,item,task,bin,value\na,<i>,slider,1,\na,<i>,slider,2,5\nb,<i>,slider,1,3\nb,<i>,slider,2,3\n"
    choose(page, {"responses": ("<u>.csv", rows)})
    page.get_by_role("button", name="Start the fit").click()
    expect(page.get_by_role("alert")).to_contain_text("<u>.csv, row 2")
    expect(page.get_by_role("alert")).to_contain_text("blank_slider")

    page.get_by_text("How to read the files").click()
    page.get_by_label("blank_slider").select_option("zero")
    page.get_by_role("button", name="See how they are understood").click()
    page.get_by_label("b: never moved a slider").check()

    # The tick must outlast another refusal.
    page.get_by_text("Model and settings").click()
    page.get_by_label("seed").fill("-1")
    page.get_by_role("button", name="Start the fit").click()
    expect(page.get_by_role("alert")).to_contain_text("seed: Must be")
    page.get_by_label("seed").fill("")
    page.get_by_role("button", name="Start the fit").click()
    expect(page.get_by_text("Excluded: participant 2.")).to_be_visible()


@pytest.mark.browser
def test_fitting_again_without_a_flagged_participant(service, open_page):
    page = open_page(service.url)
    page.goto(service.url + service.fit(backwards(example_study(), 7)).removeprefix("/v1"))
    page.get_by_label("Participant 7, uploaded as p07").check()
    page.get_by_role("button", name="Fit again without those ticked").click()
    expect(page.get_by_text("Excluded: participant 7.")).to_be_visible()


@pytest.mark.browser
def test_the_example_without_javascript(service, example_fit, open_page):
    page = open_page(service.url, java_script_enabled=False)
    page.get_by_role("button", name="Fit the example").click()
    expect(page.get_by_role("link", name="Read the report")).to_have_attribute("href", f"{example_fit}/report")


@pytest.mark.browser
def test_with_tokens_the_page_and_the_checks_are_for_writers(tmp_path, open_page):
    reader, writer = "r" * 20, "w" * 20
    tokens = {"CROWDPRIOR_READ_TOKENS": reader, "CROWDPRIOR_WRITE_TOKENS": writer}
    with Service(tmp_path, environment=tokens, token=writer) as service:
        page = open_page(service.url, http_credentials={"username": "", "password": writer})
        choose(page, study_files(example_study()))
        page.get_by_role("button", name="Start the fit").click()
        expect(page.get_by_text("The fit converged")).to_be_visible()
        assert "Bearer $CROWDPRIOR_TOKEN" in page.locator("pre").first.inner_text()
        assert writer not in page.content()

        fit = page.url.removeprefix(service.url)
        private = [f"/v1{fit}/{part}" for part in ("checks", "beliefs/watch", "report", "figures/priors.svg")]
        for path in ["/", fit, *private]:
            assert requests.get(service.url + path, timeout=30).status_code == 401
            assert requests.get(service.url + path, auth=("", reader), timeout=30).status_code == 403


def test_errors_are_html_and_the_page_is_not_in_the_api_document(service):
    missing = service.get("/fits/<b>")
    assert (missing.status_code, missing.headers["Content-Type"]) == (404, "text/html; charset=utf-8")
    assert "There is no fit &#39;&lt;b&gt;&#39;" in missing.text
    assert missing.headers["Content-Security-Policy"].startswith("default-src 'none'")
    foreign = service.post("/example", headers={"Sec-Fetch-Site": "cross-site"})
    assert (foreign.status_code, foreign.text[:15]) == (403, "<!doctype html>")
    assert all(path.startswith(("/v1/", "/health")) for path in service.get("/openapi.json").json()["paths"])
