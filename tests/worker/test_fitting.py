import numpy as np
import pytest

from crowdprior.models import MODELS
from crowdprior_worker.chains import Chains, StanFailed
from crowdprior_worker.fitting import fit
from crowdprior_worker.models import MODELS as CODE
from tests.running import small_study

STUDY = small_study()
SHORT = {"iter_warmup": 30, "iter_sampling": 20, "seed": 1}


def test_the_service_and_the_worker_know_the_same_models():
    assert set(MODELS) == set(CODE)


@pytest.mark.parametrize("name", MODELS)
def test_samples_on_until_it_converges_and_repeats_itself_exactly(name, tmp_path_factory):
    settings, progress = MODELS[name].settings().load({"draws": 80, "max_draws": 8000}), []
    first = fit(STUDY, name, settings, 1, tmp_path_factory.mktemp("a"), progress.append)
    again = fit(STUDY, name, settings, 1, tmp_path_factory.mktemp("a-folder-with-a-much-longer-name"))
    other = fit(STUDY, name, settings, 2, tmp_path_factory.mktemp("b"))

    assert first.diagnostics.draws > 80
    assert len(first.posterior.q) == 4 * first.diagnostics.draws
    assert np.array_equal(first.posterior.q, again.posterior.q)
    assert not np.array_equal(first.posterior.q[:50], other.posterior.q[:50])
    assert progress == sorted(progress)
    assert 0.5 < progress[-1] < 1


def started(folder, **data):
    model = CODE["franke2016"](STUDY, MODELS["franke2016"].defaults())
    chains = Chains("franke2016", model.data | data, folder)
    chains.start([model.start(np.random.default_rng(chain)) for chain in range(4)], SHORT, lambda share: None)
    return chains


def test_reads_what_cmdstanpy_reads(tmp_path):
    chains = started(tmp_path)
    (theirs,) = chains.legs
    for name in ("z_scalars", "z_p", "Q"):
        assert np.array_equal(chains.read([name, "divergent__"])[name], theirs.stan_variable(name))
        assert np.array_equal(chains.read(every=5)[name], theirs.stan_variable(name)[::5])


def test_a_failure_in_stan_gives_its_reason(tmp_path):
    with pytest.raises(StanFailed, match="q_prior is -1") as failure:
        started(tmp_path, q_prior=-1)
    assert str(tmp_path) not in str(failure.value)
    assert "Traceback" not in str(failure.value)
