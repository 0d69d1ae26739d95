"""Finding, downloading, publishing and removing fits, and signing in and out, in real Chromium."""

import csv
import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from crowdprior.priors.exports import EXPORTS
from crowdprior_service.api.access import Tokens
from crowdprior_service.app import create_app
from crowdprior_service.store.store import Store
from harness.running import Service, small_study, study_files
from tests.service.web.steps import choose, click, control

pytestmark = pytest.mark.browser

READER, WRITER = "r" * 20, "w" * 20
API_TERMS = re.compile(r"/v1/|\b(GET|POST|PUT|DELETE)\b|=true|\?\w+=|\b[a-z_]+\.(\d+|[a-z_]+):|Bearer|Not a valid")
RENTS = "participant,item,task,value\n" + "".join(f"p{at},rent,number,{613 + 47 * at}\n" for at in range(12))


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    tokens = {"CROWDPRIOR_READ_TOKENS": READER, "CROWDPRIOR_WRITE_TOKENS": WRITER}
    with Service(tmp_path_factory.mktemp("lab"), environment=tokens, token=WRITER) as service:
        yield service


def fitted(lab, files, **fields):
    fit = lab.wait(lab.post("/v1/fits", files=files, data=fields).headers["Location"])
    assert fit["state"] == "succeeded"
    return fit


def sliders(item, *participants):
    rows = "".join(f"{name},{item},{at + 1},9,{7 - at}\n" for at, name in enumerate(participants))
    return "participant,item,bin1,bin2,bin3\n" + rows


@pytest.fixture(scope="module")
def rents(lab):
    return fitted(lab, {"responses": ("responses.csv", RENTS)})


@pytest.fixture(scope="module")
def ferry(lab):
    """Of a file for each participant, named after them."""
    files = [("responses", (f"secret{at}.csv", sliders("ferry", f"secret{at}"))) for at in range(4)]
    return fitted(lab, files)


@pytest.fixture
def page(lab, open_page):
    return open_page(lab.url, http_credentials={"username": "", "password": WRITER})


def publish(page, lab, fit, name):
    page.goto(f"{lab.url}/fits/{fit['id']}")
    page.get_by_role("textbox", name="Name").fill(name)
    click(page, "Publish under this name")


def latest_fit(lab, name):
    return lab.get(f"/v1/versions/{name}").json()["versions"][-1]["fit"]


def saved_as(page, link):
    with page.expect_download() as download:
        page.get_by_role("link", name=link, exact=True).first.click()
    return download.value.suggested_filename


def test_another_studys_name_is_taken_only_when_asked_and_there_is_a_way_back(lab, page, rents):
    other = fitted(lab, study_files(small_study()))
    publish(page, lab, rents, "prices")
    page.wait_for_url("**/prices@1")
    publish(page, lab, other, "prices")
    expect(page.locator("h1")).to_have_text("Another study has the name prices")
    expect(page.locator(".finding")).to_contain_text(["rent", "item 0001"])
    assert latest_fit(lab, "prices") == rents["id"]

    # The answer holds only for the version that was asked about.
    stale = {"name": "prices", "fit": other["id"], "after": 7}
    assert "/taken" in lab.post("/names", data=stale).url
    click(page, "Take over prices")
    page.wait_for_url("**/prices@2")
    assert latest_fit(lab, "prices") == other["id"]

    page.goto(f"{lab.url}/fits/{other['id']}/remove")
    lab.put("/v1/priors/meanwhile", json={"fit": other["id"]})
    page.get_by_label("Withdraw 1 published version").check()
    click(page, "Remove the fit")
    expect(page.get_by_role("alert")).to_contain_text("published meanwhile")
    assert not API_TERMS.search(page.locator("main").inner_text())
    page.reload()
    page.get_by_label("Withdraw 2 published versions").check()
    click(page, "Remove the fit")
    expect(page.get_by_text("The fit is removed.")).to_be_visible()

    click(page, "Go back to an earlier version")
    assert lab.get("/v1/priors/prices").status_code == 410
    click(page, "Make version 1 the latest again")
    page.wait_for_url("**/prices@3")
    assert lab.get("/v1/priors/prices").content == lab.get("/v1/priors/prices@1").content
    assert page.goto(f"{lab.url}/names/prices@2").status == 410
    expect(control(page, "prices@1")).to_be_visible()


def test_a_fit_of_numbers_says_what_it_shows_where_it_is_downloaded_and_published(lab, page, rents, ferry):
    page.goto(f"{lab.url}/fits/{rents['id']}")
    for place in ("#use + .disclosure", "#publish + form .disclosure"):
        expect(page.locator(place)).to_contain_text("distinct values that participants gave for 'rent'")
    version = lab.put("/v1/priors/rents", json={"fit": rents["id"]}).json()
    assert "distinct values" in version["notes"][0]
    page.goto(f"{lab.url}/names/rents@1")
    expect(page.locator(".disclosure")).to_contain_text("distinct values")

    page.goto(f"{lab.url}/fits/{ferry['id']}")
    expect(page.locator(".disclosure")).to_have_count(0)
    pair = fitted(lab, {"responses": ("pair.csv", sliders("tram", "a", "b"))})
    page.goto(f"{lab.url}/fits/{pair['id']}")
    expect(page.locator(".disclosure").first).to_contain_text("one or two participants")


def test_fits_are_listed_with_their_items_and_downloads_named_after_the_study(lab, page, rents, ferry):
    page.reload()
    page.locator(".rows li", has_text="rent").get_by_role("link", name="responses.csv").click()
    short = rents["id"][:6]
    for file in ("priors.csv", "bundle.zip", "individuals.csv"):
        assert saved_as(page, file) == f"rent-{short}-{file}"
    assert saved_as(page, "Download it") == f"rent-{short}-report.html"

    click(page, "Rename or remove the study")
    page.get_by_label("Title").fill('../Köln "2"; 家賃')
    click(page, "Rename")
    expect(page.get_by_text("The study is renamed.")).to_be_visible()
    assert saved_as(page, "responses.csv") == f"Köln-2-家賃-{rents['dataset'][:6]}-responses.csv"

    page.goto(f"{lab.url}/fits/{ferry['id']}")
    assert saved_as(page, "bundle.zip") == f"ferry-{ferry['id'][:6]}-bundle.zip"


def test_a_study_is_titled_as_it_starts_and_its_open_bins_are_asked_about(lab, page, tmp_path):
    choose(page, {"responses": ("a.csv", sliders('"wait, a=1"', "p1", "p2", "p3"))}, tmp_path)
    page.get_by_label("Bin edges").fill("0,10,20,inf")
    page.get_by_label("Call the study").fill("Waiting times")
    click(page, "Start the fit")
    expect(page.locator("h1")).to_have_text("Waiting times")
    expect(control(page, "Read the report")).to_be_visible()

    page.get_by_text("Expected values for the items with open bins").click()
    page.get_by_label("wait, a=1: from 20 up to").fill("60")
    with page.expect_download() as download:
        click(page, "Download with these")
    assert download.value.suggested_filename.startswith("Waiting-times-")
    first = next(csv.DictReader(download.value.path().read_text().splitlines()))
    assert float(first["mean"]) == pytest.approx((1 * 5 + 9 * 15 + 7 * 40) / 17)


def test_a_large_fits_links_ask_for_no_more_draws_than_a_file_holds(lab, ferry, monkeypatch):
    monkeypatch.setitem(EXPORTS, "draws.csv", replace(EXPORTS["draws.csv"], most_values=100))
    app = create_app(Store(lab.redis_url), Tokens(write=(WRITER,))).test_client()
    shown = app.get(f"/fits/{ferry['id']}", headers=lab.headers).text
    assert 'draws.csv?n=33"' in shown
    assert 'draws.npz"' in shown


def test_a_readers_download_does_not_give_away_the_title(lab, ferry):
    lab.request("PATCH", f"/v1/datasets/{ferry['dataset']}", json={"title": "secret"})
    lab.put("/v1/priors/boats", json={"fit": ferry["id"]})
    for source, name in {ferry["id"]: ferry["id"], "boats@1": "boats-v1"}.items():
        reply = lab.request("GET", f"/v1/exports/{source}/priors.csv", {"Authorization": f"Bearer {READER}"})
        assert reply.headers["Content-Disposition"] == f"attachment; filename={name}-priors.csv"


def answer_prompts(page, passwords):
    """Type these into the browser's own prompts for a password, and cancel any more."""
    browser = page.context.new_cdp_session(page)

    def answer(prompt):
        typed = {"response": "CancelAuth"}
        if passwords:
            typed = {"response": "ProvideCredentials", "username": "me", "password": passwords.pop(0)}
        browser.send("Fetch.continueWithAuth", {"requestId": prompt["requestId"], "authChallengeResponse": typed})

    def go_on(paused):
        browser.send("Fetch.continueRequest", {"requestId": paused["requestId"]})

    browser.on("Fetch.authRequired", answer)
    browser.on("Fetch.requestPaused", go_on)
    browser.send("Fetch.enable", {"handleAuthRequests": True})


@pytest.mark.parametrize("with_script", [True, False])
def test_a_reader_signs_in_and_out(lab, open_page, with_script):
    page, passwords = open_page(lab.url, "/health", java_script_enabled=with_script), []
    answer_prompts(page, passwords)
    assert page.goto(f"{lab.url}/names").status == 401
    assert not API_TERMS.search(page.locator("main").inner_text())

    passwords += ["mistyped", READER]
    click(page, "Sign in to read")
    expect(page.locator("h1")).to_have_text("Published priors")
    expect(page.locator(".account")).to_contain_text("Read-only")
    click(page, "Sign out")
    expect(page.locator("h1")).to_have_text("You are signed out")
    assert page.goto(f"{lab.url}/names").status == 401

    passwords.append(READER)
    click(page, "Sign in to read")
    expect(page.locator("h1")).to_have_text("Published priors")
    assert page.goto(f"{lab.url}/studies").status == 403
    expect(page.locator("h1")).to_have_text("You are signed in as a reader")
    passwords.append(WRITER)
    click(page, "Sign in with a read-write token")
    expect(control(page, "Studies")).to_be_visible()
    click(page, "Sign out")
    expect(page.locator("h1")).to_have_text("You are signed out")
    assert page.go_back().status == 401
    assert [page.goto(lab.url + path).status for path in ("/studies", "/names", "/v1/fits")] == [401] * 3


def test_no_page_speaks_in_the_apis_terms(lab, page, rents):
    fit, study, gone = rents["id"], f"/studies/{rents['dataset']}", "0" * 16
    lab.put("/v1/priors/terms", json={"fit": fit})
    paths = ["/", "/studies", study, f"{study}/fit", f"{study}/remove", f"/fits/{fit}", "/names", "/names/terms@1"]
    paths += [f"/fits/{gone}", f"/studies/{gone}", "/names/absent", "/names/terms@9", "/nowhere", "/?offset=x"]
    paths += [f"/fits/{fit}/stop", f"/v1/exports/{gone}/priors.csv", f"/v1/exports/{fit}/priors.csv?edges=a,b"]
    paths += [f"/v1/fits/{fit}/report", "/experiment", f"/compare?fit={fit}", f"/questions/{fit}/contrast"]
    for path in paths:
        page.goto(lab.url + path)
        # Lines to paste are for programs.
        page.locator("pre").evaluate_all("lines => lines.forEach(line => line.remove())")
        assert not API_TERMS.search(page.locator("main").text_content()), path

    page.goto(f"{lab.url}{study}/fit")
    page.get_by_label("Show all settings").check()
    page.locator("[name='crowd.draws']").fill("many")
    click(page, "Start the fit")
    expect(page.get_by_role("alert")).to_have_text("draws: Must be a whole number.")
