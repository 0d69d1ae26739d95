import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import crowdprior
from crowdprior.experiment.building import JSPSYCH_ADDRESS, JSPSYCH_FILE, JSPSYCH_VERSION
from tests.consumers import npm_package
from tests.experiment.participants import LAPTOP
from tests.experiment.stand_ins import StandIn

PATIENCE = 30_000
# Each window would otherwise start processes for drawing, for its address bar, and to spare.
THRIFTY = ["--disable-gpu", "--disable-features=SpareRendererForSitePerProcess,WebUIOmniboxPopup,WebUIOmniboxAimPopup"]
# The pauses between tries pass a hundred times as fast. Time limits stay as they are.
HURRY = "{ const usual = setTimeout; window.setTimeout = (work, ms) => usual(work, ms < 10000 ? ms / 100 : ms); }"


@pytest.fixture(scope="session")
def jspsych():
    return npm_package("jspsych", JSPSYCH_VERSION) / JSPSYCH_FILE


@pytest.fixture(scope="module")
def browser():
    chromium = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if not chromium:
        pytest.skip("Chromium is not on the PATH")
    # With no names to look up, it reaches only the stand-ins.
    no_names = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=[no_names, "--no-proxy-server", *THRIFTY])


@pytest.fixture
def stand_in(tmp_path):
    """Gives a server each time that it is called. Each serves the folder `site`."""
    servers = []

    def started():
        servers.append(StandIn(tmp_path / "site"))
        return servers[-1]

    yield started
    for server in servers:
        server.close()


@pytest.fixture
def site(tmp_path, stand_in):
    """Writes an experiment from the text of its items, and gives its server."""

    def written(items, **options):
        (tmp_path / "items.csv").write_text(items, "utf-8")
        crowdprior.experiment(tmp_path / "items.csv", tmp_path / "site", overwrite=True, **options)
        return stand_in()

    return written


@pytest.fixture
def device(browser, jspsych):
    """Gives a browser of its own. A script error, a dialog or a request to elsewhere fails the test."""
    contexts, trouble = [], []
    allowed = ("http://127.0.0.1:", "file:", "data:", "blob:", JSPSYCH_ADDRESS)

    def opened(kind=LAPTOP):
        context = browser.new_context(**kind)
        contexts.append(context)
        context.set_default_timeout(PATIENCE)
        context.add_init_script(HURRY)
        anyone = {"Access-Control-Allow-Origin": "*"}
        context.route(JSPSYCH_ADDRESS, lambda route: route.fulfill(path=jspsych, headers=anyone))
        context.on("dialog", trouble.append)
        context.on("weberror", lambda error: trouble.append(error.error))
        context.on("request", lambda request: request.url.startswith(allowed) or trouble.append(request.url))
        return context

    expect.set_options(timeout=PATIENCE)
    yield opened
    for context in contexts:
        context.close()
    assert trouble == []


@pytest.fixture
def visit(device):
    """Opens an address on a new device, or in a new tab of the one given."""

    def opened(address, kind=LAPTOP, on=None):
        page = (on or device(kind)).new_page()
        page.goto(address)
        return page

    return opened
