"""A real `crowdprior serve`, and short ways to use it."""

import json
import os
import re
import subprocess
import sys
import time
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import quote

import numpy as np
import psutil
import requests

from crowdprior.study.example import random_truth, simulate
from crowdprior.study.writing import bins_csv, responses_csv

COMMAND = [sys.executable, "-m", "crowdprior_cli"]


def eventually(condition, seconds=60):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still not so after {seconds} s"
        time.sleep(0.05)
    return value


def small_study(seed=0):
    rng = np.random.default_rng(seed)
    return simulate(random_truth(2, 5, rng), 8, rng)


def study_files(study):
    """Multipart files from a Study, or from a folder with responses.csv and bins.csv."""
    if isinstance(study, Path):
        return {name: (f"{name}.csv", (study / f"{name}.csv").read_bytes()) for name in ("responses", "bins")}
    return {"responses": ("responses.csv", responses_csv(study)), "bins": ("bins.csv", bins_csv(study))}


class Service:
    """Everything that it writes, temporary files and log included, stays under `folder`."""

    def __init__(self, folder, *options, workers=1, environment=None, token=None, command=COMMAND):
        self.data_dir, self.temp_dir, self.log_file = folder / "data", folder / "tmp", folder / "log"
        self.temp_dir.mkdir(parents=True, exist_ok=True)
        self.command = [*command, "serve", "--data-dir", self.data_dir, "--workers", str(workers), *options]
        own = {
            name: value
            for name, value in os.environ.items()
            if not re.match(r"CROWDPRIOR_(\w+_TOKENS|REDIS_URL)", name)
        }
        self.environment = own | {"TMPDIR": str(self.temp_dir)} | (environment or {})
        self.headers = {"Authorization": f"Bearer {token}"} if token else {}
        self.port = 0

    def start(self):
        seen = len(self.log)
        with self.log_file.open("a") as log:
            command = [*self.command, "--port", str(self.port)]
            self.process = subprocess.Popen(command, env=self.environment, stdout=log, stderr=log, cwd=self.temp_dir)

        def announced():
            assert self.process.poll() is None, self.log[seen:]
            return re.search(r"crowdprior is at (\S+:(\d+))", self.log[seen:])

        self.url, self.port = eventually(announced, 900).groups()
        return self

    def stop(self):
        self.process.terminate()
        return self.process.wait(30)

    __enter__ = start

    def __exit__(self, *error):
        self.stop()

    def note(self, event):
        """Add a line of our own to its log."""
        with self.log_file.open("a") as log:
            print(json.dumps({"event": event, "part": "harness", "timestamp": datetime.now(UTC).isoformat()}), file=log)

    @property
    def log(self):
        return self.log_file.read_text() if self.log_file.exists() else ""

    @property
    def redis_url(self):
        return f"unix://{quote(str((self.data_dir / 'redis' / 'redis.sock').resolve()))}"

    def parts(self, kind):
        """Its processes of one kind: redis, api, worker, horse or stan."""
        found = []
        for process in psutil.Process(self.process.pid).children(recursive=True):
            try:
                if _kind(process, self.process.pid) == kind:
                    found.append(process)
            except psutil.Error:
                continue
        return found

    def request(self, method, path, headers=None, **options):
        return requests.request(method, self.url + path, headers=self.headers | (headers or {}), timeout=90, **options)

    def get(self, path, **query):
        return self.request("GET", path, params=query)

    def post(self, path, **options):
        return self.request("POST", path, **options)

    def put(self, path, **options):
        return self.request("PUT", path, **options)

    def delete(self, path, **query):
        return self.request("DELETE", path, params=query)

    def submit(self, study, **choices):
        """Store a study, queue its fit, and return the fit's path."""
        stored = self.post("/v1/datasets", files=study_files(study))
        assert stored.ok, stored.text
        reply = self.post("/v1/fits", json={"dataset": stored.json()["id"], **choices})
        assert reply.ok, reply.text
        return reply.headers["Location"]

    def wait(self, path):
        def ended():
            fit = self.get(path, wait=30).json()
            return fit.get("state") in ("succeeded", "failed") and fit

        return eventually(ended, 240)

    def fit(self, study, **choices):
        """The path of a fit that has succeeded."""
        path = self.submit(study, **choices)
        fit = self.wait(path)
        assert fit["state"] == "succeeded", fit["error"]
        return path


def _kind(process, supervisor):
    words = process.cmdline()
    if process.name().startswith("redis-server"):
        return "redis" if process.ppid() == supervisor else None
    if "crowdprior_worker" in words:
        return "worker" if process.ppid() == supervisor else "horse"
    return "api" if "api" in words else "stan" if "method=sample" in words else None
