"""Simulation, the balance of the lists that it shows, and the plugin in a lab's own timeline."""

import io
import itertools
from collections import Counter

import pandas as pd
import pytest

import crowdprior
from crowdprior import local
from crowdprior.errors import BadInput
from crowdprior.study.tasks import TASKS, Sliders
from tests.consumers import blocks
from tests.experiment.participants import Belief, Participant, read
from tests.experiment.test_participants import EVERY_TASK

pytestmark = [pytest.mark.browser, pytest.mark.node]
# Park and Miller's generator, so that every run simulates the same people.
SEEDED = "{ let state = %d; Math.random = () => (state = (state * 48271) %% 2147483647) / 2147483647; }"


@pytest.fixture
def simulated(site, device):
    page = device().new_page()
    seeds = itertools.count(20160, 9973)

    def answers(items, people, **options):
        page.add_init_script(SEEDED % next(seeds))
        with page.expect_download() as download:
            page.goto(f"{site(items, **options).url}/?simulate={people}")
        return download.value.path().read_text("utf-8")

    return answers


def factorial(names, **factors):
    rows = pd.MultiIndex.from_product([list(names), *factors.values()], names=["item", *factors]).to_frame()
    return rows.assign(question="How long?", bins="0:30:10").to_csv(index=False)


def seen_by(file):
    """For each participant in turn, the factors of the items that they answered."""
    study = read(file).study
    return [
        [item.factors or {"item": item.name} for item in study.items if number in item.participants]
        for number in sorted(range(len(study.participants)), key=lambda at: int(study.participants[at][10:]))
    ]


def test_every_task_is_simulated_and_fitted_and_never_pooled_with_real_answers(simulated, tmp_path):
    items = (
        EVERY_TASK
        + 'sofa,,How much?,"0,inf",,,$,"number,quantile"\ncold,,How cold?,"-inf,-10:10:5,inf",,,,"slider,number"\n'
    )
    file = simulated(items, 20)
    (tmp_path / "simulated.csv").write_text(file, "utf-8")
    priors = crowdprior.fit(tmp_path / "simulated.csv", require="passed=true", progress=False)
    assert {task for item in priors.dataset["items"] for task in item["tasks"]} == set(TASKS)
    assert {item["participants"] for item in priors.dataset["items"]} == {20}
    assert priors["sofa"].unit == "$"
    assert "The answers are simulated, and say nothing of what people believe." in priors.dataset["notes"]

    real = simulated(items, "visual").replace("simulated-1", "p1").replace(",false,true,", ",false,,")
    assert read(file, real).study.participants == ("p1",)


@pytest.mark.parametrize(("names", "each"), [(12, 4), (7, 3)])
def test_k_items_each_are_balanced_after_any_number_of_people(simulated, names, each):
    counts = Counter({f"i{number}": 0 for number in range(names)})
    for items in seen_by(simulated(factorial(counts), 15, items_each=each)):
        assert len(items) == each
        counts.update(item["item"] for item in items)
        assert max(counts.values()) - min(counts.values()) <= 1


def test_factors_within_between_and_rotated_are_balanced_and_reach_the_study(simulated):
    items = factorial("abcdef", weather=["calm", "storm"], speaker=["child", "adult"], hour=["NA", "noon"])
    items += "filler,,,,How long?,0:30:10\n"
    people = seen_by(simulated(items, 28, between="speaker", rotate="weather", items_each=4))
    for seen in people:
        targets = [item for item in seen if item["item"] != "filler"]
        assert len({item["item"] for item in seen}) == 4
        assert len({item["speaker"] for item in targets}) == 1
        assert len({(item["item"], item["weather"]) for item in targets}) == len(targets) / 2
        assert {item["weather"] for item in targets} == {"calm", "storm"}
    counts = Counter(tuple(item.values()) for seen in people for item in seen)
    assert counts.pop(("filler",)) == 16
    assert (len(counts), set(counts.values())) == (48, {4})


def test_a_file_that_went_through_r_or_a_spreadsheet_is_the_same_study_and_joins_prolifics_export(simulated):
    file = simulated(factorial("ab", weather=["calm", "storm"]), 4, between="weather", task="slider,number")
    table = pd.read_csv(io.StringIO(file))
    as_from_r = table.rename(columns=lambda name: name.replace(":", ".")).to_csv(na_rep="NA").replace("True", "TRUE")
    as_from_excel = table.to_csv(sep=";", decimal=",", index=False)
    assert read(as_from_r).dataset_id == read(as_from_excel).dataset_id == read(file).dataset_id

    export = "Submission id,Participant id,Status\n" + "".join(f"x{n},simulated-{n},APPROVED\n" for n in (1, 2, 3))
    people = io.StringIO(export + "x4,simulated-4,RETURNED\n")
    assert len(local.read(io.StringIO(file), participants=people, require="Status=APPROVED").study.participants) == 3


def test_files_of_two_versions_or_two_visits_are_not_pooled_quietly(simulated):
    first = simulated(factorial("a"), 1)
    with pytest.raises(BadInput, match="'simulated-1' took part more than once") as refusal:
        read(second := simulated(factorial("a"), 1), first)
    keep_the_first = refusal.value.faults[0].fixes[0]
    assert read(second, first, **keep_the_first).dataset_id == read(first).dataset_id

    other_bins = simulated(factorial("a").replace("0:30:10", "0:60:20"), 1).replace("simulated-1", "simulated-2")
    with pytest.raises(BadInput, match=r"2\.csv, row \d+, column 'bins': item 'a' has other bins .* in 1\.csv"):
        read(first, other_bins)


def test_the_manuals_timeline_is_read_beside_a_labs_own_trials(site, visit, tmp_path):
    ((_, page_text),) = blocks("experiment.md", "In your own jsPsych timeline")
    own_trials = """
      class Own { static info = { name: "own", version: "1", parameters: {}, data: {} }; async trial() { return {}; } }
      const yourTrials = [
        { ...prior, task: "comparison", pairs: [[1, 3]] },
        { ...prior, task: "number" },
        { type: Own, data: { item: "ferry", task: "choice", stimulus: "<p>Hi</p>", response: 2, correct: true } },
      ];"""
    server = site(factorial("a"))
    (tmp_path / "site" / "own.html").write_text(page_text.replace("const yourTrials = [];", own_trials))
    page = visit(f"{server.url}/own.html")
    person = Participant(page, {"ferry": Belief([5, 60, 100, 0], "1.234")})
    person.answer()
    person.answer()
    person.fill_in()
    with page.expect_download() as download:
        person.hand.button("Next")
    as_csv = download.value.path().read_text("utf-8")
    as_json = page.evaluate("jsPsych.data.get().json()")

    (item,) = read(as_csv).study.items
    assert (item.name, item.scale.unit, item[Sliders].ratings.tolist()) == ("ferry/storm", "minutes", [[5, 60, 100, 0]])
    assert (item.answers["comparison"].chosen.tolist(), item.answers["number"].value.tolist()) == ([2], [1.234])
    assert read(as_json, require="correct=true").dataset_id == read(as_csv).dataset_id
    assert read(
        as_csv,
        where="trial_type=own",
        value_column="response",
        bins_by="index1",
        bin_points="1:3",
        ignore_columns="bin,other_bin,level,value",
    ).study.tasks == ["choice"]
