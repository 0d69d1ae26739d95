"""The R package's own tests are in r/tests."""

import pytest

import crowdprior
from tests.consumers import ROOT, run, tools, with_r_package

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


def test_r_reads_each_kind_of_answer_with_pythons_types(tmp_path):
    storm = ROOT / "examples" / "storm"
    priors = crowdprior.fit(storm / "export.csv", storm / "bins.csv", item_column="route,weather", progress=False)
    design = {"factor": "weather", "level": "storm", "by": "route"}
    answers = [
        *(priors.ask(question, item="tunnel/calm") for question in ("quantiles", "bins", "stand-in")),
        priors.ask("probability", at_least=10, at_most=50),
        priors.ask("plan", power=0.8, effect=1),
        priors.ask("plan", width=1),
        priors.minus(priors["tunnel/calm"]),
        priors.contrast(**design),
        priors.plan_contrast(**design, power=0.8),
    ]
    expected = []
    for number, answer in enumerate(answers):
        (tmp_path / f"{number}.csv").write_bytes(priors.table(answer).to_csv())
        expected += list(priors.to_frame(answer).select_dtypes("number"))
    script = "for (file in dir()) writeLines(names(Filter(is.numeric, crowdprior:::read_table(file))))"
    assert run(["Rscript", "-e", script], tmp_path, with_r_package()).split() == expected
