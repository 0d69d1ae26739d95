"""The page that writes an experiment, with its previews."""

import zipfile

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

SVG = b'<svg xmlns="http://www.w3.org/2000/svg" width="90" height="40"/>'


def test_from_pasted_items_through_a_refusal_and_each_preview_to_the_zip(service, open_page):
    page = open_page(service.url)
    page.get_by_role("link", name="Write an experiment").click()
    screen = page.locator("#screen")
    expect(screen.get_by_role("slider")).to_have_count(10)

    items = page.get_by_label("Type them")
    items.fill("item\tquestion\tbins\tpicture\nferry\tHow <b>long</b>?\t0:35:10\tsea.svg\n")
    page.get_by_label("Pictures (optional)").set_input_files(
        {"name": "sea.svg", "mimeType": "image/svg+xml", "buffer": SVG}
    )
    page.get_by_role("checkbox", name="A number").check()
    page.get_by_role("button", name="Download").click()
    expect(page.locator(".problem")).to_contain_text("row 2, column 'bins'")

    items.fill(items.input_value().replace("35", "30"))
    page.get_by_role("button", name="Check and preview").click()
    expect(screen.get_by_role("heading")).to_have_text("How <b>long</b>?")
    expect(screen.get_by_role("img")).to_have_js_property("naturalWidth", 90)
    controls = {
        "Sliders": ("slider", 3),
        "Comparisons": ("radio", 10),
        "A choice": ("radio", 7),
        "Quantiles": ("textbox", 3),
        "A probability": ("slider", 1),
        "A number": ("textbox", 1),
    }
    for task, (role, count) in controls.items():
        page.get_by_role("button", name=task).click()
        expect(screen.get_by_role(role)).to_have_count(count)
    screen.get_by_role("textbox").fill("12,5")
    screen.get_by_role("button", name="Next").click()
    expect(page.locator("#recorded")).to_contain_text("number, 12.5")

    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    archive = zipfile.ZipFile(download.value.path())
    assert b'"number":"How <b>long</b>?"' in archive.read("design.js")
    assert [archive.read(name) for name in archive.namelist() if name.startswith("pictures/")] == [SVG]
