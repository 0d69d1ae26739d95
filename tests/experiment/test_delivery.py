"""Nothing that a participant did is lost, or counted twice: reloads, shared computers, and each reply of a host."""

import pytest
from playwright.sync_api import expect

from crowdprior.errors import BadInput
from harness.running import eventually
from tests.experiment.participants import Belief, Participant, read, rows_in
from tests.experiment.stand_ins import ANSWER_LATE, ANSWER_LOST, GATEWAY, QUEUED, UNREACHABLE

pytestmark = [pytest.mark.browser, pytest.mark.node]

ITEMS = "item,question,bins\nferry,How long is the ferry?,0:30:10\ntram,How long is the tram?,0:30:10\n"
ONE_ITEM = ITEMS.rpartition("tram,")[0]
COMPLETION = "https://app.prolific.com/submissions/complete?cc=C0DE"
BELIEFS = {"ferry": Belief(number="12"), "tram": Belief(number="25")}
QUICK = {"task": "number", "attention_checks": 0}


@pytest.fixture
def on_datapipe(site, stand_in):
    """Gives a site's address, and the DataPipe that it sends to, which has another origin."""

    def written(items=ONE_ITEM, **options):
        datapipe = stand_in()
        options = QUICK | {"datapipe": "abc123", "datapipe_url": datapipe.url, "completion": "C0DE"} | options
        return site(items, **options).url, datapipe

    return written


def take_part(page):
    return Participant(page, BELIEFS).begin().finish()


def numbers_in(*files):
    return {item.name: item.answers["number"].value.tolist() for item in read(*files).study.items}


def saved(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="Save my answers").click()
    return download.value.path().read_text("utf-8")


def expect_received(page):
    expect(page.get_by_text("have been received")).to_be_visible()
    expect(page.get_by_role("link", name="Complete the study")).to_have_attribute("href", COMPLETION)


def expect_not_sent(page):
    expect(page.get_by_role("heading", name="could not be sent")).to_be_visible()
    assert page.get_by_role("link").count() == 0


def test_whatever_may_pass_is_tried_again_and_the_file_is_stored_once(on_datapipe, device):
    address, datapipe = on_datapipe()
    page = device().new_page()
    cases = [
        ([], "", 1),
        ([QUEUED], "", 1),
        (["OSF_UPLOAD_ERROR", "UPLOAD_ERROR", GATEWAY], "", 4),
        ([ANSWER_LOST], "OSF_FILE_EXISTS", 2),
        ([ANSWER_LOST, UNREACHABLE], "FILE_EXISTS", 3),
    ]
    for number, (replies, exists_code, tries) in enumerate(cases, 1):
        datapipe.replies, datapipe.exists_code, datapipe.tries = replies, exists_code, 0
        page.goto(f"{address}/?PROLIFIC_PID=p{number}")
        take_part(page)
        expect_received(page)
        assert (datapipe.tries, len(datapipe.files)) == (tries, number)
    assert numbers_in(*datapipe.files.values()) == {"ferry": [12] * 5}
    # Neither the files' names nor the browser give anyone's answers away.
    assert not [name for name in datapipe.files if "p" in name]
    assert "ferry" not in page.evaluate("JSON.stringify(localStorage)")
    page.reload()
    expect_received(page)
    assert datapipe.tries == 3


def test_a_refusal_ends_in_an_offer_to_save_and_only_then_in_the_completion_address(on_datapipe, visit):
    address, datapipe = on_datapipe()
    final = ["DATA_COLLECTION_NOT_ACTIVE", "SESSION_LIMIT_REACHED", "INVALID_DATA", "EXPERIMENT_NOT_FOUND"]
    datapipe.replies = final + ["OSF_UPLOAD_ERROR"] * 4
    page = visit(f"{address}/?PROLIFIC_PID=p1")
    take_part(page)
    for tries in (1, 2, 3, 4):
        expect_not_sent(page)
        assert datapipe.tries == tries
        page.get_by_role("button", name="Send them again").click()
    expect_not_sent(page)
    assert (datapipe.tries, datapipe.files) == (8, {})

    file = saved(page)
    expect(page.get_by_role("link", name="Complete the study")).to_have_attribute("href", COMPLETION)
    page.get_by_role("button", name="Send them again").click()
    expect_received(page)
    # The lab gets it by mail too.
    assert numbers_in(file, *datapipe.files.values()) == {"ferry": [12]}


def test_with_no_network_the_answers_wait_on_the_device(on_datapipe, visit):
    address, datapipe = on_datapipe()
    page = visit(f"{address}/?PROLIFIC_PID=p1")
    page.context.set_offline(True)
    take_part(page)
    expect_not_sent(page)
    context = page.context
    page.close()
    context.set_offline(False)
    expect_received(visit(f"{address}/index.html?PROLIFIC_PID=p1", on=context))
    assert numbers_in(*datapipe.files.values()) == {"ferry": [12]}


def test_a_reload_before_the_upload_resumes_and_one_during_it_stores_nothing_twice(on_datapipe, visit):
    address, datapipe = on_datapipe(ITEMS)
    datapipe.replies = [ANSWER_LATE]
    page = visit(address)
    person = Participant(page, BELIEFS).begin()
    for _ in range(2):
        person.answer()
        before = person.screen()
        page.reload()
        assert person.screen() == before
    assert before["place"] == "Question 2 of 2"
    person.finish()
    expect(page.get_by_role("heading", name="Sending")).to_be_visible()
    eventually(lambda: datapipe.files)
    assert page.get_by_role("link").count() == 0
    page.reload()
    expect_received(page)
    assert datapipe.tries == 2
    assert numbers_in(*datapipe.files.values()) == {"ferry": [12], "tram": [25]}


def test_on_a_shared_computer_nobody_gets_anothers_session_and_none_is_lost(site, visit):
    address = site(ITEMS, **QUICK).url
    first = Participant(visit(address), BELIEFS).begin()
    first.answer()
    first.answer()
    left_at = first.screen()
    computer = first.page.context
    first.page.close()

    second = Participant(visit(address, on=computer), {"the": Belief(number="3")})
    second.hand.button("I am someone else")
    files = [second.begin().finish_and_download()]
    second.hand.button("Start for another person")
    second.hand.button("I do not agree")
    expect(second.page.get_by_text("nothing was stored")).to_be_visible()
    expect(visit(f"{address}/?participant=p3", on=computer).get_by_role("button", name="I agree")).to_be_visible()

    first = Participant(visit(address, on=computer), BELIEFS)
    first.hand.button("That was me")
    assert first.screen() == left_at
    files.append(first.finish_and_download())
    assert {item: sorted(numbers) for item, numbers in numbers_in(*files).items()} == {
        "ferry": [3, 12],
        "tram": [3, 25],
    }


def test_a_full_browser_makes_room_only_from_files_that_were_handed_over(site, visit):
    page = visit(site(ONE_ITEM, **QUICK).url)
    page.evaluate("""() => {
      const old = (name, outcome) => JSON.stringify({ session: name, started: name, outcome, rest: "x".repeat(9000) });
      localStorage.setItem("crowdprior session 1", old("1", null));
      localStorage.setItem("crowdprior session 2", old("2", "saved"));
      for (let size = 2 ** 23; size >= 1; size /= 2) try { localStorage.setItem(size, "x".repeat(size)); } catch {}
    }""")
    person = Participant(page, BELIEFS).begin()
    person.answer()
    page.reload()
    assert person.screen()["place"] == "Question 1 of 1"
    assert page.evaluate("[1, 2].map((number) => `crowdprior session ${number}` in localStorage)") == [True, False]


def test_a_browser_that_stores_nothing_still_runs_the_study(site, device):
    context = device()
    context.add_init_script("Object.defineProperty(window, 'localStorage', { get() { throw new Error('blocked'); } })")
    page = context.new_page()
    page.goto(site(ONE_ITEM, **QUICK).url)
    assert numbers_in(Participant(page, BELIEFS).begin().finish_and_download()) == {"ferry": [12]}


def test_datapipe_hands_out_the_lists_and_a_preview_takes_none_and_is_left_out(on_datapipe, device):
    address, datapipe = on_datapipe(ITEMS, items_each=1)
    datapipe.conditions = 2
    page = device().new_page()
    for query in ("PROLIFIC_PID=p1", "preview", "PROLIFIC_PID={{%PROLIFIC_PID%}}", "PROLIFIC_PID=p2"):
        page.goto(f"{address}/?{query}")
        assert page.get_by_text("Preview: these answers").is_visible() == ("=p" not in query)
        take_part(page)
        expect_received(page)
    assert (datapipe.turns, len(datapipe.files)) == (2, 4)
    assert numbers_in(*datapipe.files.values()) == {"ferry": [12], "tram": [25]}
    with pytest.raises(BadInput, match="no answers after leaving out previews"):
        read(*(text for name, text in datapipe.files.items() if name.startswith("preview-")))

    # If the lab forgot to turn conditions on, the browser draws a list.
    datapipe.conditions = None
    page.goto(f"{address}/?PROLIFIC_PID=p3")
    take_part(page)
    expect_received(page)


def test_jatos_gets_each_file_before_the_study_ends_and_its_export_is_read(site, device):
    jatos = site(ITEMS, jatos=True, completion="C0DE", items_each=1, task="number", attention_checks=1)
    page = device().new_page()
    jatos.replies = [GATEWAY] * 4 + [ANSWER_LATE]
    page.goto(f"{jatos.url}/?PROLIFIC_PID=p1&STUDY_ID=s9")
    take_part(page)
    expect_not_sent(page)
    assert jatos.ended == []
    page.get_by_role("button", name="Send them again").click()
    eventually(lambda: jatos.results[-1])
    page.reload()
    expect_received(page)
    assert jatos.ended == [[True, "finished", False]]

    page.goto(f"{jatos.url}/?PROLIFIC_PID=p2")
    Participant(page, BELIEFS, attentive=False).begin().finish()
    expect_received(page)
    # The lab's own run, from JATOS's pages.
    jatos.worker = "Jatos"
    page.goto(jatos.url)
    take_part(page)
    expect_received(page)

    assert [rows_in(result)[0]["participant"] for result in jatos.results[:3]] == ["p1", "p1", "p2"]
    export = jatos.jatos_export()
    assert numbers_in(export) == {"ferry": [12], "tram": [25]}
    assert [note for note in read(export).notes if "require=passed=true" in note and note.endswith(": 1.")]
    assert read(export, require="passed=true").study.participants == ("p1",)
    assert read(export, require="checks_failed<=1").study.participants == ("p1", "p2")


def test_a_changed_jspsych_is_not_run(site, device, jspsych):
    context = device()
    changed = jspsych.read_text("utf-8") + "\n// changed"
    headers = {"Access-Control-Allow-Origin": "*", "Content-Type": "text/javascript"}
    context.route("https://unpkg.com/**", lambda route: route.fulfill(body=changed, headers=headers))
    page = context.new_page()
    page.goto(site(ONE_ITEM).url)
    expect(page.get_by_text("The study could not be loaded")).to_be_visible()
