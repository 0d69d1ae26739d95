"""The split of an item's variance, the figure of beliefs, and what the verdict says it compared."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from crowdprior.bins import Bin
from crowdprior.fitting.checks.disagreement import split_variance
from crowdprior.report.catalogue import FIGURES
from crowdprior.report.figures import ItemPanels
from crowdprior.report.findings.by_hand import beside_the_average
from crowdprior.report.findings.disagreement import disagreement
from crowdprior.study.direct import direct_answers
from crowdprior.study.scale import YES_OR_NO, Scale
from crowdprior.study.study import Item, Study
from crowdprior.study.tasks import Choices, Probabilities, Sliders
from harness import crowds
from harness.differing import splits_and_truth
from harness.planted import checks_of, fitted
from tests.studies_without_reach import example_without_reaches

WHO = np.arange(4)
SHARES = np.array([[0.5, 0.5, 0], [0, 1, 0], [0.25, 0.25, 0.5], [0, 0, 1]])


def between(*edges):
    return Scale(tuple(map(Bin.between, edges[:-1], edges[1:], strict=True)))


def split_of(scale, answers):
    item = Item.of("x", scale, answers)
    return split_variance(item, direct_answers(item))


def parts(split):
    return [split[part]["estimate"] for part in ("own", "disagreement", "share")]


def test_the_parts_add_up_to_the_variance_of_the_plain_average():
    edges = [0, 2, 4, 10]
    total = stats.rv_histogram((SHARES.mean(axis=0), edges), density=False).var()
    of_means = np.var([2, 3, 4.5, 7])
    split = split_of(between(*edges), Sliders(WHO, SHARES))
    assert (split["on"], parts(split)) == ("values", pytest.approx([total - of_means, of_means, of_means / total]))


def test_open_bins_go_by_their_numbers_and_categories_by_ginis_index():
    split = split_of(between(0, 2, 4, None), Sliders(WHO, SHARES))
    assert (split["on"], parts(split)[:2]) == ("bin_numbers", pytest.approx([15 / 64, np.var([1.5, 2, 2.25, 3])]))
    split = split_of(Scale(tuple(map(Bin, "abc"))), Sliders(WHO, SHARES))
    gini = 1 - (SHARES.mean(axis=0) ** 2).sum()
    assert (split["on"], parts(split)[:2]) == ("categories", pytest.approx([9 / 32, gini - 9 / 32]))


def test_guesses_are_not_split_and_certainty_gives_finite_numbers():
    assert split_of(between(0, 1, 2), Choices(WHO, np.array([0, 1, 1, 0]))) is None
    assert split_of(YES_OR_NO, Probabilities(WHO, np.ones(4))) is None
    for values, share in [([0.0, 1, 1, 0], 1), ([0.1] * 4, 0)]:
        assert set(split_of(YES_OR_NO, Probabilities(WHO, np.array(values)))["share"].values()) == {share}


def test_one_participant_far_from_the_rest_does_not_make_the_share_certain():
    ratings = np.array([[3.0, 1, 0, 0], [1, 1, 0, 0], [1, 2, 0, 0]] * 3 + [[0, 0, 0, 1]])
    share = split_of(between(0, 1, 2, 1000, 1500), Sliders(np.arange(10), ratings))["share"]
    assert share["lower"] < 0.5 < 0.95 < share["estimate"]


@pytest.mark.parametrize("crowd", ["shifted", "two camps"])
def test_the_intervals_hold_the_populations_values(crowd):
    splits, truth = splits_and_truth(crowd, 40, 500, np.random.default_rng(0))
    for part, value in truth.items():
        assert 0.88 < np.mean([split[part]["lower"] <= value <= split[part]["upper"] for split in splits]) < 0.995


@pytest.mark.parametrize("participants", [20, 2000])
def test_two_camps_get_a_warning_and_show_as_two_blocks(participants):
    in_second = np.random.default_rng(0).permutation(participants) < 0.3 * participants
    ratings = np.where(in_second[:, None], [0, 0, 0, 1.0, 2], [2, 1.0, 0, 0, 0])
    item = Item.of("camps", between(*range(6)), Sliders(np.arange(participants), ratings))
    result = fitted(Study(tuple(f"p{number:04}" for number in range(participants)), (item,)))
    criticism = result.criticise()
    (finding,) = disagreement(criticism.checks)
    assert not finding.is_fine
    assert finding.details[0].startswith("camps: disagreement is 88% of the variance")

    panel = ItemPanels(result.priors.served["camps"], criticism.checks, criticism.curves).beliefs(FIGURES["beliefs"])
    # Every other column lies between two bins.
    likeliest = panel.shading.darkness[:, ::2].argmax(axis=1).tolist()
    rows = min(participants, 60)
    assert likeliest == [0] * (7 * rows // 10) + [4] * (3 * rows // 10)


def test_people_who_are_alike_get_no_warning():
    study = crowds.simulated("like the paper", np.random.default_rng(0), raters=20).study
    checks = checks_of(fitted(study))
    (average,) = beside_the_average(checks)
    assert (average.is_fine, disagreement(checks)[0].is_fine) == (True, True)
    assert average.summary == "Shares were compared for 6 of 6 items, and expected values for 6."


def test_the_verdict_claims_no_expected_value_that_it_did_not_compare_and_gives_the_widest_gap():
    study = example_without_reaches()
    result = fitted(replace(study, items=study.items[:2]))
    (finding,) = beside_the_average(checks_of(result))
    assert "for 2 of 2 items, and expected values for none" in finding.summary
    pairs = []
    for prior in result.priors.values():
        pairs += zip(prior.probabilities, prior.served["mean_slider"]["probabilities"], strict=True)
    served, plain = max(pairs, key=lambda pair: abs(pair[0] - pair[1]))
    (detail,) = finding.details
    assert detail.endswith(f"gets {served:.1%}, where the answers give {plain:.1%}.")


def test_seven_of_twelve_served_as_a_quarter_get_a_warning():
    item = Item.of("x", Scale(tuple(map(Bin, "abcdef"))), Choices(np.arange(12), np.array([0] * 7 + [1, 2, 3, 4, 5])))
    result = fitted(Study(tuple("ABCDEFGHIJKL"), (item,)))
    result.priors.served["x"]["probabilities"] = [0.24] + [0.152] * 5
    (finding,) = beside_the_average(checks_of(result))
    assert not finding.is_fine
    assert finding.details == ["x: “a” (bin 1) gets 24.0%, where the answers give 58.3%."]
