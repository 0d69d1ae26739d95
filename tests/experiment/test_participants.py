"""Scripted participants do each task through the real controls, and what is stored is what they entered."""

import contextlib
import re
import shutil

import numpy as np
import pytest
from marionette_driver import By, Wait, errors
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette
from playwright.sync_api import expect

import crowdprior
from crowdprior.experiment.words import default_words
from crowdprior.study.tasks import Choices, Comparisons, Numbers, Probabilities, Quantiles, Sliders
from harness.running import eventually
from tests.experiment.participants import (
    LAPTOP,
    PHONE,
    POINTS,
    SCREEN,
    Belief,
    Finger,
    Keyboard,
    Mouse,
    Participant,
    read,
    rows_in,
    task_on,
)

pytestmark = [pytest.mark.browser, pytest.mark.node]

EVERY_TASK = """item,context,question,bins,points,labels,unit,task
call,{name} rang a grandparent.,How long did they talk?,"0:140:10,inf",,,minutes,"slider,number,comparison,quantile"
eggs,{name} baked a cake.,How many eggs went in?,,0:5,,,"number,choice"
pet,{name} has one pet.,What kind is it?,,,"dog,cat,fish",,"slider,choice,comparison"
rain,It is April.,Will it rain tomorrow?,,,,,probability
"""
CUES = {"grandparent": "call", "cake": "eggs", "one pet": "pet", "April": "rain"}
CALL = [0, 31, 100, 82, 60, 51, 40, 32, 21, 20, 12, 10, 3, 2, 1]


def one_item(bins, unit="minutes"):
    return f'item,question,bins,unit\nwait,How long is the wait?,"{bins}",{unit}\n'


def beliefs(shift):
    return {
        "grandparent": Belief(np.roll(CALL, shift).tolist(), f"2{shift}.125", ("4", f"2{shift}", f"{120 + shift}")),
        "cake": Belief([0, 10, 20, 30 + 20 * shift, 40, 1], str(2 + shift)),
        "one pet": Belief([50, 30 + 20 * shift, 11]),
        "April": Belief(percent=41 + shift),
    }


def stored(study, participant, item, task):
    """One participant's answer as the study has it, in the form in which it was entered."""
    kinds = (Sliders, Numbers, Comparisons, Choices, Quantiles, Probabilities)
    answers = next(each for each in study.items if each.name == item)[next(kind for kind in kinds if kind.task == task)]
    own = answers.participant == study.participants.index(participant)
    if task == "slider":
        return answers.ratings[own].ravel().tolist()
    if task == "comparison":
        return sorted(zip((answers.chosen[own] + 1).tolist(), (answers.other[own] + 1).tolist(), strict=True))
    if task == "choice":
        return (answers.bin[own] + 1).tolist()
    return (answers.value[own] * (100 if task == "probability" else 1)).round(9).tolist()


def as_stored(task, given):
    return sorted(given) if task == "comparison" else [float(value) for value in given]


def first_question(page, hand=Mouse, beliefs=None):
    """A participant who has got past the one practice trial."""
    participant = Participant(page, beliefs, hand).begin()
    participant.answer()
    return participant


def sliders_on(page):
    return page.get_by_role("slider").evaluate_all("all => all.map((slider) => slider.ariaValueText.split(',')[0])")


def refused(page, text):
    page.get_by_role("button", name="Next").click()
    expect(page.get_by_role("alert")).to_contain_text(text)


def test_by_mouse_touch_and_keyboard_every_stored_answer_is_what_was_entered(site, visit, tmp_path):
    server = site(EVERY_TASK, attention_checks=1)
    people = {}
    for shift, (hand, kind) in enumerate([(Mouse, LAPTOP), (Finger, PHONE), (Keyboard, LAPTOP)]):
        name = hand.__name__
        people[name] = Participant(visit(f"{server.url}/?PROLIFIC_PID={name}", kind), beliefs(shift), hand).begin()
        (tmp_path / f"{name}.csv").write_text(people[name].finish_and_download(), "utf-8")
    files = [tmp_path / f"{name}.csv" for name in people]

    reading = read(*(file.read_text("utf-8") for file in files), require="passed=true")
    for name, person in people.items():
        assert len(person.entered) == 10
        for cue, task, given in person.entered:
            assert stored(reading.study, name, CUES[cue], task) == as_stored(task, given), (name, cue, task)
        pairs = stored(reading.study, name, "call", "comparison")
        assert sorted(map(sorted, pairs)) == [[1, 2], [2, 6], [6, 11], [11, 14], [14, 15]]
    assert reading.response_times.keys() == people.keys()
    for rows in (rows_in(file.read_text("utf-8")) for file in files):
        names = {row["trial_index"]: row["drawn_name"] for row in rows if row["drawn_name"]}
        assert len(set(names.values())) == len(names) == 15

    priors = crowdprior.fit(files, progress=False)
    assert list(priors) == ["call", "eggs", "pet", "rain"]
    assert priors["call"].unit == "minutes"
    assert priors.served["call"]["bins"][-1]["label"] == "140 or more"
    assert priors["call"].probabilities[:7].sum() > 0.65
    assert priors["rain"].probabilities[1] == pytest.approx(0.42, abs=0.05)


def test_nobody_goes_on_until_each_slider_is_set_and_one_is_above_zero(site, visit):
    page = visit(site(one_item("0:40:10"), attention_checks=0).url)
    person = first_question(page)
    assert sliders_on(page) == ["not set"] * 4
    refused(page, "Not yet set: 4")
    for point in person.hand.points([0, 0, 0, 0])[:3]:
        page.mouse.click(*point)
    refused(page, "Not yet set: 1")
    page.keyboard.press("ArrowDown")
    assert sliders_on(page) == ["0"] * 4
    refused(page, "raise at least one")

    # One sweep, so fast that it skips the middle sliders.
    first, *_, last = person.hand.points([10, 0, 0, 100])
    page.mouse.move(*first)
    page.mouse.down()
    page.mouse.move(*last)
    page.mouse.up()
    page.mouse.move(*first)
    assert sliders_on(page) == ["10", "40", "70", "100"]


def test_thirty_bins_on_a_phone_take_one_drag_and_a_finger_may_drift(site, visit):
    page = visit(site(one_item("0:2900:100,inf", "$"), attention_checks=0).url, PHONE)
    person = first_question(page, Finger)
    ratings = [(7 * bin * bin) % 101 for bin in range(30)]
    points = person.hand.points(ratings)
    assert all(0 < x < 360 and 0 < y < 640 for x, y in points)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    person.hand.swipe(points)
    assert sliders_on(page) == [str(rating) for rating in ratings]

    start, end = (person.hand.points([value] * 30)[10] for value in (20, 80))
    person.hand.swipe([start, (end[0] - 30, end[1] + 11), end])
    ratings[10] = 80
    assert sliders_on(page) == [str(rating) for rating in ratings]


def test_a_screen_reader_hears_each_control_by_its_name(site, visit):
    page = visit(site(one_item("-inf,0,10,inf", "degrees"), attention_checks=0).url)
    first_question(page)
    assert "How long is the wait?" in page.evaluate("document.activeElement.innerText")
    tree = page.context.new_cdp_session(page).send("Accessibility.getFullAXTree")["nodes"]
    sliders = [node for node in tree if node.get("role", {}).get("value") == "slider"]
    names = ["less than 0 degrees", "0 to 10 degrees", "10 degrees or more"]
    assert sorted(node["name"]["value"] for node in sliders) == sorted(names)
    # A phone's screen reader steps a slider without any key.
    page.get_by_role("slider", name=names[1]).fill("100")
    expect(page.get_by_role("slider", name=names[1])).to_have_attribute("aria-valuetext", "100, extremely likely")


def test_a_typed_number_is_shown_back_as_understood_and_kept_within_the_range(site, visit):
    page = visit(site(one_item("-10,0,200000", "km"), task="number", attention_checks=0).url)
    first_question(page)
    typed_in = {
        "en": {"12,5": "12.5", "1,200": "1200", "1.200": "1.2", "12 500 km": "12\u202f500", "−3": "-3", "١٢٫٥": "12.5"},
        "de": {"12.5": "12,5", "1,200": "1,2", "1.200": "1200", "1.234,5": "1234,5", "0.125": "0,125", "１２": "12"},
    }
    understood = """([language, text]) => {
      const wording = new Wording({ words: { language }, unit: "km" });
      return wording.number(wording.parse(text));
    }"""
    for language, numbers in typed_in.items():
        assert {text: page.evaluate(understood, [language, text]) for text in numbers} == numbers
    for text in ("", "ten", "5-10", "2k", "1,2,3", "3 miles", "1e5", "=1+1", "-", "1" * 20):
        assert page.evaluate(understood, ["en", text]) == "NaN", text

    for text, objection in {"-11": "less than -10 km", "200001": "more than 200\u202f000 km", "far": "digits"}.items():
        page.get_by_role("textbox").fill(text)
        refused(page, objection)
    page.get_by_role("textbox").fill("1,200")
    expect(page.get_by_text("Understood as 1200 km.")).to_be_visible()


def test_quantiles_must_rise(site, visit):
    page = visit(site(one_item("0,inf"), task="quantile", attention_checks=0).url)
    first_question(page)
    for texts in (("5", "3", "9"), ("5", "5", "9")):
        for box, text in zip(page.get_by_role("textbox").all(), texts, strict=True):
            box.fill(text)
        refused(page, "higher than the one before")


def test_a_study_in_hebrew_has_no_english_and_runs_from_the_right(site, visit):
    words = {key: re.sub(r"(?<![{\w])[A-Za-z']+", "מילה", text) for key, text in default_words().items()}
    words |= {"language": "he", "agree": "כן", "start": "התחל", "next": "הבא"}
    server = site('item,question,bins,unit\nרכבת,כמה זמן?,"0:30:10,inf",דקות\n', words=words, attention_checks=0)
    page = visit(server.url, PHONE)
    hand = Finger(page)
    seen = []
    for button, ratings in [("כן", None), ("התחל", None), ("הבא", Belief().ratings), ("הבא", [90, 50, 10, 0])]:
        page.get_by_role("button", name=button).wait_for()
        if ratings:
            expect(page.get_by_role("slider")).to_have_count(len(ratings))
            hand.set_sliders(ratings)
            assert page.evaluate(POINTS, [0] * 7)[0][0] < page.locator(".cp-label").first.bounding_box()["x"]
        seen.append(page.locator("body").aria_snapshot())
        with page.expect_download() if ratings and len(ratings) == 4 else contextlib.nullcontext() as download:
            hand.button(button)
    assert not re.findall(r'"[^"\n]*[A-Za-z][^"\n]*"|(?:text|paragraph): .*[A-Za-z]', "\n".join(seen))
    (item,) = read(download.value.path().read_text("utf-8")).study.items
    assert (item.name, item.scale.unit, item[Sliders].ratings.tolist()) == ("רכבת", "דקות", [[90, 50, 10, 0]])


def test_text_stays_text_on_the_screen_and_in_the_file(site, visit, tmp_path):
    markup = "</script><img src=x onerror=alert(1)> $& {x}"
    (tmp_path / "a b.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg" width="90" height="40"/>')
    items = (
        f'item,context,question,labels,mood,picture,picture_text\n=1+1,{markup},Which?,"<b>a,=b",@home,a b.svg,A box\n'
    )
    site(items, task="choice", consent=markup, words={"title": markup}, attention_checks=0)
    # From a folder on a lab's computer, with no server.
    page = visit((tmp_path / "site" / "index.html").as_uri() + '?participant==SUM(A1);"x')
    assert page.title() == markup
    expect(page.get_by_role("paragraph")).to_have_text(markup)
    person = first_question(page)
    expect(page.get_by_text(markup)).to_be_visible()
    expect(page.get_by_role("radio", name="<b>a")).to_be_visible()
    expect(page.get_by_role("img", name="A box")).to_have_js_property("naturalWidth", 90)
    file = person.finish_and_download()

    assert not [cell for row in rows_in(file) for cell in row.values() if cell.startswith(tuple("=+-@"))]
    assert not re.search(r"Mozilla|Chrom|Linux|127\.0|file:", file)
    study = read(file).study
    assert study.participants == ('=SUM(A1);"x',)
    assert study.items[0].factors == {"item": "=1+1", "mood": "@home"}
    assert [bin.label for bin in study.items[0].scale.bins] == ["<b>a", "=b"]


def test_nobody_answers_without_the_picture(site, visit, tmp_path):
    (tmp_path / "box.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg" width="90" height="40"/>')
    server = site("item,question,picture\nbox,Is it full?,box.svg\n", task="probability", attention_checks=0)
    (picture,) = (tmp_path / "site" / "pictures").iterdir()
    picture.unlink()
    page = visit(server.url)
    first_question(page).fill_in()
    refused(page, "picture has not loaded")
    shutil.copy(tmp_path / "box.svg", picture)

    def gets_on():
        page.get_by_role("button", name="Next").click()
        return not page.locator("form").count()

    eventually(gets_on)


def test_in_firefox(site, stand_in, jspsych, tmp_path):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if not program:
        pytest.skip("Firefox is not on the PATH")
    datapipe = stand_in()
    server = site(EVERY_TASK, jspsych=jspsych, attention_checks=0, datapipe="abc123", datapipe_url=datapipe.url)
    # With no names to look up, it reaches only the stand-ins.
    prefs = {"network.dns.disabled": True}
    firefox = Marionette(
        bin=program, port=0, headless=True, prefs=prefs, workspace=str(tmp_path), gecko_log=str(tmp_path / "log")
    )
    firefox.start_session()
    try:
        firefox.set_window_rect(width=1280, height=900)
        firefox.navigate(f"{server.url}/?participant=fox")
        entered = answer_in_firefox(firefox, beliefs(1))
    finally:
        firefox.quit()
        firefox.instance.close(clean=True)
        firefox.cleanup()
    study = read(*datapipe.files.values()).study
    assert len(entered) == 10
    for cue, task, given in entered:
        assert stored(study, "fox", CUES[cue], task) == as_stored(task, given), (cue, task)


def answer_in_firefox(firefox, beliefs):
    def find(path):
        waiting = Wait(firefox, 60, interval=0.02, ignored_exceptions=errors.NoSuchElementException)
        return waiting.until(lambda _: firefox.find_element(By.XPATH, path))

    def call(function, *arguments):
        return firefox.execute_script(f"return ({function})(...arguments)", arguments)

    find("//button[.='I agree to take part']").click()
    find("//button[.='Start']").click()
    entered = []
    while find("//button[.='Next'] | //p[contains(., 'have been received')]").tag_name == "button":
        screen = call(SCREEN)
        cue = next((cue for cue in beliefs if cue in screen["text"]), None)
        belief = beliefs.get(cue, Belief())
        task = task_on(screen)
        given = belief.answer(task, screen)
        if task == "slider":
            first, *others = [(round(x), round(y)) for x, y in call(POINTS, given)]
            drag = firefox.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
            drag.pointer_move(*first).pointer_down()
            for point in others:
                drag.pointer_move(*point, duration=0)
            drag.pointer_up().perform()
        elif task == "probability":
            find("//input").send_keys(Keys.HOME + Keys.ARROW_RIGHT * given[0])
        elif task in ("number", "quantile"):
            for box, text in zip(firefox.find_elements(By.TAG_NAME, "input"), given, strict=True):
                box.send_keys(text)
        else:
            for group, bin in enumerate(belief.picks(screen), 1):
                find(f"(//fieldset)[{group}]//input[@value={bin}]").click()
        if cue:
            entered.append((cue, task, given))
        find("//button[.='Next']").click()
    return entered
