"""What `crowdprior serve` says once it is ready."""

import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import click

from crowdprior.client import Client, CrowdpriorError, Refused, Unreachable
from crowdprior.study.example import example_study
from crowdprior.study.writing import bins_csv, responses_csv
from crowdprior_service.store.connection import DISK_FULL, MEMORY_FULL

NAME, ITEM = "example", "watch"


def welcome(url: str, write_tokens: Sequence[str], has_workers: bool, example: bool) -> None:
    """Wait until the service is ready, print its address, and if asked fit the example."""
    token = next(iter(write_tokens), None)
    _await_health(Client(url, token, patience=0), has_workers)
    click.echo(f"crowdprior is at {url}")
    if not example:
        return
    try:
        source = _publish_example(Client(url, token))
    except (CrowdpriorError, OSError) as error:
        return click.echo(f"The service is running, but the example could not be fitted. {error}", err=True)
    header = ' -H "Authorization: Bearer $CROWDPRIOR_TOKEN"' if token else ""
    click.echo(f"The simulated study's priors are at {url}/v1/priors/{source}. Try:")
    click.echo(f"  curl{header} {url}/v1/priors/{source}/{ITEM}")


def _await_health(client: Client, has_workers: bool) -> None:
    # Not by Retry-After, which would add seconds to every start.
    while True:
        try:
            client.health()
            return
        except Refused as refusal:
            # A full store still serves, and stays full until somebody is told where to delete.
            if not has_workers or refusal.detail in (MEMORY_FULL, DISK_FULL):
                return
        except Unreachable:
            pass
        time.sleep(0.05)


def _publish_example(client: Client) -> str:
    """Fit and publish the example, and give the source of its priors."""
    study = example_study()
    with tempfile.TemporaryDirectory() as folder:
        responses, bins = Path(folder, "responses.csv"), Path(folder, "bins.csv")
        responses.write_bytes(responses_csv(study))
        bins.write_bytes(bins_csv(study))
        fit = client.submit(responses, bins)
    client.wait(fit["id"], progress=False)
    # A lab may have published a study of its own under this name, and simulated priors must not replace it.
    if any(latest["name"] == NAME and latest["dataset"] != fit["dataset"] for latest in client.names()):
        return fit["id"]
    client.publish(NAME, fit["id"])
    return NAME
