"""Each export, loaded by the program that it is for."""

import json
import subprocess

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax

from crowdprior import limits
from crowdprior.escaping import escape
from crowdprior_service.store.store import Store
from tests.awkward import BINS, CODE, awkward_study
from tests.consumers import blocks, run, stan_program, tools


@pytest.fixture(scope="module")
def fit_id(service):
    return service.fit(awkward_study()).rpartition("/")[2]


@pytest.fixture(scope="module")
def priors(service, fit_id):
    return service.get(f"/v1/priors/{fit_id}").json()["items"]


@pytest.fixture
def save(service, fit_id, tmp_path):
    def saved(file, name=None, **query):
        reply = service.get(f"/v1/exports/{fit_id}/{file}", **query)
        assert reply.ok, reply.text
        path = tmp_path / (name or file)
        path.write_bytes(reply.content)
        return path

    return saved


@pytest.mark.r
def test_r_reads_the_csv_files(service, fit_id, priors, save, tmp_path):
    save("priors.csv"), save("draws.csv", n=7)
    script = """
        read <- function(file) read.csv(file, na.strings = "", colClasses = c(item = "character"), encoding = "UTF-8")
        priors <- read("priors.csv"); draws <- read("draws.csv")
        stopifnot(is.numeric(priors$lower), is.integer(draws$draw), !anyNA(priors$item))
        writeLines(unique(c(priors$item, draws$item)))
        cat(sprintf("%.17g", c(priors$probability, draws$probability)))
    """
    *items, numbers = run(["Rscript", "-e", script], tmp_path, tools()).split("\n")
    draws = service.get(f"/v1/draws/{fit_id}", n=7).json()["items"]
    expected = [prior["probabilities"] for prior in priors.values()] + [np.ravel(each) for each in draws.values()]
    assert items == [escape(item) for item in priors]
    assert f"'{CODE}" in items
    assert_allclose(np.array(numbers.split(), float), np.concatenate(expected), rtol=1e-15)


@pytest.mark.node
def test_webppl_gets_each_prior_as_a_categorical(priors, save, tmp_path):
    program = save("priors.wppl")
    use = f"""
        JSON.stringify(map(function(item) {{
          var prior = crowdPrior(item);
          return map(function(bin) {{ return [bin.label, Math.exp(prior.score(bin))]; }}, prior.support());
        }}, {json.dumps(list(priors))}));
    """
    program.write_text(program.read_text() + use)
    found = json.loads(run(["webppl", program.name], tmp_path, tools()))
    for prior, bins in zip(priors.values(), found, strict=True):
        assert [label for label, _ in bins] == [bin["label"] for bin in prior["bins"]]
        assert_allclose([share for _, share in bins], prior["probabilities"])


@pytest.mark.node
def test_webppl_gets_the_draws_too(service, fit_id, save, tmp_path):
    program = save("priors.wppl", n=5)
    use = """JSON.stringify(mapN(function(d) {
        return expectation(crowdDraw('NA', d), function(bin) { return bin.lower; });
    }, crowdDraws));"""
    program.write_text(program.read_text() + use)
    draws = service.get(f"/v1/draws/{fit_id}", n=5).json()["items"]["NA"]
    assert_allclose(json.loads(run(["webppl", program.name], tmp_path, tools())), draws @ np.arange(6), rtol=1e-6)


@pytest.mark.node
def test_several_webppl_exports_work_in_one_program(service, priors, fit_id, example_fit, save, tmp_path):
    example = example_fit.rpartition("/")[2]
    watch = service.get(f"/v1/priors/{example}/watch").json()
    exports = [
        save("priors.wppl", item=["NA", "007"], n=5).read_text(),
        service.get(f"/v1/exports/{example}/priors.wppl", item="watch", n=3).text,
        save("priors.wppl", item="NA", edges="0,2.5,5", n=0).read_text(),
    ]
    use = f"""
        var first = function(prior) {{ return Math.exp(prior.score(prior.support()[0])); }};
        var both = Infer(function() {{ return sample(crowdPrior('007')).bin + sample(crowdPrior('watch')).bin; }});
        var priors = [crowdPrior('007', '{fit_id}'), crowdPrior('NA', 1), crowdPrior('NA', 3), crowdDraw('007', 0)];
        JSON.stringify([crowdDraws, Math.exp(both.score(2))].concat(map(first, priors)));
    """
    (tmp_path / "all.wppl").write_text("".join([*exports, use]))
    seven, na = priors["007"]["probabilities"], priors["NA"]["probabilities"]
    draw = service.get(f"/v1/draws/{fit_id}", n=5).json()["items"]["007"][0]
    expected = [3, seven[0] * watch["probabilities"][0], seven[0], na[0], sum(na[:3]), draw[0]]
    assert_allclose(json.loads(run(["webppl", "all.wppl"], tmp_path, tools())), expected, rtol=1e-6)

    (tmp_path / "unclear.wppl").write_text("".join([*exports, "crowdPrior('NA');"]))
    with pytest.raises(AssertionError, match="Several exports have NA"):
        run(["webppl", "unclear.wppl"], tmp_path, tools())


def test_densities_are_padded_and_have_the_priors_means(priors, save):
    found = json.loads(save("density.json").read_text())
    assert (found["_items"], found["bins"]) == (list(priors), [len(bins) for bins in map(BINS.get, priors)])
    z = np.random.default_rng(1).standard_normal((20_000, found["J"], found["K"]))
    q = softmax(found["Q_location"] + np.einsum("jkl,djl->djk", found["Q_scale"], z), axis=-1)
    assert_allclose(q.mean(axis=0), found["Q"], rtol=0.02, atol=1e-15)
    assert max(found["misfit"]) < 0.25


def test_numpy_opens_the_draws_without_unpickling(service, fit_id, priors, save):
    found = np.load(save("draws.npz", n=9))
    assert list(found["items"]) == list(priors)
    assert list(found["labels"]) == [bin["label"] for prior in priors.values() for bin in prior["bins"]]
    for at, draws in enumerate(service.get(f"/v1/draws/{fit_id}", n=9).json()["items"].values()):
        assert_array_equal(found["draws"][:, at, : found["bins"][at]], draws)
    assert_allclose(found["draws"].sum(axis=2), 1)


@pytest.mark.node
def test_webppl_compiles_thousands_of_bins(priors, save, tmp_path):
    program = save("priors.wppl", item=["NA"] * 10, edges=",".join(map(str, range(501))))
    program.write_text(program.read_text() + "expectation(crowdPrior('NA'), function(bin) { return bin.lower; });")
    expected = np.arange(6) @ priors["NA"]["probabilities"]
    assert float(run(["webppl", program.name], tmp_path, tools())) == pytest.approx(expected)


def test_stan_takes_the_means_and_every_draw_as_simplexes(priors, save, tmp_path):
    data = save("stan.json", n=4000, item=["open/both", *BINS])
    program = stan_program(blocks("recipes.md", "Stan")[0][1])
    command = [
        program,
        "sample",
        "algorithm=fixed_param",
        "num_samples=4000",
        "data",
        f"file={data}",
        "random",
        "seed=1",
    ]
    run(command, tmp_path)
    sampled = pd.read_csv(tmp_path / "output.csv", comment="#")
    assert_allclose(np.bincount(sampled["bin"].astype(int))[1:] / 4000, priors["open/both"]["probabilities"], atol=0.03)
    assert set(sampled.at_least) == {-np.inf, -1, 0, 1}

    # Stan does look: with six figures it refuses them.
    rounded = json.loads(data.read_text())
    data.write_text(json.dumps(rounded | {"Q_draws": np.round(rounded["Q_draws"], 6).tolist()}))
    assert "not a valid simplex" in subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stderr


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_arviz_opens_the_posterior_with_its_chains_apart(service, fit_id, priors, save):
    import arviz

    q = arviz.from_netcdf(save("posterior.nc")).posterior["Q"]
    results = Store(service.redis_url).results
    assert list(q["item"].values) == list(priors)
    for item, bins in BINS.items():
        own = q.sel(item=item).dropna("bin")
        assert_array_equal(own, results.item(fit_id, item).on_bins().chains())
        assert list(own["label"].values) == [bin.label for bin in bins]
        assert float(arviz.rhat(own.to_dataset())["Q"].max()) < 1.02
    thinned = arviz.from_netcdf(save("posterior.nc", "thinned.nc", n=8, item="NA")).posterior["Q"]
    stored = results.item(fit_id, "NA").on_bins().chains()
    assert_array_equal(thinned[:, :, 0], stored[:, [0, stored.shape[1] // 2]])


def test_an_export_on_other_bins_agrees_with_the_question(service, fit_id, save):
    query = {"edges": "0,10,30", "mass": 0.5}
    table = pd.read_csv(save("priors.csv", item="007", **query))
    answer = service.get(f"/v1/questions/{fit_id}/bins/007", **query).json()
    assert_allclose(table[["probability", "hdi_upper"]].T, [answer["probabilities"], answer["hdi"]["upper"]])
    assert (list(table.upper), table.mean_slider.sum()) == ([10, 30], pytest.approx(1))


def test_too_large_an_export_is_refused_with_the_size_that_fits(service, fit_id):
    query = {"item": ["NA"] * 10, "edges": ",".join(map(str, range(501)))}
    reply = service.get(f"/v1/exports/{fit_id}/draws.csv", **query)
    assert (reply.status_code, f"n={limits.CSV_ROWS // 5000}" in reply.text) == (413, True)
    assert service.get(f"/v1/exports/{fit_id}/density.json", **query).status_code == 413
    assert service.get(f"/v1/exports/{fit_id}/priors.csv", **query | {"item": ["NA"] * 41}).status_code == 413
