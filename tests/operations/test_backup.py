"""Backups, and stored formats.

format1/ and format2/ each hold a snapshot that a release wrote from simulated data, and what it answered. Every later
release must give the same answers from them, so they are never made again.
"""

import hashlib
import json
import subprocess
from pathlib import Path

import pytest
from redis import Redis

import crowdprior
from crowdprior.fitting.models import MODELS
from crowdprior.fitting.shapes import Fit
from crowdprior_service.store import keys
from harness import faults
from harness.running import COMMAND, Service, eventually, small_study
from tests.shapes import shaped

FORMAT_1 = Path(__file__).with_name("format1")
FORMAT_2 = Path(__file__).with_name("format2")


def run(*words):
    return subprocess.run([*COMMAND, *words], capture_output=True, text=True, timeout=120)


def test_every_pinned_prior_comes_back_byte_for_byte(own_service, tmp_path):
    for seed in (1, 2):
        own_service.put("/v1/priors/lab", json={"fit": own_service.fit(small_study(seed)).rpartition("/")[2]})
    pinned = [f"/v1/priors/lab@{version}/item 000{item}" for version in (1, 2) for item in (1, 2)]
    before = [own_service.get(path).content for path in pinned]
    assert len(set(before)) == 4

    snapshot = tmp_path / "backup.rdb"
    # A path too long for a socket, which a data folder may well have.
    restored = Service(tmp_path / ("long" * 30))
    assert run("backup", snapshot, "--data-dir", own_service.data_dir).returncode == 0
    assert run("restore", snapshot, "--data-dir", restored.data_dir).returncode == 0
    for _ in range(2):
        with restored:
            assert [restored.get(path).content for path in pinned] == before
    assert "holds data already" in run("restore", snapshot, "--data-dir", restored.data_dir).stderr


def test_a_damaged_snapshot_is_refused(tmp_path):
    (tmp_path / "cut.rdb").write_bytes((FORMAT_1 / "snapshot.rdb").read_bytes()[:5000])
    assert "not a whole" in run("restore", tmp_path / "cut.rdb", "--data-dir", tmp_path / "data").stderr


def test_data_from_a_newer_redis_are_not_called_damaged(tmp_path):
    service, newer = Service(tmp_path), b"REDIS0099" + (FORMAT_1 / "snapshot.rdb").read_bytes()[9:]
    (tmp_path / "newer.rdb").write_bytes(newer)
    assert "by a newer Redis" in run("restore", tmp_path / "newer.rdb", "--data-dir", service.data_dir).stderr
    (service.data_dir / "redis").mkdir(parents=True)
    (service.data_dir / "redis" / "appendonly.aof").write_bytes(newer)
    assert "by a newer Redis" in run("serve", "--port", "0", "--workers", "0", "--data-dir", service.data_dir).stderr


def test_a_backup_that_cannot_be_made_says_why(tmp_path):
    assert "There is no folder" in run("backup", tmp_path / "missing" / "b.rdb", "--data-dir", tmp_path).stderr
    assert "No service is running" in run("backup", tmp_path / "b.rdb", "--data-dir", tmp_path).stderr


def assert_tables_match_the_priors(priors):
    counts = {item: prior["participants"] for item, prior in priors.served.items()}
    assert priors.individuals().value_counts("item").to_dict() == counts
    sums = priors.beliefs().groupby(["item", "participant"])["mixed"].sum()
    assert sums.tolist() == pytest.approx([1] * sum(counts.values()))


def test_format_1_opens_whole(tmp_path):
    service = Service(tmp_path)
    assert run("restore", FORMAT_1 / "snapshot.rdb", "--data-dir", service.data_dir).returncode == 0
    expected = json.loads((FORMAT_1 / "answers.json").read_text())
    with service:
        assert {path: service.get(path).text for path in expected["same_text"]} == expected["same_text"]
        for path, fields in expected["same_fields"].items():
            answer = service.get(path).json()
            assert {name: answer[name] for name in fields} == fields
        assert all(service.get(path).ok for path in expected["still_answer"])
        # What was queued is fitted only if its model has not changed since.
        queued = service.wait(expected["queued"])
        if MODELS[queued["model"]].version == 1:
            assert faults.results(service, [expected["queued"]])
        else:
            assert "Submit it again" in queued["error"]
        assert all(fit["title"] for fit in service.get("/v1/fits").json()["fits"])
        # Nothing is left for a worker of that release.
        redis = Redis.from_url(service.redis_url)
        assert not redis.exists("rq:queue:crowdprior", "crowdprior:tickets")
        # What that release had deleted is erased unasked.
        eventually(lambda: not redis.exists(keys.UNERASED))
        assert redis.info()["aof_rewrites"]
        # The migration gave each fit the words of the model that made it.
        for fit, meaning in {
            "173822abf065a2d4": "The weight of this estimate",
            "45e9806dcbcab887": "Slider noise",
        }.items():
            assert meaning in service.get(f"/v1/fits/{fit}/report").text
            methods = crowdprior.Client(service.url).priors(fit).methods()
            assert ("two kernel smooths" if "estimate" in meaning else "we fixed σ, at 0.28") in methods
            assert_tables_match_the_priors(crowdprior.Client(service.url).priors(fit))
            assert shaped(service.get(f"/v1/fits/{fit}").json(), Fit)["model_version"] == 1


def test_format_2_and_its_bundle_open_whole(tmp_path):
    service = Service(tmp_path, workers=0)
    assert run("restore", FORMAT_2 / "snapshot.rdb", "--data-dir", service.data_dir).returncode == 0
    expected = json.loads((FORMAT_2 / "answers.json").read_text("utf-8"))
    saved = crowdprior.load(FORMAT_2 / "bundle.zip")
    with service:
        sums = {path: hashlib.sha256(service.get(path).content).hexdigest() for path in expected["same_sha256"]}
        assert sums == expected["same_sha256"]
        for path, fields in expected["same_fields"].items():
            answer = service.get(path).json()
            assert {name: answer[name] for name in fields} == fields
            assert service.get(f"{path}/report").ok
        client = crowdprior.Client(service.url)
        assert client.priors("lab@1") == saved
        for name in expected["means"]:
            assert_tables_match_the_priors(client.priors(name))
        for version, priors in [("lab@1", saved), *((name, client.priors(name)) for name in expected["means"])]:
            means = {item: answer["mean"] for item, answer in priors.ask("mean")["items"].items()}
            assert means == pytest.approx(expected["means"][version], rel=1e-12)


def test_a_newer_format_is_refused_untouched(tmp_path):
    def contents(redis):
        return {key: redis.dump(key) for key in redis.keys()}  # noqa: SIM118

    with Service(tmp_path, workers=0) as holder:
        holder.submit(small_study())
        redis = Redis.from_url(holder.redis_url)
        redis.incr(keys.FORMAT)
        before, own = contents(redis), ["--port", "0", "--data-dir", tmp_path / "other"]
        for command in (["api", *own], ["worker"], ["serve", *own]):
            refused = run(*command, "--redis-url", holder.redis_url)
            assert (refused.returncode, f"format {keys.FORMAT_VERSION + 1}" in refused.stderr) == (1, True)
        assert contents(redis) == before
