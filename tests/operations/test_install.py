"""Installed outside the checkout, and as Compose runs it."""

import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import requests
from redis import Redis

from crowdprior_stan.toolchain import REDIS_PACKAGES, conda_prefix, redis_server
from harness.running import Service, eventually, small_study, study_files

ROOT = Path(__file__).parents[2]


def run(*words, **options):
    result = subprocess.run(words, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.mark.install
def test_a_wheel_and_a_git_url_each_fit_the_storm_example_and_give_a_service(tmp_path):
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    pip, crowdprior = (tmp_path / "venv" / "bin" / name for name in ("pip", "crowdprior"))
    run(pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT)
    for name, source in {"wheel": next(tmp_path.glob("*.whl")), "git": f"git+{ROOT.as_uri()}"}.items():
        run(pip, "install", "--no-compile", "--constraint", ROOT / "constraints.txt", source)
        storm = shutil.copytree(ROOT / "examples" / "storm", tmp_path / f"storm from {name}")
        run(pip.with_name("python"), "fit.py", cwd=storm)
        assert "all routes" in run(pip.with_name("python"), "analysis.py", cwd=storm)
        with Service(tmp_path / name, command=[crowdprior]) as service:
            path = service.fit(small_study())
            assert all(service.get(asked).ok for asked in (f"{path}/priors", f"{path}/report", "/", "/docs/"))
        run(pip, "uninstall", "--yes", "crowdprior")


@pytest.fixture(scope="module")
def compose():
    (program,) = (
        path
        for path in conda_prefix(("docker-compose",)).glob("**/docker-compose")
        if path.is_file() and not path.is_symlink()
    )
    plain = {"PATH": os.environ["PATH"]}
    return json.loads(run(program, "config", "--format", "json", cwd=ROOT, env=plain))["services"]


def test_compose_publishes_only_the_api_and_only_on_loopback(compose):
    published = {name: [port["host_ip"] for port in service.get("ports", [])] for name, service in compose.items()}
    assert published == {"api": ["127.0.0.1"], "worker": [], "redis": []}
    assert all("healthcheck" in service for service in compose.values())
    assert [volume["type"] for volume in compose["redis"]["volumes"]] == ["volume"]
    assert (compose["redis"]["image"].replace(":", "-server="),) == REDIS_PACKAGES


def test_composes_commands_and_health_checks_work_together(compose, tmp_path_factory):
    """No container engine is needed: the same commands run here, on loopback and a private socket."""
    folder = tmp_path_factory.mktemp("compose")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = str(probe.getsockname()[1])
    path = os.pathsep.join([str(Path(sys.executable).parent), str(Path(redis_server()).parent), os.environ["PATH"]])
    own = {"PATH": path, "CROWDPRIOR_REDIS_URL": f"unix://{folder}/s"}
    options = {"cwd": folder, "env": os.environ | own}
    here = {
        "api": ["--port", port, "--data-dir", "api"],
        "worker": [],
        "redis": ["--port", "0", "--unixsocket", "s"],
    }
    # Its log as a power cut leaves it.
    (log := folder / "appendonlydir").mkdir()
    (log / "appendonly.aof.manifest").write_text("file appendonly.aof.1.incr.aof seq 1 type i\n")
    (log / "appendonly.aof.1.incr.aof").write_bytes(b"*2\r\n$6\r\nSELECT\r\n$1\r\n0\r\n" + bytes(4096))

    def healthy(name):
        program, *words = (word.replace("8000", port) for word in compose[name]["healthcheck"]["test"][1:])
        check = [shutil.which(program, path=path), *(["-s", "s"] if name == "redis" else []), *words]
        return subprocess.run(check, capture_output=True, **options).returncode == 0

    assert not healthy("worker")
    commands = {name: [word.replace("0.0.0.0", "127.0.0.1") for word in compose[name]["command"]] for name in here}
    parts = [subprocess.Popen(commands[name] + more, **options) for name, more in here.items()]
    try:
        eventually(lambda: all(map(healthy, compose)))
        url = f"http://127.0.0.1:{port}"
        token = {"Authorization": f"Bearer {run('crowdprior', 'token', '--data-dir', 'api', **options).strip()}"}
        fit = requests.post(f"{url}/v1/fits", files=study_files(small_study()), headers=token).headers["Location"]
        assert requests.get(f"{url}{fit}?wait=60").json()["state"] == "succeeded"
        assert requests.get(f"{url}/health").json()["redis"]["durable"]
        run(shutil.which("redis-cli", path=path), "-s", "s", "--rdb", "backup.rdb", **options)
        assert requests.delete(f"{url}{fit}", headers=token).status_code == 204
        assert Redis.from_url(own["CROWDPRIOR_REDIS_URL"]).info()["repl_backlog_active"] == 0
    finally:
        for part in parts:
            part.terminate()
            part.wait(30)


@pytest.mark.parametrize("version", [(3, 13), (3, 15)])
def test_make_names_the_pythons_that_work_before_it_installs(tmp_path, version):
    (tmp_path / "sitecustomize.py").write_text(f"import sys; sys.version_info = {version}")
    command = ["make", "-f", ROOT / "Makefile", ".venv/bin/pip", f"PYTHON={sys.executable}"]
    refused = subprocess.run(
        command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": "."}, capture_output=True, text=True
    )
    assert "needs Python 3.14" in refused.stderr
    assert not (tmp_path / ".venv").exists()


def test_a_worker_limits_numpys_threads_on_a_mac_too(service):
    assert {worker.environ()["VECLIB_MAXIMUM_THREADS"] for worker in service.parts("worker")} == {"1"}
