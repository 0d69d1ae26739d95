"""What crowd serves, beside what the same simulated answers give by hand."""

from itertools import pairwise

import numpy as np
import pytest
from scipy import stats

from crowdprior.bins import Bin
from crowdprior.errors import BadInput
from crowdprior.priors.draws import unpack
from crowdprior.priors.summaries import normalised, pooled
from crowdprior.report.verdict import verdict
from crowdprior.study.scale import YES_OR_NO, Scale
from crowdprior.study.study import Item, Study
from crowdprior.study.tasks import Choices, Comparisons, Numbers, Probabilities, Quantiles, Sliders
from harness.planted import fitted

LOG_EDGES = [0, 1, 3, 10, 30, 100, 300, 1000, 3000, 10000]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def between(edges):
    return Scale(tuple(Bin.between(*bounds) for bounds in pairwise(edges)))


def study_of(scale, kind, **items):
    def answers(given):
        who = np.arange(len(given))
        return Numbers(who, scale.bin_of(given), given) if kind is Numbers else kind(who, given)

    people = tuple(f"p{i:04}" for i in range(max(map(len, items.values()))))
    return Study(people, tuple(Item.of(name, scale, answers(given)) for name, given in items.items()))


def priors_of(scale, kind, **items):
    return fitted(study_of(scale, kind, **items)).priors


def bumps(centres, count):
    return np.round(100 * np.exp(-0.5 * (np.arange(count) - centres.clip(0, count - 1)[:, None]) ** 2))


def assert_like_student(answer, values):
    lower, upper = stats.t.interval(0.95, len(values) - 1, values.mean(), stats.sem(values))
    assert answer["mean"] == pytest.approx(values.mean(), abs=0.15 * stats.sem(values))
    assert 0.8 < (answer["hdi"]["upper"] - answer["hdi"]["lower"]) / (upper - lower) < 1.25


@pytest.mark.parametrize("scale", [Scale(), between(range(0, 201, 20)), between([*LOG_EDGES[:-1], np.inf])])
def test_the_expected_value_of_numbers_is_theirs_whatever_the_bins(scale, rng):
    values = rng.lognormal(3, 0.4, 40).round()
    answer = priors_of(scale, Numbers, x=values)["x"].mean()
    assert_like_student(answer, values)
    assert answer["rests_on"] == "values"


def test_when_all_say_fifty_it_is_fifty_and_the_checks_see_a_model_that_says_otherwise():
    study = study_of(between(range(0, 101, 10)), Numbers, x=np.full(40, 50.0))
    for model, is_right in {"crowd": True, "franke2016": False}.items():
        result = fitted(study, model)
        mean = result.priors["x"].mean()
        assert (abs(mean["mean"] - 50) < 0.01, mean["rests_on"]) == (is_right, "values" if is_right else "bins")
        findings = verdict(result.outcome, result.criticise().checks)
        assert [each.is_fine for each in findings if "plain average" in each.topic] == [is_right]


@pytest.mark.parametrize("count", [60, 3000])
def test_a_spike_and_an_absurd_outlier_leave_the_rest_in_place(count, rng):
    values = np.r_[np.zeros(count * 2 // 5), rng.uniform(5, 100, count * 3 // 5 - 1), 5.9e10]
    prior = priors_of(Scale(), Numbers, x=values)["x"]
    assert prior.probability(at_most=0)["mean"] == pytest.approx(0.4, abs=0.04)
    assert prior.probability(at_most=60)["mean"] == pytest.approx((values <= 60).mean(), abs=0.04)
    assert prior.mean()["mean"] == pytest.approx(values.mean(), rel=0.05)
    assert prior.mean()["hdi"]["lower"] >= 0


@pytest.mark.parametrize("count", [10, 20, 1000])
def test_absurd_outliers_on_both_sides_leave_the_median_in_place(count, rng):
    values = np.r_[rng.normal(50, 10, count).round(), -2e6, 5.9e10]
    median = priors_of(Scale(), Numbers, x=values)["x"].quantiles(0.5)["mean"]
    assert median == pytest.approx(np.median(values), abs=8)


@pytest.mark.parametrize("highest", [4000, 100_000])
def test_the_expected_value_of_sliders_is_theirs_however_far_an_open_bin_reaches(highest, rng):
    ratings, edges = bumps(rng.normal(6, 1, 30), 9), np.array([*LOG_EDGES[:-1], highest])
    answer = priors_of(between([*LOG_EDGES[:-1], np.inf]), Sliders, x=ratings)["x"].mean(highest=highest)
    assert_like_student(answer, normalised(ratings) @ (edges[1:] + edges[:-1]) / 2)


def test_the_draws_of_items_that_the_same_people_answered_move_together(rng):
    centres = rng.uniform(3, 17, 30)
    later = centres + rng.normal(0.3, 0.6, 30)
    sliders = priors_of(between(range(22)), Sliders, a=bumps(centres, 21), b=bumps(later, 21))
    for priors in (sliders, priors_of(Scale(), Numbers, a=centres, b=later)):
        paired = priors["b"].minus(priors["a"])["hdi"]
        alone = priors["a"].mean()["hdi"]
        # Unpaired, it would be 1.4 times as wide as one item's.
        assert paired["upper"] - paired["lower"] < 0.9 * (alone["upper"] - alone["lower"])


def test_the_draws_do_not_show_who_gave_which_two_numbers(rng):
    first, second = rng.uniform(0, 100, (2, 15))
    priors = priors_of(Scale(), Numbers, a=first, b=second)

    def weights(item, values):
        chains, cells, _ = unpack(priors._origin.packed_draws(item))
        return pooled(chains)[:, [np.flatnonzero((cells[0] == x) & (cells[1] == x))[0] for x in values]]

    # One weight for each participant would make this 1.
    assert np.corrcoef(weights("a", first), weights("b", second), rowvar=False).diagonal(15).mean() < 0.15


@pytest.mark.parametrize("kind", [Choices, Sliders])
def test_an_open_bin_that_nobody_used_gets_no_more_than_a_closed_one(kind, rng):
    chosen = rng.integers(5, 12, 12)
    answers = chosen if kind is Choices else np.eye(30)[chosen]
    open_top, closed_top = (priors_of(between([*range(30), top]), kind, x=answers)["x"] for top in (np.inf, 30))
    assert open_top.probabilities[-1] < min(0.03, 3 * closed_top.probabilities[-1])


def test_a_minority_keeps_its_share(rng):
    others = {f"other{j}": bumps(rng.normal(3, 1, 40), 11) for j in range(8)}
    split = bumps(np.r_[rng.normal(2, 0.5, 32), rng.normal(8.5, 0.5, 8)], 11)
    served = priors_of(between(range(12)), Sliders, **others, split=split)["split"].probabilities
    assert served[6:].sum() == pytest.approx(normalised(split)[:, 6:].sum() / 40, rel=0.1)


def test_categories_have_no_neighbours(rng):
    scale, order = Scale(tuple(Bin(f"kind {k}") for k in range(30))), rng.permutation(30)
    chosen = np.r_[np.full(91, 3), 4, rng.integers(10, 30, 8)]
    served = priors_of(scale, Choices, x=chosen)["x"].probabilities
    assert served[[3, 4, 2]] == pytest.approx([0.91, 0.01, 0], abs=0.02)
    assert priors_of(scale, Choices, x=order[chosen])["x"].probabilities[order] == pytest.approx(served, abs=0.005)


def test_the_chance_of_yes_is_the_mean_rating(rng):
    ratings = {"rain": rng.uniform(0.6, 0.9, 25), "snow": rng.uniform(0, 0.05, 25), "never": np.zeros(25)}
    priors = priors_of(YES_OR_NO, Probabilities, **ratings)
    for item in ("rain", "snow"):
        assert_like_student(priors[item].mean(), ratings[item])
    assert 0 < priors["never"].probabilities[1] < 0.01


def test_quantiles_are_pooled(rng):
    medians, levels = rng.normal(100, 10, 60), np.array([0.05, 0.25, 0.5, 0.75, 0.95])
    stated = medians[:, None] + 15 * stats.norm.ppf(levels)
    answers = Quantiles(np.arange(60).repeat(5), np.tile(levels, 60), stated.ravel())
    prior = fitted(Study(tuple(map(str, range(60))), (Item.of("x", Scale(), answers),))).priors["x"]
    assert_like_student(prior.mean(), medians)
    for cut in (80, 100, 120):
        assert prior.probability(at_most=cut)["mean"] == pytest.approx(
            stats.norm.cdf(cut, medians, 15).mean(), abs=0.03
        )


@pytest.mark.parametrize(
    ("levels", "log_sd"), [([0.05, 0.5, 0.95], 0.8), ([0.05, 0.5, 0.95], 1.5), ([0.1, 0.25, 0.5, 0.9], 1)]
)
def test_lognormal_beliefs_get_their_quartiles_back_from_a_few_stated_quantiles(levels, log_sd, rng):
    log_medians = rng.normal(4, 0.3, 40)
    stated = np.exp(log_medians[:, None] + log_sd * stats.norm.ppf(levels))
    answers = Quantiles(np.arange(40).repeat(len(levels)), np.tile(levels, 40), stated.ravel())
    prior = fitted(Study(tuple(map(str, range(40))), (Item.of("x", Scale(), answers),))).priors["x"]
    beliefs = np.exp(log_medians[:, None] + log_sd * stats.norm.ppf(np.linspace(0, 1, 2001)[1:-1]))
    assert prior.quantiles()["mean"] == pytest.approx(np.quantile(beliefs, [0.25, 0.5, 0.75]), rel=0.04)


def test_several_numbers_from_one_person_count_for_what_they_show(rng):
    scale, truth = between(range(11)), np.array([1, 2, 30, 5, 25, 5, 25, 4, 2, 1]) / 100
    errors = np.zeros(2)
    for _ in range(4):
        values = rng.choice(10, 110, p=truth) + 0.5
        answers = Numbers(np.arange(10).repeat(11), scale.bin_of(values), values)
        prior = fitted(Study(tuple("abcdefghij"), (Item.of("x", scale, answers),))).priors["x"]
        errors += [
            ((q - truth) ** 2).sum() for q in (prior.probabilities, prior.served["plain_average"]["probabilities"])
        ]
    assert errors[0] < 1.6 * errors[1]


def test_peoples_choices_move_together_across_items(rng):
    scale, likes_cats = Scale((Bin("cat"), Bin("dog"), Bin("fish"))), rng.random(60) < 0.5
    chosen = {item: np.where(likes_cats, 0, rng.integers(1, 3, 60)) for item in "ab"}
    draws = priors_of(scale, Choices, **chosen).draws(2000)
    assert np.corrcoef(draws["a"][:, 0], draws["b"][:, 0])[0, 1] > 0.9


def test_the_tails_of_quantiles_keep_to_a_scale_of_shares():
    answers = Quantiles(np.arange(6).repeat(3), np.tile([0.05, 0.5, 0.95], 6), np.tile([0.01, 0.6, 1], 6))
    bins = fitted(Study(tuple("abcdef"), (Item.of("x", Scale(), answers),))).priors["x"].bins
    assert (bins[0]["lower"], bins[-1]["upper"]) == (0, 1)


def test_comparisons_alone_answer_no_question_about_numbers(rng):
    pairs = Comparisons(np.arange(20), np.full(20, 2), rng.choice([0, 1, 3, 4], 20))
    prior = fitted(Study(tuple(map(str, range(20))), (Item.of("x", between(range(6)), pairs),))).priors["x"]
    assert prior.probabilities.argmax() == 2
    for ask in (prior.mean, prior.quantiles, prior.stand_in, lambda: prior.rebin([0, 2, 5])):
        with pytest.raises(BadInput, match="only comparisons"):
            ask()


@pytest.mark.parametrize(
    ("study", "cause"),
    [
        (study_of(Scale(), Numbers, x=np.ones(3)), "no bins"),
        (study_of(YES_OR_NO, Probabilities, x=np.ones(3)), "no probability task"),
    ],
)
def test_franke2016_refuses_what_the_paper_does_not_have(study, cause):
    with pytest.raises(BadInput, match=f"{cause}.*Use the model crowd"):
        fitted(study, "franke2016")
