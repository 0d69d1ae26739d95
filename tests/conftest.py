from pathlib import Path

import pytest
from hypothesis import settings

from crowdprior.dataset.example import example_study
from tests.running import Service

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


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
