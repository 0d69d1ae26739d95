import pytest

from harness import faults
from harness.running import Service, eventually


@pytest.fixture(scope="module")
def module_service(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("own")) as running:
        yield running


@pytest.fixture
def own_service(module_service):
    """A service that a test may harm. It is emptied afterwards, so that no long fit holds up the next test."""
    yield module_service
    eventually(lambda: faults.is_healthy(module_service))
    faults.delete_everything(module_service)
