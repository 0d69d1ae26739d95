"""crowdprior.fit beside a service and a bundle: the same numbers, the same kind of object, the same errors."""

import io
import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_equal

import crowdprior
from crowdprior import Client, CrowdpriorError, FitFailed, Priors, Refused
from crowdprior.study.example import example_study
from crowdprior.study.writing import bins_csv, responses_csv
from harness.running import small_study, study_files

RESPONSES, BINS = (pd.read_csv(io.BytesIO(write(example_study()))) for write in (responses_csv, bins_csv))


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    for name, content in study_files(example_study()).values():
        (folder / name).write_bytes(content)
    return folder / "responses.csv", folder / "bins.csv"


@pytest.fixture(scope="module")
def here(files):
    return crowdprior.fit(*files, progress=False)


@pytest.fixture(scope="module")
def client(service):
    return Client(service.url)


@pytest.fixture(scope="module")
def loaded(here, files):
    here.save(files[0].with_name("saved.zip"))
    return crowdprior.load(files[0].with_name("saved.zip"))


def raised(call, *args, **keywords):
    with pytest.raises(CrowdpriorError) as caught:
        call(*args, **keywords)
    return type(caught.value), str(caught.value), getattr(caught.value, "errors", None)


@pytest.mark.parametrize("model", ["crowd", "franke2016"])
def test_it_gives_the_services_very_numbers(model, files, service, client, capsys):
    choices = {"model": model, "seed": 3, "exclude": ["p02"]}
    here = crowdprior.fit(*files, **choices)
    assert "%|" in capsys.readouterr().err
    there = client.fit(*files, **choices, progress=False)

    assert (here.source, here.served, repr(here)) == (there.source, there.served, repr(there))
    assert here.criticism.checks == there.criticism.checks == client.checks(there.source)
    assert here.export("stan.json", n=7) == service.get(f"/v1/exports/{there.source}/stan.json", n=7).content
    by_http = service.get(f"/v1/questions/{there.source}/quantiles/watch", p=0.5, highest=900).json()
    for priors in (here, there, pickle.loads(pickle.dumps(here)), pickle.loads(pickle.dumps(there))):
        assert_equal(priors["watch"].quantiles([0.5], highest=900), by_http)
    served = there.fit
    assert {name for name in served if here.fit[name] != served[name]} <= {"created", "timing"}
    assert here.dataset["counts"] == there.dataset["counts"]
    assert "1 of 24 participants were excluded" in repr(here)


def test_a_fit_is_one_kind_of_object_wherever_it_comes_from(here, loaded, client, files):
    there = client.fit(*files, progress=False)
    assert type(here) is type(there) is type(loaded) is Priors
    assert dir(here) == dir(there) == dir(loaded)
    assert here == there == loaded
    assert len({here["watch"], there["watch"], loaded["watch"], client.prior(there.source, "watch")}) == 1
    assert here["watch"] != here["commute"]
    assert here.report()[:15] == there.report()[:15] == b"<!doctype html>"


def test_a_bundle_says_why_it_lacks_a_part(loaded):
    for part in (lambda: loaded.criticism, lambda: loaded.dataset, loaded.report):
        assert "from a bundle, which leaves out" in raised(part)[1]


WRONG_STUDIES = {
    "a misspelt option": ((RESPONSES, BINS), {"participant_colum": "who"}, "Did you mean participant_column"),
    "no such column": ((RESPONSES, BINS), {"item_column": ["a,b"]}, "a,b"),
    "a list for one column": ((RESPONSES, BINS), {"participant_column": ["a", "b"]}, "participant_column"),
    "a dict for a list": ((RESPONSES, BINS), {"task_names": {"a": "slider"}}, "task_names"),
    "no such model": ((RESPONSES, BINS), {"model": "crwod"}, "model"),
    "a seed in text": ((RESPONSES, BINS), {"seed": "3"}, "seed"),
    "a huge seed": ((RESPONSES, BINS), {"seed": 2**70}, "seed"),
    "no settings": ((RESPONSES, BINS), {"settings": 3}, "settings"),
    "an object": ((RESPONSES, BINS), {"where": object()}, "where cannot be"),
    "nobody of that id": ((RESPONSES, BINS), {"exclude": 3}, "no participant '3'"),
    "a mask": ((RESPONSES, BINS), {"exclude": RESPONSES.value > 3}, "no participant's id"),
    "a table of ids": ((RESPONSES, BINS), {"exclude": RESPONSES[["participant"]]}, "the one column"),
    "lost digits": ((RESPONSES, BINS), {"exclude": [1e17]}, "lost digits"),
    "a negative rating": ((RESPONSES.assign(value=-RESPONSES.value), BINS), {}, "negative"),
    "a Series": ((RESPONSES.value,), {}, "pandas.DataFrame"),
    "a dict": ((RESPONSES.to_dict("list"),), {}, "pandas.DataFrame"),
    "rows": ((RESPONSES.to_dict("records"),), {}, "pandas.DataFrame"),
    "an array for bins": ((RESPONSES, np.arange(5)), {}, "bins cannot be"),
    "no files": (([],), {}, "is empty"),
    "no such file": (("respnoses.csv",), {}, "no such file"),
    "a folder": ((".",), {}, "directory"),
    "no convergence": ((RESPONSES, BINS), {"settings": {"draws": 20, "max_draws": 20}}, "did not converge"),
}


@pytest.mark.parametrize("mistake", WRONG_STUDIES)
def test_mistakes_raise_what_the_client_raises(mistake, client):
    study, keywords, said = WRONG_STUDIES[mistake]
    locally = raised(crowdprior.fit, *study, **keywords, progress=False)
    assert locally == raised(client.fit, *study, **keywords, progress=False)
    assert said in locally[1]


def test_mistakes_that_only_the_service_sees_raise_the_same_too(here, client, files):
    source = client.fit(*files, progress=False).source
    assert raised(lambda: here["wtach"]) == raised(client.prior, source, "wtach")
    assert raised(here["watch"].mean, highest=900, mass=95) == raised(client.priors, source, mass=95)
    for likelihood in ([1, 2], [np.nan] * 12):
        assert raised(here["watch"].update, likelihood) == raised(client.bayes, f"{source}/watch", likelihood)
    with pytest.raises(KeyError, match=r"^This fit has no item 'wtach'"):
        client.prior(source, "wtach")
    for call in (client.priors, client.get_fit, client.versions, client.get_dataset, Client):
        raised(call, 3)


def test_a_failed_fit_has_its_whole_record(here, files):
    with pytest.raises(FitFailed) as failed:
        crowdprior.fit(*files, settings={"draws": 20, "max_draws": 20}, progress=False)
    assert (failed.value.fit.keys(), failed.value.fit["diagnostics"]["draws"]) == (here.fit.keys(), 20)


def test_wrong_questions_are_refused_by_their_field(loaded):
    for query, field in [
        ({"highest": 5}, "highest"),
        ({"hihgest": 900}, "hihgest"),
        ({"highest": 900, "mass": 95}, "mass"),
    ]:
        with pytest.raises(Refused) as refused:
            loaded["watch"].mean(**query)
        assert (refused.value.status, refused.value.errors[0]["column"]) == (422, field)


@pytest.mark.parametrize(
    "call",
    [
        lambda priors: priors.ask("mean", item=[], highest=900),
        lambda priors: priors.draws(item=()),
        lambda priors: priors.export("priors.csv", item=np.array([])),
        lambda priors: priors.minus(priors["watch"], item=[], highest=900),
        lambda priors: priors.contrast(weights={}),
        lambda priors: priors.ask(["mean"]),
        lambda priors: priors[["watch"]],
        lambda priors: priors.to_frame({"mean": 3}),
        lambda priors: priors.to_frame("mean"),
        lambda priors: priors.minus("commute"),
        lambda priors: priors["watch"].minus(priors),
        lambda priors: priors["watch"].mean(900),
        lambda priors: priors["watch"].rebin([0, 60, 30, np.inf]),
        lambda priors: priors["watch"].draws(edges=[0, 60, 30, np.inf]),
        lambda priors: priors.save(io.BytesIO()),
        lambda priors: priors.save("/no/such/folder/priors.zip"),
        lambda priors: crowdprior.load(priors),
        lambda priors: crowdprior.load("no such.zip"),
    ],
)
def test_a_wrong_call_raises_our_error(call, loaded):
    raised(call, loaded)


def test_every_kind_of_answer_makes_a_frame(loaded):
    watch = loaded["watch"]
    mean = watch.mean(highest=900)
    assert loaded.to_frame(mean).equals(loaded.to_frame(loaded.ask("mean", item="watch", highest=900)))
    assert watch.to_frame(mean)["mean"].tolist() == [mean["mean"]]
    assert len(loaded.to_frame([mean, loaded["commute"].mean(highest=200)])) == 2
    assert len(loaded.to_frame(watch.minus(loaded["commute"], "quantiles"))) == 3
    assert loaded.to_frame(watch.plan(50, highest=900))["participants"].tolist() == [50]
    assert set(loaded.to_frame(watch.stand_in(family="gamma"))["family"]) == {"gamma"}
    posterior = watch.update(np.arange(12))
    assert_equal(loaded.to_frame(posterior)["probability"].to_numpy(), posterior["probabilities"])


def test_bayes_takes_a_prior(loaded, client):
    likelihood = np.arange(1, 13)
    assert_equal(client.bayes(loaded["watch"], likelihood), loaded["watch"].update(likelihood))
    assert client.bayes(posterior=loaded["watch"], likelihood=likelihood)["solved_for"] == "prior"


def test_open_files_and_a_folders_files_are_a_study(here, files):
    with files[1].open("rb") as bins:
        assert crowdprior.fit(io.StringIO(files[0].read_text()), bins, progress=False) == here
    assert crowdprior.fit(files[0].parent.glob("resp*.csv"), files[1], progress=False) == here


@pytest.mark.parametrize(("ids", "exclude"), [(int, 3), (int, pd.Series([3, None])), (float, np.int64(3))])
def test_an_id_is_the_same_as_a_whole_number_and_as_a_float(ids, exclude):
    study = replace(small_study(), participants=tuple(str(ids(number)) for number in range(1, 9)))
    responses, bins = (io.BytesIO(write(study)) for write in (responses_csv, bins_csv))
    assert crowdprior.fit(responses, bins, exclude=exclude, progress=False).fit["exclude"] == ["3"]


def test_a_notebook_shows_tables_in_which_text_stays_text():
    responses = pd.DataFrame({"participant": range(6), "item": "<b>rain", "task": "probability", "value": 0.25})
    priors = crowdprior.fit(responses, progress=False)
    for html, rows in [(priors._repr_html_(), 1), (priors["<b>rain"]._repr_html_(), 2)]:
        assert (html.count("<tr>"), "&lt;b&gt;rain" in html, "<b>" in html) == (1 + rows, True, False)
        assert f"<td>{priors['<b>rain'].probabilities[0]:.3f}</td>" in html


@pytest.mark.parametrize("variable", ["CMDSTAN", "CROWDPRIOR_CACHE"])
def test_a_failed_set_up_is_our_error_and_names_the_remedy(variable, files, tmp_path, monkeypatch):
    monkeypatch.setenv("CROWDPRIOR_CACHE", str(tmp_path))
    monkeypatch.setenv(variable, str(files[0] / "inside a file"))
    assert variable in raised(crowdprior.fit, *files, progress=False)[1]
