import re

import numpy as np
import pytest

from crowdprior import limits
from crowdprior.study.example import random_truth, simulate
from harness.running import small_study, study_files


def detail(reply, status):
    assert (reply.status_code, reply.headers["Content-Type"]) == (status, "application/problem+json")
    assert reply.json()["status"] == status
    return reply.json()["detail"]


def totals(service):
    return [service.get(f"/v1/{kind}").json()["total"] for kind in ("datasets", "fits")]


@pytest.mark.parametrize(
    ("form", "named"),
    [
        ({"model": "franke"}, "franke2016"),
        ({"seed": "2.7"}, "seed"),
        ({"seed": "-1"}, "seed"),
        ({"sed": "1"}, "sed"),
        ({"exclude": "nobody"}, "nobody"),
        ({"settings": "sigma=1"}, "settings"),
        ({"model": "franke2016", "settings": '{"sigma": 0}'}, "settings.sigma"),
        ({"settings": f'{{"draws": {limits.ITERATIONS + 1}}}'}, "settings.draws"),
        ({"settings": '{"stan_code": "model {}"}'}, "settings.stan_code"),
    ],
)
def test_a_bad_request_is_named_and_stores_nothing(service, form, named):
    before = totals(service)
    assert named in detail(service.post("/v1/fits", files=study_files(small_study(99)), data=form), 422)
    assert totals(service) == before


@pytest.mark.parametrize("body", [b"", b"{", b"[]", b'{"dataset": NaN}', b"[" * 100_000, b"\xff"])
def test_a_body_that_is_no_json_object_is_refused(service, body):
    assert "JSON" in detail(service.post("/v1/fits", data=body), 422)


def test_what_is_not_there(service, example_fit):
    assert "no dataset" in detail(service.post("/v1/fits", json={"dataset": "0"}), 404)
    assert "no fit" in detail(service.get("/v1/fits/0/priors"), 404)
    assert "'watch'" in detail(service.get(f"{example_fit}/priors/wach"), 404)
    assert "/docs" in detail(service.get("/v2"), 404)
    assert "too large" in detail(service.get("/v1/fits", offset="0" * 9000), 414)
    assert "PUT" in detail(service.put("/v1/fits"), 405)


@pytest.mark.parametrize(
    ("path", "named"),
    [
        ("/priors?mass=95", "mass"),
        ("/priors?mass=nan", "mass"),
        ("/priors/watch?mas=0.5", "mas"),
        (f"/draws?n={limits.DRAWS_PER_CALL + 1}", "n"),
        ("?wait=1000", "wait"),
    ],
)
def test_a_bad_query_is_named(service, example_fit, path, named):
    assert detail(service.get(example_fit + path), 422).startswith(f"{named}:")


@pytest.mark.parametrize("chunked", [False, True])
def test_a_body_past_the_limit_is_refused_not_cut_short(service, chunked):
    body = b'{"dataset": "0"}' + b" " * limits.REQUEST_BYTES
    assert "too large" in detail(service.post("/v1/fits", data=iter([body]) if chunked else body), 413)


def test_a_study_too_large_for_franke2016_is_told_to_use_crowd(service):
    rng = np.random.default_rng(0)
    study = simulate(random_truth(1, 400, rng), limits.FRANKE2016_BELIEFS // 400 + 1, rng, ["number"])
    before = totals(service)
    assert "crowd" in detail(service.post("/v1/fits", files=study_files(study), data={"model": "franke2016"}), 413)
    assert totals(service) == before


def test_the_docs_page_loads_nothing_from_elsewhere(service):
    assets = re.findall(r'(?:src|href)="([^"]+)"', service.get("/docs/").text)
    assert any(asset.endswith(".js") for asset in assets)
    assert all(asset.startswith("/docs/") and service.get(asset).ok for asset in assets)


def test_a_second_value_is_not_dropped(service, example_fit):
    address = f"/v1/questions/{example_fit.rpartition('/')[2]}/probability/watch"
    assert "at_least takes one value" in detail(service.get(address, at_least=[100, 250]), 422)
