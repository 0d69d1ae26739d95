"""A fit is made by the version of the model that it names, and so are its checks."""

import secrets

import orjson
import pytest

from crowdprior.fitting.request import FitChoices, request_for
from crowdprior_service.store import keys
from crowdprior_service.store.store import Store
from harness import faults
from harness.running import eventually, small_study, study_files


def submit_as_another_release(service, **changes):
    dataset = service.post("/v1/datasets", files=study_files(small_study())).json()["id"]
    request = request_for(small_study(), dataset, FitChoices().load({"seed": 1}))
    return f"/v1/fits/{Store(service.redis_url).fits.submit(request | changes | {'id': secrets.token_hex(8)})[0]['id']}"


def with_failed_checks(service, **changes):
    path = service.fit(small_study())
    expected = service.get(f"{path}/checks").content
    fit_id, redis = path.rpartition("/")[2], Store(service.redis_url).redis
    request = orjson.loads(redis.hget(keys.fit(fit_id), "request")) | changes
    redis.hdel(keys.results(fit_id), "checks", "curves")
    redis.hset(keys.fit(fit_id), mapping={"checks_error": "The disk was full.", "request": orjson.dumps(request)})
    assert service.get(path).json()["checks"] == "failed"
    return path, expected


def test_a_request_for_an_earlier_version_fails_and_says_to_submit_it_again(own_service):
    fit = own_service.wait(submit_as_another_release(own_service, model_version=0))
    assert (fit["state"], "version 0" in fit["error"], "Submit it again" in fit["error"]) == ("failed", True, True)


@pytest.mark.parametrize("later", [{"model_version": 1000}, {"model": "unheard_of"}])
def test_a_request_from_a_later_release_waits_unspoiled_and_holds_up_nothing(own_service, later):
    path = submit_as_another_release(own_service, **later)
    eventually(lambda: any(path[-16:] in line and "newer worker" in line for line in own_service.log.splitlines()))
    own_service.fit(small_study())
    fit = own_service.get(path).json()
    assert (fit["state"], fit["attempts"], fit["error"]) == ("queued", 0, None)


def test_failed_checks_run_again_when_they_or_the_fit_are_asked_for(own_service):
    path, expected = with_failed_checks(own_service)
    assert own_service.get(f"{path}/checks").content == expected

    with_failed_checks(own_service)
    assert own_service.post("/v1/fits", files=study_files(small_study())).status_code == 202
    assert faults.results(own_service, [path])[path][2] == expected


def test_checks_are_not_run_again_by_another_version(own_service):
    path, _ = with_failed_checks(own_service, model_version=0)
    priors = own_service.get(f"{path}/priors").content
    refused = own_service.get(f"{path}/report")
    assert (refused.status_code, "version 0" in refused.json()["detail"]) == (409, True)
    assert own_service.get(f"{path}/priors").content == priors
