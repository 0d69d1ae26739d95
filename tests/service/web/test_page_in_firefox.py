"""The page's main path in real Firefox. Playwright drives only its own build, so this uses Mozilla's Marionette."""

import shutil

import pytest
from marionette_driver import By, Wait, errors
from marionette_driver.marionette import Marionette

from harness.exports import magpie_export
from harness.running import eventually

pytestmark = pytest.mark.browser

IDLE = "[not(ancestor::form[@aria-busy='true'])]"


@pytest.fixture
def firefox(tmp_path):
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("Firefox is not on the PATH")
    # With no names to look up, it reaches only the service.
    prefs = {"browser.download.folderList": 2, "browser.download.dir": str(tmp_path), "network.dns.disabled": True}
    browser = Marionette(
        bin=program, port=0, headless=True, prefs=prefs, workspace=str(tmp_path), gecko_log=str(tmp_path / "log")
    )
    browser.start_session()
    yield browser
    browser.quit()
    browser.instance.close(clean=True)
    browser.cleanup()


def test_a_file_that_grew_after_its_dry_run_is_not_sent_cut_short(service, firefox, tmp_path):
    file = tmp_path / "growing.csv"
    file.write_text("participant,item,bin1,bin2\np1,ferry,3,9\n")
    firefox.navigate(service.url)
    firefox.find_element(By.ID, "responses").send_keys(str(file))
    eventually(lambda: "will be fitted" in firefox.find_element(By.ID, "ready").text)
    file.write_text(file.read_text() + "p2,ferry,4,8\n")
    firefox.find_element(By.CSS_SELECTOR, "button.main").click()
    eventually(lambda: "growing.csv was changed" in firefox.find_element(By.CLASS_NAME, "message").text)


def test_from_a_raw_export_to_a_csv_a_name_and_a_removed_study(service, firefox, tmp_path):
    def find(path):
        waiting = Wait(firefox, 120, ignored_exceptions=errors.NoSuchElementException)
        return waiting.until(lambda _: firefox.find_element(By.XPATH, path + IDLE))

    def click(words):
        find(f"//*[self::a or self::button or self::option][starts-with(., '{words}')]").click()

    firefox.navigate(service.url)
    find("//input[@id='responses']").send_keys(str(magpie_export(tmp_path / "foxes.csv", seed=2)))
    find("//input[@id='bins']").send_keys(str(tmp_path / "bins.csv"))
    for column in ("id", "weather"):
        find(f"//select[@aria-label='Read {column} as']/option[.='item, or a factor']").click()
    click("trial_name is sliders")
    find("//input[@value='101']").click()
    click("Start the fit")
    find("//a[.='Read the report']")

    firefox.go_back()
    find("//p[contains(., '7 participants will be fitted, without 101')]")
    assert find("//input[@name='item_column']").is_displayed()
    assert not find("//select[@name='encoding']").is_displayed()
    click("Start the fit")
    click("priors.csv")
    fit = service.get(f"/v1/fits/{firefox.get_url().rpartition('/')[2]}").json()
    assert fit["exclude"] == ["101"]
    saved, served = tmp_path / "priors.csv", service.get(f"/v1/exports/{fit['id']}/priors.csv").content
    eventually(lambda: saved.exists() and saved.read_bytes() == served)

    find("//input[@name='name']").send_keys("foxes")
    click("Publish under this name")
    find(f"//pre[.='{service.url}/names/foxes@1']")
    for words in ("Studies", "foxes.csv", "Remove the study"):
        click(words)
    find("//input[@name='force']").click()
    click("Remove the study")
    find("//p[.='The study is removed.']")
    assert service.get(f"/v1/datasets/{fit['dataset']}").status_code == 404
    assert service.get("/v1/priors/foxes@1").status_code == 410
