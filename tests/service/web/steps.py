"""Steps that the tests of the page share."""

from playwright.sync_api import expect


def choose(page, files, folder):
    """From real files, which a browser keeps after Back."""
    for field, (name, content) in files.items():
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        page.set_input_files(f"#{field}", folder / name)
        settle(page)


def settle(page):
    expect(page.locator("#study")).to_have_attribute("aria-busy", "false")


def control(page, name):
    return page.get_by_role("button", name=name).or_(page.get_by_role("link", name=name))


def click(page, name):
    control(page, name).click()
