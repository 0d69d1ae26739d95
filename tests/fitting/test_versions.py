"""A fit's id names its model's version, so the numbers may move only when that does.

Another processor gives other draws, so the comparison allows for Monte Carlo error. After raising a version, write the
new reference with `python -m tests.fitting.test_versions`.
"""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from crowdprior.fitting.models import MODELS
from crowdprior.fitting.models.crowd import constants
from crowdprior.study.storage import from_bytes
from crowdprior.study.tasks import Sliders
from harness.planted import fitted

FOLDER = Path(__file__).with_name("reference")
# A simulated study, stored so that it does not move with the simulator.
STUDY = from_bytes((FOLDER / "study.bin").read_bytes())


def output(model):
    first, *others = STUDY.items
    study = replace(STUDY, items=(first.having(Sliders()), *others)) if model == "crowd" else STUDY
    draws = np.hstack([prior.draws(4000) for prior in fitted(study, model, draws=2000).priors.values()])
    return {"mean": draws.mean(axis=0).round(5).tolist(), "sd": draws.std(axis=0).round(5).tolist()}


def has_moved(model):
    found, known = output(model), json.loads((FOLDER / f"{model}-{MODELS[model].version}.json").read_text())
    shift, spread = np.subtract(found["mean"], known["mean"]) / known["sd"], np.log(np.divide(found["sd"], known["sd"]))
    return np.sqrt(np.mean(shift.reshape(len(STUDY.items), -1) ** 2, axis=1)).max() > 0.05 or abs(spread.mean()) > 0.03


@pytest.mark.parametrize("model", MODELS)
def test_the_numbers_are_those_of_the_declared_version(model):
    assert not has_moved(model), f"{model} gives other numbers, so raise its version"


def test_a_changed_constant_is_noticed(monkeypatch):
    monkeypatch.setitem(constants.PSEUDO_COUNT, "best_guesses", 0.5)
    assert has_moved("crowd")


if __name__ == "__main__":
    for name, declared in MODELS.items():
        if not (file := FOLDER / f"{name}-{declared.version}.json").exists():
            file.write_text(json.dumps(output(name)) + "\n")
