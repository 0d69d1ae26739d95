import tracemalloc

import numpy as np
import pytest

from crowdprior.fitting import sampling
from crowdprior.fitting.chains import Chains, SamplingFailed
from crowdprior.fitting.models import MODELS
from crowdprior.fitting.models.franke2016.model import Franke2016
from crowdprior.study.example import random_truth, simulate
from harness.planted import fitted
from harness.running import small_study

STUDY = small_study()
SHORT = {"iter_warmup": 30, "iter_sampling": 20, "seed": 1}


@pytest.mark.parametrize("name", MODELS)
def test_samples_on_until_it_converges_and_repeats_itself_exactly(name, tmp_path, monkeypatch):
    settings, progress = {"draws": 80, "max_draws": 8000}, []
    first = fitted(STUDY, name, 1, progress.append, **settings).sampled
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    again, other = (fitted(STUDY, name, seed, **settings).sampled for seed in (1, 2))

    assert first.diagnostics["draws"] > 80
    assert len(first.posterior.q()) == 4 * first.diagnostics["draws"]
    assert np.array_equal(first.posterior.q(), again.posterior.q())
    assert not np.array_equal(first.posterior.q()[:50], other.posterior.q()[:50])
    assert progress == sorted(progress)
    assert 0.5 < progress[-1] < 1


@pytest.mark.parametrize("name", MODELS)
def test_chains_that_are_cut_into_runs_give_the_same_posterior(name, monkeypatch):
    whole, progress = fitted(STUDY, name, draws=1000).sampled, []
    size = sum(map(np.size, whole.program.start(np.random.default_rng(0)).values()))
    monkeypatch.setattr("crowdprior.fitting.chains.VALUES_PER_RUN", 150 * size)
    cut = fitted(STUDY, name, 1, progress.append, draws=1000).sampled

    assert len(cut.posterior.q()) == 4 * cut.diagnostics["draws"] >= 4000
    for parameter, draws in whole.posterior.parameters.items():
        own = cut.posterior.parameters[parameter]
        assert not np.array_equal(own, draws)
        assert np.mean(own < np.median(draws)) == pytest.approx(0.5, abs=0.12)
    assert progress == sorted(progress)


def started(folder, **data):
    model = Franke2016(STUDY, MODELS["franke2016"].settings().load({}))
    chains = Chains("franke2016", model.data | data, folder)
    chains.start([model.start(np.random.default_rng(chain)) for chain in range(4)], SHORT, lambda share: None)
    return chains


def test_reads_what_cmdstanpy_reads(tmp_path):
    chains = started(tmp_path)
    (theirs,) = chains.runs
    for name in ("z_scalars", "z_p", "Q"):
        assert np.array_equal(chains.read([name, "divergent__"])[name], theirs.stan_variable(name))
        assert np.array_equal(chains.read(rows=range(0, 20, 5))[name], theirs.stan_variable(name)[::5])


def test_a_failure_in_stan_gives_its_reason(tmp_path):
    with pytest.raises(SamplingFailed, match="q_prior is -1") as failure:
        started(tmp_path, q_prior=-1)
    assert str(tmp_path) not in str(failure.value)
    assert "Traceback" not in str(failure.value)


@pytest.mark.slow
def test_a_fit_holds_its_draws_once_even_where_its_chains_run_on(monkeypatch):
    rng = np.random.default_rng(0)
    study = simulate(random_truth(60, 40, rng), 8, rng, ["slider"])
    # The first two rounds are found wanting, whatever their diagnostics.
    verdicts = iter([["too short"], ["too short"], []])
    # A first fit loads the libraries.
    fitted(STUDY)
    monkeypatch.setattr(sampling, "shortfalls", lambda found: next(verdicts))
    tracemalloc.start()
    try:
        result = fitted(study)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert result.outcome["diagnostics"]["draws"] == 1125
    assert peak < 1.6 * sum(map(len, result.packed.values()))
