"""What a lab does, against the running service."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from urllib.parse import quote

import numpy as np
import pytest

from crowdprior.study.example import example_study, simulate
from crowdprior.study.tasks import Sliders
from crowdprior_service.store.store import Store
from harness.running import Service, eventually, small_study, study_files

ODD_NAMES = ["café au lait", "a/b", "/a//b/", "50% ?#&", "priors"]


def test_from_files_to_a_prior_and_back_to_nothing(service):
    q = np.array([0.5, 0.3, 0.15, 0.05])
    study = simulate(dict.fromkeys(ODD_NAMES, q), 40, np.random.default_rng(0))
    submitted = service.post("/v1/fits", files=study_files(study), data={"seed": "7"})
    assert submitted.status_code == 202
    path = submitted.headers["Location"]

    fit = service.wait(path)
    assert (fit["state"], fit["progress"], fit["seed"], fit["error"]) == ("succeeded", 1, 7, None)
    assert fit["diagnostics"]["max_rhat"] <= 1.01
    assert fit["provenance"]["model_hash"] == fit["model_hash"]
    assert {"stan", "crowdprior"} <= set(fit["provenance"]["versions"])
    assert fit["timing"]["cpu_seconds"] > fit["timing"]["stan_cpu_seconds"] > 0
    assert fit["id"] in [listed["id"] for listed in service.get("/v1/fits").json()["fits"]]

    priors, draws = service.get(f"{path}/priors").json()["items"], service.get(f"{path}/draws", n=300).json()["items"]
    assert set(priors) == set(draws) == set(ODD_NAMES)
    for item in study.items:
        prior = service.get(f"{path}/priors/{quote(item.name)}").json()
        assert prior == priors[item.name]
        assert prior["probabilities"] == pytest.approx(q, abs=0.08)
        assert abs(sum(prior["probabilities"]) - 1) < 1e-12
        assert prior["mean_slider"]["probabilities"] == pytest.approx(item[Sliders].given(item.scale).mean(axis=0))
        assert np.shape(draws[item.name]) == (300, 4)
        assert abs(np.sum(draws[item.name], axis=1) - 1).max() < 1e-12

    again = service.post("/v1/fits", json={"dataset": fit["dataset"], "seed": 7})
    assert (again.status_code, again.headers["Location"]) == (200, path)

    dataset = f"/v1/datasets/{fit['dataset']}"
    assert service.delete(dataset).status_code == 409
    assert [service.delete(path).status_code, service.delete(dataset).status_code] == [204, 204]
    assert {service.get(gone).status_code for gone in (path, f"{path}/priors", dataset)} == {404}


def test_a_narrower_mass_gives_narrower_intervals(service, example_fit):
    wide = service.get(f"{example_fit}/priors/watch").json()
    narrow = service.get(f"{example_fit}/priors/watch", mass=0.5).json()
    assert narrow == service.get(f"{example_fit}/priors", mass=0.5).json()["items"]["watch"]
    assert (narrow["hdi"]["mass"], narrow["probabilities"]) == (0.5, wide["probabilities"])
    widths = [np.subtract(prior["hdi"]["upper"], prior["hdi"]["lower"]) for prior in (narrow, wide)]
    assert (widths[0] < widths[1]).all()


def test_the_same_request_gives_the_same_numbers_after_a_delete(service):
    path = service.fit(small_study(), seed=11)
    first = service.get(f"{path}/priors").content
    service.delete(path)
    assert service.get(f"{service.fit(small_study(), seed=11)}/priors").content == first


def test_spelling_out_a_default_is_the_same_request(service):
    plain = service.fit(small_study(), model="franke2016")
    assert service.submit(small_study(), model="franke2016", settings={"sharpness": 100}, exclude=[]) == plain


def test_twenty_identical_submissions_at_once_make_one_fit(service):
    def submit(_):
        return service.post("/v1/fits", files=study_files(small_study(20)))

    with ThreadPoolExecutor(20) as pool:
        replies = list(pool.map(submit, range(20)))
    assert sorted(reply.status_code for reply in replies) == [200] * 19 + [202]
    (path,) = {reply.headers["Location"] for reply in replies}
    assert service.wait(path)["attempts"] == 1


def test_excluded_participants_are_left_out_and_counted(service):
    study = example_study()
    files, form = study_files(study), {"exclude": ["p03", "p01"]}
    fit = service.wait(service.post("/v1/fits", files=files, data=form).headers["Location"])
    prior = service.get(f"/v1/fits/{fit['id']}/priors/watch").json()
    assert (fit["exclude"], prior["participants"]) == (["p01", "p03"], 22)
    assert any("2 of 24" in note for note in fit["notes"])
    kept = np.delete(study.items[-1][Sliders].given(study.items[-1].scale), [0, 2], axis=0)
    assert prior["mean_slider"]["probabilities"] == pytest.approx(kept.mean(axis=0))


def test_an_item_without_sliders_has_no_mean_slider(service):
    study = small_study()
    first, second = study.items
    path = service.fit(replace(study, items=(first, second.having(Sliders()))))
    priors = service.get(f"{path}/priors").json()["items"]
    assert [prior["mean_slider"] is None for prior in priors.values()] == [False, True]


def test_a_fit_that_does_not_converge_serves_nothing_and_can_be_submitted_again(service):
    choices = {"settings": {"draws": 20, "max_draws": 30}}
    path = service.submit(small_study(), **choices)
    fit = service.wait(path)
    assert (fit["state"], fit["diagnostics"]["draws"]) == ("failed", 30)
    assert "did not converge" in fit["error"]
    assert "max_draws" in fit["error"]
    assert {service.get(f"{path}/{part}").status_code for part in ("priors", "draws", "priors/item 0001")} == {409}
    assert service.post("/v1/fits", json={"dataset": fit["dataset"], **choices}).status_code == 202
    assert service.wait(path)["state"] == "failed"


def test_progress_shows_while_a_fit_runs_and_wait_gives_up_on_time(service):
    path = service.submit(example_study(), model="franke2016", settings={"draws": 5000})
    eventually(lambda: 0 < service.get(path).json()["progress"] < 1)
    assert service.get(path, wait=0.2).json()["state"] == "running"
    assert "still running" in service.get(f"{path}/priors").json()["detail"]
    assert service.delete(path).status_code == 204


def test_a_running_fit_is_stopped_and_stays_to_be_submitted_again(service):
    choices = {"model": "franke2016", "settings": {"draws": 20_000}}
    path = service.submit(example_study(), **choices)
    eventually(lambda: service.get(path).json()["state"] == "running")
    stopped = service.post(f"{path}/stop").json()
    assert (stopped["state"], "stopped on request" in stopped["error"]) == ("failed", True)
    eventually(lambda: not service.parts("stan"), 10)
    assert service.post("/v1/fits", json={"dataset": stopped["dataset"], **choices}).status_code == 202
    assert service.delete(path).status_code == 204
    assert service.post(f"{path}/stop").status_code == 404


def test_a_study_is_titled_by_its_file_until_it_is_given_a_title(service):
    files = study_files(small_study(31))
    files["responses"] = ("pilot 1.csv", files["responses"][1])
    fit = service.post("/v1/fits", files=files).json()
    dataset = f"/v1/datasets/{fit['dataset']}"
    assert service.get(dataset).json()["title"] == "pilot 1.csv"

    assert service.request("PATCH", dataset, json={"title": "Café <b>"}).json()["title"] == "Café <b>"
    assert {service.request("PATCH", dataset, json={"title": bad}).status_code for bad in (" ", "x" * 301, 3)} == {422}
    assert service.request("PATCH", "/v1/datasets/0", json={"title": "None"}).status_code == 404
    assert service.post("/v1/fits", files=study_files(small_study(31))).json()["id"] == fit["id"]
    assert {each["id"]: each["title"] for each in service.get("/v1/fits").json()["fits"]}[fit["id"]] == "Café <b>"


def test_a_fits_notes_follow_the_upload_that_asked_for_it(service):
    clean = study_files(small_study(32))
    header, *rows = clean["responses"][1].decode().splitlines()
    for number in range(1, 6):
        untouched = {"participant": "late", "item": "item 0001", "task": "slider", "bin": str(number), "value": "0"}
        rows.append(",".join(untouched.get(column, "") for column in header.split(",")))
    gappy = clean | {"responses": ("responses.csv", "\n".join([header, *rows]))}

    first, second = (service.wait(service.post("/v1/fits", files=each).headers["Location"]) for each in (clean, gappy))
    assert first["dataset"] == second["dataset"]
    assert [any("Left out" in note for note in fit["notes"]) for fit in (first, second)] == [False, True]
    for files, fit in ((clean, first), (gappy, second)):
        dataset = service.post("/v1/datasets", files=files).json()["id"]
        assert service.post("/v1/fits", json={"dataset": dataset}).json()["id"] == fit["id"]


@pytest.mark.service
def test_a_studys_fits_are_in_the_order_sent_within_one_second_too(tmp_path):
    with Service(tmp_path, workers=0) as service:
        sent = [service.get(service.submit(small_study(), seed=seed)).json() for seed in range(8)]
        listed = Store(service.redis_url).fits.of_dataset(sent[0]["dataset"])
        assert [fit["id"] for fit in listed] == [fit["id"] for fit in sent]
