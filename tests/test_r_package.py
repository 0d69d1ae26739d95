"""The R package's own tests are in r/tests."""

import pytest

from tests.consumers import ROOT, run, tools

pytestmark = pytest.mark.r


def test_r_cmd_check_is_clean_with_a_real_service_and_without(service, tmp_path):
    # An empty repository of its own keeps the check from asking CRAN for its index.
    (profile := tmp_path / "profile.R").write_text(f'options(repos = c(CRAN = "file://{tmp_path}"))\n')
    (index := tmp_path / "src" / "contrib" / "PACKAGES").parent.mkdir(parents=True)
    index.touch()
    environment = tools() | {"CROWDPRIOR_TEST_URL": service.url, "R_PROFILE_USER": str(profile)}
    run(["R", "CMD", "build", ROOT / "r"], tmp_path, environment)
    printed = run(["R", "CMD", "check", "--no-manual", *tmp_path.glob("*.tar.gz")], tmp_path, environment)
    assert "Status: OK" in printed, printed
    for file in ("service", "no-service"):
        assert "\nPassed" in (tmp_path / "crowdprior.Rcheck" / "tests" / f"{file}.Rout").read_text()
