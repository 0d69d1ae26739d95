"""One fit's bundle from every interface, and its whole design over HTTP."""

import io
import json
from dataclasses import replace
from zipfile import ZipFile

import numpy as np
import orjson
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import crowdprior
from crowdprior.client import Client, Refused
from crowdprior.priors.asking import ASKED
from crowdprior.priors.comparing.contrasts import Contrast
from crowdprior.priors.exports import EXPORTS
from crowdprior.study.example import random_truth, simulate
from harness.running import COMMAND, Service, study_files
from tests.consumers import ROOT, own_environment, run, tools
from tests.shapes import shaped

QUERIES = {"probability": {"at_least": 2}, "plan": {"participants": 120}, "bins": {"edges": "0,2.5,6"}}


def plain(answer):
    return orjson.loads(orjson.dumps(answer, option=orjson.OPT_SERIALIZE_NUMPY))


@pytest.fixture(scope="module")
def study():
    rng = np.random.default_rng(15)
    study = simulate(random_truth(4, 6, rng), 12, rng, ["slider"])
    design = [{"route": route, "weather": weather} for route in ("=coast", "hill") for weather in ("calm", "storm")]
    items = (replace(item, factors=factors) for item, factors in zip(study.items, design, strict=True))
    return replace(study, participants=tuple(f"secret-{name}" for name in study.participants), items=tuple(items))


@pytest.fixture(scope="module")
def fit_id(service, study):
    return service.fit(study, exclude=["secret-p03"]).rpartition("/")[2]


@pytest.fixture(scope="module")
def loaded(service, fit_id):
    return crowdprior.load(f"{service.url}/v1/exports/{fit_id}/bundle.zip")


def test_the_same_fit_gives_the_same_bytes_with_no_participants_id(service, study, fit_id, loaded, tmp_path):
    for name, content in study_files(study).values():
        (tmp_path / name).write_bytes(content)
    here = crowdprior.fit(tmp_path / "responses.csv", tmp_path / "bins.csv", exclude=["secret-p03"], progress=False)
    for priors in (here, Client(service.url).priors(fit_id, mass=0.5)):
        priors.save(tmp_path / "saved.zip")
        assert (tmp_path / "saved.zip").read_bytes() == loaded.export("bundle.zip")
    assert b"secret" not in loaded.export("bundle.zip")
    assert (loaded.fit["participants_excluded"], loaded.fit["diagnostics"]) == (1, here.fit["diagnostics"])


def test_offline_it_gives_the_services_very_numbers(service, fit_id, loaded):
    for question, asked in ASKED.items():
        query = QUERIES.get(question, {})
        served = service.get(f"/v1/questions/{fit_id}/{question}", **query).json()
        assert served == plain(loaded.ask(question, **query))
        one = service.get(f"/v1/questions/{fit_id}/{question}/item 0002", **query).json()
        assert shaped(one, asked.shape) == served["items"]["item 0002"]
        table = service.get(f"/v1/questions/{fit_id}/{question}.csv", **query).content
        assert table == loaded.table(served).to_csv()
        assert list(pd.read_csv(io.BytesIO(table)).route.unique()) == ["'=coast", "hill"]
    for file in EXPORTS:
        assert loaded.export(file) == service.get(f"/v1/exports/{fit_id}/{file}").content
    updated = service.post("/v1/bayes", json={"prior": f"{fit_id}/item 0001", "likelihood": [1, 2, 3, 4, 5, 6]})
    assert updated.json() == plain(loaded["item 0001"].update([1, 2, 3, 4, 5, 6]))


def test_contrasts_and_differences_for_a_whole_design(service, fit_id, loaded):
    means = np.array([answer["mean"] for answer in loaded.ask("mean")["items"].values()])
    query = {"factor": "weather", "level": "storm", "by": "route"}
    found = shaped(service.get(f"/v1/questions/{fit_id}/contrast/mean", **query).json(), Contrast)
    assert found == plain(Client(service.url).priors(fit_id).contrast(**query))
    assert found["mean"] == pytest.approx(loaded.contrast(**query)["mean"], rel=1e-12)
    table = pd.read_csv(io.BytesIO(service.get(f"/v1/questions/{fit_id}/contrast/mean.csv", **query).content))
    assert_allclose(table["mean"], np.array([[-0.5, 0.5, -0.5, 0.5], [-1, 1, 0, 0], [0, 0, -1, 1]]) @ means, atol=1e-6)
    weighted = service.get(f"/v1/questions/{fit_id}/contrast/mean", item=list(loaded), weights="1,-1,-1,1").json()
    assert weighted["mean"] == pytest.approx(means @ [1, -1, -1, 1])
    differences = service.get(f"/v1/questions/{fit_id}/difference/mean", other_item="item 0001").json()["items"]
    assert_allclose([each["mean"] for each in differences.values()], means[1:] - means[0], atol=1e-6)


def test_the_command_line_takes_a_bundle(loaded, tmp_path):
    loaded.save(tmp_path / "saved.zip")
    shown = run([*COMMAND, "get", "saved.zip", "item 0001", "--mass", "0.5", "--json"], tmp_path, own_environment())
    assert json.loads(shown) == crowdprior.load(tmp_path / "saved.zip", mass=0.5)["item 0001"].served
    assert json.loads(shown)["hdi"]["mass"] == 0.5
    run([*COMMAND, "export", "saved.zip", "stan.json", "-n", "3"], tmp_path, own_environment())
    assert (tmp_path / "stan.json").read_bytes() == loaded.export("stan.json", n=3)


@pytest.mark.r
def test_base_r_reads_it_as_its_readme_says(loaded, tmp_path):
    loaded.save(tmp_path / "bundle.zip")
    script = ZipFile(tmp_path / "bundle.zip").read("README.txt").decode().rpartition("(draw, bin):")[2]
    script += 'cat(sprintf("%.17g", colMeans(draws)), subset(read.csv(unz(zip, "fit.csv")), field == "seed")$value)'
    printed = np.array(run(["Rscript", "-e", script], tmp_path, tools()).split(), float)
    assert_allclose(printed, [*loaded["item 0001"].probabilities, loaded.fit["seed"]])


@pytest.mark.service
def test_a_fit_of_the_first_release_makes_a_bundle_for_its_owner(tmp_path):
    old = Service(tmp_path, workers=0, environment={"CROWDPRIOR_WRITE_TOKENS": "w" * 16})
    snapshot = ROOT / "tests" / "operations" / "format1" / "snapshot.rdb"
    run([*COMMAND, "restore", snapshot, "--data-dir", old.data_dir], tmp_path)
    with old:
        for version in ("lab@1", "lab@3"):
            (served := Client(old.url, "w" * 16).priors(version)).save(tmp_path / "old.zip")
            opened = crowdprior.load(tmp_path / "old.zip")
            assert (opened.served, opened.ask("mean")) == (served.served, served.ask("mean"))
            with pytest.raises(Refused, match="Fit the pilot again"):
                opened["café"].plan(100)
        with pytest.raises(Refused, match="with tokens"):
            crowdprior.load(f"{old.url}/v1/exports/lab@1/bundle.zip")


def test_a_url_with_no_bundle_is_refused(service, fit_id):
    with pytest.raises(Refused, match="404"):
        crowdprior.load(f"{service.url}/v1/exports/nothing/bundle.zip")
    with pytest.raises(Refused, match="not a crowdprior bundle"):
        crowdprior.load(f"{service.url}/v1/priors/{fit_id}")
