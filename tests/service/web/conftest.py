import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

PATIENCE = 120_000


def is_own(address, url):
    return address.startswith("data:") or address.replace("signed-out:-@", "").startswith(url)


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

    def opened(url, path="", **options):
        contexts.append(browser.new_context(permissions=["clipboard-read", "clipboard-write"], **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE)
        page.on("dialog", trouble.append)
        page.on("pageerror", trouble.append)
        page.on("console", lambda message: "Content Security Policy" in message.text and trouble.append(message.text))
        page.on("request", lambda request: is_own(request.url, url) or trouble.append(request.url))
        page.goto(url + path)
        return page

    expect.set_options(timeout=PATIENCE)
    yield opened
    for context in contexts:
        context.close()
    assert trouble == []
