"""`pip install ./client`, in a new environment."""

import subprocess
import sys

import numpy as np

from tests.consumers import ROOT, run
from tests.priors.made import made, on_points

SCRIPT = """
import crowdprior, crowdprior.client
priors = crowdprior.load("priors.zip")
print(round(priors["a"].mean()["mean"], 1), priors["a"].plan(80)["participants"])
print(len(priors.table(priors.contrast(weights={"a": 1, "b": -1})).rows), priors.export("draws.npz")[:2])
for call in (priors["a"].stand_in, priors.to_frame, lambda: priors.export("posterior.nc"), lambda: crowdprior.fit):
    try:
        call()
    except crowdprior.client.CrowdpriorError as error:
        print(str(error).partition("run: ")[2])
"""


def test_it_is_small_opens_a_bundle_and_says_what_else_to_install(tmp_path):
    run([sys.executable, "-m", "venv", "light"], tmp_path)
    python = tmp_path / "light" / "bin" / "python"
    run([python, "-m", "pip", "install", "--constraint", ROOT / "constraints.txt", ROOT / "client"], tmp_path)
    assert int(subprocess.check_output(["du", "-sm", tmp_path / "light"]).split()[0]) < 150

    rng = np.random.default_rng(1)
    made({item: on_points(rng.dirichlet(np.full(5, 50), 200)) for item in "ab"}).save(tmp_path / "priors.zip")
    targets = ("./client[stand-ins]", "./client[frames]", "./client[netcdf]", ".")
    expected = ["2.0 80", "1 b'PK'", *(f"pip install '{target}'" for target in targets)]
    assert run([python, "-I", "-c", SCRIPT], tmp_path).splitlines() == expected
