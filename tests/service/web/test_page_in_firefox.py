"""The page's main path in real Firefox. Playwright drives only its own build, so this uses Mozilla's Marionette."""

import shutil

import pytest
from marionette_driver import By, Wait, errors
from marionette_driver.marionette import Marionette

from harness.exports import magpie_export
from harness.running import Service, eventually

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


def test_a_file_that_changed_after_its_dry_run_is_not_sent(service, firefox, tmp_path):
    before = "participant,item,bin1,bin2\np1,ferry,3,9\n"
    for name, after in {"longer.csv": before + "p2,ferry,4,8\n", "as-long.csv": before.replace("3,9", "9,3")}.items():
        file = tmp_path / name
        file.write_text(before)
        firefox.navigate(f"{service.url}/?{name}")
        firefox.find_element(By.ID, "responses").send_keys(str(file))
        eventually(lambda: "will be fitted" in firefox.find_element(By.ID, "ready").text)
        file.write_text(after)
        firefox.find_element(By.CSS_SELECTOR, "button.main").click()
        refusal = eventually(lambda: firefox.find_elements(By.CSS_SELECTOR, ".message .problem"))
        assert f"{name} was changed" in refusal[0].text

    firefox.find_element(By.ID, "responses").clear()
    firefox.find_element(By.ID, "responses").send_keys(str(file))
    eventually(lambda: "will be fitted" in firefox.find_element(By.ID, "ready").text)


def test_signing_out(firefox, tmp_path):
    token = "r" * 20
    with Service(tmp_path / "service", workers=0, environment={"CROWDPRIOR_READ_TOKENS": token}) as service:
        firefox.navigate(service.url.replace("://", f"://anyone:{token}@") + "/sign-in?reader")
        firefox.navigate(f"{service.url}/names")
        firefox.find_element(By.ID, "sign-out").click()
        eventually(lambda: "Signed out" in firefox.title)
        # This page asks for no password, and shows whether the browser still sends the token.
        firefox.navigate(f"{service.url}/nowhere")
        assert firefox.find_element(By.CLASS_NAME, "account").text == "Sign in"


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
    saved = tmp_path / f"foxes-{fit['id'][:6]}-priors.csv"
    served = service.get(f"/v1/exports/{fit['id']}/priors.csv").content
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
