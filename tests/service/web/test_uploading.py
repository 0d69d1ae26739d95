"""The upload page in real Chromium, used as people use it: slowly, in any order, and with mistakes."""

import os
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect

from harness.running import Service
from tests.service.web.steps import choose, click, control, settle

pytestmark = pytest.mark.browser

ROOT = Path(__file__).parents[3]
STORM = ROOT / "examples" / "storm" / "export.csv"
ROUNDS = ROOT / "tests" / "readers" / "cases" / "repeated-column-groups" / "responses.csv"
BINS = "label,lower,upper\nshort,0,10\nlong,10,20\n"
# In milliseconds: long enough for a dry run to come back while the button is down.
SLOW_CLICK = 500


@pytest.fixture(scope="module")
def idle_service(tmp_path_factory):
    """With no workers, so that starting a fit costs nothing."""
    with Service(tmp_path_factory.mktemp("idle"), workers=0) as running:
        yield running


@pytest.fixture
def page(idle_service, open_page):
    return open_page(idle_service.url)


def sliders(*participants):
    return "participant,item,bin1,bin2\n" + "".join(f"{name},ferry,3,9\n" for name in participants)


def choose_four(page, folder, name="four.csv"):
    choose(page, {"responses": (name, sliders("p1", "p2", "p3", "p4"))}, folder)


def choose_storm(page):
    page.set_input_files("#responses", STORM)
    page.get_by_role("button", name="item_column to route,weather").click()
    settle(page)


def box(page, participant):
    return page.get_by_role("checkbox", name=participant, exact=True)


def option(page, name):
    return page.locator(f"[name={name}]")


def mark(page, role, *columns):
    """Without waiting for the dry runs between."""
    for column in columns:
        page.get_by_label(f"Read {column} as").select_option(label=role)
    settle(page)


def type_in(page, label, text):
    page.get_by_label(label).fill(text)
    page.keyboard.press("Tab")
    settle(page)


def started_fit(page, service):
    page.wait_for_url("**/fits/*")
    return service.get(f"/v1/fits/{page.url.rpartition('/')[2]}").json()


def test_a_file_that_is_mended_and_chosen_again_is_read_again(page, tmp_path):
    choose(page, {"responses": ("a.csv", sliders("p1", "p2") + "p3,ferry,3,many\n")}, tmp_path)
    expect(page.get_by_role("alert")).to_contain_text("row 4")
    choose_four(page, tmp_path, "a.csv")
    expect(page.locator("#ready")).to_contain_text("4 participants will be fitted")
    box(page, "p1").check()
    settle(page)
    choose(page, {"responses": ("a.csv", sliders("p1", "p2", "p3")), "bins": ("bins.csv", BINS)}, tmp_path)
    expect(page.locator("#ready")).to_contain_text("2 participants will be fitted, without p1")
    choose(page, {"bins": ("bins.csv", BINS.replace("long", "endless"))}, tmp_path)
    expect(page.locator("#items-read")).to_contain_text("endless")


def test_a_file_that_changed_after_its_dry_run_is_not_fitted(page, tmp_path):
    choose_four(page, tmp_path)
    (tmp_path / "four.csv").write_text(sliders("p1", "p2", "p3"))
    os.utime(tmp_path / "four.csv", (0, time.time() + 60))
    click(page, "Start the fit")
    expect(page.locator("#study .message")).to_contain_text("four.csv was changed")
    expect(page.locator("#ready")).to_be_empty()


def test_a_click_straight_after_typing_counts(page, idle_service, tmp_path):
    choose_four(page, tmp_path)
    page.get_by_label("Ids to exclude").fill("p1")
    box(page, "p2").click(delay=SLOW_CLICK)
    expect(page.locator("#ready")).to_contain_text("without p1, p2.")

    page.get_by_label("Ids to exclude").fill("p1")
    box(page, "p4").press("Space", delay=SLOW_CLICK)
    expect(page.locator("#ready")).to_contain_text("without p1, p4.")
    expect(box(page, "p4")).to_be_focused()

    # The refusal goes and the command comes, which moves the button.
    type_in(page, "Ids to exclude", "nobody")
    page.get_by_label("Ids to exclude").fill("p3")
    control(page, "Start the fit").click(delay=SLOW_CLICK)
    assert started_fit(page, idle_service)["exclude"] == ["p3"]


def test_a_click_straight_after_emptying_an_option_counts(page, tmp_path):
    choose_four(page, tmp_path)
    page.get_by_text("say which column is what").click()
    mark(page, "participant", "participant")
    option(page, "participant_column").fill("")
    box(page, "p2").click(delay=SLOW_CLICK)
    expect(page.locator("#ready")).to_contain_text("without p2.")


def test_exclusions_do_not_pass_to_another_study(page, tmp_path):
    choose_four(page, tmp_path)
    box(page, "p3").check()
    settle(page)
    page.reload()
    choose_four(page, tmp_path, "second.csv")
    expect(page.locator("#ready")).to_contain_text("4 participants will be fitted.")

    box(page, "p3").check()
    (tmp_path / "third study").mkdir()
    choose(page, {"responses": ("second.csv", sliders("p1", "p2", "p3", "p10"))}, tmp_path / "third study")
    expect(page.locator("#ready")).to_contain_text("4 participants will be fitted.")
    click(page, "Exclude the same ids again")
    expect(box(page, "p3")).to_be_checked()


def test_the_boxes_show_who_is_excluded_after_a_paste_and_after_back(page, idle_service, tmp_path):
    choose(page, {"responses": ("a.csv", sliders("2", "7", "lab 2", "p4", "p5"))}, tmp_path)
    type_in(page, "Ids to exclude", "'2'; 7.0, lab 2")
    for participant in ("2", "7"):
        expect(box(page, participant)).to_be_checked()
        box(page, participant).click()
    box(page, "p4").check()
    click(page, "Start the fit")
    assert started_fit(page, idle_service)["exclude"] == ["lab 2", "p4"]

    page.go_back()
    expect(page.locator("#boxes label:has(:checked)")).to_have_text(["lab 2", "p4"])
    type_in(page, "Ids to exclude", "")
    expect(page.locator("#boxes :checked")).to_have_count(0)
    expect(page.locator("#ready")).to_contain_text("5 participants will be fitted.")


def test_a_list_of_exclusions_may_name_dropouts_and_no_strangers(page, idle_service, tmp_path):
    choose(page, {"responses": ("a.csv", sliders("p1", "p2", "p3") + "left early,ferry,,\nquit,,,\n")}, tmp_path)
    type_in(page, "Ids to exclude", "p1, left early, quit, p9")
    expect(page.get_by_role("alert")).to_contain_text("no participant 'p9'.")
    type_in(page, "Ids to exclude", "p1, left early, quit")
    expect(page.locator("#ready")).to_contain_text("2 participants will be fitted, without p1.")
    click(page, "Start the fit")
    assert started_fit(page, idle_service)["exclude"] == ["p1"]


def test_each_rounds_item_goes_with_its_own_answer(page):
    page.set_input_files("#responses", ROUNDS)
    mark(page, "item, or a factor", "App.1.player.route", "App.2.player.route")
    mark(page, "answer", "App.2.player.minutes", "App.1.player.minutes")
    click(page, "task to number")
    expect(page.locator("#items-read dt")).to_have_text(["ferry", "tram"])


def test_sliders_keep_their_order_in_whatever_order_they_are_marked(page):
    choose_storm(page)
    mark(page, "one bin's slider", *(f"slider_{number}" for number in (1, 2, 4, 5, 6, 7, 8, 3)))
    in_order = [f"slider_{number}" for number in range(1, 9)]
    expect(option(page, "slider_columns")).to_have_value(",".join(in_order))
    expect(page.locator("#slider-order")).to_contain_text(", ".join(in_order))


def test_numbered_bins_are_asked_about_beside_the_bins_box(page):
    choose_storm(page)
    beside_bins = page.locator("#typed-bins")
    expect(beside_bins).to_contain_text("only numbered 1 to 8")
    expect(page.get_by_role("heading", name="Ready")).to_have_count(0)
    expect(page.locator("button.main")).to_have_accessible_name("Start the fit on numbered bins")

    type_in(page, "Bin edges", "0:80:7")
    expect(beside_bins.get_by_role("alert")).to_be_in_viewport()
    type_in(page, "Bin edges", "0:80:20")
    expect(page.get_by_role("alert")).to_be_in_viewport()
    type_in(page, "Bin edges", "0:80:10")
    expect(page.locator("#items-read")).to_contain_text("70 to 80")
    expect(page.get_by_role("heading", name="Ready")).to_be_visible()
    expect(beside_bins).not_to_contain_text("only numbered")


def test_numbered_bins_may_be_categories(page):
    choose_storm(page)
    click(page, "They are categories")
    expect(page.locator("#ready pre")).to_contain_text("--scale categories")
    expect(page.locator("button.main")).to_have_accessible_name("Start the fit")


def test_a_refusal_that_is_off_the_screen_is_pointed_to(page):
    choose_storm(page)
    page.get_by_label("Show all options for reading").check()
    option(page, "rows").fill("nonsense")
    page.keyboard.press("Tab")
    expect(page.locator("#refused-elsewhere")).to_be_in_viewport()
    expect(page.locator("#refused-elsewhere")).to_contain_text("rows")
    page.get_by_role("button", name="Show", exact=True).click()
    expect(page.get_by_role("alert")).to_be_in_viewport()
    expect(page.locator("#refused-elsewhere")).to_be_hidden()


def test_a_file_can_be_removed_or_moved(page, idle_service, tmp_path):
    files = {"a.csv": sliders("p1", "p2"), "b.csv": sliders("p3"), "bins.csv": BINS, "notes.txt": "Ask about p3."}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    page.set_input_files("#responses", [tmp_path / name for name in files])
    expect(page.get_by_role("alert")).to_be_visible()
    control(page, "Remove: notes.txt").press("Enter")
    expect(page.get_by_text("Chosen files (3)")).to_be_focused()
    click(page, "Move to Bins: bins.csv")
    expect(page.locator("#ready")).to_contain_text("crowdprior fit a.csv b.csv --bins bins.csv")
    click(page, "Start the fit")
    started_fit(page, idle_service)

    page.go_back()
    expect(page.locator("#ready")).to_contain_text("crowdprior fit a.csv b.csv --bins bins.csv")
    for name in ("bins.csv", "a.csv", "b.csv"):
        click(page, f"Remove: {name}")
    settle(page)
    expect(page.locator("#ready")).to_be_empty()


def test_keys_in_a_picker_have_no_effect_until_a_role_is_chosen(page):
    choose_storm(page)
    sent = []
    page.on("request", sent.append)
    picker = page.get_by_label("Read rt as")
    for key in ("ArrowDown", "ArrowDown", "Escape", "t", "End"):
        picker.press(key)
    assert sent == []
    picker.press("Enter")
    expect(option(page, "ignore_columns")).to_have_value("rt")
    expect(picker).to_be_focused()
    assert len(sent) == 1

    for key in ("Home", "Tab"):
        picker.press(key)
    expect(option(page, "ignore_columns")).to_have_value("")

    # In the open list.
    picker.focus()
    page.keyboard.press("Space")
    expect(page.locator("select:open")).to_have_count(1)
    for key in ("End", "Enter"):
        page.keyboard.press(key)
    expect(option(page, "ignore_columns")).to_have_value("rt")

    page.get_by_label("Keep only the rows where").press("ArrowDown")
    expect(option(page, "where")).to_have_value("")


def test_files_that_were_read_alike_are_told_once(page, tmp_path):
    for number in range(60):
        (tmp_path / f"{number:02}.csv").write_text(sliders(f"p{number}") + f"p{number},,,\n")
    page.set_input_files("#responses", sorted(tmp_path.glob("*.csv")))
    expect(page.locator("#files-read p")).to_contain_text("00.csv, 01.csv, 02.csv and 57 more 120 rows, wide layout")
    expect(page.locator("#left-out li")).to_have_count(1)


def test_advice_says_what_it_gives_and_participants_can_be_kept_by_a_rule(page, tmp_path):
    page.set_input_files("#responses", STORM)
    advice = page.get_by_role("button", name="item_column to route,weather")
    expect(advice).to_have_accessible_description("6 items, 24 participants")

    rows = "participant,item,check,rt,bin1,bin2\np1,a,pass,900,3,9\np2,a,pass,200,4,8\np3,a,fail,800,5,7\n"
    choose(page, {"responses": ("a.csv", rows)}, tmp_path)
    page.get_by_label("Keep only the participants for whom").select_option(label="check is pass")
    expect(page.locator(".required")).to_contain_text("check=pass: 1 left out")
    option(page, "require").fill("check=pass\nrt>=500")
    type_in(page, "Ids to exclude", "p3")
    expect(page.locator("#ready")).to_contain_text("1 participant will be fitted.")
    expect(page.locator("#ready pre")).to_contain_text("--require check=pass --require 'rt>=500'")
