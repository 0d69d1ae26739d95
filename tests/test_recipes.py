"""The code in the docs, run as it is printed."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from crowdprior.client import Client
from crowdprior.study.example import example_study
from harness.running import study_files
from tests.consumers import ROOT, RUNNERS, blocks, jax_python, run, stan_program, with_r_package

# Every recipe runs with R and Node on its PATH.
pytestmark = [pytest.mark.r, pytest.mark.node]


@pytest.fixture(scope="module")
def watch(service, example_fit):
    client = Client(service.url)
    client.publish("example", example_fit.rpartition("/")[2])
    return client.prior("example@1", "watch")


@pytest.fixture
def follow(service, watch, tmp_path):
    """What each command under a heading printed."""
    for name, content in study_files(example_study()).values():
        (tmp_path / name).write_bytes(content)

    def followed(heading, page="recipes.md"):
        printed = []
        for language, code in blocks(page, heading):
            if language == "js":
                (tmp_path / "model.wppl").write_text(code)
            elif language == "py":
                (tmp_path / "model.py").write_text(code)
                printed.append(run([jax_python(), "model.py"], tmp_path))
            elif language == "stan":
                (tmp_path / "model").symlink_to(stan_program(code))
            else:
                printed.append(
                    run([*RUNNERS[language], code], tmp_path, with_r_package() | {"CROWDPRIOR_URL": service.url})
                )
        return printed

    return followed


def numbers(text):
    return np.array(text.split(), float)


def dear_by_draw(watch, count):
    joint = watch.draws(count, edges=[0, 100, 250, np.inf]) * [0.05, 0.3, 0.9]
    return joint[:, 2] / joint.sum(axis=1)


def test_curl(follow, watch):
    reading, fitting = ([json.loads(line) for line in text.splitlines()] for text in follow("curl"))
    assert_allclose(np.hstack(reading), [*watch.probabilities, watch.mean(highest=1000)["mean"], 3 / 7, 4 / 7])
    assert fitting == ["succeeded", 1]


def test_r(follow, watch):
    *probabilities, lower, upper = numbers(*follow("R"))
    assert_allclose(probabilities, watch.probabilities, rtol=1e-6)
    assert lower < watch.probability(at_least=250)["mean"] < upper


def test_a_regression_on_age(follow, tmp_path):
    study = example_study()
    ages = np.random.default_rng(0).integers(18, 80, len(study.participants))
    pd.DataFrame({"participant": study.participants, "age": ages})[::-1].to_csv(tmp_path / "ages.csv", index=False)
    ratings = study.items[-1].answers["slider"].ratings
    means = ratings @ [*range(25, 550, 50), 775] / ratings.sum(axis=1)
    slope, _ = np.polyfit(ages, means, 1)
    in_r, in_python = follow("A regression on age")
    assert_allclose([float(re.search(r"\nage +(\S+)", in_r)[1]), float(in_python)], slope, rtol=1e-4)


def test_webppl(follow, watch):
    joint = np.add.reduceat(watch.probabilities, [0, 2, 5]) * [0.05, 0.3, 0.9]
    mean, *interval = numbers(*follow("WebPPL"))
    assert mean == pytest.approx(joint[2] / joint.sum())
    assert_allclose(interval, np.quantile(dear_by_draw(watch, 200), [0.025, 0.975]), atol=0.01)


def test_memo(follow, watch):
    dear = dear_by_draw(watch, 500)
    expected = [dear.mean(), *np.quantile(dear, [0.025, 0.975])]
    assert_allclose(numbers(follow("memo, NumPyro and PyMC")[1]), expected, rtol=1e-4)


def test_stan(follow, watch, tmp_path):
    follow("Stan")
    bins = pd.read_csv(tmp_path / "output.csv", comment="#")["bin"].astype(int)
    assert_allclose(np.bincount(bins)[1:] / len(bins), watch.probabilities, atol=0.03)


def test_a_parameter_and_q_are_learned_together_in_stan_and_numpyro(follow, watch, tmp_path):
    # The crowd's true prior is one that the study allows, but is far from its estimate.
    draws, threshold, listeners = watch.draws(100), 4.5, 3000
    distances = abs(draws - watch.probabilities).sum(axis=1)
    q = draws[distances.argsort()[90]]
    says_expensive = 1 / (1 + np.exp(threshold - np.arange(1, len(q) + 1)))
    rng = np.random.default_rng(0)
    picks = [rng.multinomial(listeners, joint / joint.sum()) for joint in q * [1 - says_expensive, says_expensive]]
    (tmp_path / "behaviour.json").write_text(json.dumps({"picks": [np.array(picks).tolist()]}))
    follow("Learn Q with your own model")

    stan, numpyro = pd.read_csv(tmp_path / "output.csv", comment="#"), np.load(tmp_path / "posterior.npz")
    assert not stan["divergent__"].any()
    by_stan = stan["threshold"].to_numpy(), stan.filter(regex=r"^Q\.").to_numpy()
    for thresholds, qs in (by_stan, (numpyro["threshold"], numpyro["Q"][:, 0])):
        assert abs(thresholds.mean() - threshold) < 4 * thresholds.std() < 0.8
        assert (abs(qs.mean(axis=0) - q) < 4 * qs.std(axis=0)).all()
        assert abs(qs.mean(axis=0) - q).sum() < abs(watch.probabilities - q).sum() / 2
        assert_allclose(qs.mean(axis=0), by_stan[1].mean(axis=0), atol=0.003)


def test_arviz(follow, watch):
    means = re.findall(r"Q\[watch, \d+\] +(\S+)", follow("ArviZ")[1])
    assert_allclose(np.array(means, float), watch.probabilities, atol=0.001)


def test_the_command_line_page(follow, tmp_path):
    assert "dry run" in follow("The command line", "client.md")[0]
    assert (tmp_path / "results" / "report.html").stat().st_size


def test_asking_on_the_command_line(follow, watch):
    asked, contrast = follow("Ask and contrast", "client.md")[0].split("hdi_mass", 1)
    assert f"{watch.mean(highest=2000)['mean']:.6g}" in asked
    assert ",answers," in contrast


def test_the_client_page(follow):
    assert "prices@1" in follow("With a service", "python.md")[0]


def test_the_bundle_page(follow, watch, tmp_path):
    follow("Save and load", "bundle.md")
    assert_allclose(json.loads((tmp_path / "stan.json").read_text())["Q"][-1], watch.probabilities, rtol=1e-6)


def test_the_fits_page(follow, watch):
    state, probabilities = follow("Over HTTP", "fits.md")[0].split()
    assert state == '"succeeded"'
    assert json.loads(probabilities) == pytest.approx(watch.probabilities)


def test_the_r_page(follow, tmp_path):
    assert "answers" in follow("Use", "r.md")[0]
    assert "prices-in-r@1" in follow("With a service", "r.md")[0]
    assert (tmp_path / "Rplots.pdf").stat().st_size


def test_the_addresses_on_the_questions_page(service, watch):
    for name in ("students", "retired"):
        fit = service.fit(example_study(), seed=501) if name == "retired" else watch.served["fit"]
        Client(service.url).publish(name, fit.rpartition("/")[2])
    addresses = re.findall(r"^    (/v1/\S+)$", (ROOT / "docs" / "questions.md").read_text("utf-8"), re.MULTILINE)
    assert [service.get(address).status_code for address in addresses] == [200] * 5


def test_the_readme(follow, service, tmp_path):
    saved = []
    for language, code in blocks("../README.md", "Your own study"):
        run([*RUNNERS[language], code.replace("http://127.0.0.1:8000", service.url)], tmp_path, with_r_package())
        saved.append((tmp_path / "prices.zip").read_bytes())
        (tmp_path / "prices.zip").unlink()
    in_python, in_r = saved
    assert in_python == in_r
