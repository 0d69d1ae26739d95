from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

from crowdprior.study.example import example_study
from harness.running import Service

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--reseed", type=int, help="Give tests/fitting other studies and draws, to try their margins.")


def pytest_configure(config):
    if shift := config.getoption("reseed"):
        usual = np.random.default_rng

        def reseeded(seed=None):
            return usual([*np.ravel(seed).tolist(), shift] if isinstance(seed, int | list) else seed)

        np.random.default_rng = reseeded


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark the tests that run a service, so that `make quick` can leave them out."""
    for item in items:
        if "service" in item.fixturenames or item.path.parent.name in ("operations", "web"):
            item.add_marker(pytest.mark.service)


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    """One service for every test that leaves it in working order."""
    with Service(tmp_path_factory.mktemp("service"), workers=2) as running:
        yield running


@pytest.fixture(scope="session")
def example_fit(service):
    """The path of the bundled example's fit. Tests share it, so none may delete it."""
    return service.fit(example_study())


@pytest.fixture(scope="session")
def real_data():
    """A folder of real studies beside the checkout. They are other people's, so they are not in it."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip(f"the real studies are not in {folder}")
    return folder
