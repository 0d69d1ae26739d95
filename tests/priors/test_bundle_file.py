"""The bundle as a stored format.

format1.zip is the fit of a simulated study. Every later release must open it, so it is never made again.
"""

import io
import pickle
from contextlib import suppress
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_equal

import crowdprior
from crowdprior import limits
from crowdprior.errors import BadInput, TooLarge
from crowdprior.priors.bundle import open_bundle
from tests.consumers import run, with_r_package
from tests.priors.made import made, on_points, on_values

FORMAT_1 = Path(__file__).with_name("format1.zip")
RNG = np.random.default_rng(1)
SMALL = made({"x": on_values([1, 2, 2, 9], [0, 5, 10], RNG, draws=4)})


def rezipped(change):
    """SMALL, compressed, after a change to its files."""
    with ZipFile(io.BytesIO(SMALL.export("bundle.zip"))) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    files["bundle.json"] = orjson.loads(files["bundle.json"])
    change(files)
    with ZipFile(content := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, orjson.dumps(data) if isinstance(data, dict) else data)
    return content.getvalue()


def test_it_opens_after_being_zipped_anew_or_pickled():
    for again in (open_bundle(rezipped(len), "again.zip"), pickle.loads(pickle.dumps(SMALL))):
        assert_equal(again.ask("mean"), SMALL.ask("mean"))


@settings(max_examples=300)
@given(st.integers(0, len(SMALL.export("bundle.zip")) - 1), st.integers(1, 255), st.booleans())
def test_damage_is_refused_or_changes_nothing(at, flip, cut):
    content = bytearray(SMALL.export("bundle.zip"))
    content[at] ^= flip
    with suppress(BadInput, TooLarge):
        opened = open_bundle(bytes(content[:at] if cut else content), "damaged.zip")
        assert_equal((opened.served, opened.draws()), (SMALL.served, SMALL.draws()))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda files: files.pop("bundle.json"), "not a crowdprior bundle"),
        (lambda files: files["bundle.json"].update(format="other"), "not a crowdprior bundle"),
        (lambda files: files["bundle.json"].update(version=2), "format 2.*Upgrade"),
        (lambda files: files["bundle.json"]["items"]["x"].pop("bins"), "damaged.*bins"),
        (lambda files: files["bundle.json"]["items"]["x"].update(probabilities=[0.1, 0.9]), "do not match"),
        (lambda files: files["bundle.json"]["draws"]["x"].update(draws=10**15), "damaged"),
        (lambda files: files["bundle.json"]["fit"].update(id="*/ code"), "damaged"),
        (lambda files: files.pop("draws/1.f32"), "damaged"),
    ],
)
def test_a_file_that_is_not_as_we_wrote_it_is_refused(change, words):
    with pytest.raises(BadInput, match=words):
        open_bundle(rezipped(change), "changed.zip")


def test_other_files_folders_and_too_much_are_refused(tmp_path, monkeypatch):
    (file := tmp_path / "priors.zip").write_text("<html>Sign in</html>")
    with pytest.raises(BadInput, match="not a crowdprior bundle"):
        crowdprior.load(file)
    with pytest.raises(BadInput, match="is a folder"):
        crowdprior.load(tmp_path)
    monkeypatch.setattr(limits, "BUNDLE_BYTES", 2**20)
    for content in (bytes(2**21), rezipped(lambda files: files.update(padding=bytes(2**21)))):
        file.write_bytes(content)
        with pytest.raises(TooLarge, match="over 1 MB"):
            crowdprior.load(file)
    with pytest.raises(TooLarge, match="This fit"):
        made({"x": on_points(np.full((4000, 100), 0.01))})


def test_format_1_opens_whole():
    priors = crowdprior.load(FORMAT_1)
    assert (priors.source, priors.fit["diagnostics"]["draws"]) == ("a8555eb4dd529008", 250)
    means = priors.to_frame(priors.ask("mean", item=["café/calm", "café/storm", "rain"]))["mean"]
    assert_allclose(means, [21.250702, 34.164514, 0.698287], atol=1e-6)
    assert priors["café/storm"].probability(25, 25)["mean"] == pytest.approx(0.06976668640286836)
    assert priors.contrast(factor="weather", level="storm")["hdi"]["lower"] == pytest.approx(2.2990553225398074)
    assert_allclose(priors["=colour"].draws(1000).mean(axis=0), [0.18166127, 0.28309693, 0.53524179], atol=1e-8)


@pytest.mark.r
def test_r_opens_format_1_with_its_values(tmp_path):
    script = """
        priors <- crowdprior::cp_load(commandArgs(TRUE))
        on_bins <- crowdprior::cp_draws(priors, 1000)
        values <- subset(crowdprior::cp_draws(priors, 1000, values = TRUE), weather == "storm")
        cat(with(values, sum(probability * (lower + upper) / 2)) / 1000, "")
        cat(with(on_bins, tapply(probability, list(bin, item), mean))[, c("=colour", "café/storm")])
    """
    (tmp_path / "open.R").write_text(script)
    printed = np.array(run(["Rscript", "open.R", FORMAT_1], tmp_path, with_r_package()).split(), float)
    priors = crowdprior.load(FORMAT_1)
    assert_allclose(printed, [34.164514, *priors["=colour"].probabilities, *priors["café/storm"].probabilities], 1e-6)
