from concurrent.futures import ThreadPoolExecutor

import pytest

from crowdprior import Client
from crowdprior.study.example import example_study
from crowdprior_service.api.access import Tokens
from crowdprior_service.app import create_app
from crowdprior_service.store.store import Store
from harness.running import small_study

READS = [
    "priors/{}",
    "priors/{}/film length",
    "priors/{}/watch?mass=0.5",
    "draws/{}?n=3",
    "questions/{}/mean/watch?highest=900",
    "questions/{}/stand-in/watch",
    "questions/{}/difference/quantiles/watch?other_item=commute",
    *(f"exports/{{}}/{file}" for file in ("priors.csv", "draws.csv", "stan.json", "priors.wppl", "posterior.nc")),
]


def publish(service, name, path):
    return service.put(f"/v1/priors/{name}", json={"fit": path.rpartition("/")[2]})


def test_a_name_moves_on_while_its_versions_stay(service, example_fit):
    first, again = (publish(service, "moving", example_fit) for _ in range(2))
    assert (first.status_code, again.status_code, first.json()) == (201, 200, again.json())
    pinned = {read: service.get("/v1/" + read.format("moving@1")) for read in READS}

    other = service.fit(example_study(), seed=501)
    assert publish(service, "moving", other).json()["version"] == 2
    latest = service.get("/v1/priors/moving/film length")
    assert latest.content == service.get(f"{other}/priors/film length").content
    assert latest.headers["Content-Location"] == "/v1/priors/moving@2/film%20length"
    assert latest.headers["Cache-Control"] == "public, no-cache"
    for read, before in pinned.items():
        is_comparison = "difference/" in read or "contrast/" in read
        kept = "private, no-cache" if is_comparison else "public, max-age=31536000, immutable"
        assert before.headers["Cache-Control"] == kept
        assert service.get("/v1/" + read.format("moving@1")).content == before.content, read
        assert service.get("/v1/" + read.format(first.json()["fit"])).content == before.content, read
        known = {"If-None-Match": before.headers["ETag"]}
        replies = [service.request("GET", "/v1/" + read.format(source), known) for source in ("moving@1", "moving")]
        assert [reply.status_code for reply in replies] == [304, 200], read

    versions = service.get("/v1/versions/moving").json()["versions"]
    fits = [service.get(path).json() for path in (example_fit, other)]
    assert [(v["fit"], v["dataset"]) for v in versions] == [(fit["id"], fit["dataset"]) for fit in fits]
    assert versions[1] in service.get("/v1/priors").json()["names"]


def test_a_published_fit_is_deleted_only_by_force_and_nothing_takes_its_place(service, example_fit):
    doomed = service.fit(example_study(), seed=502)
    for path in (example_fit, doomed):
        publish(service, "doomed", path)
    refusal = service.delete(doomed)
    assert (refusal.status_code, "doomed@2" in refusal.text) == (409, True)
    assert service.delete(doomed, force="true").status_code == 204
    assert service.fit(example_study(), seed=502) == doomed
    statuses = [service.get(f"/v1/priors/{source}/watch").status_code for source in ("doomed@1", "doomed@2", "doomed")]
    assert statuses == [200, 410, 410]
    assert publish(service, "doomed", doomed).json()["version"] == 3


def test_a_program_that_takes_another_studys_name_is_told_so_and_can_go_back(service, example_fit, caplog):
    client = Client(service.url)
    first = client.publish("shared", example_fit.rpartition("/")[2])
    other = service.fit(small_study(503)).rpartition("/")[2]
    notes = client.publish("shared", other)["notes"]
    assert notes == caplog.messages[-len(notes) :]
    assert notes[0].startswith("shared@1 is of another study")

    client.delete(other, force=True)
    assert "shared@1 stands" in service.get("/v1/priors/shared").json()["detail"]
    assert "notes" not in client.versions("shared")[1]
    back = client.publish("shared", "shared@1")
    assert (back["version"], back["fit"], back.get("notes")) == (3, first["fit"], first.get("notes"))
    assert service.get("/v1/priors/shared").content == service.get("/v1/priors/shared@1").content
    assert service.put("/v1/priors/shared", json={"fit": "shared@2"}).status_code == 410


def test_publishing_at_once_makes_one_version(service, example_fit):
    with ThreadPoolExecutor(10) as pool:
        replies = list(pool.map(lambda _: publish(service, "raced", example_fit), range(10)))
    assert sorted(reply.status_code for reply in replies) == [200] * 9 + [201]
    assert len(service.get("/v1/versions/raced").json()["versions"]) == 1


@pytest.mark.parametrize("name", ["a@1", "-a", "a b", "a:b", "é", "a%0A", "x" * 65, "0123456789abcdef"])
def test_a_bad_name_is_refused(service, example_fit, name):
    reply = publish(service, name, example_fit)
    assert (reply.status_code, "cannot be a name" in reply.text) == (422, True)


def test_what_is_missing_is_named(service, example_fit):
    publish(service, "there", example_fit)
    for path, words in {"absent/watch": "'absent'", "there@2/watch": "latest is 1", "there/clock": "'clock'"}.items():
        reply = service.get(f"/v1/priors/{path}")
        assert (reply.status_code, words in reply.json()["detail"]) == (404, True)
    assert service.get("/v1/priors/there@0/watch").status_code == 422
    assert publish(service, "there", "nothing").status_code == 404


def test_a_failed_fit_cannot_be_published(service):
    path = service.submit(example_study(), settings={"draws": 20, "max_draws": 20})
    assert service.wait(path)["state"] == "failed"
    assert publish(service, "failed", path).status_code == 409


def test_with_tokens_readers_get_private_answers_that_name_no_participant(service, example_fit):
    publish(service, "guarded", example_fit)
    api = create_app(Store(service.redis_url), Tokens(("r" * 16,), ("w" * 16,))).test_client()
    reader = {"Authorization": f"Bearer {'r' * 16}"}
    for read in READS:
        path = "/v1/" + read.format("guarded@1")
        reply = api.get(path, headers=reader)
        assert (api.get(path).status_code, reply.status_code) == (401, 200)
        assert reply.headers["Cache-Control"].startswith("private,")
        assert path.endswith(".nc") or not any(name in reply.text for name in example_study().participants)
    assert api.put("/v1/priors/guarded", json={"fit": "x"}, headers=reader).status_code == 403
    assert api.post("/v1/bayes", json={"prior": "guarded/watch", "likelihood": [1] * 12}, headers=reader).json["hdi"]
