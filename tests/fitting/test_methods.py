"""The methods paragraph is true of its very fit."""

import re

import numpy as np
import pandas as pd
import pytest

import crowdprior
from crowdprior.errors import BadInput
from crowdprior.fitting.models import MODELS
from crowdprior.fitting.models.crowd import constants
from crowdprior.flags.screening import KINDS
from crowdprior.priors.methods import crowd, study
from crowdprior.priors.methods.paragraph import MODEL_SENTENCES, methods_of
from crowdprior.priors.methods.references import REFERENCES
from crowdprior.study.tasks import TASKS
from tests.consumers import ROOT

WHO = [f"worker-{number:02}" for number in range(12)]
BINS = pd.DataFrame(
    [("price", k + 1, 10 * k, 10 * k + 10) for k in range(5)], columns=["item", "bin", "lower", "upper"]
)
COLOURS = pd.DataFrame({"item": "price", "bin": [1, 2, 3], "label": ["red", "green", "blue"]})


def rows(task, who=WHO, item="price"):
    rng = np.random.default_rng(len(who))
    answers = {
        "slider": lambda: [{"bin": k + 1, "value": round(rng.uniform(1, 9), 1) + 20 * (k == 2)} for k in range(5)],
        "number": lambda: [{"value": rng.integers(1, 49)}],
        "choice": lambda: [{"bin": rng.integers(1, 4)}],
        "probability": lambda: [{"value": round(rng.random(), 2)}],
        "quantile": lambda: [{"level": level, "value": level * 40 + rng.random()} for level in (0.05, 0.5, 0.95)],
        "comparison": lambda: [{"bin": 3, "other_bin": other} for other in (1, 5)],
    }
    return pd.DataFrame(
        {"participant": name, "item": item, "task": task, **row} for name in who for row in answers[task]()
    )


def fit(*tables, bins=BINS, **options):
    return crowdprior.fit(pd.concat(tables), bins, progress=False, **options)


def paragraph(priors):
    """Check what holds for every text, and give its paragraph."""
    text, blank, heading, *references = priors.methods().split("\n")
    assert (blank, heading) == ("", "References")
    cited = set(re.findall(r"([A-Z]\w+)(?: & \w+| et al\.)?, (\d{4})", text))
    assert cited == {(line.partition(",")[0], re.search(r"\((\d{4})\)", line)[1]) for line in references}
    assert "worker-" not in text
    return text


def test_the_numbers_are_the_fits_own_and_a_bundle_says_the_same(tmp_path):
    priors = fit(rows("slider"), seed=7, settings={"draws": 400})
    text = paragraph(priors)
    assert text.startswith(
        f"We estimated a prior over 5 bins for one item with crowdprior {crowdprior.__version__} (model crowd, version "
        "3; seed 7), from the answers of 12 participants. Participants rated how likely each bin is"
    )
    diagnostics = priors.fit["diagnostics"]
    assert f"4 chains of {diagnostics['draws']} draws" in text
    assert f"intervals of {len(priors.draws(4000)['price']):,} draws" in text
    assert 0 <= float(re.search(r"R-hat ≤ ([\d.]+)", text)[1]) - diagnostics["max_rhat"] < 0.001
    assert "Gaussian-process" in text
    assert not re.search("exclu|dropped|pooling|best guesses|resembled|repeated|open-ended|software chose|Rao", text)

    priors.save(tmp_path / "priors.zip")
    assert crowdprior.load(tmp_path / "priors.zip").methods() == priors.methods()
    assert "80% highest-density" in crowdprior.load(tmp_path / "priors.zip", mass=0.8).methods()


@pytest.mark.parametrize(
    ("tables", "options", "said", "unsaid"),
    [
        ([rows("number")], {"bins": None}, "chose the bins of 1 item|best guesses|follows the values", "normalised"),
        ([rows("number")] * 2, {"repeats": True}, "repeated answers were first averaged|Rao & Scott", "chose the bins"),
        ([rows("choice")], {"bins": COLOURS}, "chose one of the bins|unordered bins", "Gaussian|calibrated|Franke"),
        ([rows("probability")], {"bins": None}, "yes and no|that average is the prior", "smooth|Stan|calibrated"),
        ([rows("quantile")], {"bins": None}, "monotone curve|calibrated", "best guesses|repeated"),
        ([rows("comparison")], {}, "With only comparisons|best guesses", "calibrated|did not enter"),
        ([rows("slider"), rows("number")], {}, "is and gave a number|its numbers did not enter", "resembled|guesses"),
        (
            [rows("slider", WHO[:7]), rows("number", WHO[7:])],
            {},
            "7 rated how likely each bin is and 5 gave a number|resembled|strategies' shares",
            "did not enter",
        ),
        (
            [rows("slider"), rows("slider", WHO[:9], "other"), rows("number", item="third")],
            {"bins": pd.concat([BINS, BINS.assign(item="other")])},
            r"12 participants \(9 to 12 per item\)|sum to 1 \(2 items\)|prior \(1 item\) thus|partial pooling",
            "resembled",
        ),
        (
            [rows("slider")],
            {"bins": BINS.assign(upper=[10, 20, 30, 40, None], reach=[None] * 4 + [90], unit="euros")},
            "share of any open-ended bin|end at 90 euros for “price”",
            "chose the bins",
        ),
    ],
)
def test_only_the_steps_that_applied_are_told(tables, options, said, unsaid):
    text = paragraph(fit(*tables, **options))
    assert [words for words in said.split("|") if not re.search(words, text)] == []
    assert not re.search(unsaid, text)


def test_exclusions_are_counts(tmp_path):
    table = rows("slider").assign(attention="pass", status="done")
    table.loc[table.participant.isin(WHO[:2]), "attention"] = "fail"
    table.loc[table.participant == WHO[2], "value"] = 5
    table.loc[table.participant == WHO[3], "value"] = 0
    table.loc[table.participant == WHO[4], "status"] = "returned"
    options = {"require": ["attention=pass", f"participant!={WHO[1]}"], "where": "status=done"}
    priors = fit(table, exclude=WHO[-1], exclude_flagged=["level", "outlier"], **options)
    text = paragraph(priors)
    assert priors.served["price"]["participants"] == 6
    assert (
        "from the answers of 6 participants. That count leaves out 2 participants who failed a requirement: "
        "“attention=pass” (2 failed) and a rule on participant (1 failed). We had excluded 2 other participants, "
        "including all who were flagged in screening for sliders left level or at their default (1 flagged) and a "
        "number far beyond all others (0 flagged). From the data files we dropped 5 rows that did not meet our "
        "selection criteria and 1 slider answer with every slider at zero."
    ) in text
    priors.save(tmp_path / "priors.zip")
    assert crowdprior.load(tmp_path / "priors.zip").methods() == priors.methods()


@pytest.mark.slow
def test_franke2016_tells_its_settings_and_estimates():
    priors = fit(rows("slider"), rows("comparison"), model="franke2016", settings={"sigma": 0.4, "w_rate": 0.2})
    text = paragraph(priors)
    w = priors.fit["parameters"]["w"]
    assert f"w = {w['mean']:.2f} [{w['hdi']['lower']:.2f}, {w['hdi']['upper']:.2f}]" in text
    assert all(words in text for words in ("σ, at 0.4", "w ~ Gamma(2, 0.2)", "b ~ Gamma(2, 1)", "softmax(100P)"))
    assert not re.search("a ~|softmax.aP|smooth|bootstrap", text)


def test_an_old_bundle_is_told_as_its_own_version_made_it():
    priors = crowdprior.load(ROOT / "tests" / "operations" / "format2" / "bundle.zip")
    text = paragraph(priors)
    assert "crowdprior 0.1.0 (model crowd, version 2; seed 2016)" in text
    assert all(words in text for words in ("participants per item", "excluded 1 other", "Ferguson", "250 draws"))
    assert not re.search("Efron|smoother's bias", text)
    with pytest.raises(BadInput, match="Upgrade crowdprior"):
        methods_of({**priors.fit, "model_version": 99}, priors.served, 0.95)


def test_the_wording_keeps_up_with_the_code():
    assert {(name, model.version) for name, model in MODELS.items()} <= MODEL_SENTENCES.keys()
    assert study.TASK_PHRASES.keys() == crowd.DISTRIBUTIONS.keys() == TASKS.keys()
    assert study.FLAG_PHRASES.keys() == KINDS.keys()
    assert f"at most {constants.INDIRECT_SAMPLE_SIZE} participants" in crowd.RESEMBLANCE
    assert f"at most {constants.MOST_SMOOTHED_GUESSES} was" in crowd.SPIKES
    assert list(REFERENCES.values()) == sorted(REFERENCES.values())
    readers = "".join(file.read_text("utf-8") for file in (ROOT / "crowdprior" / "readers").glob("*.py"))
    notes = [*study.LEFT_OUT, study.READ_AS_ZERO, study.FAILED_REQUIRE]
    assert [note for note in notes if f'"{note.removeprefix("Left out ")}"' not in readers] == []
