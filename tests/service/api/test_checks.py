"""Checks and beliefs, from a running service."""

import io
import re
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from crowdprior.fitting.checks.shapes import Checks, ServedBeliefs
from crowdprior.study.example import example_study, random_truth, simulate
from crowdprior.study.tasks import Numbers, Sliders
from crowdprior.study.writing import bins_csv, responses_csv
from harness.planted import flagged, unvarying, with_one_at_random
from tests.shapes import shaped


def test_checks_follow_their_schema_and_agree_with_the_priors(service, example_fit):
    checks = shaped(service.get(f"{example_fit}/checks").json(), Checks)
    assert service.get(example_fit).json()["checks"] == "ready"
    assert list(checks["tasks"]) == ["slider", "number", "comparison"]
    for name, prior in service.get(f"{example_fit}/priors").json()["items"].items():
        item, q, sliders = checks["items"][name], np.array(prior["probabilities"]), prior["mean_slider"]
        assert item["tasks"]["slider"]["observed"]["mean"] == pytest.approx(sliders["probabilities"])
        assert item["tasks"]["slider"]["observed"]["upper"] == pytest.approx(sliders["upper"])
        assert item["nearness"]["total_variation"] == pytest.approx(
            abs(q - sliders["probabilities"]).sum() / 2, abs=1e-4
        )


def test_the_owner_finds_a_flagged_participant_and_fits_again_without(service):
    study = with_one_at_random(example_study(), 7)
    first = service.get(f"{service.fit(study)}/checks").json()
    odd = [each["id"] for each in first["participants"] if each["flagged"]]
    assert odd == ["p07"]
    second = service.get(f"{service.fit(study, exclude=odd)}/checks").json()
    assert second["excluded"] == [{"number": 7, "id": "p07", "label": "G"}]
    assert [each["number"] for each in second["participants"]] == [n for n in range(1, 25) if n != 7]


def test_a_rule_leaves_out_the_flagged_of_the_dry_run_and_is_recorded_without_ids(service):
    study = unvarying(with_one_at_random(example_study(), 7), [3])
    files = {"responses": ("responses.csv", responses_csv(study)), "bins": ("bins.csv", bins_csv(study))}
    looks = service.post("/v1/datasets", files=files).json()["worth_a_look"]
    everyone = service.get(f"{service.fit(study)}/checks").json()["participants"]
    assert [{"participant": each["id"], **flag} for each in everyone for flag in each["flags"]] == looks
    assert {(look["participant"], look["kind"]) for look in looks} >= {("p03", "level"), ("p07", "random")}

    path = service.fit(study, exclude=["p01"], exclude_flagged=["level", "fast", "random"])
    fit = service.get(path).json()
    assert fit["exclude"] == ["p01", "p03", "p07"]
    counts = [(rule["rule"], rule["left_out"], rule["untested"]) for rule in fit["rules"]]
    assert counts == [("random", 1, 0), ("level", 1, 0), ("fast", 0, 24)]
    form = {"exclude": "p01", "exclude_flagged": ["fast", "Random, level"]}
    assert service.post("/v1/fits", files=files, data=form).json()["id"] == fit["id"]
    assert "Must be one of: random" in service.post("/v1/fits", files=files, data={"exclude_flagged": "lazy"}).text

    bundle = zipfile.ZipFile(io.BytesIO(service.get(f"/v1/exports/{fit['id']}/bundle.zip").content))
    recorded = bundle.read("fit.csv").decode()
    report = service.get(f"{path}/report").text
    assert "rules.2.rule,level" in recorded
    for text in (recorded, re.sub(r"base64,[^\"]*", "", report)):
        assert "at their default (level): 1." in text
        assert not re.search("p0[137]", text)
    assert "moved the plain averages" in report
    assert "moved" not in recorded

    shift = next(each for each in service.get(f"{path}/checks").json()["shifts"] if each["item"] == "watch")
    sliders = study.items[3][Sliders].given(study.items[3].scale)
    moved = np.delete(sliders, [0, 2, 6], axis=0).mean(axis=0) - sliders.mean(axis=0)
    assert (shift["left_out"], shift["total_variation"]) == (3, pytest.approx(abs(moved).sum() / 2))


def test_beliefs_of_those_without_sliders_have_wide_intervals(service):
    study = example_study()
    item = study.items[3].having(study.items[3][Sliders].without([0]))
    path = service.fit(replace(study, items=(item,)))
    first, second, *_ = shaped(service.get(f"{path}/beliefs/watch").json(), ServedBeliefs)["participants"]
    assert (first["number"], first["id"]) == (1, "p01")
    assert sum(first["probabilities"]) == pytest.approx(1, abs=1e-5)
    assert np.subtract(first["hdi"]["upper"], first["hdi"]["lower"]).max() > 0.1
    assert second["probabilities"] == pytest.approx(item[Sliders].given(item.scale)[0], abs=1e-6)
    missing = service.get(f"{path}/beliefs/clock")
    assert missing.status_code == 404
    assert "'watch'" in missing.json()["detail"]


@pytest.mark.parametrize("participants", [1, 9])
def test_tiny_studies_whose_items_differ_in_tasks_are_checked_and_drawn(service, participants):
    rng = np.random.default_rng(0)
    study = simulate(random_truth(3, 2, rng), participants, rng)
    full, second, third = study.items
    items = full, second.having(Sliders()), third.having(Sliders(), Numbers())
    path = service.fit(replace(study, items=items))
    checks = shaped(service.get(f"{path}/checks").json(), Checks)
    assert [len(item["tasks"]) for item in checks["items"].values()] == [3, 2, 1]
    assert flagged(checks) == []
    assert "Nobody rated whole beliefs for" in service.get(f"{path}/report").text


def test_a_fit_that_failed_has_no_checks_and_no_report(service):
    path = service.submit(example_study(), settings={"draws": 20, "max_draws": 20})
    for part in ("checks", "beliefs/watch", "report", "figures/priors.svg"):
        reply = service.get(f"{path}/{part}", wait=60)
        assert reply.status_code == 409
        assert "did not converge" in reply.json()["detail"]


@pytest.fixture(scope="module")
def paper(service, real_data):
    return shaped(service.get(f"{service.fit(real_data / 'franke2016', model='franke2016')}/checks").json(), Checks)


def test_the_papers_misses_are_found(paper):
    found = [(each["item"], each["task"], each["bins"]) for each in paper["surprising"]]
    assert next(each for each in found if each[1] == "comparison") == ("marbles", "comparison", [1, 2])
    assert ("coffee", "number", [10]) in found
    assert paper["tasks"]["slider"]["surprising"] == 0
    assert paper["correlation"] == pytest.approx(0.95, abs=0.01)
    for statistic in ("mean", "entropy"):
        assert min(min(item["p_values"]["own_belief"][statistic]) for item in paper["items"].values()) > 0.05


def test_the_link_that_the_paper_rejected_fits_clearly_worse(service, real_data, paper):
    path = service.fit(real_data / "franke2016", model="franke2016", settings={"comparison_link": "difference"})
    by_difference, by_mode = (x["tasks"]["comparison"] for x in (service.get(f"{path}/checks").json(), paper))
    assert by_difference["rmse"] > 2 * by_mode["rmse"]
    assert (by_difference["too_many"], by_mode["too_many"]) == (True, False)
