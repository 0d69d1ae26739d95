"""crowdprior.fit, with no service."""

import pickle

import pytest
from numpy.testing import assert_equal

import crowdprior
from crowdprior.client import Client, FitFailed, Refused
from crowdprior.study.example import example_study
from harness.running import study_files


@pytest.fixture
def files(tmp_path):
    for name, content in study_files(example_study()).values():
        (tmp_path / name).write_bytes(content)
    return tmp_path / "responses.csv", tmp_path / "bins.csv"


@pytest.mark.parametrize("model", ["crowd", "franke2016"])
def test_it_gives_the_services_very_numbers(model, files, service, capsys):
    choices = {"model": model, "seed": 3, "exclude": ["p02"]}
    here = crowdprior.fit(*files, **choices)
    assert "%|" in capsys.readouterr().err
    there = (client := Client(service.url)).fit(*files, **choices, progress=False)

    assert (here.source, here.served) == (there.source, there.served)
    assert here.criticism.checks == client.checks(there.source)
    assert here.export("stan.json", n=7) == service.get(f"/v1/exports/{there.source}/stan.json", n=7).content
    by_http = service.get(f"/v1/questions/{there.source}/quantiles/watch", p=0.5, highest=900).json()
    for priors in (here, there, pickle.loads(pickle.dumps(here))):
        assert_equal(priors["watch"].quantiles([0.5], highest=900), by_http)
    served = client.get_fit(there.source)
    assert {name for name in served if here.fit[name] != served[name]} <= {"created", "timing"}
    assert "1 of 24 participants were excluded" in repr(here)


def test_mistakes_raise_what_the_client_raises(files):
    with pytest.raises(Refused, match="participant_colum: Unknown"):
        crowdprior.fit(*files, participant_colum="who")
    with pytest.raises(FitFailed, match="did not converge") as failed:
        crowdprior.fit(*files, settings={"draws": 20, "max_draws": 20})
    assert failed.value.fit["diagnostics"]["draws"] == 20

    priors = crowdprior.fit(*files, progress=False)
    with pytest.raises(KeyError, match=r"^This fit has no item 'wtach'"):
        priors["wtach"]
    for query, field in [({}, "highest"), ({"hihgest": 900}, "hihgest"), ({"highest": 900, "mass": 95}, "mass")]:
        with pytest.raises(Refused) as refused:
            priors["watch"].mean(**query)
        assert (refused.value.status, refused.value.errors[0]["column"]) == (422, field)
