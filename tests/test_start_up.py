import gc
import subprocess
import sys

from crowdprior_cli.start_up import quick_start
from harness.running import small_study, study_files


def test_a_fit_loads_no_library_that_it_does_not_use(tmp_path):
    for name, content in study_files(small_study()).values():
        (tmp_path / name).write_bytes(content)
    command = [sys.executable, "-X", "importtime", "-m", "crowdprior_cli", "fit", "responses.csv", "--bins", "bins.csv"]
    said = subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, text=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in said.splitlines()}
    assert "cmdstanpy.model" in loaded
    assert not loaded & {"xarray.core", "_pytest", "multiprocessing.resource_tracker", "matplotlib", "flask", "redis"}


def test_python_is_as_it_was_after_a_command(monkeypatch):
    monkeypatch.delitem(sys.modules, "xarray", raising=False)
    before = gc.get_threshold(), dict(sys.modules)
    with quick_start():
        assert sys.modules["xarray"] is None
    assert (gc.get_threshold(), sys.modules) == before
