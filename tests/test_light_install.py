"""`pip install ./client`, in a new environment, and how it and the full install take each other's place."""

import subprocess
import sys

import numpy as np
import pytest

from tests.consumers import ROOT, run
from tests.priors.made import made, on_points

pytestmark = pytest.mark.install
SCRIPT = """
import pydoc
import crowdprior
from crowdprior import *
assert "Fit a study" in pydoc.render_doc(crowdprior)
priors = load("priors.zip")
print(round(priors["a"].mean()["mean"], 1), priors["a"].plan(80)["participants"])
print(len(priors.table(priors.contrast(weights={"a": 1, "b": -1})).rows), priors.export("draws.npz")[:2])
needing_more = [priors.plot, priors["a"].stand_in, priors.to_frame]
for call in (*needing_more, lambda: priors.export("posterior.nc"), lambda: fit("a.csv")):
    try:
        call()
    except CrowdpriorError as error:
        print(str(error).partition("run: ")[2])
"""


@pytest.fixture(scope="module")
def light(tmp_path_factory):
    folder = tmp_path_factory.mktemp("light")
    run([sys.executable, "-m", "venv", folder], folder)
    run([folder / "bin" / "pip", "install", "--constraint", ROOT / "constraints.txt", ROOT / "client"], folder)
    return folder


def test_it_is_small_opens_a_bundle_and_says_what_else_to_install(light, tmp_path):
    assert int(subprocess.check_output(["du", "-sm", light]).split()[0]) < 150
    rng = np.random.default_rng(1)
    made({item: on_points(rng.dirichlet(np.full(5, 50), 200)) for item in "ab"}).save(tmp_path / "priors.zip")
    targets = ("./client[figures]", "./client[stand-ins]", "./client[frames]", "./client[netcdf]", ".")
    expected = ["2.0 80", "1 b'PK'", *(f"pip install '{target}'" for target in targets)]
    assert run([light / "bin" / "python", "-I", "-c", SCRIPT], tmp_path).splitlines() == expected


def test_each_install_replaces_the_other_and_removing_leaves_nothing(light, tmp_path):
    def after(*words):
        run([light / "bin" / "pip", *words], tmp_path)
        names = [path.name for path in light.glob("lib/*/site-packages/crowdprior*")]
        return sorted("listed" if name.endswith("dist-info") else name for name in names)

    run([light / "bin" / "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT], tmp_path)
    parts = [f"crowdprior_{part}" for part in ("cli", "service", "stan", "worker")]
    assert after("install", "--no-deps", next(tmp_path.glob("*.whl"))) == ["crowdprior", *parts, "listed"]
    assert after("install", "--no-deps", ROOT / "client") == ["crowdprior", "listed"]
    assert after("uninstall", "--yes", "crowdprior") == []
