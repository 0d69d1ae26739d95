import re
import sys

import numpy as np
import pandas as pd

from tests.consumers import ROOT, own_environment, run


def example(service, folder, *options):
    command = [sys.executable, ROOT / "examples" / "hyperbole.py", "--out", "predictions.csv", *options]
    printed = run(command, folder, own_environment(CROWDPRIOR_URL=service.url))
    return printed, pd.read_csv(folder / "predictions.csv")


def test_on_the_simulated_study_a_dear_kettle_is_heard_as_hyperbole(service, tmp_path):
    printed, predictions = example(service, tmp_path)
    assert "simulated" in printed
    assert ((predictions.lower < predictions.predicted) & (predictions.predicted < predictions.upper)).all()
    assert np.allclose(predictions.groupby(["item", "utterance"]).predicted.sum(), 1)
    heard = predictions.set_index(["item", "utterance", "state"]).sort_index()
    assert heard.lower["kettle", 10000, 50] > heard.upper["laptop", 10000, 50]
    assert heard.lower["laptop", 1000, 1000] > heard.upper["kettle", 1000, 1000]


def test_on_the_authors_data_it_predicts_peoples_interpretations(service, real_data, tmp_path):
    study = real_data / "kao-hyperbole"
    printed, predictions = example(service, tmp_path, "--study", study)
    both = predictions.merge(pd.read_csv(study / "human_interpretations.csv"))
    correlation = np.corrcoef(both.predicted, both.probability)[0, 1]
    assert (len(both), re.search(r"interpretations: (\S+)", printed)[1]) == (300, f"{correlation:.4f}")
    assert correlation >= 0.96
