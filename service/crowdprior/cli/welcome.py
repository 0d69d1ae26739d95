"""What `crowdprior serve` says once it is ready."""

import time
from collections.abc import Sequence

import click
import requests

from crowdprior.dataset.example import example_study
from crowdprior.dataset.writing import bins_csv, responses_csv


def welcome(url: str, write_tokens: Sequence[str], has_workers: bool, example: bool) -> None:
    session = requests.Session()
    session.trust_env = False
    session.headers.update({"Authorization": f"Bearer {token}" for token in write_tokens})
    while not session.get(f"{url}/health").ok and has_workers:
        time.sleep(0.05)
    click.echo(f"crowdprior is at {url}")
    if example:
        study = example_study()
        files = {"responses": ("responses.csv", responses_csv(study)), "bins": ("bins.csv", bins_csv(study))}
        fit = session.post(f"{url}/v1/fits", files=files).json()
        while fit["state"] in ("queued", "running"):
            fit = session.get(f"{url}/v1/fits/{fit['id']}?wait=30").json()
        session.put(f"{url}/v1/priors/example", json={"fit": fit["id"]})
        click.echo(f"The simulated study's priors are at {url}/v1/fits/{fit['id']}/priors")
