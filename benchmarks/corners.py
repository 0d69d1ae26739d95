"""The memory that the whole service adds at the corners of the limits. Run: python -m benchmarks.corners [WORD]

Each study gets a fresh service, and lives through an upload, a fit, its checks, and a fetch of its priors, report and
bundle. The memory is the sum of the resident memory of all the service's processes, at its largest, over that at rest.
Of the copy that Redis forks to rewrite its log, only the pages that it does not share are counted.
"""

import sys
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import psutil

from benchmarks.measuring import megabytes, peak_megabytes, print_table, scratch_service, study
from crowdprior.study.scale import NOWHERE, YES_OR_NO, Scale
from crowdprior.study.study import Item
from crowdprior.study.tasks import Choices, Comparisons, Numbers, Probabilities, Quantiles, Sliders
from harness.running import eventually

MOST_MB = 1024
THREE = "slider number comparison"
# Participants, items and bins; the tasks; and any settings.
MOST_BINS = ((20, 40, 500), THREE)
MOST_ITEMS = ((20, 2000, 10), THREE)
CORNERS = [
    ((100, 1, 500), "comparison"),
    ((3000, 1, 500), "comparison"),
    ((20_000, 1, 500), "number"),
    ((20_000, 1, 100), THREE),
    ((10_000, 1, 500), "slider"),
    MOST_BINS,
    MOST_ITEMS,
    ((20, 1, 500), THREE, {"draws": 20_000}),
    ((100_000, 5, 10), "slider"),
    ((2000, 500, 2), "probability"),
    ((200, 900, 20), "value"),
    ((20, 900, 20), "quantile"),
]
STAGES = ("upload", "fit and checks", "fetching")


class Measured(NamedTuple):
    cpu_seconds: float
    # In MB: the most that was added during each of STAGES, and what Redis holds in the end.
    added: list[float]
    stored: float


def made(size, tasks):
    """`value` is a number with no bins."""
    whole, rng, who = study(size), np.random.default_rng(0), np.arange(size[0])

    def item(own):
        first, values = rng.integers(size[2], size=20 * len(who)), np.sort(rng.lognormal(3, 0.5, (len(who), 3)))
        answers = {
            "slider": own[Sliders],
            "number": own[Numbers],
            "choice": Choices(who, own[Numbers].bin),
            "comparison": Comparisons(who.repeat(20), first, (first + rng.integers(1, size[2], len(first))) % size[2]),
            "probability": Probabilities(who, rng.random(len(who))),
            "value": Numbers(who, np.full(len(who), NOWHERE), values[:, 1]),
            "quantile": Quantiles(who.repeat(3), np.tile([0.05, 0.5, 0.95], len(who)), values.ravel()),
        }
        scale = {"probability": YES_OR_NO, "value": Scale(), "quantile": Scale()}.get(tasks, own.scale)
        return Item.of(own.name, scale, *(answers[task] for task in tasks.split()))

    return replace(whole, items=tuple(map(item, whole.items)))


def measure(size, tasks, settings=None):
    simulated = made(size, tasks)
    with scratch_service() as service:
        supervisor = psutil.Process(service.process.pid)

        def processes():
            return [supervisor, *supervisor.children(recursive=True)]

        def status():
            return service.get("/health").json()

        eventually(lambda: status()["workers"])
        at_rest = megabytes(processes())
        with peak_megabytes(processes) as upload:
            path = service.submit(simulated, settings=settings or {})
        with peak_megabytes(processes) as fitting:
            fit = eventually(lambda: _checked(service, path), 3600)
        with peak_megabytes(processes) as fetching:
            for address in (f"{path}/priors", f"{path}/report", f"/v1/exports/{fit['id']}/bundle.zip"):
                service.get(address).raise_for_status()
        stored = status()["redis"]["used_bytes"] / 2**20
    added = [peak[0] - at_rest for peak in (upload, fitting, fetching)]
    return Measured(fit["timing"]["cpu_seconds"], added, stored)


def _checked(service, path):
    fit = service.get(path, wait=30).json()
    assert not fit["error"], fit["error"]
    return fit["checks"] == "ready" and fit


def name_of(size, *rest):
    return f"{' × '.join(f'{n:,}' for n in size)}, {', '.join(map(str, rest))}"


def main(word=""):
    """The exit status is 1 where a study adds more than MOST_MB."""
    found = {name_of(*corner): measure(*corner) for corner in CORNERS if word in name_of(*corner)}
    rows = [(name, each.cpu_seconds, *each.added, each.stored) for name, each in found.items()]
    header = ["participants × items × bins", "fit, CPU s", *(f"MB added: {stage}" for stage in STAGES), "MB stored"]
    print_table("Corners", header, rows)
    return int(any(max(each.added) > MOST_MB for each in found.values()))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
